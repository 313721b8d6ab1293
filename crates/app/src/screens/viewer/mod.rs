//! The replay viewer.

mod actions;
mod timeline;

use std::{rc::Rc, time::Duration};

use egui::{Key, Rect, Sense, vec2};
use twinwell_analysis::clock_time;
use twinwell_audio::Mood;
use twinwell_core::Simulation;
use twinwell_play::Replay;
use twinwell_render::{Text, theme};
use twinwell_scene::Playback;
use twinwell_sim::{Game, TICKS_PER_FRAME};
use twinwell_text::printable;

use self::{actions::Actions, timeline::Timeline};
use crate::{
    screen::{Go, Screen, View},
    services::Services,
};

const SPEEDS: [&str; 8] = ["1/8x", "1/4x", "1/2x", "1x", "2x", "4x", "8x", "16x"];
const NORMAL_SPEED: usize = 3;
const BAR_HEIGHT: f32 = 118.0;
const TENTHS: [Key; 10] = [
    Key::Num0,
    Key::Num1,
    Key::Num2,
    Key::Num3,
    Key::Num4,
    Key::Num5,
    Key::Num6,
    Key::Num7,
    Key::Num8,
    Key::Num9,
];

pub(crate) struct Viewer {
    replay: Rc<Replay>,
    playback: Playback,
    is_playing: bool,
    speed: usize,
    /// The part of a frame that is owed, and when that was reckoned.
    owed_frames: f64,
    last_update: Option<Duration>,
    timeline: Timeline,
    actions: Option<Actions>,
}

#[derive(Clone, Copy)]
enum Command {
    Round(i8),
    Piece(i8),
    Frame(i8),
    Speed(i8),
    PlayOrPause,
    Graph,
    Menu,
    Share,
    Leave,
}

impl Viewer {
    pub(crate) fn new(replay: Replay) -> Self {
        Self {
            playback: Playback::new(&replay),
            replay: replay.into(),
            is_playing: true,
            speed: NORMAL_SPEED,
            owed_frames: 0.0,
            last_update: None,
            timeline: Timeline::default(),
            actions: None,
        }
    }

    /// With no frame, it plays from the start.
    pub(crate) fn paused_at(mut self, frame: Option<u32>) -> Self {
        self.seek(frame.unwrap_or(0));
        Self {
            is_playing: frame.is_none(),
            ..self
        }
    }

    fn frame(&self) -> u32 {
        self.playback.playhead.frame()
    }

    fn seek(&mut self, frame: u32) {
        self.playback.seek(&self.replay, frame);
    }

    /// To the next or previous of these frames, or else to that end of the replay.
    fn neighbour(&self, stops: impl Iterator<Item = u32>, direction: i8) -> u32 {
        match direction {
            1 => stops
                .filter(|&stop| stop > self.frame())
                .min()
                .unwrap_or(self.replay.frames()),
            _ => stops.filter(|&stop| stop < self.frame()).max().unwrap_or(0),
        }
    }

    fn obey(&mut self, command: Command) -> Option<Go> {
        let analysis = &self.playback.analysis;
        self.is_playing &= !matches!(
            command,
            Command::Frame(_) | Command::Piece(_) | Command::Menu | Command::Share
        );
        match command {
            Command::Frame(direction) => {
                self.seek(self.frame().saturating_add_signed(direction.into()))
            }
            Command::Piece(direction) => {
                self.seek(self.neighbour(analysis.locks.iter().flatten().copied(), direction))
            }
            Command::Round(direction) => {
                // While playing, a second's grace lets two presses go back two rounds.
                let grace = if self.is_playing && direction < 0 {
                    Game::FRAMES_PER_SECOND
                } else {
                    0
                };
                let starts = analysis
                    .rounds
                    .iter()
                    .map(|round| round.frames.start + grace);
                self.seek(self.neighbour(starts, direction).saturating_sub(grace));
            }
            Command::Speed(step) => {
                self.speed = self
                    .speed
                    .saturating_add_signed(step.into())
                    .min(SPEEDS.len() - 1)
            }
            Command::PlayOrPause => {
                self.is_playing ^= true;
                if self.is_playing && self.frame() == self.replay.frames() {
                    self.seek(0);
                }
            }
            Command::Graph => self.timeline.next_metric(),
            Command::Menu => self.actions = Some(Actions::default()),
            Command::Share => self.actions = Some(Actions::at_links()),
            Command::Leave => return Some(Go::Back),
        }
        None
    }

