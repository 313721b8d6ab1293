//! One of our bots, for another program to seat.

use std::{
    fmt,
    io::{self, BufRead, Write},
};

use serde_json::json;
use twinwell_core::Mulberry32;

use super::{
    lines,
    message::{FromBot, ToBot},
    state::GameState,
};
use crate::{
    Bot,
    search::{Search, classic},
};

#[derive(Debug)]
pub enum ServeError {
    /// What the frontend sent that breaks the protocol.
    Nonsense(String),
    CannotWrite(io::Error),
}

impl fmt::Display for ServeError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Nonsense(what) => write!(out, "the frontend sent {what}"),
            Self::CannotWrite(error) => write!(out, "cannot answer the frontend: {error}"),
        }
    }
}

impl From<String> for ServeError {
    fn from(what: String) -> Self {
        Self::Nonsense(what)
    }
}

/// Plays a built-in bot until `quit` or the end of the input. It thinks only when asked for a move.
pub fn serve(bot: Bot, mut input: impl BufRead, mut output: impl Write) -> Result<(), ServeError> {
    let info = FromBot::Info {
        name: format!("Twinwell {bot}"),
        version: env!("CARGO_PKG_VERSION"),
        author: "Twinwell",
        features: [],
    };
    send(&info, &mut output)?;

    let mut game = None;
    let mut rng = Mulberry32::new(0);
    while let Some(message) = lines::read(&mut input)? {
        match (message, &mut game) {
            (ToBot::Quit, _) => break,
            (ToBot::Rules { .. }, _) => send(&FromBot::Ready, &mut output)?,
            (ToBot::Start(start), _) => game = Some(GameState::from_start(start)?),
            (ToBot::Stop, _) => game = None,
            (ToBot::Suggest, Some(game)) => {
                send(&suggestion(&bot, game, rng.next_u32()), &mut output)?
            }
            (ToBot::Play { r#move }, Some(game)) => game.play(r#move.into())?,
            (ToBot::NewPiece { piece }, Some(game)) => game.deal(piece)?,
            (ToBot::Suggest | ToBot::Play { .. }, None) => {
                return Err(ServeError::Nonsense(
                    "`suggest` or `play` before `start`".into(),
                ));
            }
            (ToBot::NewPiece { .. } | ToBot::Unknown, _) => {}
        }
    }
    Ok(())
}

fn send(message: &FromBot, output: &mut impl Write) -> Result<(), ServeError> {
    output
        .write_all(&lines::encode(message))
        .map_err(ServeError::CannotWrite)?;
    output.flush().map_err(ServeError::CannotWrite)
}

fn suggestion(bot: &Bot, game: &GameState, seed: u32) -> FromBot {
    let mut nodes = 0;
    let choice = game.view().and_then(|view| {
        let Some(style) = bot.style() else {
            return classic::choose(&view);
        };
        let mut search = Search::new(view, style, seed);
        search.advance(u32::MAX);
        nodes = search.spent_nodes();
        search.best()
    });
    FromBot::Suggestion {
        moves: choice.iter().map(|choice| choice.landing.into()).collect(),
        move_info: json!({ "nodes": nodes }),
    }
}
