//! Another program in one of our seats.
//!
//! The conversation is `info`, `rules`, `ready`, and then for each piece: `start` or `new_piece`,
//! some time to think, `suggest`, `suggestion` and `play`.

use std::{
    thread,
    time::{Duration, Instant},
};

use super::{
    command::BotCommand,
    fault::Fault,
    lines,
    message::{FromBot, Move, Randomizer, ToBot},
    process::Process,
    state::GameState,
    usage,
};
use crate::{
    Effort,
    movegen::{Choice, Landing},
    search::classic,
    view::{PieceId, Question, View},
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

/// Whether the game's clock runs on while a bot thinks.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Timing {
    Live,
    /// The game waits for each move, and an outside bot is paused between moves.
    GameWaits,
}

#[derive(Clone, Copy)]
enum Stage {
    AwaitingInfo,
    AwaitingReady,
    /// It has not been told of the piece in play.
    Idle,
    Thinking {
        request: Request,
        /// Its processor time when it began, if that is what counts.
        time_at_start: Option<Duration>,
    },
    AwaitingSuggestion(Request),
    /// It was stopped after `suggest`, so its answer is of no use.
    AwaitingStaleSuggestion,
}

/// The move that is wanted.
#[derive(Clone, Copy)]
struct Request {
    piece_id: PieceId,
    first_empty_answer: Option<Instant>,
}

/// What one step of the conversation came to.
enum Step {
    Enter(Stage),
    /// Nothing more can happen in this frame.
    Wait,
    Answered(Option<Choice>),
}

pub(crate) struct Client {
    process: Process,
    pub(crate) allowance: Allowance,
    timing: Timing,
    stage: Stage,
    stage_began: Instant,
    /// The game as the bot believes it to be. `None` before `start`, and after `stop`.
    believed: Option<GameState>,
    /// The processor time that it took to get ready, which is not counted as thinking.
    startup_time: Duration,
    effort: Effort,
}

impl Client {
    pub(crate) fn start(command: &str, timing: Timing) -> Result<Self, Fault> {
        let command = BotCommand::parse(command).map_err(|why| Fault::CannotStart(why.into()))?;
        let time_to_quit = match timing {
            Timing::Live => Duration::from_millis(5),
            Timing::GameWaits => Duration::from_millis(200),
        };
        let process = Process::start(&command, time_to_quit)
            .map_err(|error| Fault::CannotStart(format!("{}: {error}", command.program)))?;
        Ok(Self {
            process,
            allowance: Allowance::default(),
            timing,
            stage: Stage::AwaitingInfo,
            stage_began: Instant::now(),
            believed: None,
            startup_time: Duration::ZERO,
            effort: Effort::default(),
        })
    }

    pub(crate) fn effort(&self) -> Effort {
        Effort {
            process_time: self
                .process_time()
                .map(|time| time.saturating_sub(self.startup_time)),
            peak_memory_kb: usage::peak_memory_kb(self.process.id()),
            ..self.effort
        }
    }

    /// Ends its search, which might otherwise fill the memory while nobody plays.
    pub(crate) fn rest(&mut self) {
        if self.believed.take().is_none() {
            return;
        }
        // If it has stopped reading, the next question finds that out.
        let _ = self.process.send(&ToBot::Stop);
        self.stage = match self.stage {
            Stage::Thinking { .. } => Stage::Idle,
            Stage::AwaitingSuggestion(_) => Stage::AwaitingStaleSuggestion,
            other => other,
        };
    }

    /// What to play when the bot's own move is out of the keys' reach.
    pub(crate) fn substitute(&mut self, view: &View) -> Option<Choice> {
        self.effort.misses += 1;
        classic::choose(view)
    }

    /// In live play it never waits, and gives `None` until the answer is there.
    pub(crate) fn choose(&mut self, question: &Question) -> Result<Option<Choice>, Fault> {
        if self.timing == Timing::GameWaits {
            self.process.resume();
        }
        let answer = self.converse(question);
        if answer.is_err() {
            self.process.kill();
        } else if self.timing == Timing::GameWaits {
            self.process.pause();
        }
        answer
    }

