//! A recorded sprint that plays beside the player's own, on the same pieces.

use std::rc::Rc;

use twinwell_analysis::clock_time;
use twinwell_play::Replay;
use twinwell_render::{Effects, Scoreboard, Stage};
use twinwell_replay::Playhead;
use twinwell_scene::Scene;
use twinwell_sim::{Event, Game};

/// The recording's well is the right-hand one.
const SIDE: usize = 1;

pub(super) struct Race {
    sprint: Rc<Replay>,
    playhead: Playhead<Game>,
}

impl Race {
    pub(super) fn new(sprint: Rc<Replay>) -> Self {
        let playhead = Playhead::new(&sprint);
        Self { sprint, playhead }
    }

    /// Plays the recording up to the same time as the player's game.
    pub(super) fn keep_pace(&mut self, game: &Game, effects: &mut Effects, seconds: f64) {
        // Both are timed from their first piece, whatever their countdowns.
        let countdown = u32::from(self.sprint.header().setup.countdown_frames);
        let frame = countdown + game.round_frames();
        if frame < self.playhead.frame() || game.round_frames() == 0 {
            self.playhead.seek(&self.sprint, frame);
        }
        let mut show = |event: Event| effects.add(SIDE, event.what, seconds);
        while self.playhead.frame() < frame.min(self.sprint.frames()) {
            self.playhead.step(&self.sprint, &mut show);
        }
    }

    /// Adds the recording's well, and a scoreboard that says how far ahead the player is.
    pub(super) fn add_to<'a>(&'a self, stage: &mut Stage<'a>, game: &Game) {
        let recorded = self.playhead.state();
        stage
            .wells
            .push(Scene::new(&self.sprint, recorded, Default::default()).well(0));

        let lines = |game: &Game| i64::from(game.player(0).stats().lines);
        let caption = match recorded.player(0).finish_tick() {
            Some(ticks) => format!("FINISHED IN {}", clock_time(ticks)),
            None => "LINES AHEAD".into(),
        };
        stage.scoreboard = Some(Scoreboard {
            headline: format!("{:+}", lines(game) - lines(recorded)),
            caption,
        });
    }
}
