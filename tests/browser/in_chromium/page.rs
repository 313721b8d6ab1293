//! The page by itself: replays, links, storage, input, sound and drawing.

use std::{fs, path::Path, time::SystemTime};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use twinwell_input::Key;
use twinwell_play::Replay;
use twinwell_sim::{Mode, TICKS_PER_FRAME};

use crate::{
    LAN,
    chromium::{Chromium, WEBGL, WEBGPU},
    common::{Home, golden, in_own_network, presses, wait_for},
    static_host,
};

fn on_static_host(test: impl FnOnce(&Home, &Chromium, &str)) {
    in_own_network(|| {
        let home = Home::new();
        let (_server, page) = static_host(&home, LAN);
        test(&home, &Chromium::start(WEBGL), &page);
    });
}

fn last_saved(browser: &Chromium) -> Replay {
    Replay::from_bytes(browser.stored("replays/").last().unwrap()).unwrap()
}

fn top_out(browser: &Chromium) {
    wait_for("the game to end", || {
        browser.keys("Space");
        browser.status().starts_with("Results").then_some(())
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn golden_replays_give_the_same_results_as_natively() {
    on_static_host(|home, browser, page| {
        browser.open(page);
        browser.says("Menu");
        let files = fs::read_dir(Path::new(&golden("")).parent().unwrap()).unwrap();
        let paths = files
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension().unwrap() == "twr");
        let paths: Vec<_> = paths.collect();
        assert!(paths.len() > 5);
        for path in paths {
            let verified = browser.eval(&format!(
                "import('./twinwell.js?' + document.body.dataset.build)
                    .then(game => game.verify(Uint8Array.from(atob('{}'), it => it.charCodeAt(0))))",
                STANDARD.encode(fs::read(&path).unwrap())
            ));
            let verified: Value = serde_json::from_str(verified.as_str().unwrap()).unwrap();
            let name = path.file_stem().unwrap().display();
            assert!(verified["checksum"].is_string());
            assert_eq!(
                verified,
                home.run(&format!("info @{name} --json")).succeeded().json()
            );
        }
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn a_native_link_opens_at_its_frame_and_looks_the_same_in_webgl_and_webgpu() {
    in_own_network(|| {
        let home = Home::new();
        // WebGPU is offered only to secure contexts, as loopback is.
        let (_server, page) = static_host(&home, "127.0.0.1");
        home.write("settings.toml", format!("online.link_base = '{page}'"));
        let link = home
            .run("export @duel --to link --frame 1234")
            .succeeded()
            .stdout;
        let state = home
            .run("info @duel --frame 1234 --json")
            .succeeded()
            .json();
        let [webgl, webgpu] = [(WEBGL, "webgl2"), (WEBGPU, "webgpu")].map(|(flags, kind)| {
            let browser = Chromium::start(flags);
            browser.resize(1280, 720);
            browser.open(link.trim());
            browser.says(&format!(
                "frame 1234, checksum {}",
                state["checksum"].as_str().unwrap()
            ));
            // A canvas gives only the kind of context that it already has.
            assert_eq!(browser.eval(&format!("!!game.getContext('{kind}')")), true);
            wait_for("a picture", || {
                Some(pixels(&browser.screenshot(kind))).filter(|pixels| bright(pixels) > 20_000)
            })
        });
        let different = webgl
            .iter()
            .zip(&webgpu)
            .filter(|(a, b)| a.abs_diff(**b) > 40)
            .count();
        assert!(different < bright(&webgl) / 20, "{different} values differ");
    });
}

fn pixels(png: &[u8]) -> Vec<u8> {
    let mut reader = png::Decoder::new(std::io::Cursor::new(png))
        .read_info()
        .unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    pixels
}

fn bright(pixels: &[u8]) -> usize {
    pixels
        .iter()
        .filter(|&&value| (160..255).contains(&value))
        .count()
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn a_seed_link_plays_with_keys_at_their_own_times_and_a_gamepad_and_sound() {
    on_static_host(|_, browser, page| {
        browser.prepare(
            "window.loudest = 0; window.scrolls = 0;
            const start = AudioBufferSourceNode.prototype.start;
            AudioBufferSourceNode.prototype.start = function (when) {
                loudest = Math.max(loudest, ...this.buffer.getChannelData(0)); start.call(this, when) };
            addEventListener('keydown', event => scrolls += !event.defaultPrevented);
            window.pad = { axes: [0, 0], buttons: Array.from({ length: 16 }, () => ({ pressed: false })), timestamp: 0 };
            navigator.getGamepads = () => [pad];",
        );
        browser.open(&format!("{page}#seed=42&mode=ultra"));
        browser.says("Playing");
        assert_eq!(browser.eval("loudest"), 0, "silent until a gesture");

        // Delivered together, but stamped 100 ms apart, and far enough ahead that neither is late.
        let soon = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64() + 2.0;
        browser.key("ArrowLeft", "keyDown", Some(soon));
        browser.key("ArrowLeft", "keyUp", Some(soon + 0.1));
        browser.eval("new Promise(done => setTimeout(done, 2500))");
        for pressed in [true, false] {
            browser.eval(&format!(
                "pad.buttons[4].pressed = {pressed}; pad.timestamp = performance.now(); new Promise(done => setTimeout(done, 500))"
            ));
        }
        browser.keys("ArrowDown Space");
        wait_for("sound", || {
            (browser.eval("loudest > 0.01") == true).then_some(())
        });
        assert_eq!(browser.eval("scrolls"), 0);
        browser.hide();
        browser.says("Paused");
        browser.show();
        browser.open(page);
        browser.says("Menu");

        let replay = last_saved(browser);
        assert_eq!(replay.header().seed, 42);
        assert_eq!(replay.header().setup.mode, Mode::Ultra);
        assert_eq!(
            presses(&replay, 0),
            [Key::Left, Key::Hold, Key::Soft, Key::Hard]
        );
        let ticks = |frame| {
            let edges = replay.input(0, frame).edges().to_vec();
            edges
                .into_iter()
                .map(move |edge| frame * TICKS_PER_FRAME + edge.tick())
        };
        let ticks: Vec<_> = (0..replay.frames()).flat_map(ticks).collect();
        assert!((59..=61).contains(&(ticks[1] - ticks[0])), "{ticks:?}");

        browser.choose("Resume");
        browser.says("Paused");
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn settings_and_replays_persist_and_replays_download_and_open() {
    on_static_host(|home, browser, page| {
        let downloads = browser.home.path("downloads");
        browser.call(
            "Browser.setDownloadBehavior",
            json!({ "behavior": "allow", "downloadPath": downloads }),
        );
        browser.open(page);
        browser.says("Menu");
        browser.choose("Settings");
        browser.says("Settings");
        browser.select("Your name");
        browser.keys("KeyZ Escape");
        wait_for("the settings", || browser.stored("settings.toml").pop());
        browser.open(&format!("{page}#seed=1&mode=marathon"));
        top_out(browser);
        browser.choose("Copy a replay link");
        browser.says("Replay link copied");
        browser.choose("Download the replay");
        let downloaded = wait_for("the download", || {
            let path = fs::read_dir(&downloads).ok()?.next()?.ok()?.path();
            (path.extension()? == "twr").then_some(path)
        });
        assert_eq!(browser.stored("replays/"), [fs::read(&downloaded).unwrap()]);
        assert_eq!(browser.stored("records.json").len(), 1);

        let ended = format!("Playerz, frame {},", last_saved(browser).frames());
        let opens = |how: &dyn Fn(), what: &str| {
            browser.open(page);
            browser.says("Menu");
            how();
            browser.says("Replay");
            wait_for(what, || {
                browser.keys("End");
                browser.status().contains(what).then_some(())
            });
        };
        let choose_in_library = |label| {
            browser.choose("Replays");
            browser.says("Replays");
            browser.choose(label);
        };
        opens(&|| choose_in_library("Marathon"), &ended);
        opens(&|| browser.drop_file(&downloaded), &ended);
        opens(&|| browser.paste(), &ended);
        browser.call(
            "Page.setInterceptFileChooserDialog",
            json!({ "enabled": true }),
        );
        let pick = || {
            choose_in_library("Open a file");
            let picker = wait_for("the picker", || {
                browser.events("Page.fileChooserOpened").pop()
            });
            let choice =
                json!({ "files": [golden("duel")], "backendNodeId": picker["backendNodeId"] });
            browser.call("DOM.setFileInputFiles", choice);
        };
        opens(&pick, " against ");

        home.write("photo.png", browser.screenshot("viewer"));
        browser.drop_file(&home.path("photo.png"));
        browser.says("Cannot open photo.png");
        browser.keys("Escape");
        browser.says("Replays");
        browser.select("Marathon");
        browser.keys("Delete Delete");
        wait_for("the deletion", || {
            browser.stored("replays/").is_empty().then_some(())
        });
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn full_or_blocked_storage_warns_and_play_goes_on() {
    on_static_host(|_, browser, page| {
        let fill = "if (location.host) for (let size = 1 << 23; size; size >>= 1) try { localStorage[size] = 'x'.repeat(size) } catch {}";
        let block = "Object.defineProperty(window, 'localStorage', { get() { throw new DOMException('', 'SecurityError') } })";
        for (script, warning) in [
            (fill, "storage is full"),
            (block, "blocks the page's storage"),
        ] {
            browser.prepare(script);
            browser.open(&format!("{page}#seed=1&mode=sprint"));
            browser.says(warning);
            top_out(browser);
        }
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn a_lost_drawing_context_is_replaced() {
    on_static_host(|_, browser, page| {
        browser.open(page);
        browser.says("Menu");
        let is_drawn = |wanted| {
            (wanted == (bright(&pixels(&browser.screenshot("title"))) > 2000)).then_some(())
        };
        wait_for("a picture", || is_drawn(true));
        browser.eval("window.switcher = game.getContext('webgl2').getExtension('WEBGL_lose_context'); switcher.loseContext()");
        wait_for("no picture", || is_drawn(false));
        browser.eval("switcher.restoreContext()");
        wait_for("a picture again", || is_drawn(true));
    });
}

#[test]
#[ignore = "needs Chromium, Python, `cargo xtask web` and Linux network namespaces"]
fn a_browser_that_cannot_draw_says_so() {
    in_own_network(|| {
        let home = Home::new();
        let browser = Chromium::start("--disable-3d-apis");
        let (_server, page) = static_host(&home, LAN);
        browser.resize(1280, 720);
        browser.open(&page);
        browser.says("WebGPU or WebGL2, and this browser offers neither");
        assert_eq!(browser.eval("!cover.hidden && progress.value"), 1);
        browser.screenshot("no-graphics");
    });
}
