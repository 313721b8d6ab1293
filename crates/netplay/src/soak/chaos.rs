//! A match through every kind of fault at once: delay, bursts of loss, cuts, clock skew, changes of
//! route, crashes, and spectators who come and go. The players sign it, if they can.
//!
//! The faults are ones that a match must survive. So none starts while the match has long been
//! stalled, and only one player is without the match at a time.

use std::time::Duration;

use twinwell_core::{Seating, Simulation};
use twinwell_replay::Replay;
#[cfg(feature = "signing")]
use twinwell_replay::signing::SecretKey;

use super::{
    guard::{Rooms, guarded},
    internet::Internet,
    outcome::{Fault, Outcome, agrees_with, fault, longest_replay},
    planted::Planted,
    schedule::{FaultSchedule, Incident, Incidents},
};
use crate::{Error, Profile, Room, Stats, Ticket, Turn};

const UPDATES_A_FRAME: u32 = 2;
const MAX_SPECTATORS: u32 = 2;
/// As in the game's window.
const WAIT: Duration = Duration::from_secs(60);
/// No fault starts once the match has been stalled for this long.
const MAX_STALL: Duration = Duration::from_secs(8);
/// After this the network is left in peace, so that a match that never ends can be resigned.
const LAST_INCIDENT: Duration = Duration::from_secs(300);
/// Longer than every wait put together.
const HANG: Duration = Duration::from_secs(180);

/// One chaotic match.
#[allow(missing_docs, reason = "hidden from the public API")]
pub struct Chaos<G: Simulation> {
    pub setup: G::Setup,
    pub seed: u32,
    /// The first seat resigns after this many frames, in case the game never ends. Where the rest
    /// play on, they then resign one by one.
    pub frame_limit: u32,
    /// Makes the first seat's ticks lose their inputs, to show that the checks can fail.
    pub has_planted_fault: bool,
}

/// What came of one.
#[allow(missing_docs, reason = "hidden from the public API")]
pub struct ChaosOutcome<G: Simulation> {
    pub players: Vec<Outcome<G>>,
    pub incidents: Incidents,
    pub fault: Option<Fault>,
}

struct Run<'a, G: Simulation, P> {
    chaos: &'a Chaos<G>,
    internet: Internet,
    schedule: FaultSchedule,
    /// The players in seat order, and then the spectators.
    machines: Vec<Machine<G, P>>,
    seats: usize,
    incidents: Incidents,
    /// The most frames that any player has confirmed, and when one last confirmed any.
    progress: (u32, Duration),
    now: Duration,
}

struct Machine<G: Simulation, P> {
    life: Life<G, P>,
    /// What a crashed player's disk holds.
    stored: Option<(Ticket, Replay<G>)>,
    /// The figures of its lives before this one.
    earlier: Vec<Stats>,
}

enum Life<G: Simulation, P> {
    Down { until: Duration },
    Running(Box<Process<G, P>>),
    Played(Box<Outcome<G>>),
}

struct Process<G: Simulation, P> {
    room: Room<G>,
    /// `None` for a spectator.
    player: Option<P>,
    started: Duration,
    clock_rate: f64,
}

impl<G: Simulation> Chaos<G> {
    /// Plays the match. `new_player` is asked for a seat's source of inputs at first, and after each
    /// of its crashes.
    pub fn play<P: FnMut(Turn<G>) -> G::Input>(
        &self,
        mut new_player: impl FnMut(usize) -> P,
    ) -> Result<ChaosOutcome<G>, Error> {
        let (run, has_hung) = guarded(Run::new(self), &self.setup, self.seed, |run| {
            while !run.is_played() {
                run.step(&mut new_player)?;
                if run.now > run.progress.1 + HANG {
                    return Ok(true);
                }
            }
            Ok(false)
        })?;
        Ok(run.into_outcome(has_hung))
    }
}

impl<'a, G: Simulation, P: FnMut(Turn<G>) -> G::Input> Run<'a, G, P> {
    fn new(chaos: &'a Chaos<G>) -> Self {
        let mut schedule = FaultSchedule::new(chaos.seed);
        let seats = G::players(&chaos.setup);
        let count = seats + schedule.below(MAX_SPECTATORS + 1) as usize;
        let internet = Internet::new(count, !chaos.seed);
        let mut machines = Vec::new();
        for machine in 0..count {
            internet.access(machine).conditions = schedule.conditions();
            let until = if machine < seats {
                Duration::ZERO
            } else {
                schedule.outage()
            };
            machines.push(Machine {
                life: Life::Down { until },
                stored: None,
                earlier: Vec::new(),
            });
        }
        Self {
            chaos,
            internet,
            schedule,
            machines,
            seats,
            incidents: Incidents::default(),
            progress: (0, Duration::ZERO),
            now: Duration::ZERO,
        }
    }

