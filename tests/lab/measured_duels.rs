//! The duels of the `stalls` benchmark.

use std::{
    env,
    os::unix::process::CommandExt,
    path::{Path, PathBuf},
    process::Command,
    thread::sleep,
    time::{Duration, Instant},
};

use clap::Parser;
use serde_json::Value;

use crate::{
    bridge::{Bridge, Conditions, Line, NEAR},
    chromium::{Chromium, WEBGL},
    common::{Home, Process, TWINWELL, wait_for},
};

const TARGET_PERCENT: f64 = 0.1;
const PORT: u16 = 3536;
/// Small, since a frame that is slow to draw in software would hold its tick back.
const PAGE_SIZE_PX: [u32; 2] = [256, 144];
/// Where the browser's player puts its pieces, in turn. It is no bot, but it sends as many keys.
const PLACEMENTS: [&str; 5] = [
    "ArrowLeft ArrowLeft ArrowLeft Space",
    "ArrowRight ArrowRight ArrowRight Space",
    "Space",
    "ArrowUp ArrowLeft ArrowLeft ArrowLeft ArrowLeft Space",
    "ArrowUp ArrowRight ArrowRight ArrowRight ArrowRight Space",
];

/// Play duels over real WebRTC through a link that delays and loses packets, and count the stalls
#[derive(Parser)]
#[command(bin_name = "cargo bench --bench stalls --")]
struct Options {
    /// The length of each duel
    #[arg(long, default_value_t = 60)]
    seconds: u64,
    /// How many duels to play against each opponent
    #[arg(long, default_value_t = 1)]
    duels: u64,
    /// Play only against this [default: both, if the browser version is built]
    #[arg(long)]
    against: Option<Opponent>,
    /// The twinwell to measure
    #[arg(long, value_name = "FILE", default_value = TWINWELL)]
    binary: PathBuf,
    /// The browser version, as `cargo xtask web` builds it [default: target/web]
    #[arg(long, value_name = "DIR")]
    web: Option<PathBuf>,
    /// The route. A binary that has no --via plays directly
    #[arg(long, default_value = "direct", value_parser = ["auto", "direct", "relay"])]
    via: String,
    /// The round trip
    #[arg(long, value_name = "MS", default_value_t = 400)]
    rtt: u64,
    /// Vary each packet's delay by up to this much either way
    #[arg(long, value_name = "MS", default_value_t = 30)]
    jitter: u64,
    /// Lose this share of the packets, each way
    #[arg(long, value_name = "PERCENT", default_value_t = 10.0)]
    loss: f64,
    /// Lose packets while the players connect too, and not only in the match
    #[arg(long)]
    lossy_start: bool,
    /// Hide Chromium's tab, so that drawing in software cannot hold it back. It then presses no keys
    #[arg(long)]
    hidden: bool,
    /// Print each second's packets, which shows when a side is held back, and the page's log
    #[arg(long)]
    verbose: bool,
    /// Decides each packet's delay and loss
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Set for the copy that runs in a network namespace of its own.
    #[arg(long, hide = true)]
    isolated: bool,
    /// Cargo gives this to every benchmark.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Opponent {
    Native,
    Chromium,
}

/// One player's part in one or more duels.
#[derive(Clone, Copy, Default)]
struct Tally {
    played: u64,
    stalled: u64,
}

impl Tally {
    fn percent(self) -> f64 {
        100.0 * self.stalled as f64 / (self.played + self.stalled).max(1) as f64
    }
}

pub fn run() {
    let mut options = Options::parse();
    if !options.isolated {
        let error = Command::new("unshare")
            .args(["--map-root-user", "--net"])
            .arg(env::current_exe().unwrap())
            .args(env::args_os().skip(1))
            .arg("--isolated")
            .exec();
        panic!("cannot run unshare: {error}");
    }
    // The players run in folders of their own.
    options.binary = options.binary.canonicalize().expect("no such --binary");
    let built_web = Path::new(TWINWELL).ancestors().nth(2).unwrap().join("web");
    let web = options.web.clone().unwrap_or(built_web).canonicalize().ok();
    let lab = Lab::start(options, web.as_deref());

    let opponents = match lab.options.against {
        Some(opponent) => vec![opponent],
        None => vec![Opponent::Native, Opponent::Chromium],
    };
    for opponent in opponents {
        if matches!(opponent, Opponent::Chromium) && web.is_none() {
            println!("Chromium: not measured; run `cargo xtask web` first");
        } else {
            lab.measure(opponent);
        }
    }
}

/// The relay and the opponent are on the near host. So every route crosses the bridge once.
struct Lab {
    options: Options,
    /// What tells the binary its route, if it knows of routes.
    via_flag: String,
    _relay: Process,
    home: Home,
    bridge: Bridge,
}

impl Lab {
    fn start(options: Options, web: Option<&Path>) -> Self {
        let conditions = conditions(&options, 0.0);
        let bridge = Bridge::start(conditions, conditions, options.seed);
        let home = Home::new();
        let mut relay = home.command(&options.binary, &format!("relay --listen {NEAR}:{PORT}"));
        if let Some(folder) = web {
            relay.arg("--web").arg(folder);
        }
        let relay = home.spawn(&mut relay);
        relay.wait_for_line("Listening on");
        let help = home.spawn(&mut home.command(&options.binary, "duel --help"));
        let via_flag = if help.end().stdout.contains("--via") {
            format!("--via {}", options.via)
        } else {
            String::new()
        };
        Self {
            options,
            via_flag,
            _relay: relay,
            home,
            bridge,
        }
    }

