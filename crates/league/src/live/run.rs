//! One ranked sprint or ultra. The league plays the inputs as they come, and believes only its own result.
//!
//! The ticket lives in its connection, and is used up by the run. Its seed is new, so the run cannot
//! have been rehearsed. Its inputs must keep to the league's clock, so it cannot be paused, or
//! slowed by more than a few seconds.

use std::time::Duration;

use twinwell_analysis::Summary;
use twinwell_core::Simulation;
use twinwell_league_api::{live::Entry, ranked::run_setup};
use twinwell_replay::{
    Ending,
    signing::{Endorsement, SecretKey},
};
use twinwell_sim::{Game, Input, Mode, Outcome, Setup};

use super::dealing::{Deal, deal, reveal, signed_file};
use crate::{
    clock, ids,
    store::{Account, FinishedRun, PlayerId},
};

/// How late an input may be in mid-run. A lost packet holds up those behind it.
const LONGEST_DELAY: Duration = Duration::from_secs(3);
/// How late the last input may be. A modified client can gain this, and the countdown that it skips.
const LONGEST_FINAL_DELAY: Duration = Duration::from_millis(1500);
/// The countdown may have begun before the ticket came, and clocks drift.
const LONGEST_LEAD: Duration =
    Duration::from_millis(Setup::LIVE_COUNTDOWN_FRAMES as u64 * 1000 / 60 + 500);

pub(super) struct Run {
    pub(super) id: String,
    pub(super) player: PlayerId,
    is_bot: bool,
    deal: Deal,
    game: Game,
    issued_at: Duration,
}

impl Run {
    /// Returns the run, and its ticket for the player.
    pub(super) fn issue(
        account: &Account,
        mode: Mode,
        entry: Entry,
        now: Duration,
    ) -> Result<(Self, Vec<u8>), String> {
        let setup = run_setup(mode, entry.handling).ok_or("only sprint and ultra are ranked")?;
        let deal = deal(setup, &[(account, entry)]).map_err(|error| error.to_string())?;
        let ticket = deal.replay.to_bytes().map_err(|error| error.to_string())?;
        let run = Self {
            id: ids::new_id(),
            player: account.id,
            is_bot: entry.is_bot,
            game: deal.replay.header().start(),
            deal,
            issued_at: now,
        };
        Ok((run, ticket))
    }

    /// Plays the next frames. Returns whether the run is finished, or why it does not count.
    pub(super) fn play(&mut self, inputs: &[Input], now: Duration) -> Result<bool, &'static str> {
        const TOO_SLOW: &str = "the game was paused or slowed, or the connection stalled";
        if now > self.due_at() + LONGEST_DELAY {
            return Err(TOO_SLOW);
        }
        let replay = &mut self.deal.replay;
        for &input in inputs {
            if self.game.is_over() {
                break;
            }
            self.game
                .step(&replay.header().setup, &[input], &mut |_| {});
            replay.push(&[input], &self.game);
        }
        if self.due_at() > now + LONGEST_LEAD {
            return Err("the game ran faster than real time");
        }

        match self.game.outcome() {
            None => Ok(false),
            Some(Outcome::Finished) if now > self.due_at() + LONGEST_FINAL_DELAY => Err(TOO_SLOW),
            Some(Outcome::Finished) => Ok(true),
            Some(_) => Err("it topped out"),
        }
    }

    /// Countersigns a finished run.
    pub(super) fn finish(
        mut self,
        endorsement: Option<Endorsement>,
        key: &SecretKey,
    ) -> anyhow::Result<FinishedRun> {
        let Deal {
            replay,
            signatures,
            secrets,
        } = &mut self.deal;
        replay.finish(Ending::Finished, &self.game);
        reveal(signatures, secrets);
        // The league's own word is enough, so a wrong signature is only left out.
        if let Some(Err(error)) = endorsement.map(|it| signatures.accept(replay, 0, it)) {
            tracing::debug!(id = self.id, "{error}");
        }
        signatures.countersign(replay, key)?;
        Ok(FinishedRun {
            id: self.id,
            player: self.player,
            is_bot: self.is_bot,
            mode: replay.header().setup.mode,
            time_ms: Summary::of(replay).time_ms,
            score: self.game.player(0).stats().score,
            date: clock::now(),
            replay: signed_file(replay, signatures)?,
        })
    }

    /// When the frames so far have been played, in real time from the ticket.
    fn due_at(&self) -> Duration {
        self.issued_at
            + Duration::from_secs(self.deal.replay.frames().into()) / Game::FRAMES_PER_SECOND
    }
}