    fn converse(&mut self, question: &Question) -> Result<Option<Choice>, Fault> {
        loop {
            match self.step(question)? {
                Step::Enter(stage) => {
                    self.stage = stage;
                    self.stage_began = Instant::now();
                }
                Step::Wait => return Ok(None),
                Step::Answered(choice) => {
                    self.stage = Stage::Idle;
                    return Ok(choice);
                }
            }
        }
    }

    fn step(&mut self, question: &Question) -> Result<Step, Fault> {
        match self.stage {
            Stage::Idle => {
                self.describe(question)?;
                Ok(self.start_thinking(Request {
                    piece_id: question.piece_id,
                    first_empty_answer: None,
                }))
            }
            Stage::Thinking {
                request,
                time_at_start,
            } => {
                if !self.wait_for_thinking(time_at_start) {
                    return Ok(Step::Wait);
                }
                self.process.send(&ToBot::Suggest)?;
                Ok(Step::Enter(Stage::AwaitingSuggestion(request)))
            }
            _ => match self.receive()? {
                Some(message) => self.on_message(message, question),
                None => Ok(Step::Wait),
            },
        }
    }

    fn on_message(&mut self, message: FromBot, question: &Question) -> Result<Step, Fault> {
        match (self.stage, message) {
            (Stage::AwaitingInfo, FromBot::Info { .. }) => {
                let randomizer = if question.dealt.is_some() {
                    "seven_bag"
                } else {
                    "unknown"
                };
                self.process.send(&ToBot::Rules { randomizer })?;
                Ok(Step::Enter(Stage::AwaitingReady))
            }
            (Stage::AwaitingReady, FromBot::Ready) => {
                self.startup_time = self.process_time().unwrap_or_default();
                Ok(Step::Enter(Stage::Idle))
            }
            (Stage::AwaitingSuggestion(request), FromBot::Suggestion { moves, move_info })
                if request.piece_id == question.piece_id =>
            {
                if moves.is_empty() {
                    return self.ask_again(request);
                }
                let nodes = move_info["nodes"].as_u64().unwrap_or(0);
                self.effort.nodes = self.effort.nodes.saturating_add(nodes);
                self.play_one_of(&moves, &question.view).map(Step::Answered)
            }
            // The piece has locked by itself, or the game was paused, in the meantime.
            (
                Stage::AwaitingSuggestion(_) | Stage::AwaitingStaleSuggestion,
                FromBot::Suggestion { .. },
            ) => Ok(Step::Enter(Stage::Idle)),
            (_, FromBot::Error { reason }) => {
                let reason = lines::excerpt(reason.as_bytes());
                Err(Fault::Broke(format!("reported an error: {reason}")))
            }
            _ => Err(Fault::Broke(format!(
                "sent another message where {} was due",
                self.due()
            ))),
        }
    }

    fn ask_again(&self, mut request: Request) -> Result<Step, Fault> {
        let first = request.first_empty_answer.get_or_insert_with(Instant::now);
        if first.elapsed() > ASK_AGAIN {
            return Err(Fault::HasNoMove);
        }
        Ok(self.start_thinking(request))
    }

    fn start_thinking(&self, request: Request) -> Step {
        let time_at_start = match self.timing {
            Timing::Live => None,
            Timing::GameWaits => self.process_time(),
        };
        Step::Enter(Stage::Thinking {
            request,
            time_at_start,
        })
    }

    /// Returns whether its time to think is over. Unless play is live, it waits until then.
    fn wait_for_thinking(&self, time_at_start: Option<Duration>) -> bool {
        let Allowance { think, patience } = self.allowance;
        if self.timing == Timing::Live {
            return self.stage_began.elapsed() >= think;
        }
        thread::sleep(think.saturating_sub(self.stage_began.elapsed()));

        // On a busy machine it has had less processor time than that. It gets the rest, as long as
        // it still has work to do.
        if let Some(start) = time_at_start {
            while self.process_time().is_some_and(|time| time < start + think)
                && usage::is_busy(self.process.id())
                && self.stage_began.elapsed() < think + patience
            {
                thread::sleep(POLL_INTERVAL);
            }
        }
        true
    }

