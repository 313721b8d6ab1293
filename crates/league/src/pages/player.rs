//! A player's page: their rating and its graph, their bests, their matches and their rivals.

use askama::Template;
use axum::{
    extract::{Path, Query, State},
    response::{Redirect, Response},
};
use twinwell_league_api::http::{Ended, HeadToHead, Match, MatchPlayer, Player, Run};

use super::{
    format::{self, RatingChange},
    leaderboard::path_to_rank,
    pager::{Pager, Position},
    problem::{Problem, Result},
    rating_graph::RatingGraph,
    response::html,
    site::Site,
};
use crate::{
    league::League,
    store::{Board, Paging},
};

const MATCHES: u32 = 15;
const RIVALS: u32 = 10;
const GRAPHED_MATCHES: u32 = 200;

#[derive(Template)]
#[template(path = "player.html")]
struct PlayerPage {
    site: Site,
    player: Player,
    graph: Option<RatingGraph>,
    games: Vec<OwnMatch>,
    pager: Pager,
    rivals: Vec<HeadToHead>,
}

/// A match from the side of the page's player.
struct OwnMatch {
    id: String,
    date: String,
    outcome: &'static str,
    opponent: MatchPlayer,
    rounds_won: u8,
    is_forfeit: bool,
    /// A void match has none.
    change: Option<RatingChange>,
}

pub(super) async fn page(
    site: Site,
    State(league): State<League>,
    Path(name): Path<String>,
    Query(position): Query<Position>,
) -> Result<Response> {
    let store = &league.store;
    let account = store.account_by_name(&name).await?;
    let account = account.ok_or(Problem::NoPlayer)?;
    let (player, history, matches, rivals) = tokio::try_join!(
        store.profile(&account),
        store.ratings_of(account.id, Paging::first(GRAPHED_MATCHES)),
        store.matches_of(account.id, position.paging(MATCHES)),
        store.opponents_of(account.id, Paging::first(RIVALS)),
    )?;

    let pager = Pager::new(&format::player_path(&player.name), position, &matches);
    let games = matches.items.into_iter();
    html(PlayerPage {
        site,
        graph: RatingGraph::of(&history),
        games: games.map(|it| OwnMatch::of(it, &player.name)).collect(),
        pager,
        rivals: rivals.items,
        player,
    })
}

/// Leads from a row of the duel leaderboard to a replay, with no query for each row.
pub(super) async fn latest_match(
    State(league): State<League>,
    Path(name): Path<String>,
) -> Result<Redirect> {
    let store = &league.store;
    let account = store.account_by_name(&name).await?;
    let account = account.ok_or(Problem::NoPlayer)?;
    let matches = store.matches_of(account.id, Paging::first(1)).await?;
    Ok(Redirect::to(&match matches.items.first() {
        Some(latest) => format!("/matches/{}", latest.id),
        None => format::player_path(&account.name),
    }))
}

impl PlayerPage {
    fn bests(&self) -> [(&'static str, Option<&Run>); 2] {
        [
            ("Best sprint", self.player.best_sprint.as_ref()),
            ("Best ultra", self.player.best_ultra.as_ref()),
        ]
    }

    /// Their rank, and the path to it on the leaderboard.
    fn rank(&self) -> Option<(String, String)> {
        let rank = self.player.rank?;
        Some((format::grouped(rank), path_to_rank(Board::Duel, rank)))
    }
}

impl OwnMatch {
    fn of(game: Match, name: &str) -> Self {
        let seat = usize::from(game.players[0].name != name);
        let own = &game.players[seat];
        Self {
            outcome: match game.winner {
                Some(winner) if winner == seat => "Won",
                Some(_) => "Lost",
                None => "Void",
            },
            opponent: game.players[1 - seat].clone(),
            rounds_won: own.rounds,
            is_forfeit: !matches!(game.ended, Ended::Finished | Ended::Void),
            change: game.winner.map(|_| RatingChange::of(own)),
            id: game.id,
            date: game.date,
        }
    }
}
