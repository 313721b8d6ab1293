//! The game's side of a league.
//!
//! A [`League`] answers what anybody may ask, and an [`Account`] acts for a player. Each call gives
//! a [`Pending`], which never blocks a frame. [`live`] has what goes over the websocket.
//!
//! Internal to Twinwell; it may change in any release.

mod account;
mod address;
mod error;
mod league;
mod link;
pub mod live;
#[cfg(feature = "net")]
mod net;
pub mod network;
mod pending;

pub use account::Account;
pub use address::{BadAddress, LeagueAddress};
pub use error::Error;
pub use league::{League, Paging};
pub use link::{LeagueLink, LiveLink, ShortLink};
#[cfg(feature = "net")]
pub use net::Internet;
pub use pending::Pending;
