//! The operator's commands. They work on the database, so they can run while the league does.

use std::path::PathBuf;

use anyhow::{Context, bail};
use twinwell_text::printable_path;

use crate::{
    names::Name,
    store::{Account, Location, Store, Voided},
};

#[derive(clap::Subcommand)]
pub enum Task {
    /// Make the database's tables, or bring them up to date; serving does this too
    Migrate,
    /// Copy the database to a new file
    Backup { file: PathBuf },
    /// Print the league's public key, for `twinwell verify`
    Key,
    /// Give a player another name
    Rename {
        /// Their name or public key
        player: String,
        name: String,
    },
    /// Keep a player from signing in, and take them off the leaderboards
    Ban {
        /// Their name or public key
        player: String,
    },
    /// Lift a ban
    Unban {
        /// Their name or public key
        player: String,
    },
    /// Make a result count for nobody, and give the points back
    #[command(group = clap::ArgGroup::new("what").required(true))]
    Void {
        /// The id of a match or a run, or its link
        #[arg(group = "what")]
        id: Option<String>,
        /// Void all results of the player with this name or public key
        #[arg(long, group = "what")]
        player: Option<String>,
    },
    /// Delete a player's data, or one shared replay
    #[command(group = clap::ArgGroup::new("what").required(true))]
    Delete {
        /// Their name or public key
        #[arg(group = "what")]
        player: Option<String>,
        /// Delete only the shared replay with this id or link
        #[arg(long, value_name = "ID", group = "what")]
        share: Option<String>,
    },
}

impl Task {
    /// Returns what to tell the operator.
    pub async fn run(self, database: &Location) -> anyhow::Result<String> {
        // A mistyped path must not give a new, empty league, or a backup of one.
        if let Location::Sqlite(path) = database
            && !path.exists()
            && !matches!(self, Self::Migrate)
        {
            bail!("there is no league at {database}; name its database with --database");
        }
        let store = match self {
            // A backup taken before an upgrade must be of the tables as they were.
            Self::Backup { .. } => Store::open_as_it_is(database).await?,
            _ => Store::open(database).await?,
        };
        let report = self.run_on(&store).await;
        store.close().await;
        report
    }

    async fn run_on(self, store: &Store) -> anyhow::Result<String> {
        match self {
            Self::Migrate => {
                let version = store.version().await?;
                Ok(format!("The database is up to date, at version {version}."))
            }
            Self::Backup { file } => {
                let shown = printable_path(&file);
                let written = store.back_up(&file).await;
                written.with_context(|| format!("cannot back up to {shown}"))?;
                Ok(format!("Wrote {shown}. It holds the league's secret key."))
            }
            Self::Key => Ok(store.league_key().await?.public().to_string()),
            Self::Rename { player, name } => {
                let account = find(store, &player).await?;
                let name = Name::new(&name)?;
                store.rename(account.id, &name).await?;
                Ok(format!("Renamed {} to {}.", account.name, name.as_str()))
            }
            Self::Ban { player } => {
                let account = find(store, &player).await?;
                store.set_banned(account.id, true).await?;
                let name = account.name;
                Ok(format!(
                    "Banned {name}. Their results stand until you void them."
                ))
            }
            Self::Unban { player } => {
                let account = find(store, &player).await?;
                store.set_banned(account.id, false).await?;
                Ok(format!("Unbanned {}.", account.name))
            }
            Self::Void { id: Some(id), .. } => void_one(store, id_in(&id)).await,
            Self::Void { player, .. } => {
                let account = find(store, &player.unwrap_or_default()).await?;
                let Voided { matches, runs } = store.void_results_of(account.id).await?;
                let name = account.name;
                Ok(format!(
                    "Voided the results of {name} (matches: {matches}, runs: {runs})."
                ))
            }
            Self::Delete {
                share: Some(id), ..
            } => {
                let id = id_in(&id);
                if !store.delete_share(id).await? {
                    bail!("there is no shared replay {id}");
                }
                Ok(format!("Deleted the shared replay {id}."))
            }
            Self::Delete { player, .. } => {
                let account = find(store, &player.unwrap_or_default()).await?;
                store.delete_player(account.id).await?;
                Ok(format!(
                    "Deleted {}. The replays of their matches keep the name and key, which the \
                     signatures cover.",
                    account.name
                ))
            }
        }
    }
}

async fn find(store: &Store, name_or_key: &str) -> anyhow::Result<Account> {
    let account = match name_or_key.parse() {
        Ok(key) => store.account_by_key(&key).await?,
        Err(_) => store.account_by_name(name_or_key).await?,
    };
    account.with_context(|| format!("there is no player {name_or_key}"))
}

async fn void_one(store: &Store, id: &str) -> anyhow::Result<String> {
    let (kind, was_counted) = if store.match_by_id(id).await?.is_some() {
        ("match", store.void_match(id).await?)
    } else if store.run_by_id(id).await?.is_some() {
        ("run", store.void_run(id).await?)
    } else {
        bail!("there is no match or run {id}; for all of a player's results, use --player");
    };
    if was_counted {
        Ok(format!("Voided the {kind} {id}."))
    } else {
        Ok(format!("The {kind} {id} was void already."))
    }
}

/// The last part of a link's path. An id by itself is left as it is.
fn id_in(link: &str) -> &str {
    let path = link.split(['?', '#']).next().unwrap_or(link);
    path.rsplit('/').next().unwrap_or(path)
}