    fn is_played(&self) -> bool {
        let mut players = self.machines[..self.seats].iter();
        players.all(|player| matches!(player.life, Life::Played(_)))
    }

    fn step(&mut self, new_player: &mut impl FnMut(usize) -> P) -> Result<(), Error> {
        self.now += Duration::from_secs(1) / (G::FRAMES_PER_SECOND * UPDATES_A_FRAME);
        self.internet.advance_to(self.now);
        if let Some((incident, machine)) = self.schedule.poll(self.machines.len(), self.now)
            && self.progress.0 > 0
            && self.now < (self.progress.1 + MAX_STALL).min(LAST_INCIDENT)
        {
            self.apply(incident, machine);
        }

        for index in 0..self.machines.len() {
            if matches!(self.machines[index].life, Life::Down { until } if until <= self.now) {
                let player = (index < self.seats).then(|| new_player(index));
                self.start(index, player)?;
            }
            self.update(index)?;
        }
        Ok(())
    }

    fn apply(&mut self, incident: Incident, machine: usize) {
        let is_spectator = machine >= self.seats;
        let now = self.now;
        let mut access = self.internet.access(machine);
        match incident {
            Incident::NewConditions => access.conditions = self.schedule.conditions(),
            Incident::Cut => {
                self.schedule.cut(&mut access, is_spectator, now);
                self.incidents.cuts += 1;
            }
            Incident::NoUdp => access.no_udp_until = now + self.schedule.outage(),
            Incident::NoRelay => access.no_relay_until = now + self.schedule.outage(),
            Incident::Crash => {
                drop(access);
                if is_spectator || self.can_crash(machine) {
                    self.crash(machine);
                }
            }
        }
    }

    /// A player with a verdict has thrown its ticket away. Only fixed seats are kept for a player.
    fn can_crash(&self, seat: usize) -> bool {
        let replay = |seat: usize| Some(self.machines[seat].room()?.session()?.replay());
        G::seating(&self.chaos.setup) == Seating::Fixed
            && (0..self.seats).all(|seat| replay(seat).is_some())
            && replay(seat).is_some_and(|replay| replay.ending().is_none())
    }

    fn crash(&mut self, index: usize) {
        self.internet.kill(index, self.schedule.below(2) == 0);
        let machine = &mut self.machines[index];
        if let Some(session) = machine.room().and_then(Room::session) {
            // A journal is written about once a second.
            let replay = session.replay();
            let frames = replay
                .frames()
                .saturating_sub(self.schedule.below(G::FRAMES_PER_SECOND));
            let stored = (
                session.ticket(),
                replay.branch(frames, replay.header().origin),
            );
            machine.earlier.push(session.stats());
            machine.stored = Some(stored);
        }
        let until = self.now + self.schedule.downtime();
        machine.life = Life::Down { until };
    }

    fn start(&mut self, index: usize, player: Option<P>) -> Result<(), Error> {
        let is_faulty = self.chaos.has_planted_fault && index == 0;
        let transport = Planted::<G>::new(self.internet.start(index), is_faulty);
        let mut profile = Profile::new(format!("Seat {index}"), self.chaos.setup.clone());
        profile.seed = Some(self.chaos.seed);
        #[cfg(feature = "signing")]
        {
            profile.key = Some(SecretKey::from_bytes([index as u8; 32]));
        }

        let mut room = if player.is_none() {
            self.incidents.spectators += 1;
            Room::spectate(transport)
        } else if let Some((ticket, saved)) = self.machines[index].stored.take() {
            self.incidents.rejoins += 1;
            Room::rejoin(transport, &profile, ticket, Some(saved))?
        } else {
            let mut room = Room::join(transport, &profile)?;
            room.set_ready(G::seating(&self.chaos.setup) == Seating::Fixed);
            room
        };
        room.set_wait(WAIT);
        room.set_drop_wait(WAIT);
        self.machines[index].life = Life::Running(Box::new(Process {
            room,
            player,
            started: self.now,
            clock_rate: self.schedule.clock_rate(),
        }));
        Ok(())
    }