    fn process_time(&self) -> Option<Duration> {
        usage::process_time(self.process.id())
    }

    fn due(&self) -> &'static str {
        match self.stage {
            Stage::AwaitingInfo => "`info`",
            Stage::AwaitingReady => "`ready`",
            _ => "`suggestion`",
        }
    }

    fn receive(&mut self) -> Result<Option<FromBot>, Fault> {
        let patience = self.allowance.patience;
        let time_left = patience.saturating_sub(self.stage_began.elapsed());
        let wait = match self.timing {
            Timing::Live => Duration::ZERO,
            Timing::GameWaits => time_left,
        };
        let message = self.process.receive(wait)?;
        if message.is_none() && wait == time_left {
            return Err(Fault::Broke(format!(
                "sent no {} within {patience:?}",
                self.due()
            )));
        }
        Ok(message)
    }

    /// Lets the bot keep its search if the game went as it expected, and else starts it again.
    fn describe(&mut self, question: &Question) -> Result<(), Fault> {
        let actual = GameState::of(&question.view);
        if let Some(believed) = self.believed.take() {
            if let Some(pieces) = believed.pieces_added_in(&actual) {
                for &piece in pieces {
                    self.process.send(&ToBot::NewPiece { piece })?;
                }
                self.believed = Some(actual);
                return Ok(());
            }
            self.process.send(&ToBot::Stop)?;
        }

        let randomizer = match question.dealt {
            Some(dealt) => Randomizer::seven_bag(&question.view.queue, dealt),
            None => Randomizer::Unknown,
        };
        self.process
            .send(&ToBot::Start(actual.to_start(randomizer)))?;
        self.believed = Some(actual);
        Ok(())
    }

    /// Takes the first move that keys can make, with the spin that it asks for if they can.
    fn play_one_of(&mut self, moves: &[Move], view: &View) -> Result<Option<Choice>, Fault> {
        let moves = &moves[..moves.len().min(MOST_MOVES_TRIED)];
        let mut choices = view.choices();
        // The protocol cannot say that a piece is held for one of its own kind.
        choices.retain(|choice| !choice.holds || choice.landing.at.piece != view.piece.piece);

        for &suggested in moves {
            let wish = Landing::from(suggested);
            let same_cells = choices.iter().filter(|choice| choice.landing.at == wish.at);
            if let Some(&choice) = same_cells.min_by_key(|choice| choice.landing.spin != wish.spin)
            {
                self.confirm(suggested)?;
                return Ok(Some(choice));
            }
        }

        // The protocol leaves the spawn and the soft drop open, so an honest bot may suggest a
        // resting place that our keys cannot reach.
        if moves
            .iter()
            .any(|&suggested| is_resting_place(suggested, view))
        {
            return Ok(self.substitute(view));
        }
        let first = lines::excerpt(&lines::encode(&moves[0]));
        Err(Fault::Broke(format!(
            "suggested only impossible moves, such as {first}"
        )))
    }

    /// Sends the bot its own move back. The same cells have several names, and a bot may look the
    /// move up in its search by the one that it gave.
    fn confirm(&mut self, played: Move) -> Result<(), Fault> {
        let believed = self
            .believed
            .as_mut()
            .expect("a bot that was asked has been started");
        believed
            .play(played.into())
            .map_err(|what| Fault::Broke(format!("sent {what}")))?;
        self.process.send(&ToBot::Play { r#move: played })
    }
}

fn is_resting_place(suggested: Move, view: &View) -> bool {
    let at = Landing::from(suggested).at;
    let is_in_hand = at.piece == view.piece.piece || Some(at.piece) == view.piece_after_hold();
    is_in_hand && view.board.drop_distance(at) == Some(0)
}
