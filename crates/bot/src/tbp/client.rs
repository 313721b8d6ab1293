//! Another program in one of our seats.

use std::{
    fmt, thread,
    time::{Duration, Instant},
};

use twinwell_sim::Piece;

use super::{
    lines,
    message::{FromBot, Move, Randomizer, ToBot},
    process::Process,
    table::Table,
    usage,
};
use crate::{
    Effort, classic,
    landing::{Choice, Landing},
    view::View,
};

/// A bot that has only just started may have no move yet, so it is asked again for this long.
const ASK_AGAIN: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_micros(500);
const MOST_MOVES_TRIED: usize = 256;

/// The time that an outside bot is given.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// To think before it is asked for each move. Unless play is live, Linux counts processor time.
    pub think: Duration,
    /// To start, and to answer.
    pub patience: Duration,
}

impl Default for Allowance {
    fn default() -> Self {
        Self {
            think: Duration::from_millis(20),
            patience: Duration::from_secs(10),
        }
    }
}

/// Why an outside bot has forfeited. It reads on from the bot's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    CannotStart(String),
    /// It crashed, hung or talked nonsense.
    Broke(String),
    HasNoMove,
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::CannotStart(cause) => write!(out, "cannot be started: {cause}"),
            Self::Broke(how) => write!(out, "forfeits: it {how}"),
            Self::HasNoMove => write!(out, "forfeits: it has no move to suggest"),
        }
    }
}

impl From<String> for Fault {
    fn from(how: String) -> Self {
        Self::Broke(how)
    }
}

/// One piece's decision.
pub(crate) struct Question<'a> {
    pub(crate) view: &'a View,
    /// Differs from one piece to the next.
    pub(crate) turn: (u32, u32),
    /// How many pieces the round's bags have dealt, previews included, if a player could know.
    pub(crate) dealt: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Launched,
    ToldRules,
    Idle,
    Thinking,
    Asked,
}

pub(crate) struct Outsider {
    process: Process,
    pub(crate) allowance: Allowance,
    /// Whether the game's clock runs on. Otherwise the game waits, and pauses the bot between moves.
    is_live: bool,
    stage: Stage,
    /// When the stage began, and the bot's processor time by then.
    since: (Instant, Option<Duration>),
    /// What it is thinking about, unless it has been stopped.
    turn: Option<(u32, u32)>,
    first_empty_answer: Option<Instant>,
    table: Option<Table>,
    startup_time: Duration,
    effort: Effort,
}

impl Outsider {
    pub(crate) fn start(command: &str, is_live: bool) -> Result<Self, Fault> {
        let words = super::words(command).map_err(|why| Fault::CannotStart(why.into()))?;
        let grace = Duration::from_millis(if is_live { 5 } else { 200 });
        let process = Process::start(&words, grace)
            .map_err(|error| Fault::CannotStart(format!("{}: {error}", words[0])))?;
        Ok(Self {
            process,
            allowance: Allowance::default(),
            is_live,
            stage: Stage::Launched,
            since: (Instant::now(), None),
            turn: None,
            first_empty_answer: None,
            table: None,
            startup_time: Duration::ZERO,
            effort: Effort::default(),
        })
    }

    pub(crate) fn effort(&self) -> Effort {
        let id = self.process.id();
        let time = usage::process_time(id).map(|it| it.saturating_sub(self.startup_time));
        Effort {
            process_time: time,
            peak_memory_kb: usage::peak_memory_kb(id),
            ..self.effort
        }
    }

    /// Ends its search, which might otherwise fill the memory while nobody plays.
    pub(crate) fn rest(&mut self) {
        if self.table.take().is_some() {
            // If it has stopped reading, the next question finds that out.
            let _ = self.process.send(&ToBot::Stop);
            self.turn = None;
            if self.stage == Stage::Thinking {
                self.stage = Stage::Idle;
            }
        }
    }

    /// What to play when the bot's own move is out of the keys' reach.
    pub(crate) fn substitute(&mut self, view: &View) -> Option<Choice> {
        self.effort.misses += 1;
        classic::choose(view)
    }

    /// In live play it never waits, and gives `None` until the answer is there.
    pub(crate) fn choose(&mut self, question: &Question) -> Result<Option<Choice>, Fault> {
        if !self.is_live {
            self.process.set_paused(false);
        }
        let answer = self.converse(question);
        match answer {
            Err(_) => self.process.kill(),
            Ok(_) if !self.is_live => self.process.set_paused(true),
            Ok(_) => {}
        }
        answer
    }

