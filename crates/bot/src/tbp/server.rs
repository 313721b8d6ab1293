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
    table::Table,
};
use crate::{Bot, classic, search::Search};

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
    let mut send = |message: FromBot| {
        let written = output.write_all(&lines::encode(&message));
        written
            .and_then(|()| output.flush())
            .map_err(ServeError::CannotWrite)
    };
    let (name, version) = (format!("Twinwell {bot}"), env!("CARGO_PKG_VERSION"));
    send(FromBot::Info {
        name,
        version,
        author: "Twinwell",
        features: [],
    })?;
    let (mut table, mut rng) = (None, Mulberry32::new(0));
    while let Some(message) = lines::read(&mut input)? {
        match (message, &mut table) {
            (ToBot::Quit, _) => break,
            (ToBot::Rules { .. }, _) => send(FromBot::Ready)?,
            (ToBot::Start(start), _) => table = Some(Table::from_start(start)?),
            (ToBot::Stop, _) => table = None,
            (ToBot::Suggest, Some(table)) => send(suggestion(bot.clone(), table, rng.next_u32()))?,
            (ToBot::Play { r#move }, Some(table)) => table.play(r#move.into())?,
            (ToBot::NewPiece { piece }, Some(table)) => table.deal(piece)?,
            (ToBot::Suggest | ToBot::Play { .. }, None) => {
                return Err(String::from("`suggest` or `play` before `start`").into());
            }
            (ToBot::NewPiece { .. } | ToBot::Unknown, _) => {}
        }
    }
    Ok(())
}

fn suggestion(bot: Bot, table: &Table, seed: u32) -> FromBot {
    let (choice, nodes) = match (table.view(), bot.style()) {
        (None, _) => (None, 0),
        (Some(view), None) => (classic::choose(&view), 0),
        (Some(view), Some(style)) => {
            let mut search = Search::new(view, style, seed);
            search.advance(u32::MAX);
            (search.best(), search.spent_nodes())
        }
    };
    let moves = choice.map(|it| it.landing.into()).into_iter().collect();
    FromBot::Suggestion {
        moves,
        move_info: json!({ "nodes": nodes }),
    }
}
