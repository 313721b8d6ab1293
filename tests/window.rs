//! The real window under Xvfb, driven by real key presses and clicks, and the exports that draw.

mod common;

use std::{process::Command, thread::sleep, time::Duration};

use common::{Home, Process, TWINWELL, golden, in_own_network, presses, select_row, wait_for};
use twinwell_analysis::Analysis;
use twinwell_input::Key;
use twinwell_play::Replay;
use twinwell_replay::{Ending, Origin, Playhead};
use twinwell_sim::{Game, Mode};

struct Window {
    game: Process,
    display: String,
    id: String,
    _server: Process,
}

impl Window {
    fn open(home: &Home, words: &str) -> Self {
        // Servers in other namespaces cannot see this one's number taken, yet share its files.
        let display = format!(":{}", 100 + std::process::id() % 30_000);
        // Without -noreset it restarts whenever xdotool leaves, and can turn the game away.
        let options = format!(
            "{display} -noreset -displayfd 1 -screen 0 1280x720x24 -nolisten tcp -nolisten unix"
        );
        let server = home.spawn(&mut home.command("Xvfb", &options));
        server.wait_for_line(&display[1..]);
        let mut window = Self {
            game: start_game(home, words, &display),
            display,
            id: String::new(),
            _server: server,
        };
        window.focus();
        window
    }

    /// Kills the game, and starts it again.
    fn restart(&mut self, home: &Home, words: &str) {
        self.game.signal("KILL");
        wait_for("the window to go", || {
            self.xdotool("search --name Twinwell.-")
                .is_empty()
                .then_some(())
        });
        self.game = start_game(home, words, &self.display);
        self.focus();
    }

    fn focus(&mut self) {
        self.id = wait_for("the window", || {
            Some(self.xdotool("search --name Twinwell.-")).filter(|id| !id.is_empty())
        });
        self.xdotool(&format!("windowfocus --sync {}", self.id));
    }

    fn xdotool(&self, words: &str) -> String {
        let output = Command::new("xdotool")
            .args(words.split(' '))
            .env("DISPLAY", &self.display)
            .output();
        String::from_utf8_lossy(&output.expect("this test needs xdotool").stdout)
            .trim()
            .into()
    }

    fn keys(&self, keys: &str) {
        self.xdotool(&format!("key --delay 50 {keys}"));
    }

    /// Presses the keys, and waits for the title that they lead to.
    #[track_caller]
    fn go(&self, keys: &str, title: &str) {
        if !keys.is_empty() {
            self.keys(keys);
        }
        wait_for(title, || {
            (self.xdotool(&format!("getwindowname {}", self.id)) == format!("Twinwell - {title}"))
                .then_some(())
        });
    }

    /// Moves down the menu to the first row whose label starts with this.
    #[track_caller]
    fn select(&self, label: &str) {
        let selection = || {
            let log = self.game.output();
            let newest = log
                .lines()
                .rev()
                .find_map(|line| line.split_once("selected: "));
            newest.map_or("", |(_, label)| label).to_owned()
        };
        select_row(label, selection, || self.keys("Down"));
    }

    /// Chooses a row, and waits for the title that it leads to.
    #[track_caller]
    fn choose(&self, label: &str, title: &str) {
        self.select(label);
        self.go("Return", title);
    }

    fn click(&self, x: u32, y: u32) {
        self.xdotool(&format!("mousemove --window {} {x} {y} click 1", self.id));
    }

    fn close(self) {
        self.game.signal("INT");
        self.game.end().succeeded();
    }
}

fn start_game(home: &Home, words: &str, display: &str) -> Process {
    let mut command = home.command(TWINWELL, words);
    command
        .env("DISPLAY", display)
        .env("TWINWELL_LOG", "twinwell=info,twinwell_app::app=trace");
    home.spawn(&mut command)
}

fn saved_replays(home: &Home) -> Vec<Replay> {
    home.run("verify replays").succeeded();
    std::fs::read_dir(home.path("replays"))
        .unwrap()
        .map(|entry| Replay::open(entry.unwrap().path()).unwrap())
        .collect()
}

fn state_at(replay: &Replay, frame: u32) -> Game {
    let mut playhead = Playhead::new(replay);
    playhead.seek(replay, frame);
    *playhead.state()
}

#[test]
#[ignore = "needs Xvfb, xdotool, a graphics adapter and Linux network namespaces"]
fn a_host_who_was_killed_rejoins_from_the_title() {
    in_own_network(|| {
        let home = Home::new();
        let mut window = Window::open(&home, "host lunch");
        window.go("", "Choose a name");
        window.select("Your name");
        window.go("a n n Return", "Lobby");
        let friends_home = Home::new();
        let friend = friends_home
            .start("duel lunch --relay 127.0.0.1 --headless --pps 0.2 --wait 200 --out a.twr");
        window.go("", "Playing");

        window.restart(&home, "");
        window.choose("Rejoin", "Playing");
        friend.signal("INT");
        window.go("", "Results");
        window.close();
        friend.end().says(0, "ann wins by forfeit");
        let [replay] = saved_replays(&home).try_into().unwrap();
        assert_eq!(replay.to_bytes().unwrap(), friends_home.read("a.twr"));
    });
}