    /// Each button also names the key that does the same.
    fn draw_buttons(&self, view: &mut View, row: Rect) -> Option<Command> {
        let play = if self.is_playing { "Pause" } else { "Play" };
        let buttons = [
            ("Back", "Esc", Key::Escape, Command::Leave),
            ("‹ Round", "Pg Up", Key::PageUp, Command::Round(-1)),
            ("‹ Piece", "Left", Key::ArrowLeft, Command::Piece(-1)),
            ("‹ Frame", "Comma", Key::Comma, Command::Frame(-1)),
            (play, "Space", Key::Space, Command::PlayOrPause),
            ("Frame ›", "Period", Key::Period, Command::Frame(1)),
            ("Piece ›", "Right", Key::ArrowRight, Command::Piece(1)),
            ("Round ›", "Pg Dn", Key::PageDown, Command::Round(1)),
            ("Slower", "Down", Key::ArrowDown, Command::Speed(-1)),
            ("Faster", "Up", Key::ArrowUp, Command::Speed(1)),
            (
                self.timeline.metric_name(&self.replay),
                "G",
                Key::G,
                Command::Graph,
            ),
            ("Share…", "S", Key::S, Command::Share),
            ("Take over…", "Enter", Key::Enter, Command::Menu),
        ];
        let (width, mut chosen) = (row.width() / buttons.len() as f32, None);
        for (index, (label, hint, key, command)) in buttons.into_iter().enumerate() {
            let rect = Rect::from_min_size(
                row.min + vec2(width * index as f32, 0.0),
                vec2(width, row.height()),
            )
            .shrink2(vec2(2.0, 0.0));
            let is_free = self.actions.is_none();
            let response =
                is_free.then(|| view.ui.interact(rect, egui::Id::unique(hint), Sense::CLICK));
            let is_lit = response.as_ref().is_some_and(|it| it.hovered())
                || matches!(command, Command::PlayOrPause);
            view.canvas
                .panel(rect, 8.0, if is_lit { theme::LINE } else { theme::PANEL });
            view.canvas.text(
                rect.center() - vec2(0.0, 7.0),
                label,
                &Text::bold(15.0, theme::TEXT).centered(),
            );
            view.canvas.text(
                rect.center() + vec2(0.0, 11.0),
                hint,
                &Text::regular(12.5, theme::MUTED).centered(),
            );
            if is_free && view.took(key) || response.is_some_and(|it| it.clicked()) {
                chosen = Some(command);
            }
        }
        chosen
    }
}

impl Screen for Viewer {
    fn title(&self) -> &'static str {
        if self.is_playing {
            "Replay"
        } else {
            "Replay, paused"
        }
    }

    fn detail(&self) -> Option<String> {
        let (names, state) = (&self.replay.header().names, self.playback.playhead.state());
        let place = format!("frame {}, checksum {:016x}", self.frame(), state.checksum());
        (!self.is_playing).then(|| format!("{}, {place}", printable(&names.join(" against "))))
    }

    fn update(&mut self, services: &mut Services) {
        let elapsed = services.now
            - self
                .last_update
                .replace(services.now)
                .unwrap_or(services.now);
        if !self.is_playing {
            return;
        }
        let pace = f64::from(Game::FRAMES_PER_SECOND) * f64::from(1 << self.speed)
            / f64::from(1 << NORMAL_SPEED);
        self.owed_frames += elapsed.as_secs_f64().min(0.25) * pace;
        let (target, is_audible) = (
            self.frame() + self.owed_frames as u32,
            self.speed <= NORMAL_SPEED + 1,
        );
        self.owed_frames = self.owed_frames.fract();
        self.playback.play_to(&self.replay, target, &mut |event| {
            if is_audible {
                services.speaker.event(event, None);
            }
        });
        self.is_playing = self.frame() < self.replay.frames();
    }

    fn draw(&mut self, view: &mut View) -> Option<Go> {
        let bar = view.area.with_min_y(view.area.bottom() - BAR_HEIGHT);
        view.canvas.panel(bar, 0.0, theme::INK.gamma_multiply(0.85));
        let inside = bar.shrink2(vec2(16.0, 8.0));
        let (track, is_free) = (
            inside
                .with_max_y(inside.top() + 52.0)
                .with_max_x(inside.right() - 190.0),
            self.actions.is_none(),
        );
        let dragged_to = self
            .timeline
            .draw(view, track, &self.replay, &self.playback, is_free);
        let tenth = (0..10)
            .find(|&tenth| is_free && view.took(TENTHS[tenth]))
            .map(|it| self.replay.frames() / 10 * it as u32);
        let end = [(Key::Home, 0), (Key::End, u32::MAX)]
            .into_iter()
            .find(|&(key, _)| is_free && view.took(key));
        dragged_to
            .or(tenth)
            .or(end.map(|(_, frame)| frame))
            .into_iter()
            .for_each(|frame| self.seek(frame));
        let go = self
            .draw_buttons(view, inside.with_min_y(inside.bottom() - 42.0))
            .and_then(|it| self.obey(it));

        let clock = inside.right_top() + vec2(-4.0, 14.0);
        view.canvas.figures(
            clock,
            &clock_time(self.frame() * TICKS_PER_FRAME),
            &Text::bold(26.0, theme::TEXT).right(),
        );
        let place = format!("{}  ·  frame {}", SPEEDS[self.speed], self.frame());
        view.canvas.text(
            clock + vec2(0.0, 27.0),
            &place,
            &Text::regular(15.0, theme::MUTED).right(),
        );
        self.playback
            .draw(&self.replay, view.canvas, view.area.with_max_y(bar.top()));
        go.or_else(|| self.draw_actions(view))
    }

    fn lose_attention(&mut self) {
        self.is_playing = false;
    }

    fn music(&self) -> Option<Mood> {
        self.is_playing.then(|| {
            Mood::of(
                &self.replay.header().setup,
                self.playback.playhead.state(),
                None,
            )
        })
    }
}
