//! The front page: what the league is, how to join it, and what is going on.

use askama::Template;
use axum::{extract::State, response::Response};
use twinwell_league_api::{
    http::{LiveMatch, Match, Standing},
    ranked::FIRST_TO,
};
use twinwell_sim::{Board as Stack, Cell, Piece, Placement};

use super::{format, problem::Result, response::html, site::Site, well::Well};
use crate::{
    league::League,
    store::{Board, Paging},
};

const TOP_PLAYERS: u32 = 10;
const LIVE_MATCHES: u32 = 3;
/// The rows beside the top players, which are then about as tall.
const MATCH_ROWS: u32 = 9;

/// The wells beside the heading, from the top row down. Each is a move from an attack.
const T_SPIN_STACK: &str = "
    ...JJJ....
    L..ZZJS...
    L...ZZSSOO
    LL.IIIISOO
    GG.GGGGGGG
    GG.GGGGGGG";
const FALLING_T: Placement = Placement {
    piece: Piece::T,
    rotation: 3,
    x: 1,
    y: 12,
};
const QUAD_STACK: &str = "
    OO........
    OOZZ..T...
    JJJZZTTT..
    LLJSSOOJ.L
    ILSSTOOJ.L
    ILZTTTJJ.L
    GGGGGGGG.G
    GGGGGGGG.G
    GGG.GGGGGG
    GGG.GGGGGG";
const FALLING_I: Placement = Placement {
    piece: Piece::I,
    rotation: 1,
    x: 6,
    y: 14,
};

#[derive(Template)]
#[template(path = "front.html")]
struct FrontPage {
    site: Site,
    wells: [Well; 2],
    top: Vec<Standing>,
    live: Vec<LiveMatch>,
    recent: Vec<Match>,
}

pub(super) async fn page(site: Site, State(league): State<League>) -> Result<Response> {
    let store = &league.store;
    let top = store
        .leaderboard(Board::Duel, Paging::first(TOP_PLAYERS))
        .await?;
    let live = store.live_matches(Paging::first(LIVE_MATCHES)).await?.items;
    // The live matches' heading takes about two rows.
    let live_rows = if live.is_empty() {
        0
    } else {
        live.len() as u32 + 2
    };
    let recent = Paging::first(MATCH_ROWS - live_rows);
    html(FrontPage {
        site,
        wells: [
            scene(0, T_SPIN_STACK, FALLING_T),
            scene(1, QUAD_STACK, FALLING_I),
        ],
        top: top.items,
        live,
        recent: store.recent_matches(recent).await?.items,
    })
}

impl FrontPage {
    fn join_link(&self) -> String {
        let address = format::encoded(&self.site.address);
        format!("twinwell://league/#l={address}")
    }
}

fn scene(seat: usize, rows: &str, falling: Placement) -> Well {
    let mut stack = Stack::default();
    for (y, row) in rows.split_whitespace().rev().enumerate() {
        for (x, letter) in row.chars().enumerate() {
            if let Some(cell) = Cell::from_letter(letter) {
                stack.fill(x, y, cell);
            }
        }
    }
    let mut well = Well::with_stack(&stack, seat);
    well.add_piece(falling, &stack);
    well
}