#[cfg(test)]
mod tests {
    use twinwell_bot::{Bot, Cpu};
    use twinwell_replay::{Replay, signing::Signatures};

    use super::*;

    fn new_sprint() -> Run {
        let account = Account {
            id: 1,
            key: SecretKey::from_bytes([1; 32]).public(),
            name: "Runner".into(),
            rating: 1500.0,
            deviation: 350.0,
            is_provisional: true,
            wins: 0,
            losses: 0,
            is_bot: false,
            is_banned: false,
            joined: 0,
        };
        let entry = Entry {
            handling: Cpu::handling(),
            is_bot: false,
        };
        Run::issue(&account, Mode::Sprint, entry, Duration::ZERO)
            .unwrap()
            .0
    }

    fn winning_inputs(run: &Run) -> Vec<Input> {
        let setup = &run.deal.replay.header().setup;
        let mut cpu = Cpu::new(Bot::Classic, 4.0, 1);
        let mut game = run.game;
        let mut inputs = Vec::new();
        while !game.is_over() {
            let input = cpu.input(setup, &game, 0);
            game.step(setup, &[input], &mut |_| {});
            inputs.push(input);
        }
        inputs
    }

    /// `arrival` is given the seconds into the game at which a batch is complete.
    fn send(
        run: &mut Run,
        inputs: &[Input],
        arrival: impl Fn(f64) -> f64,
    ) -> Result<bool, &'static str> {
        for (batch, number) in inputs.chunks(6).zip(1..) {
            let now = Duration::from_secs_f64(arrival(f64::from(number) / 10.0));
            if run.play(batch, now)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[test]
    fn a_run_in_real_time_counts_even_with_a_hiccup_and_is_countersigned() {
        let mut run = new_sprint();
        let inputs = winning_inputs(&run);
        let with_hiccup = |time: f64| {
            if (5.0..7.0).contains(&time) {
                7.2
            } else {
                time + 0.2
            }
        };
        assert_eq!(send(&mut run, &inputs, with_hiccup), Ok(true));

        let league = SecretKey::from_bytes([2; 32]);
        let finished = run.finish(None, &league).unwrap();
        let replay = Replay::<Game>::from_bytes(&finished.replay).unwrap();
        let finish_tick = replay.verify().unwrap().player(0).finish_tick().unwrap();
        assert!(
            finished
                .time_ms
                .unwrap()
                .abs_diff(u64::from(finish_tick) * 1000 / 600)
                <= 1
        );
        let witness = Signatures::read(&replay).unwrap().unwrap().witness();
        assert_eq!(witness, Some(league.public()));
    }

    #[test]
    fn a_run_that_is_slowed_paused_or_rushed_does_not_count() {
        type Arrival = fn(f64) -> f64;
        let clocks: [(Arrival, _); 3] = [
            (|time| time * 1.1, "slowed"),
            (|time| if time > 9.0 { time + 8.0 } else { time }, "paused"),
            (|_| 0.1, "faster"),
        ];
        for (arrival, word) in clocks {
            let mut run = new_sprint();
            let inputs = winning_inputs(&run);
            let reason = send(&mut run, &inputs, arrival).unwrap_err();
            assert!(reason.contains(word), "{reason}");
        }
    }

    #[test]
    fn an_old_runs_inputs_do_not_finish_a_new_ticket() {
        let old_inputs = winning_inputs(&new_sprint());
        assert_ne!(send(&mut new_sprint(), &old_inputs, |time| time), Ok(true));
    }
}
