//! A replay's place, its speed, and the commands that change them.

use std::{rc::Rc, time::Duration};

use egui::{Key, Rect, vec2};
use twinwell_analysis::{Provenance, clock_time};
use twinwell_audio::Mood;
use twinwell_core::Simulation;
use twinwell_play::Replay;
use twinwell_render::{Text, theme};
use twinwell_scene::Playback;
use twinwell_sim::{Game, TICKS_PER_FRAME};
use twinwell_text::printable;

use super::{
    actions::{Action, Actions},
    buttons::{self, Command, Direction, Labels},
    timeline::Timeline,
};
use crate::{
    route::Navigation, screen::Screen, screens::provenance_line::ProvenanceLine,
    services::Services, ui::View,
};

const SPEEDS: [f64; 8] = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
/// The place of 1.0 in `SPEEDS`.
const NORMAL_SPEED: usize = 3;
/// Any faster, and the sounds would be only noise.
const FASTEST_WITH_SOUND: f64 = 2.0;
/// A longer gap between updates is a stall, and is not caught up.
const LONGEST_STEP: Duration = Duration::from_millis(250);
const BAR_HEIGHT: f32 = 118.0;
/// Each jumps to that tenth of the replay.
const DIGITS: [Key; 10] = [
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
    state: State,
    /// An index into `SPEEDS`.
    speed: usize,
    /// How much of the next frame has passed.
    frame_fraction: f64,
    last_update: Option<Duration>,
    timeline: Timeline,
    provenance: ProvenanceLine,
}

enum State {
    Playing,
    Paused,
    /// Paused, under the card for taking over and sharing.
    Choosing(Actions),
}

impl Viewer {
    /// With no frame to pause at, it plays from the start.
    pub(crate) fn new(replay: Rc<Replay>, paused_at: Option<u32>, services: &Services) -> Self {
        let provenance = Provenance::of(&replay);
        let mut playback = Playback::new(&replay);
        playback.seek(&replay, paused_at.unwrap_or(0));
        Self {
            playback,
            state: if paused_at.is_some() {
                State::Paused
            } else {
                State::Playing
            },
            speed: NORMAL_SPEED,
            frame_fraction: 0.0,
            last_update: None,
            timeline: Timeline::new(&replay),
            provenance: ProvenanceLine::new(&replay, &provenance, 0, services),
            replay,
        }
    }

    fn is_playing(&self) -> bool {
        matches!(self.state, State::Playing)
    }

    fn frame(&self) -> u32 {
        self.playback.playhead.frame()
    }

    fn seek(&mut self, frame: u32) {
        self.playback.seek(&self.replay, frame);
    }

    fn pause_at(&mut self, frame: u32) {
        self.state = State::Paused;
        self.seek(frame);
    }

    /// The nearest of these frames in that direction, or else that end of the replay.
    fn nearest(&self, stops: impl Iterator<Item = u32>, direction: Direction) -> u32 {
        let present = self.frame();
        match direction {
            Direction::Back => stops.filter(|&stop| stop < present).max().unwrap_or(0),
            Direction::Forward => stops
                .filter(|&stop| stop > present)
                .min()
                .unwrap_or(self.replay.frames()),
        }
    }

    fn skip_round(&mut self, direction: Direction) {
        // While it plays, a round's first second counts as its start. Otherwise a second press
        // would only go back to the same start again.
        let grace = if self.is_playing() && direction == Direction::Back {
            Game::FRAMES_PER_SECOND
        } else {
            0
        };
        let rounds = self.playback.analysis.rounds.iter();
        let starts = rounds.map(|round| round.frames.start + grace);
        self.seek(self.nearest(starts, direction).saturating_sub(grace));
    }

    fn obey(&mut self, command: Command) -> Option<Navigation> {
        match command {
            Command::Frame(Direction::Back) => self.pause_at(self.frame().saturating_sub(1)),
            Command::Frame(Direction::Forward) => self.pause_at(self.frame() + 1),
            Command::Piece(direction) => {
                let locks = self.playback.analysis.locks.iter().flatten().copied();
                self.pause_at(self.nearest(locks, direction));
            }
            Command::Round(direction) => self.skip_round(direction),
            Command::Slower => self.speed = self.speed.saturating_sub(1),
            Command::Faster => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Command::PlayOrPause if self.is_playing() => self.state = State::Paused,
            Command::PlayOrPause => {
                if self.frame() == self.replay.frames() {
                    self.seek(0);
                }
                self.state = State::Playing;
            }
            Command::NextGraph => self.timeline.next_metric(),
            Command::TakeOver => self.state = State::Choosing(Actions::default()),
            Command::Share => self.state = State::Choosing(Actions::at_links()),
            Command::Leave => return Some(Navigation::Back),
        }
        None
    }