    /// A player leaves as soon as it may, as a headless one does.
    fn update(&mut self, index: usize) -> Result<(), Error> {
        let mut earlier = self.machines[..index].iter();
        let is_first = earlier.all(|machine| matches!(machine.life, Life::Played(_)));
        let machine = &mut self.machines[index];
        let Life::Running(process) = &mut machine.life else {
            return Ok(());
        };
        let Process {
            room,
            player,
            started,
            clock_rate,
        } = &mut **process;
        room.update(
            (self.now - *started).mul_f64(*clock_rate),
            |turn| match player {
                // Secrets are random, and the same seed must give the same match.
                Some(player) => player(Turn {
                    #[cfg(feature = "signing")]
                    secret: None,
                    ..turn
                }),
                None => G::Input::default(),
            },
        )?;
        let Some(session) = room.session() else {
            // Any sooner, and a match with empty seats could start without some.
            if G::seating(&self.chaos.setup) != Seating::Fixed && room.members().len() == self.seats
            {
                room.set_ready(true);
            }
            return Ok(());
        };

        let frames = session.replay().frames();
        if frames > self.progress.0 {
            self.progress = (frames, self.now);
        }
        if room.can_leave() {
            let mut outcome = Outcome::of(session);
            for &earlier in &machine.earlier {
                outcome.stats.add_earlier(earlier);
            }
            machine.life = Life::Played(Box::new(outcome));
        } else if is_first && frames >= self.chaos.frame_limit {
            room.resign();
        }
        Ok(())
    }

    fn into_outcome(mut self, has_hung: bool) -> ChaosOutcome<G> {
        let spectators = self.machines.split_off(self.seats);
        let mut players = Vec::new();
        for machine in self.machines {
            match machine.life {
                Life::Played(outcome) => players.push(*outcome),
                Life::Running(process) => players.extend(process.room.session().map(Outcome::of)),
                Life::Down { .. } => {}
            }
        }

        let broadcasts = spectators
            .iter()
            .filter_map(|machine| machine.room()?.broadcast());
        let mut watched = broadcasts.map(|broadcast| broadcast.replay());
        // A desync ends the match without a player who is down, who then waits in vain.
        let has_desynced = players.iter().any(|player| player.stats.desyncs > 0);
        let fault = if has_hung && !has_desynced {
            Some(Fault::Hang)
        } else if let Some(fault) = fault(&players) {
            Some(fault)
        } else {
            let whole = longest_replay(&players);
            let is_wrong = whole.is_some_and(|whole| watched.any(|seen| !agrees_with(seen, whole)));
            is_wrong.then_some(Fault::ReplaysDiffer)
        };
        self.incidents.route_changes = self.internet.route_changes();
        ChaosOutcome {
            players,
            incidents: self.incidents,
            fault,
        }
    }
}

impl<G: Simulation, P> Rooms<G> for Run<'_, G, P> {
    fn rooms(&self) -> impl Iterator<Item = &Room<G>> {
        self.machines.iter().filter_map(Machine::room)
    }
}

impl<G: Simulation, P> Machine<G, P> {
    fn room(&self) -> Option<&Room<G>> {
        match &self.life {
            Life::Running(process) => Some(&process.room),
            Life::Down { .. } | Life::Played(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use twinwell_core::Mulberry32;

    use super::*;
    use crate::test_game::Tally;

    fn play<G>(seed: u32, has_planted_fault: bool) -> ChaosOutcome<G>
    where
        G: Simulation<Setup = u32, Input = u16>,
    {
        let chaos = Chaos::<G> {
            setup: 100 + seed % 7 * 100,
            seed,
            frame_limit: u32::MAX,
            has_planted_fault,
        };
        let mut seeds = Mulberry32::new(seed);
        let played = chaos.play(|_| {
            let mut rng = Mulberry32::new(seeds.next_u32());
            move |_: Turn<G>| (rng.below(3) / 2 * rng.below(999)) as u16
        });
        played.unwrap_or_else(|error| panic!("seed {seed}: {error}"))
    }

    #[test]
    fn two_players_end_with_one_replay_whatever_befalls_them() {
        let mut incidents = Incidents::default();
        for seed in 0..80 {
            let outcome = play::<Tally>(seed, false);
            assert_eq!(outcome.fault, None, "seed {seed}");
            incidents += outcome.incidents;
        }
        let Incidents {
            cuts,
            route_changes,
            rejoins,
            spectators,
        } = incidents;
        assert!(
            cuts.min(route_changes).min(rejoins).min(spectators) > 30,
            "{incidents:?}"
        );
    }

    #[cfg(feature = "signing")]
    #[test]
    fn both_have_signed_all_of_it() {
        use twinwell_replay::signing::Signatures;

        for seed in 80..120 {
            for player in play::<Tally>(seed, false).players {
                let signatures = Signatures::read(&player.replay).unwrap().unwrap();
                let are_signed = [0, 1].map(|seat| signatures.is_signed_to_end(seat));
                assert_eq!(are_signed, [true; 2], "seed {seed}");
            }
        }
    }

    #[test]
    fn three_players_end_with_one_replay_too() {
        for seed in 0..20 {
            assert_eq!(play::<Tally<1, 3>>(seed, false).fault, None, "seed {seed}");
        }
    }

    #[test]
    fn a_planted_fault_is_found() {
        assert_eq!(play::<Tally>(1, true).fault, Some(Fault::Desync));
    }
}