#[test]
#[ignore = "needs Xvfb, xdotool, a graphics adapter and Linux network namespaces"]
fn real_keys_play_an_online_duel_against_a_headless_cpu() {
    in_own_network(|| {
        let home = Home::new();
        let (relay, address) = home.relay();
        let window = Window::open(
            &home,
            &format!("duel room --relay {address} --first-to 1 --name Ann --out human.twr"),
        );
        relay.wait_for_line("a peer joined");
        let cpu = home.start(&format!(
            "duel room --relay {address} --headless --bot classic --lag 60 --json --out cpu.twr"
        ));
        window.go("", "Playing");
        window.keys("Left z c Right Up a Down space");
        window.go(&["space"; 25].join(" "), "Results");
        assert_eq!(cpu.end().succeeded().json()["winner"], 1);
        window.close();

        assert_eq!(home.read("human.twr"), home.read("cpu.twr"));
        let replay = Replay::open(home.path("human.twr")).unwrap();
        use Key::*;
        assert_eq!(
            presses(&replay, 0)[..9],
            [Left, Ccw, Hold, Right, Cw, Flip, Soft, Hard, Hard]
        );
        assert!(replay.verify().is_ok());
    });
}

#[test]
#[ignore = "needs Xvfb, xdotool, a graphics adapter and Linux network namespaces"]
fn real_keys_and_clicks_seek_step_and_take_over_from_exactly_that_state() {
    in_own_network(|| {
        let home = Home::new();
        let source = Replay::open(golden("duel")).unwrap();
        let window = Window::open(&home, "watch @duel");
        window.go("space", "Replay, paused");
        // Half way along the timeline, then the "Round ›" button, then a piece and some frames by key.
        window.click(545, 636);
        window.click(733, 690);
        window.go(
            "Right Right Left period period period comma Return Return",
            "Paused",
        );
        window.go("Return", "Playing");
        window.keys("a space");
        sleep(Duration::from_millis(300));
        window.close();

        let analysis = Analysis::of(&source);
        let next_round = analysis.round_at(source.frames() / 2).frames.end;
        let frame = analysis
            .locks
            .iter()
            .flatten()
            .filter(|&&lock| lock > next_round)
            .min()
            .unwrap()
            + 2;
        let [taken] = &saved_replays(&home)[..] else {
            panic!("one takeover should be saved")
        };
        assert_eq!(taken.header().origin, Origin::Takeover);
        assert_eq!(state_at(taken, frame), state_at(&source, frame));
        let kept = presses(&source.branch(frame, Origin::Takeover), 0);
        assert_eq!(
            presses(taken, 0),
            [kept, vec![Key::Flip, Key::Hard]].concat()
        );
    });
}

#[test]
#[ignore = "needs Xvfb, xdotool, a graphics adapter and Linux network namespaces"]
fn from_the_title_through_rebinding_a_sprint_its_replay_and_a_cpu_duel() {
    in_own_network(|| {
        let home = Home::new();
        // A loaded machine can stretch a tap, and that must not start auto-shift.
        home.write("settings.toml", "[handling]\ndas = 60\nsdf = \"instant\"\n");
        home.run("match --bot classic --mode sprint --seed 3 --pps 10 --out guide.twr")
            .succeeded();
        let guide = Replay::open(home.path("guide.twr")).unwrap();
        let names = ["Left", "Right", "Down", "j", "x", "z", "a", "c"];
        let sprint: Vec<_> = presses(&guide, 0)
            .into_iter()
            .map(|key| names[key as usize])
            .collect();

        let window = Window::open(&home, "");
        window.choose("Settings", "Settings");
        window.choose("Keys", "Keys");
        window.choose("Hard drop", "Press a key");
        window.go("j", "Keys");
        window.go("Escape Escape", "Menu");

        window.choose("Sprint", "New game");
        window.select("Seed");
        window.go("3 Return", "Playing");
        window.go(&sprint.join(" "), "Results");
        window.choose("Watch the replay", "Replay");
        window.go("Escape Escape Escape", "Menu");

        window.choose("Duel", "New game");
        window.choose("Start", "Playing");
        window.go("j j j Escape", "Paused");
        window.choose("Leave", "New game");
        window.close();

        let replays = saved_replays(&home);
        let [sprint, duel] = [Mode::Sprint, Mode::Duel].map(|mode| {
            replays
                .iter()
                .find(|replay| replay.header().setup.mode == mode)
                .unwrap()
        });
        let [played, guided] = [sprint, &guide].map(|replay| *replay.verify().unwrap().player(0));
        assert!(played.finish_tick().is_some() && played.board() == guided.board());
        assert_eq!(duel.ending(), Some(Ending::Forfeit(0)));
        assert_eq!(presses(duel, 0), vec![Key::Hard; 3]);
    });
}

#[test]
#[ignore = "needs a graphics adapter and ffmpeg"]
fn pictures_and_videos_have_the_size_length_and_sound_asked_for() {
    let home = Home::new();
    let probe = |file: &str| {
        let words = format!(
            "-v error -count_frames -show_entries stream=codec_name,width,nb_read_frames -of csv=p=0 {file}"
        );
        home.spawn(&mut home.command("ffprobe", &words))
            .end()
            .succeeded()
            .stdout
    };
    for frame in [600, 900] {
        home.run(&format!(
            "export @duel --to png --frame {frame} --out {frame}.png"
        ))
        .succeeded();
    }
    assert!(
        probe("600.png").starts_with("png,1280,1") && home.read("600.png") != home.read("900.png")
    );
    home.run("export @duel --to gif --frames 600..630")
        .succeeded();
    assert!(probe("duel.gif").starts_with("gif,768,11"));
    home.run("export @duel --to mp4 --frames 600..630 --size 321x180")
        .succeeded();
    assert!(
        probe("duel.mp4").starts_with("h264,322,30\naac,"),
        "{}",
        probe("duel.mp4")
    );
}
