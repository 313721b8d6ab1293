//! A real `Speaker`. Each test runs itself again as a child, whose environment leaves it only a
//! private PulseAudio socket to play to.

#![cfg(target_os = "linux")]

use std::{
    env, fs,
    path::Path,
    process::{Child, Command, Stdio},
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::{Duration, Instant},
};

use twinwell_audio::{Mood, Sound, Speaker};

const IS_CHILD: &str = "TWINWELL_AUDIO_TEST_CHILD";

static HAS_LOGGED: AtomicBool = AtomicBool::new(false);

struct StdoutLog;

impl log::Log for StdoutLog {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        println!("{}: {}", record.level(), record.args());
        HAS_LOGGED.store(true, Ordering::SeqCst);
    }

    fn flush(&self) {}
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn wait_for(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(
            start.elapsed() < Duration::from_secs(20),
            "gave up waiting for {what}"
        );
        thread::sleep(Duration::from_millis(10));
    }
}

fn confined(program: impl AsRef<std::ffi::OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .envs(env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("HOME", home).env("XDG_RUNTIME_DIR", home);
    command.env("PULSE_SERVER", format!("unix:{}/socket", home.display()));
    command
}

fn child(test: &str, home: &Path) -> Command {
    let mut command = confined(env::current_exe().unwrap(), home);
    command
        .args([test, "--exact", "--include-ignored", "--nocapture"])
        .env(IS_CHILD, "1");
    command
}

/// Returns once the speaker has said whether it found a device.
fn open_speaker() -> Speaker {
    log::set_logger(&StdoutLog).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
    let speaker = Speaker::open();
    wait_for("the device", || HAS_LOGGED.load(Ordering::SeqCst));
    speaker
}

#[test]
fn no_device_means_silence() {
    if env::var_os(IS_CHILD).is_some() {
        let mut speaker = open_speaker();
        speaker.set_music(Some(Mood::menu()));
        for _ in 0..1000 {
            speaker.play(Sound::Win);
        }
        return;
    }
    let home = tempfile::tempdir().unwrap();
    let output = child("no_device_means_silence", home.path())
        .output()
        .unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert!(
        output.status.success() && stdout.contains("DEBUG: no sound device"),
        "{stdout}"
    );
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
}

#[test]
#[ignore = "needs the pulseaudio, pactl and parec programs"]
fn sound_reaches_a_pulseaudio_null_sink() {
    if env::var_os(IS_CHILD).is_some() {
        let mut speaker = open_speaker();
        for _ in 0..100 {
            speaker.play(Sound::MenuMove);
            thread::sleep(Duration::from_millis(200));
        }
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let socket = home.join("socket");
    let recording = home.join("recording");
    let spawn = |command: &mut Command| Running(command.spawn().expect("it is installed"));
    let _server = spawn(
        confined("pulseaudio", home)
            .args([
                "-n",
                "--daemonize=no",
                "--exit-idle-time=-1",
                "--use-pid-file=no",
            ])
            .args(["--realtime=no", "--high-priority=no", "--log-level=error"])
            .args([
                "-L",
                "module-null-sink sink_name=nowhere rate=48000 norewinds=1",
                "-L",
            ])
            .arg(format!(
                "module-native-protocol-unix auth-anonymous=1 socket={socket:?}"
            )),
    );
    wait_for("the server", || {
        confined("pactl", home)
            .arg("info")
            .output()
            .is_ok_and(|output| output.status.success())
    });
    let _recorder = spawn(
        confined("parec", home)
            .args([
                "--device=nowhere.monitor",
                "--format=s16le",
                "--rate=48000",
                "--channels=1",
            ])
            .arg("--latency-msec=20")
            .stdout(fs::File::create(&recording).unwrap()),
    );
    let _player = spawn(child("sound_reaches_a_pulseaudio_null_sink", home).stdout(Stdio::null()));

    // The blip settles on the D at 587 Hz, which shows that the rate and the format are right.
    wait_for("the blip", || {
        let bytes = fs::read(&recording).unwrap();
        let values: Vec<_> = bytes
            .as_chunks()
            .0
            .iter()
            .map(|&pair| i16::from_le_bytes(pair))
            .collect();
        values.chunks_exact(960).any(|stretch| {
            let crossings = stretch
                .windows(2)
                .filter(|pair| (pair[0] < 0) != (pair[1] < 0));
            (23..=24).contains(&crossings.count()) && stretch.iter().any(|&value| value > 300)
        })
    });
}
