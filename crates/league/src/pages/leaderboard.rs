//! The duel, sprint and ultra leaderboards.

use askama::Template;
use axum::{
    extract::{Path, Query, State},
    response::Response,
};
use twinwell_league_api::http::Standing;
use twinwell_text::capitalized;

use super::{
    format,
    pager::{Pager, Position},
    problem::{Problem, Result},
    response::html,
    site::Site,
};
use crate::{league::League, ratings::ESTABLISHED_OPPONENTS_NEEDED, store::Board};

const ROWS: u32 = 50;

#[derive(Template)]
#[template(path = "leaderboard.html")]
struct LeaderboardPage {
    site: Site,
    board: Board,
    rows: Vec<Standing>,
    pager: Pager,
}

pub(super) async fn page(
    site: Site,
    State(league): State<League>,
    Path(name): Path<String>,
    Query(position): Query<Position>,
) -> Result<Response> {
    let board = Board::named(&name).ok_or(Problem::NoPage)?;
    let paging = position.paging(ROWS);
    let page = league.store.leaderboard(board, paging).await?;

    let mut pager = Pager::new(&format!("/leaderboards/{name}"), position, &page);
    if let Some(after) = position.after.filter(|&after| after > ROWS) {
        pager.previous = Some(path_to_rank(board, after));
    }
    html(LeaderboardPage {
        site,
        board,
        rows: page.items,
        pager,
    })
}

/// The page that lists this rank.
pub(super) fn path_to_rank(board: Board, rank: u32) -> String {
    let name = board.name();
    match (rank - 1) / ROWS * ROWS {
        0 => format!("/leaderboards/{name}"),
        after => format!("/leaderboards/{name}?after={after}"),
    }
}

impl LeaderboardPage {
    fn tabs(&self) -> [(String, &'static str, bool); 3] {
        Board::ALL.map(|it| (capitalized(it.name()), it.name(), it == self.board))
    }

    fn title(&self) -> String {
        format!("{} leaderboard", capitalized(self.board.name()))
    }

    /// What it is ranked by.
    fn figure(&self) -> &'static str {
        match self.board {
            Board::Duel => "Rating",
            Board::Sprint => "Time",
            Board::Ultra => "Score",
        }
    }

    fn about(&self) -> &'static str {
        match self.board {
            Board::Duel => "Glicko-2 ratings, from matches that the league witnessed.",
            Board::Sprint => "Forty lines, fast. The league played each run as it happened.",
            Board::Ultra => "Two minutes to score. The league played each run as it happened.",
        }
    }

    fn how_to_enter(&self) -> String {
        match self.board {
            Board::Duel => format!(
                "A place takes a rating that is no longer provisional, and matches against \
                 {ESTABLISHED_OPPONENTS_NEEDED} established players."
            ),
            board => format!(
                "Join the league and finish one {}. Your best run is your entry.",
                board.name()
            ),
        }
    }
}