    fn converse(&mut self, question: &Question) -> Result<Option<Choice>, Fault> {
        loop {
            let next = match self.stage {
                Stage::Idle => {
                    self.describe(question)?;
                    (self.turn, self.first_empty_answer) = (Some(question.turn), None);
                    Stage::Thinking
                }
                Stage::Thinking if self.has_thought() => {
                    self.process.send(&ToBot::Suggest)?;
                    Stage::Asked
                }
                Stage::Thinking => return Ok(None),
                awaiting => match (awaiting, self.receive()?) {
                    (_, None) => return Ok(None),
                    (Stage::Launched, Some(FromBot::Info { .. })) => {
                        let randomizer = if question.dealt.is_some() {
                            "seven_bag"
                        } else {
                            "unknown"
                        };
                        self.process.send(&ToBot::Rules { randomizer })?;
                        Stage::ToldRules
                    }
                    (Stage::ToldRules, Some(FromBot::Ready)) => {
                        self.startup_time =
                            usage::process_time(self.process.id()).unwrap_or_default();
                        Stage::Idle
                    }
                    // The piece locked by itself, or the game was paused, in the meantime.
                    (Stage::Asked, Some(FromBot::Suggestion { .. }))
                        if self.turn != Some(question.turn) =>
                    {
                        Stage::Idle
                    }
                    (Stage::Asked, Some(FromBot::Suggestion { moves, .. })) if moves.is_empty() => {
                        if self
                            .first_empty_answer
                            .get_or_insert_with(Instant::now)
                            .elapsed()
                            > ASK_AGAIN
                        {
                            return Err(Fault::HasNoMove);
                        }
                        Stage::Thinking
                    }
                    (Stage::Asked, Some(FromBot::Suggestion { moves, move_info })) => {
                        let nodes = move_info["nodes"].as_u64().unwrap_or(0);
                        self.effort.nodes = self.effort.nodes.saturating_add(nodes);
                        self.stage = Stage::Idle;
                        return self.take(&moves, question.view);
                    }
                    (_, Some(FromBot::Error { reason })) => {
                        return Err(format!(
                            "reported an error: {}",
                            lines::excerpt(reason.as_bytes())
                        )
                        .into());
                    }
                    _ => {
                        return Err(
                            format!("sent another message where {} was due", self.due()).into()
                        );
                    }
                },
            };
            let time = (next == Stage::Thinking && !self.is_live)
                .then(|| usage::process_time(self.process.id()));
            (self.stage, self.since) = (next, (Instant::now(), time.flatten()));
        }
    }

    fn due(&self) -> &'static str {
        match self.stage {
            Stage::Launched => "`info`",
            Stage::ToldRules => "`ready`",
            _ => "`suggestion`",
        }
    }

    fn receive(&mut self) -> Result<Option<FromBot>, String> {
        let left = self
            .allowance
            .patience
            .saturating_sub(self.since.0.elapsed());
        let wait = if self.is_live { Duration::ZERO } else { left };
        match self.process.receive(wait)? {
            None if wait == left => Err(format!(
                "sent no {} within {:?}",
                self.due(),
                self.allowance.patience
            )),
            message => Ok(message),
        }
    }

    /// A busy machine stretches the time of a bot that is still at work, up to its patience.
    fn has_thought(&self) -> bool {
        let ((began, time_then), Allowance { think, patience }) = (self.since, self.allowance);
        let id = self.process.id();
        let is_owed = |then| usage::process_time(id).is_some_and(|now| now < then + think);
        while began.elapsed() < think
            || began.elapsed() < think + patience
                && time_then.is_some_and(is_owed)
                && usage::is_busy(id)
        {
            if self.is_live {
                return false;
            }
            thread::sleep(POLL_INTERVAL.max(think.saturating_sub(began.elapsed())));
        }
        true
    }

    /// Lets the bot keep its search if the game went as it expected, and else starts it again.
    fn describe(&mut self, question: &Question) -> Result<(), String> {
        let told = self.table.replace(Table::of(question.view));
        if let Some(pieces) = told
            .as_ref()
            .and_then(|told| told.new_pieces(question.view))
        {
            return pieces
                .iter()
                .try_for_each(|&piece| self.process.send(&ToBot::NewPiece { piece }));
        } else if told.is_some() {
            self.process.send(&ToBot::Stop)?;
        }
        let randomizer = question.dealt.map_or(Randomizer::Unknown, |dealt| {
            let gone = question
                .view
                .queue
                .iter()
                .rev()
                .take(dealt as usize % Piece::ALL.len());
            let bag_state = Piece::ALL
                .into_iter()
                .filter(|piece| gone.clone().all(|it| it != piece));
            Randomizer::SevenBag {
                bag_state: bag_state.collect(),
            }
        });
        self.process
            .send(&ToBot::Start(Table::of(question.view).to_start(randomizer)))
    }

    /// Takes the first move that keys can make, with the spin that it asks for if they can.
    fn take(&mut self, moves: &[Move], view: &View) -> Result<Option<Choice>, Fault> {
        let mut choices = Vec::new();
        for (start, holds) in view
            .starts()
            .filter(|&(at, holds)| !holds || at.piece != view.piece.piece)
        {
            choices.extend(
                view.mover()
                    .reach(start)
                    .landings()
                    .map(|landing| Choice { holds, landing }),
            );
        }
        let mut wishes = moves
            .iter()
            .take(MOST_MOVES_TRIED)
            .map(|&it| Landing::from(it));
        let choice = wishes.clone().find_map(|wish| {
            let there = choices.iter().filter(|it| it.landing.at == wish.at);
            there.min_by_key(|it| it.landing.spin != wish.spin).copied()
        });
        // The protocol leaves the spawn and the soft drop open, so a bot may honestly assume others.
        let is_in_hand = |piece| view.starts().any(|(at, _)| at.piece == piece);
        if let (Some(choice), Some(table)) = (choice, &mut self.table) {
            table.play(choice.landing)?;
            self.process.send(&ToBot::Play {
                r#move: choice.landing.into(),
            })?;
            Ok(Some(choice))
        } else if wishes
            .any(|it| is_in_hand(it.at.piece) && view.board.drop_distance(it.at) == Some(0))
        {
            Ok(self.substitute(view))
        } else {
            let first = lines::excerpt(&lines::encode(&moves[0]));
            Err(format!("suggested only impossible moves, such as {first}").into())
        }
    }
}
