//! Watching a league's match, from the league's own log. Nothing that a spectator does reaches the players.

use std::time::Duration;

use twinwell_core::Simulation;
use twinwell_league_api::{
    http::{LivePlayer, Match},
    live::{Reply, Request},
};
use twinwell_replay::{Playhead, Replay};
use twinwell_sim::Game;

use super::{
    duel::read_duel,
    error::LiveError,
    line::{Event, Line},
    socket::Connector,
};

pub struct Watching {
    line: Line,
    match_id: String,
    /// The frames so far, and the state after them.
    log: Option<(Replay<Game>, Game)>,
    players: Vec<LivePlayer>,
    /// Set once there is no more to come.
    end: Option<Result<Match, LiveError>>,
}

impl Watching {
    /// `league` is its address. A match that is over comes whole.
    pub fn new(connector: Box<dyn Connector>, league: &str, match_id: &str) -> Self {
        Self {
            line: Line::new(connector, league, None),
            match_id: match_id.into(),
            log: None,
            players: Vec::new(),
            end: None,
        }
    }

    /// An error is final.
    pub fn update(&mut self, now: Duration) -> Result<(), LiveError> {
        if self.end.is_none()
            && let Err(error) = self.receive(now)
        {
            self.end_with(Err(error));
        }
        match &self.end {
            Some(Err(error)) => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// The match so far, and the state after it. With the verdict, it becomes the countersigned replay.
    pub fn confirmed(&self) -> Option<(&Replay<Game>, &Game)> {
        self.log.as_ref().map(|(replay, state)| (replay, state))
    }

    /// Each seat's name and rating. It is empty for a match that was over when we came.
    pub fn players(&self) -> &[LivePlayer] {
        &self.players
    }

    pub fn verdict(&self) -> Option<&Match> {
        self.end.as_ref()?.as_ref().ok()
    }

    pub fn is_cut_off(&self) -> bool {
        self.line.is_cut_off()
    }

    fn receive(&mut self, now: Duration) -> Result<(), LiveError> {
        while self.end.is_none() {
            match self.line.poll(now)? {
                None => return self.line.check_patience(),
                Some(Event::Connected) => self.line.send(&Request::Watch {
                    match_id: self.match_id.clone(),
                }),
                Some(Event::Reply(reply)) => self.on_reply(reply)?,
            }
        }
        Ok(())
    }

    fn on_reply(&mut self, reply: Reply) -> Result<(), LiveError> {
        match (reply, &mut self.log) {
            (
                Reply::GoTo {
                    node: Some(node), ..
                },
                _,
            ) => self.line.move_to(node),
            (Reply::Snapshot { replay, players }, _) => {
                self.take_replay(&replay)?;
                self.players = players;
            }
            (Reply::Frames(frames), Some((replay, state))) => {
                for inputs in frames {
                    state.step(&replay.header().setup, &inputs, &mut |_| {});
                    replay.push(&inputs, state);
                }
            }
            (Reply::Verdict { record, replay }, _) => {
                self.take_replay(&replay)?;
                self.end_with(Ok(record));
            }
            _ => {}
        }
        Ok(())
    }

    fn take_replay(&mut self, file: &[u8]) -> Result<(), LiveError> {
        let replay = read_duel(file)?;
        let mut playhead = Playhead::new(&replay);
        playhead.seek(&replay, replay.frames());
        let state = *playhead.state();
        self.log = Some((replay, state));
        Ok(())
    }

    fn end_with(&mut self, end: Result<Match, LiveError>) {
        self.end = Some(end);
        self.line.reset();
    }
}
