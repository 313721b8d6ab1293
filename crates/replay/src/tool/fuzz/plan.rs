//! Decides a run's inputs before it is played: a new game, or a variation of an earlier one.

use twinwell_core::{Seating, Simulation};

use super::{
    corpus::{Corpus, Moment, Packed},
    features::Feature,
};
use crate::{
    Error, Header, Origin, Replay, SeatChange,
    tool::{
        generate::{Dice, RandomPlayer, Setups},
        script::Script,
    },
};

/// The other runs set out from the corpus.
const RUNS_PER_NEW_GAME: usize = 16;
const FEW_FRAMES: usize = 16;

pub(super) struct Planner<G: Simulation> {
    pub(super) seed: u32,
    /// `None` if all runs set out from the user's replays.
    pub(super) setups: Option<Setups<G>>,
    /// The user's replays. They are the first runs, as they are.
    pub(super) examples: Vec<Packed>,
    /// The most frames that a run adds.
    pub(super) max_frames: usize,
    /// The most frames that a run has in all.
    pub(super) max_total_frames: usize,
}

pub(super) struct Plan<G: Simulation> {
    pub(super) replay: Replay<G>,
    /// How many of its frames an earlier run has played.
    pub(super) old_frames: u32,
    /// The feature that it sets out from.
    pub(super) origin: Option<Feature>,
    /// If set, the replay is continued by a `Probe`.
    pub(super) probe_seed: Option<u32>,
}

impl<G: Simulation> Planner<G> {
    pub(super) fn plan(&self, run: u64, corpus: &Corpus) -> Result<Plan<G>, Error> {
        if let Some(example) = self.examples.get(run as usize) {
            return Ok(Plan {
                replay: example.unpack()?,
                old_frames: 0,
                origin: None,
                probe_seed: None,
            });
        }

        let dice = &mut Dice::new(self.seed, run);
        let picked = corpus.pick(dice);
        if let Some((feature, moment)) = picked
            && !dice.one_in(RUNS_PER_NEW_GAME)
        {
            if dice.one_in(3) && (moment.frame as usize) < self.max_total_frames {
                return Ok(Plan {
                    replay: moment.run.unpack()?.branch(moment.frame, Origin::Script),
                    old_frames: moment.frame,
                    origin: Some(feature),
                    probe_seed: Some(dice.seed()),
                });
            }
            let mut frame = moment.frame as usize;
            // The game may be lost by then.
            if dice.one_in(3) {
                frame = frame.saturating_sub(dice.length(frame));
            }
            let mut plan = self.vary(&moment.run.unpack()?, frame, corpus, dice)?;
            plan.origin = Some(feature);
            return Ok(plan);
        }

        match &self.setups {
            Some(setups) if self.examples.is_empty() || dice.one_in(2) => {
                self.new_game(setups, dice)
            }
            _ => {
                let example = dice.pick(&self.examples).unpack()?;
                let frame = dice.below(example.frames() as usize + 1);
                self.vary(&example, frame, corpus, dice)
            }
        }
    }

    fn new_game(&self, setups: &Setups<G>, dice: &mut Dice) -> Result<Plan<G>, Error> {
        let mut header = Header::new(setups.draw(dice.seed()), dice.seed());
        header.origin = Origin::Script;
        if let Seating::DropIn { min_players } = G::seating(&header.setup) {
            let seats = header.names.len();
            for seat in 0..seats {
                if seats - header.empty_seats.len() > min_players.max(1) && dice.one_in(3) {
                    header.empty_seats.push(seat);
                }
            }
        }

        let mut script = Script::new(header);
        let frames = if dice.one_in(4) {
            self.max_frames
        } else {
            dice.length(self.max_frames)
        };
        extend(&mut script, frames, dice);
        Ok(Plan {
            replay: script.to_replay()?,
            old_frames: 0,
            origin: None,
            probe_seed: None,
        })
    }

