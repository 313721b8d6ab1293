//! A ranked duel that is about to be entered: signing in, and then joining the league's queue.

use std::path::PathBuf;

use twinwell_bot::{Cpu, PacedBot};
use twinwell_input::Keyboard;
use twinwell_league_api::{http, live::Entry};
use twinwell_league_client::{
    Account, Pending,
    live::{Credentials, RankedDuel},
};
use twinwell_netplay::Conditions;
use twinwell_play::{Ranked, Seat};
use twinwell_settings::Settings;
use twinwell_storage::{Destination, SharedStorage};

use crate::{lagging::with_lag, plan::cpu_seat};

#[derive(Clone, Default)]
pub struct RankedPlan {
    /// What to register as, in place of the name in the settings.
    pub name: Option<String>,
    /// A bot that plays in the player's place. The league is told.
    pub own_bot: Option<PacedBot>,
    /// Delay and loss to add to the network, for testing.
    pub conditions: Conditions,
    /// Where to save the match, in place of the usual folder.
    pub file: Option<PathBuf>,
}

/// A player whom a league has signed in.
pub struct Admission {
    pub league: http::League,
    pub player: http::Player,
    credentials: Credentials,
}

impl Admission {
    /// It fails if the account's name is taken, since that name would stand on the ladder.
    pub fn ask(account: Account) -> Pending<Self> {
        Pending::new(async move {
            let league = account.league().introduction().await?;
            account.named_session().await?;
            // This also renews a session that has expired.
            let player = account.player().await?;
            Ok(Self {
                league,
                player,
                credentials: account.credentials().await?,
            })
        })
    }
}

impl RankedPlan {
    /// Joins the queue. A player who has a match already is taken back to it.
    pub fn enter(
        &self,
        account: &Account,
        admission: &Admission,
        settings: &Settings,
        storage: &SharedStorage,
    ) -> Ranked {
        let (seat, handling) = match &self.own_bot {
            Some(own_bot) => (cpu_seat(own_bot), Cpu::handling()),
            None => (Seat::Keys(Keyboard::default()), settings.handling()),
        };
        let entry = Entry {
            handling,
            is_bot: self.own_bot.is_some(),
        };
        let connector = with_lag(account.league().connector(), &self.conditions);
        let duel = RankedDuel::new(connector, admission.credentials.clone(), entry);
        let destination = match &self.file {
            Some(file) => Destination::File(storage.clone(), file.clone()),
            None => Destination::library(storage),
        };
        Ranked::new(duel, seat, destination)
    }
}
