//! `verify`, from files to verdicts. Each run is a process of its own, so that its peak memory can
//! be read. `-- hours`, `-- rollback`, `-- files` or `-- cores` runs only that part.

mod common;

use std::{
    env, fs,
    path::Path,
    process::{Command, ExitCode, Stdio},
    time::Instant,
};

use common::{MINUTE_FRAMES, long_duel, record};
use cpu_time::ProcessTime;
use twinwell_sim::Game;

const HOUR_FRAMES: u32 = 60 * MINUTE_FRAMES;
const PARTS: [&str; 4] = ["hours", "rollback", "files", "cores"];
const DISTINCT_FILES: u32 = 100;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    cpu_seconds: f64,
    peak_megabytes: f64,
}

#[derive(Clone, Copy)]
struct Run<'a> {
    path: &'a Path,
    flags: &'a [&'a str],
    threads: u32,
}

impl<'a> Run<'a> {
    fn plain(path: &'a Path) -> Self {
        Self {
            path,
            flags: &[],
            threads: 1,
        }
    }
}

fn main() -> ExitCode {
    if env::args().nth(1).is_some_and(|word| word == "verify") {
        return verify_and_tell_the_cost();
    }
    let home = tempfile::tempdir().unwrap();
    let minutes: Vec<_> = (0..DISTINCT_FILES)
        .map(|seed| {
            record(&long_duel(), seed, MINUTE_FRAMES)
                .to_bytes()
                .unwrap()
        })
        .collect();
    let folder = |files: usize| {
        let folder = home.path().join(files.to_string());
        fs::create_dir(&folder).unwrap();
        for (index, bytes) in minutes.iter().cycle().take(files).enumerate() {
            fs::write(folder.join(format!("duel-{index:05}.twr")), bytes).unwrap();
        }
        folder
    };
    let thousand = folder(1000);
    let ten_thousand = folder(10_000);

    let runs = |part| env::args().all(|word| word == part || !PARTS.contains(&&*word));
    let file = |hours: u32| {
        let file = home.path().join(format!("{hours}.twr"));
        let replay = record(&long_duel(), 1, hours * HOUR_FRAMES);
        replay.save(&file).unwrap();
        file
    };
    if runs("hours") {
        let costs = best(9, [Run::plain(&file(1)), Run::plain(&file(10))]);
        compare(
            ["one file of 1 hour", "one file of 10 hours"],
            HOUR_FRAMES,
            costs,
        );
    }
    if runs("rollback") {
        let hour = file(1);
        let rollback = Run {
            flags: &["--rollback"],
            ..Run::plain(&hour)
        };
        let [plain, rollback] = best(9, [Run::plain(&hour), rollback]);
        print_cost("1 hour with --rollback", HOUR_FRAMES, rollback);
        let times = rollback.cpu_seconds / plain.cpu_seconds;
        println!("  that is {times:.0} times as long as without");
    }
    if runs("files") {
        let costs = best(3, [Run::plain(&thousand), Run::plain(&ten_thousand)]);
        compare(
            ["1,000 files of a minute", "10,000 files"],
            1000 * MINUTE_FRAMES,
            costs,
        );
    }
    if runs("cores") {
        let one = Run::plain(&ten_thousand);
        let [one, two] = best(3, [one, Run { threads: 2, ..one }]).map(|cost| cost.seconds);
        println!(
            "10,000 files on two cores: {two:.2} s by the clock, {:.2} times as fast",
            one / two
        );
    }
    ExitCode::SUCCESS
}

fn verify_and_tell_the_cost() -> ExitCode {
    let started = Instant::now();
    let cpu = ProcessTime::now();
    let code = twinwell_replay::tool::run::<Game>(env::args_os());
    let seconds = started.elapsed().as_secs_f64();
    let cpu_seconds = cpu.elapsed().as_secs_f64();
    // Only Linux has this file; elsewhere the memory reads NaN.
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status
        .split_whitespace()
        .skip_while(|&word| word != "VmHWM:")
        .nth(1);
    eprint!("{seconds} {cpu_seconds} {}", peak.unwrap_or("NaN"));
    code
}

fn run(
    Run {
        path,
        flags,
        threads,
    }: Run,
) -> Cost {
    let mut command = Command::new(env::current_exe().unwrap());
    command
        .arg("verify")
        .arg(path)
        .args(flags)
        .env("RAYON_NUM_THREADS", threads.to_string());
    let output = command.stdout(Stdio::null()).output().unwrap();
    let told = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success(),
        "{} failed to verify: {told}",
        path.display()
    );
    let number = |at| told.split(' ').nth(at).unwrap().parse::<f64>().unwrap();
    Cost {
        seconds: number(0),
        cpu_seconds: number(1),
        peak_megabytes: number(2) * 1024.0 / 1e6,
    }
}

/// The two take turns, so that a busy machine slows them alike.
fn best(turns: u32, runs: [Run; 2]) -> [Cost; 2] {
    let turns = (0..turns).map(|_| runs.map(run));
    let least = |a: Cost, b: Cost| Cost {
        seconds: a.seconds.min(b.seconds),
        cpu_seconds: a.cpu_seconds.min(b.cpu_seconds),
        peak_megabytes: a.peak_megabytes.min(b.peak_megabytes),
    };
    turns
        .reduce(|a, b| [least(a[0], b[0]), least(a[1], b[1])])
        .unwrap()
}

/// Times are the processor's, the kernel's included.
fn print_cost(name: &str, frames: u32, cost: Cost) {
    let millis = 1e3 * cost.cpu_seconds;
    let rate = f64::from(frames) / cost.cpu_seconds / 1e6;
    let peak = cost.peak_megabytes;
    println!("{name:<24} {millis:>7.1} ms {rate:>5.1} million frames a second {peak:>5.1} MB");
}

/// The second has ten times the first's frames.
fn compare(names: [&str; 2], frames: u32, costs: [Cost; 2]) {
    print_cost(names[0], frames, costs[0]);
    print_cost(names[1], 10 * frames, costs[1]);
    let time = costs[1].cpu_seconds / costs[0].cpu_seconds;
    let memory = costs[1].peak_megabytes / costs[0].peak_megabytes;
    println!("  ten times the work takes {time:.1} times as long, in {memory:.2} times the memory");
}
