//! The HTTP API under `/api/`. Its OpenAPI document is made from the handlers' attributes.
//!
//! The JSON types are in `twinwell_league_api::http`.

mod blocks;
mod error;
mod extract;
mod players;
mod replays;
mod results;
mod router;
mod sign_in;

pub(crate) use self::{
    error::ApiError,
    router::{router, routes},
};
