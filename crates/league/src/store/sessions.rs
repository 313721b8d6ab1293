//! Who is signed in. Only the hash of a token is stored, so a copy of the table signs nobody in.

use sha2::{Digest, Sha256};
use sqlx::AnyConnection;
use twinwell_replay::signing::PublicKey;

use super::{
    database::Store,
    error::{Error, Result},
    players::{Account, PlayerId, account_by_key, register},
};
use crate::{
    challenges::CheckedChallenge,
    clock::{self, DAY},
    ids::random_bytes,
    names::Name,
};

/// The game has the key, so it signs in again without asking.
const SESSION_SECONDS: i64 = 7 * DAY;
/// A further sign-in ends the player's oldest session.
const MAX_SESSIONS: i64 = 32;
/// A used challenge is kept this long after it expires, in case another node's clock is behind.
const CLOCK_MARGIN_SECONDS: i64 = 60 * 60;

impl Store {
    /// Uses up a challenge that this key has answered, and returns a token. A new key needs a name.
    pub(crate) async fn sign_in(
        &self,
        challenge: &CheckedChallenge,
        key: &PublicKey,
        name: Option<&Name>,
    ) -> Result<(String, Account)> {
        let mut transaction = self.begin_exclusive().await?;
        use_challenge(&mut transaction, challenge).await?;
        let account = match name {
            Some(name) => register(&mut transaction, key, name).await?,
            None => account_by_key(&mut transaction, key)
                .await?
                .ok_or(Error::Invalid("a new player needs a name"))?,
        };
        if account.is_banned {
            return Err(Error::Banned);
        }
        let token = start_session(&mut transaction, account.id).await?;
        transaction.commit().await?;
        Ok((token, account))
    }

    /// Who this token signs in. They may have been banned since.
    pub async fn account_by_token(&self, token: &str) -> Result<Option<Account>> {
        let row = sqlx::query(
            "SELECT players.* FROM sessions JOIN players ON players.id = sessions.player
             WHERE token_hash = $1 AND expires > $2",
        )
        .bind(hash_of(token))
        .bind(clock::now())
        .fetch_optional(self.pool())
        .await?;
        Ok(row.as_ref().map(Account::from_row).transpose()?)
    }
}

async fn use_challenge(connection: &mut AnyConnection, challenge: &CheckedChallenge) -> Result<()> {
    sqlx::query("DELETE FROM used_challenges WHERE expires < $1")
        .bind(clock::now() - CLOCK_MARGIN_SECONDS)
        .execute(&mut *connection)
        .await?;
    let inserted = sqlx::query(
        "INSERT INTO used_challenges (nonce, expires) VALUES ($1, $2) ON CONFLICT DO NOTHING",
    )
    .bind(hex::encode(challenge.nonce))
    .bind(challenge.expires)
    .execute(connection)
    .await?;
    if inserted.rows_affected() == 0 {
        return Err(Error::ChallengeUsed);
    }
    Ok(())
}

async fn start_session(connection: &mut AnyConnection, player: PlayerId) -> Result<String> {
    let now = clock::now();
    sqlx::query("DELETE FROM sessions WHERE expires <= $1")
        .bind(now)
        .execute(&mut *connection)
        .await?;
    sqlx::query(
        "DELETE FROM sessions WHERE player = $1 AND token_hash NOT IN
             (SELECT token_hash FROM sessions WHERE player = $1 ORDER BY expires DESC LIMIT $2)",
    )
    .bind(player)
    .bind(MAX_SESSIONS - 1)
    .execute(&mut *connection)
    .await?;

    let token = hex::encode(random_bytes::<32>());
    sqlx::query("INSERT INTO sessions (token_hash, player, expires) VALUES ($1, $2, $3)")
        .bind(hash_of(&token))
        .bind(player)
        .bind(now + SESSION_SECONDS)
        .execute(connection)
        .await?;
    Ok(token)
}

fn hash_of(token: &str) -> String {
    hex::encode(Sha256::digest(token))
}
