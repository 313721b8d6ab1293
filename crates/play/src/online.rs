use std::time::Duration;

use twinwell_netplay::{Certainty, Error, Profile, Room, Session, Transport};
use twinwell_sim::{Event, Game, Handling, Input, Mode, Setup};
use twinwell_storage::{Destination, Saver};
use twinwell_text::printable_path;

use crate::{Holes, Replay, Seat, seat::preview};

/// What a player asks for on entering a room. The seed and rounds count only from its creator.
#[derive(Clone)]
pub struct Entrant {
    pub name: String,
    pub handling: Handling,
    pub first_to: u8,
    pub seed: Option<u32>,
}

impl Entrant {
    /// `now` is on the clock that the room is updated with.
    pub fn profile(&self, now: Duration) -> Profile<Game> {
        let mut setup = Setup::new(Mode::Duel);
        setup.countdown_frames = Setup::LIVE_COUNTDOWN_FRAMES;
        (setup.first_to, setup.handling[0]) = (self.first_to, self.handling);
        let mut profile = Profile::new(&self.name, setup);
        profile.seed = self.seed;
        profile.date = twinwell_storage::now_date().map(|date| date.saturating_sub(now.as_secs()));
        profile
    }
}

/// A player or spectator in a room, with each match saved as it goes.
pub struct Online {
    pub room: Room<Game>,
    /// `None` for a spectator.
    pub seat: Option<Seat>,
    pub saver: Saver,
    destination: Destination,
    saved_matches: u32,
    /// The last match that an outside bot in the seat gave up, counting from 1.
    forfeited_match: u32,
    has_reported_desync: bool,
    /// The newest desync report's file name and contents, for a browser to download.
    pub desync_report: Option<(String, Vec<u8>)>,
    warnings: Vec<String>,
}

impl Online {
    pub fn join(
        transport: impl Transport + 'static,
        profile: &Profile<Game>,
        seat: Seat,
        destination: Destination,
    ) -> Result<Self, Error> {
        Ok(Self::new(
            Room::join(transport, profile)?,
            Some(seat),
            destination,
        ))
    }

    pub fn spectate(transport: impl Transport + 'static, destination: Destination) -> Self {
        Self::new(Room::spectate(transport), None, destination)
    }

    fn new(room: Room<Game>, seat: Option<Seat>, destination: Destination) -> Self {
        let (saver, warnings) = Default::default();
        Self {
            room,
            seat,
            saver,
            destination,
            saved_matches: 0,
            forfeited_match: 0,
            has_reported_desync: false,
            desync_report: None,
            warnings,
        }
    }

    pub fn update(&mut self, now: Duration) -> Result<(), Error> {
        if !self.is_in_match() {
            self.seat.iter_mut().for_each(Seat::rest);
        }
        let updated = self.room.update(now, |turn| match &mut self.seat {
            Some(seat) => seat.input(
                turn.setup,
                turn.state,
                turn.seat,
                &turn.span,
                &mut Holes::Secret,
            ),
            None => Input::default(),
        });
        if let Some(fault) = self
            .seat
            .as_ref()
            .and_then(Seat::fault)
            .filter(|_| self.is_in_match())
            && std::mem::replace(&mut self.forfeited_match, self.room.matches())
                != self.room.matches()
        {
            self.warnings.push(format!("the bot {fault}"));
            self.room.resign();
        }
        if let Some((replay, game)) = confirmed(&self.room) {
            if self.saved_matches != self.room.matches() {
                (self.saved_matches, self.has_reported_desync) = (self.room.matches(), false);
                self.saver = Saver::start(self.destination.advance(), replay);
            }
            self.saver.update(replay, game);
        }
        self.warnings.extend(self.saver.take_warnings());
        self.warnings.extend(
            self.room
                .take_notice()
                .map(|notice| format!("someone could not join: {notice}")),
        );
        self.report_desync();
        updated
    }

    /// The current or last match, as far as it is certain.
    pub fn confirmed(&self) -> Option<(&Replay, &Game)> {
        confirmed(&self.room)
    }

    pub fn is_in_match(&self) -> bool {
        self.confirmed()
            .is_some_and(|(replay, _)| replay.ending().is_none())
    }

    /// A player's state to draw.
    pub fn preview(&self) -> Option<Game> {
        let (session, mut pending) = (self.room.session()?, [Input::default(); 2]);
        if let Some(seat) = self
            .seat
            .as_ref()
            .filter(|_| self.is_in_match() && session.paused().is_none())
        {
            pending[session.seat()] =
                seat.pending(session.state(), session.seat(), &session.next_frame());
        }
        Some(preview(
            &session.replay().header().setup,
            session.state(),
            &pending,
        ))
    }

    /// The last update's events, each of which happened and none of which will come again.
    /// The player's own well is never rewritten, so its events need not wait to be confirmed.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        use twinwell_sim::Happening::{Attacked, KnockedOut};
        self.room.session().into_iter().flat_map(|session| {
            session.events().iter().filter_map(|&(event, certainty)| {
                let is_own = event.seat == session.seat()
                    && !matches!(event.what, Attacked { .. } | KnockedOut);
                let is_certain_early =
                    is_own || matches!(event.what, twinwell_sim::Happening::Countdown(_));
                (is_certain_early == (certainty == Certainty::Predicted)).then_some(event)
            })
        })
    }

    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn report_desync(&mut self) {
        let session = self.room.session().filter(|_| !self.has_reported_desync);
        let Some(report) = session.and_then(Session::desync_report) else {
            return;
        };
        self.has_reported_desync = true;
        let Some(storage) = self.destination.storage() else {
            return;
        };
        let replay = match self.saver.path() {
            Some(path) => path.to_owned(),
            None => storage.spare_folder().join("twinwell"),
        };
        let path = replay.with_extension("desync.json");
        let shown = printable_path(&path);
        self.warnings
            .push(match storage.write(&path, report.as_bytes()) {
                Ok(()) => format!("the two games diverged; `twinwell diff {shown}` says where"),
                Err(error) => format!("cannot write the desync report {shown}: {error}"),
            });
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into();
        self.desync_report = Some((name, report.into_bytes()));
    }
}

fn confirmed(room: &Room<Game>) -> Option<(&Replay, &Game)> {
    let played = room
        .session()
        .map(|session| (session.replay(), session.confirmed_state()));
    played.or_else(|| {
        room.broadcast()
            .map(|broadcast| (broadcast.replay(), broadcast.state()))
    })
}