    /// Plays as an earlier run did up to a frame, and then differently.
    fn vary(
        &self,
        earlier: &Replay<G>,
        frame: usize,
        corpus: &Corpus,
        dice: &mut Dice,
    ) -> Result<Plan<G>, Error> {
        // Most add no more frames than they have to play again, so that early moments get many tries.
        let new_frames = if dice.one_in(8) {
            dice.length(self.max_frames)
        } else {
            self.max_frames.min(1 + dice.below(frame + FEW_FRAMES))
        };
        let mut script = Script::of(earlier, (frame + new_frames) as u32);
        let frame = frame.min(script.frames());
        let frames_left = script.frames() - frame;
        let span = frame..frame + dice.length(frames_left).min(frames_left);
        match dice.below(8) {
            0 if !span.is_empty() => script.remove(span),
            1 | 2 if !span.is_empty() => {
                let seat = dice.below(script.inputs.len());
                let inputs = &mut script.inputs[seat];
                let mut player = RandomPlayer::<G>::new(dice.seed(), seat, span.len());
                player.follow(&inputs[..frame]);
                inputs[span].fill_with(|| player.input());
            }
            // What led to something new may lead further.
            3 | 4 if frame > 0 => {
                script.truncate(frame);
                let period = if dice.one_in(2) {
                    1
                } else {
                    dice.length(frame)
                };
                for inputs in &mut script.inputs {
                    for index in frame..frame + new_frames {
                        inputs.push(inputs[index - period]);
                    }
                }
            }
            5 if let Some((_, other)) = corpus.pick(dice) => {
                script.truncate(frame);
                borrow(&mut script, other, new_frames, dice)?;
            }
            _ => {
                script.truncate(frame);
                extend(&mut script, new_frames, dice);
            }
        }
        script.truncate(self.max_total_frames);
        Ok(Plan {
            replay: script.to_replay()?,
            old_frames: frame as u32,
            origin: None,
            probe_seed: None,
        })
    }
}

/// Adds the frames that led up to a moment of another run.
fn borrow<G: Simulation>(
    script: &mut Script<G>,
    moment: &Moment,
    most_frames: usize,
    dice: &mut Dice,
) -> Result<(), Error> {
    let other = moment.run.unpack::<G>()?;
    let start = moment.frame.saturating_sub(dice.length(most_frames) as u32);
    let first_seat = dice.below(other.seats());
    for (seat, inputs) in script.inputs.iter_mut().enumerate() {
        let other_seat = (first_seat + seat) % other.seats();
        inputs.extend((start..=moment.frame).map(|frame| other.input(other_seat, frame)));
    }
    Ok(())
}

/// Adds frames of generated play.
fn extend<G: Simulation>(script: &mut Script<G>, frames: usize, dice: &mut Dice) {
    let start = script.frames();
    let shared_seed = dice.seed();
    for (seat, inputs) in script.inputs.iter_mut().enumerate() {
        let mut player = match dice.below(8) {
            0 => {
                let last = inputs.last().copied().unwrap_or_default();
                inputs.resize(start + frames, G::PREDICTION.after(last));
                continue;
            }
            // Seats that do the same at once make ties, which games often get wrong.
            _ if shared_seed.is_multiple_of(8) => RandomPlayer::<G>::new(shared_seed, 0, frames),
            _ => {
                let mut player = RandomPlayer::new(dice.seed(), seat, frames);
                player.follow(inputs);
                player
            }
        };
        inputs.resize_with(start + frames, || player.input());
    }
    if G::seating(&script.header.setup) != Seating::Fixed && dice.one_in(2) {
        add_seat_changes(script, start, dice);
    }
}

/// Lets players come and go from a frame on. One always stays, as in any online match.
fn add_seat_changes<G: Simulation>(script: &mut Script<G>, start: usize, dice: &mut Dice) {
    let can_join = matches!(G::seating(&script.header.setup), Seating::DropIn { .. });
    let seats = 0..script.inputs.len();
    let empty_seats = &script.header.empty_seats;
    let mut is_taken: Vec<bool> = seats.map(|seat| !empty_seats.contains(&seat)).collect();
    for change in &script.seat_changes {
        is_taken[change.seat] = change.joiner.is_some();
    }

    let mut frame = start;
    for _ in 0..dice.length(16) {
        // Some fall on one frame.
        frame += dice.length(script.frames() - frame) - 1;
        let seat = dice.below(is_taken.len());
        let players = is_taken.iter().filter(|&&is_taken| is_taken).count();
        let joiner = match is_taken[seat] {
            true if players > 1 => None,
            false if can_join => Some(format!("Player {}", seat + 1)),
            _ => continue,
        };
        is_taken[seat] = joiner.is_some();
        let change = SeatChange::new(frame as u32, seat, joiner);
        script.seat_changes.push(change);
    }
}
