//! Opening a TETR.IO file of 10 MB, beside only parsing it as `serde_json::Value`.
//!
//! The file is made of generated rounds. `-- FILE.ttrm` repeats the rounds of a real one.

use std::{env, fs, hint::black_box};

use cpu_time::ProcessTime;
use serde_json::{Value, json};
use twinwell_core::Mulberry32;
use twinwell_tetrio::{check, import};

const FILE_BYTES: usize = 10_000_000;
const RUNS: u32 = 7;

fn main() {
    let mut file = match env::args().skip(1).find(|word| !word.starts_with('-')) {
        Some(path) => serde_json::from_slice(&fs::read(path).unwrap()).unwrap(),
        None => json!({"replay": {"rounds": [[random_game(1), random_game(2)]]}}),
    };
    let rounds = match file.get("replay") {
        Some(_) => &mut file["replay"]["rounds"],
        None => &mut file["data"],
    };
    let copies = FILE_BYTES.div_ceil(rounds.to_string().len());
    *rounds = vec![rounds.as_array().unwrap().clone(); copies]
        .concat()
        .into();
    let bytes = file.to_string().into_bytes();

    let replay = import(&bytes).unwrap();
    let compact_bytes = replay.to_bytes().unwrap().len();
    println!(
        "{:.1} MB and {} frames, which are {compact_bytes} bytes as a replay: {} times smaller",
        bytes.len() as f64 / 1e6,
        replay.frames(),
        bytes.len() / compact_bytes,
    );
    measure("serde_json::Value", || {
        black_box(serde_json::from_slice::<Value>(&bytes).unwrap());
    });
    measure("import", || {
        black_box(import(&bytes).unwrap());
    });
    measure("import and check", || {
        black_box(check(&import(&bytes).unwrap()).unwrap());
    });
}

/// Prints the quickest run's processor time, and the most heap in use besides the file itself.
fn measure(name: &str, work: impl Fn()) {
    let time = |_| {
        let start = ProcessTime::now();
        work();
        start.elapsed()
    };
    let millis = 1e3 * (0..RUNS).map(time).min().unwrap().as_secs_f64();
    let megabytes = allocation_counter::measure(&work).bytes_max as f64 / 1e6;
    println!("{name:<20} {millis:>7.1} ms {megabytes:>6.1} MB");
}

/// Keys at a quick player's rate. The well is tall, so that they do not top out before the end.
fn random_game(seed: u32) -> Value {
    const KEYS: [&str; 5] = ["moveLeft", "moveRight", "rotateCW", "rotateCCW", "hold"];
    let mut random = Mulberry32::new(seed);
    let mut events = Vec::new();
    let mut frame = 0;
    for press in 0..240 {
        let key = match press % 4 {
            3 => "hardDrop",
            _ => KEYS[random.below(5) as usize],
        };
        for kind in ["keydown", "keyup"] {
            frame += 1 + random.below(7);
            let subframe = f64::from(random.below(10)) / 10.0;
            let data = json!({"key": key, "subframe": subframe});
            events.push(json!({"frame": frame, "type": kind, "data": data}));
        }
    }
    let handling = json!({"das": 5, "arr": 0, "sdf": 41});
    let options = json!({"version": 19, "seed": seed, "boardheight": 100, "handling": handling});
    json!({"replay": {"frames": frame, "events": events, "options": options}})
}