    fn measure(&self, opponent: Opponent) {
        let mut total = Tally::default();
        for duel in 1..=self.options.duels {
            let room = format!("{opponent:?}{duel}");
            let is_lossy = self.options.lossy_start;
            self.set_loss(if is_lossy { self.options.loss } else { 0.0 });
            let [near, far] = match opponent {
                Opponent::Native => self.against_native(&room),
                Opponent::Chromium => self.against_chromium(&room),
            };
            println!(
                "  duel {duel}: {} frames; {opponent:?} stalled {}, and its native opponent {}",
                far.played, near.stalled, far.stalled
            );
            total.played += far.played;
            total.stalled += near.stalled.max(far.stalled);
        }
        println!(
            "Against {opponent:?}: {:.3}% of the worse player's frames stall (the target is under \
             {TARGET_PERCENT}%)",
            total.percent()
        );
    }

    fn against_native(&self, room: &str) -> [Tally; 2] {
        let words = self.duel_words(room, "near");
        let home = Home::new();
        let near = home.spawn(&mut home.command(&self.options.binary, &words));
        near.wait_for_line("Waiting in room");
        let far = self.start_far_player(room);
        self.play(&far, || sleep(Duration::from_millis(100)));
        let tallies = [near, far].map(tally_of);
        assert_eq!(home.read("near.twr"), self.home.read("far.twr"));
        tallies
    }

    fn against_chromium(&self, room: &str) -> [Tally; 2] {
        let browser = Chromium::start(WEBGL);
        browser.resize(PAGE_SIZE_PX[0], PAGE_SIZE_PX[1]);
        let mut settings = "name = 'near'\nonline.first_to = 99".to_owned();
        if !self.via_flag.is_empty() {
            settings += &format!("\nonline.via = '{}'", self.options.via);
        }
        browser.prepare(&format!(
            "if (location.host) localStorage['twinwell/settings.toml'] ??= {settings:?}"
        ));
        browser.open(&format!("http://{NEAR}:{PORT}/#room={room}&here&ice=none"));
        browser.says("Here:");
        let far = self.start_far_player(room);
        browser.says(" and far");
        browser.keys("Enter");
        if self.options.hidden {
            browser.says("Playing");
            browser.hide();
        }
        let mut placements = PLACEMENTS.iter().cycle();
        self.play(&far, || {
            if !self.options.hidden {
                browser.keys(placements.next().unwrap());
            }
            sleep(Duration::from_millis(150));
        });

        let far = tally_of(far);
        let stalled = wait_for("the page's figures", || stalled_in_page(&browser));
        if self.options.verbose {
            for line in page_log(&browser) {
                println!("    the page logged: {line}");
            }
        }
        assert_eq!(browser.stored("replays/"), [self.home.read("far.twr")]);
        [Tally { stalled, ..far }, far]
    }

    fn duel_words(&self, room: &str, name: &str) -> String {
        format!(
            "duel {room} --relay {NEAR} --ice none {} --headless --json --bot classic \
             --first-to 99 --name {name} --out {name}.twr",
            self.via_flag
        )
    }

    fn start_far_player(&self, room: &str) -> Process {
        let mut command = self.home.command("nsenter", &self.bridge.far_host());
        command.arg(&self.options.binary);
        let words = self.duel_words(room, "far");
        self.home.spawn(command.args(words.split_whitespace()))
    }

    /// Repeats `meanwhile` for the length of the duel, and then has the far player resign.
    fn play(&self, far: &Process, mut meanwhile: impl FnMut()) {
        far.wait_for_line("The match begins");
        self.set_loss(self.options.loss);
        let started = Instant::now();
        let mut sent_before = self.packets_sent();
        for second in 1..=self.options.seconds {
            while started.elapsed().as_secs() < second {
                meanwhile();
            }
            let sent = self.packets_sent();
            if self.options.verbose {
                let [near, far] = [0, 1].map(|side| sent[side] - sent_before[side]);
                println!("    {second} s: {near} packets from the opponent, and {far} to it");
            }
            sent_before = sent;
        }
        far.signal("INT");
    }

    /// By the near host, and by the far one.
    fn packets_sent(&self) -> [u64; 2] {
        let counts = self.bridge.lines.each_ref().map(Line::counts);
        counts.map(|counts| counts.passed + counts.lost)
    }

    fn set_loss(&self, percent: f64) {
        for line in &self.bridge.lines {
            line.set(conditions(&self.options, percent));
        }
    }
}

fn conditions(options: &Options, loss_percent: f64) -> Conditions {
    Conditions {
        delay: Duration::from_millis(options.rtt) / 2,
        jitter: Duration::from_millis(options.jitter),
        loss_percent,
    }
}

fn tally_of(player: Process) -> Tally {
    let result: Value = player.end().succeeded().json();
    let net = &result["net"];
    assert!(
        net["desyncs"] == 0 && net["own_well_rewrites"] == 0,
        "{net}"
    );
    Tally {
        played: result["frames"].as_u64().unwrap(),
        stalled: net["stalled_frames"].as_u64().unwrap(),
    }
}

fn page_log(browser: &Chromium) -> Vec<String> {
    let events = browser.events("Runtime.consoleAPICalled");
    let lines = events
        .iter()
        .filter_map(|event| event["args"][0]["value"].as_str());
    lines.map(String::from).collect()
}

/// A page logs its figures when the match ends.
fn stalled_in_page(browser: &Chromium) -> Option<u64> {
    page_log(browser).iter().find_map(|line| {
        let (_, rest) = line.split_once("stalled_frames: ")?;
        rest.split(',').next()?.parse().ok()
    })
}
