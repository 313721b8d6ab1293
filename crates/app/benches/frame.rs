//! What drawing costs the CPU, how soon a key reaches the GPU's queue, and how long a seek takes.

use std::{
    hint::black_box,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use twinwell_app::{App, ButtonEvent, Clipboard, Platform, Start};
use twinwell_audio::Speaker;
use twinwell_bot::{Bot, Cpu, PacedBot};
use twinwell_core::Mulberry32;
use twinwell_launch::{Plan, Rival};
use twinwell_play::{Header, Holes, LocalMatch, Seat};
use twinwell_render::Offscreen;
use twinwell_replay::Playhead;
use twinwell_sim::{Mode, Setup};
use twinwell_storage::{Destination, Disk};
use winit::keyboard::KeyCode;

const REFRESH_240_HZ: Duration = Duration::from_nanos(1_000_000_000 / 240);
const FRAME: Duration = Duration::from_micros(16_600);
/// Played with nothing drawn, so that the wells have stacks when the timing starts.
const UNSEEN_FRAMES: u32 = 900;
const TIMED_FRAMES: u32 = 600;
const FRAMES_IN_AN_HOUR: u32 = 216_000;

fn main() -> anyhow::Result<()> {
    let mut screen = Offscreen::new([1280, 720])?;
    println!("adapter: {}", screen.renderer.adapter.get_info().name);
    let bot = PacedBot {
        bot: Bot::Medium,
        pps: 2.5,
    };
    let mut against_bot = Plan::new(Mode::Duel);
    against_bot.seed = Some(1);
    against_bot.rival = Rival::Cpu(bot.clone());
    let mut two_bots = against_bot.clone();
    two_bots.own_bot = Some(bot);

    let frames = time_frames(two_bots, &mut screen, |_| None)?;
    report("a duel frame, from update to submit", frames.times);
    println!("  at most {} draw calls", frames.most_draw_calls);

    let frames = time_frames(against_bot, &mut screen, tap_left_and_right)?;
    report("a key event to its submitted frame", frames.times);
    report("a random seek in an hour-long game", time_seeks()?);
    Ok(())
}

fn tap_left_and_right(frame: u32) -> Option<ButtonEvent> {
    let key = if frame % 8 < 4 {
        KeyCode::ArrowLeft
    } else {
        KeyCode::ArrowRight
    };
    Some(ButtonEvent::key(
        key,
        frame.is_multiple_of(2),
        FRAME * frame,
    ))
}

struct NoClipboard;

impl Clipboard for NoClipboard {
    fn copy(&mut self, _: String) {}
}

#[derive(Default)]
struct Frames {
    times: Vec<Duration>,
    most_draw_calls: usize,
}

fn time_frames(
    plan: Plan,
    screen: &mut Offscreen,
    event_before: fn(frame: u32) -> Option<ButtonEvent>,
) -> anyhow::Result<Frames> {
    let home = tempfile::tempdir()?;
    let platform = Platform {
        storage: Arc::new(Disk::in_folder(home.path())),
        connect: Box::new(twinwell_launch::Entry::connect),
        league_network: Box::new(twinwell_launch::league_network),
        league: None,
        speaker: Speaker::silent(),
        clipboard: Box::new(NoClipboard),
        file_picker: None,
        page: None,
    };
    let mut app = App::new(Start::Play(plan.into()), platform);
    let target = screen.texture.create_view(&Default::default());

    let mut frames = Frames::default();
    for frame in 0..UNSEEN_FRAMES + TIMED_FRAMES {
        let began = Instant::now();
        if let Some(event) = event_before(frame) {
            app.button(event);
        }
        app.update(FRAME * frame);
        if frame < UNSEEN_FRAMES {
            // Bots think on other threads, in real time.
            thread::sleep(Duration::from_millis(1));
            continue;
        }

        let (picture, _) = app.draw(screen.size_px());
        frames.most_draw_calls = frames.most_draw_calls.max(picture.draw_calls());
        screen.renderer.render(picture, &target);
        frames.times.push(began.elapsed());
        screen
            .renderer
            .device
            .poll(wgpu::PollType::wait_indefinitely())?;
    }
    Ok(frames)
}

fn time_seeks() -> anyhow::Result<Vec<Duration>> {
    let header = Header::new(Setup::new(Mode::Practice), 1);
    let seats = vec![Seat::Cpu(Cpu::new(Bot::Classic, 5.0, 1))];
    let mut game = LocalMatch::new(header, seats, Holes::Secret, Destination::Nowhere)?;
    game.play_until(FRAMES_IN_AN_HOUR);
    let replay = game.replay();
    anyhow::ensure!(
        replay.frames() == FRAMES_IN_AN_HOUR,
        "the bot topped out early"
    );

    // The viewer plays a replay through once as it opens.
    let mut playhead = Playhead::new(replay);
    playhead.seek(replay, u32::MAX);

    let mut rng = Mulberry32::new(1);
    let mut times = Vec::new();
    for _ in 0..1000 {
        let began = Instant::now();
        playhead.seek(replay, rng.below(FRAMES_IN_AN_HOUR));
        black_box(playhead.state());
        times.push(began.elapsed());
    }
    Ok(times)
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let median = times[times.len() / 2];
    let slow = times[times.len() * 99 / 100];
    let share = median.as_secs_f64() / REFRESH_240_HZ.as_secs_f64();
    println!(
        "{what}: median {median:.0?} ({share:.3} of a 240 Hz refresh), 99th percentile {slow:.0?}"
    );
}
