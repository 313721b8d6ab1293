//! Puts together all that the API says of one player.

use twinwell_league_api::http::Player;
use twinwell_sim::Mode;

use super::{
    database::Store, error::Result, leaderboards::Board, listing::established_opponents,
    players::Account,
};
use crate::{clock::rfc_3339, ratings::ESTABLISHED_OPPONENTS_NEEDED};

impl Store {
    pub async fn profile(&self, account: &Account) -> Result<Player> {
        let id = account.id;
        // The connection goes back to the pool before the next query asks for one.
        let established = established_opponents(&mut *self.pool().acquire().await?, id).await?;
        Ok(Player {
            name: account.name.clone(),
            id: account.key,
            rating: account.rating,
            deviation: account.deviation,
            is_provisional: account.is_provisional,
            wins: account.wins,
            losses: account.losses,
            rank: self.rank(id, Board::Duel).await?,
            is_bot: account.is_bot,
            is_banned: account.is_banned,
            best_sprint: self.best_run(id, Mode::Sprint).await?,
            best_ultra: self.best_run(id, Mode::Ultra).await?,
            joined: rfc_3339(account.joined),
            established_opponents: established,
            established_opponents_needed: ESTABLISHED_OPPONENTS_NEEDED,
        })
    }
}
