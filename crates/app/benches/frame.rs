//! What drawing costs the CPU, how soon a key reaches the GPU's queue, and how long a seek takes.

use std::{
    hint::black_box,
    time::{Duration, Instant},
};

use twinwell_app::{App, Start};
use twinwell_audio::Speaker;
use twinwell_bot::PacedBot;
use twinwell_bot::{Bot, Cpu};
use twinwell_core::Mulberry32;
use twinwell_launch::{Plan, Rival};
use twinwell_play::{Header, Holes, LocalMatch, Seat};
use twinwell_render::Offscreen;
use twinwell_replay::Playhead;
use twinwell_settings::Button;
use twinwell_sim::{Mode, Setup};
use twinwell_storage::Destination;
use winit::keyboard::KeyCode;

const REFRESH_240_HZ: Duration = Duration::from_nanos(1_000_000_000 / 240);

fn main() -> anyhow::Result<()> {
    let mut screen = Offscreen::new([1280, 720])?;
    println!("adapter: {}", screen.renderer.adapter.get_info().name);
    let duel = Plan {
        seed: Some(1),
        rival: Rival::Cpu(PacedBot {
            bot: Bot::Medium,
            pps: 2.5,
        }),
        ..Plan::new(Mode::Duel)
    };
    let bots = Plan {
        pilot: Some(PacedBot {
            bot: Bot::Medium,
            pps: 2.5,
        }),
        ..duel.clone()
    };
    let (times, draw_calls) = measure(bots, &mut screen, |_, _, _| {})?;
    report("a duel frame, from update to submit", times);
    println!("  at most {draw_calls} draw calls");

    let press = |app: &mut App, index: u32, now| {
        let key = if index % 8 < 4 {
            KeyCode::ArrowLeft
        } else {
            KeyCode::ArrowRight
        };
        app.button(Button::Key(key), 0, index.is_multiple_of(2), now);
    };
    report(
        "a key event to its submitted frame",
        measure(duel, &mut screen, press)?.0,
    );
    report("a random seek in an hour-long game", seeks()?);
    Ok(())
}

/// Plays 15 seconds unseen, so that the wells have stacks, and then times 600 frames.
fn measure(
    plan: Plan,
    screen: &mut Offscreen,
    mut before: impl FnMut(&mut App, u32, Duration),
) -> anyhow::Result<(Vec<Duration>, usize)> {
    let home = tempfile::tempdir()?;
    let mut app = App::new(
        Start::Play(plan.into()),
        std::sync::Arc::new(twinwell_storage::Disk::in_folder(home.path())),
        Speaker::silent(),
    );
    let (target, mut times, mut draw_calls) = (
        screen.texture.create_view(&Default::default()),
        Vec::new(),
        0,
    );
    for index in 0..1500 {
        let (now, began) = (
            Duration::from_micros(16_600 * u64::from(index)),
            Instant::now(),
        );
        before(&mut app, index, now);
        app.update(now);
        if index < 900 {
            // Bots think on other threads, in real time.
            std::thread::sleep(Duration::from_millis(1));
            continue;
        }
        let (picture, _) = app.draw(screen.size_px());
        draw_calls = draw_calls.max(picture.draw_calls());
        screen.renderer.render(picture, &target);
        times.push(began.elapsed());
        screen
            .renderer
            .device
            .poll(wgpu::PollType::wait_indefinitely())?;
    }
    Ok((times, draw_calls))
}

fn seeks() -> anyhow::Result<Vec<Duration>> {
    let seats = vec![Seat::Cpu(Cpu::new(Bot::Classic, 5.0, 1))];
    let mut game = LocalMatch::new(
        Header::new(Setup::new(Mode::Practice), 1),
        seats,
        Holes::Secret,
        Destination::Nowhere,
    )?;
    game.play_until(216_000);
    anyhow::ensure!(
        game.replay().frames() == 216_000,
        "the bot topped out early"
    );
    // The viewer plays a replay through once as it opens.
    let (mut playhead, mut rng) = (Playhead::new(game.replay()), Mulberry32::new(1));
    playhead.seek(game.replay(), u32::MAX);
    let seek = |_| {
        let began = Instant::now();
        playhead.seek(game.replay(), rng.below(216_000));
        black_box(playhead.state());
        began.elapsed()
    };
    Ok((0..1000).map(seek).collect())
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort();
    let (median, slow) = (times[times.len() / 2], times[times.len() * 99 / 100]);
    let share = median.as_secs_f64() / REFRESH_240_HZ.as_secs_f64();
    println!(
        "{what}: median {median:.0?} ({share:.3} of a 240 Hz refresh), 99th percentile {slow:.0?}"
    );
}