    /// The frame that a digit, Home or End asks for.
    fn jump_by_key(&self, view: &mut View) -> Option<u32> {
        if view.take_key(Key::Home) {
            return Some(0);
        }
        if view.take_key(Key::End) {
            return Some(self.replay.frames());
        }
        let tenths = DIGITS.iter().position(|&digit| view.take_key(digit))?;
        Some(self.replay.frames() / 10 * tenths as u32)
    }

    /// Draws the timeline, the buttons and the clock, and acts on them.
    fn draw_bar(&mut self, view: &mut View, bar: Rect) -> Option<Navigation> {
        view.canvas.panel(bar, 0.0, theme::INK.gamma_multiply(0.85));
        let inside = bar.shrink2(vec2(16.0, 8.0));
        let takes_input = !matches!(self.state, State::Choosing(_));

        let track = inside
            .with_max_y(inside.top() + 52.0)
            .with_max_x(inside.right() - 190.0);
        self.timeline.draw(view, track, &self.playback);
        if takes_input
            && let Some(frame) = self
                .timeline
                .dragged_to(view, track)
                .or_else(|| self.jump_by_key(view))
        {
            self.seek(frame);
        }

        let labels = Labels {
            play: if self.is_playing() { "Pause" } else { "Play" },
            graph: self.timeline.label(),
        };
        let row = inside.with_min_y(inside.bottom() - 42.0);
        let command = buttons::draw(view, row, labels, takes_input);
        let navigation = command.and_then(|command| self.obey(command));

        let at = inside.right_top() + vec2(-4.0, 14.0);
        let time = clock_time(self.frame() * TICKS_PER_FRAME);
        view.canvas
            .figures(at, &time, &Text::bold(26.0, theme::TEXT).right());
        let place = format!(
            "{}  ·  frame {}",
            speed_name(SPEEDS[self.speed]),
            self.frame()
        );
        view.canvas.text(
            at + vec2(0.0, 27.0),
            &place,
            &Text::regular(15.0, theme::MUTED).right(),
        );
        navigation
    }

    /// Draws the strip along the top, and returns its bottom.
    fn draw_provenance(&self, view: &mut View) -> f32 {
        let margin = vec2(16.0, 4.0);
        let bottom = self.provenance.draw(view.canvas, view.area.shrink2(margin)) + margin.y;
        let strip = view.area.with_max_y(bottom);
        view.canvas
            .panel(strip, 0.0, theme::INK.gamma_multiply(0.85));
        bottom
    }

    fn draw_card(&mut self, view: &mut View) -> Option<Navigation> {
        let State::Choosing(actions) = &mut self.state else {
            return None;
        };
        match actions.draw(view, &self.replay, &self.playback)? {
            Action::Seek(frame) => self.seek(frame),
            Action::Close => self.state = State::Paused,
            Action::Open(route) => {
                self.state = State::Paused;
                return Some(Navigation::Push(route));
            }
        }
        None
    }
}

fn speed_name(speed: f64) -> String {
    if speed < 1.0 {
        format!("1/{}x", 1.0 / speed)
    } else {
        format!("{speed}x")
    }
}

impl Screen for Viewer {
    fn title(&self) -> &'static str {
        if self.is_playing() {
            "Replay"
        } else {
            "Replay, paused"
        }
    }

    fn detail(&self) -> Option<String> {
        if self.is_playing() {
            return None;
        }
        let names = printable(&self.replay.header().names.join(" against "));
        let checksum = self.playback.playhead.state().checksum();
        Some(format!(
            "{names}, frame {}, checksum {checksum:016x}. {}",
            self.frame(),
            self.provenance.description
        ))
    }

    fn update(&mut self, services: &mut Services) {
        let elapsed = services.now - self.last_update.unwrap_or(services.now);
        self.last_update = Some(services.now);
        if !self.is_playing() {
            return;
        }

        let speed = SPEEDS[self.speed];
        let frames_a_second = f64::from(Game::FRAMES_PER_SECOND) * speed;
        let frames =
            self.frame_fraction + elapsed.min(LONGEST_STEP).as_secs_f64() * frames_a_second;
        self.frame_fraction = frames.fract();
        let target = self.frame() + frames as u32;
        self.playback.play_to(&self.replay, target, &mut |event| {
            if speed <= FASTEST_WITH_SOUND {
                services.platform.speaker.event(event, None);
            }
        });
        if self.frame() == self.replay.frames() {
            self.state = State::Paused;
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        let bar = view.area.with_min_y(view.area.bottom() - BAR_HEIGHT);
        let navigation = self.draw_bar(view, bar);
        let top = self.draw_provenance(view);
        let stage = view.area.with_min_y(top).with_max_y(bar.top());
        self.playback.draw(&self.replay, view.canvas, stage);
        navigation.or_else(|| self.draw_card(view))
    }

    fn on_focus_lost(&mut self) {
        if self.is_playing() {
            self.state = State::Paused;
        }
    }

    fn music(&self) -> Option<Mood> {
        if !self.is_playing() {
            return None;
        }
        Some(Mood::of(
            &self.replay.header().setup,
            self.playback.playhead.state(),
            None,
        ))
    }
}
