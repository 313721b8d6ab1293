//! The results of a ranked duel: the usual card, with the league's verdict on it.

use twinwell_league_api::http::{Ended, Match};
use twinwell_league_client::Account;
use twinwell_play::Replay;
use twinwell_replay::signing::PublicKey;
use twinwell_storage::PlayerKey;
use twinwell_text::printable;

use super::{blocking::BlockRow, words};
use crate::{
    route::{Navigation, Route},
    screens::results::{Choice, Rating, Results},
    services::Services,
    ui::View,
};

const CODE_ADVICE: &str = "Your rating belongs to your key. Save its recovery code, or it is lost \
    with this machine";

pub(super) struct Outcome {
    pub(super) results: Results,
    block: BlockRow,
    key: PublicKey,
    /// `None` once the player has gone to save it, until they are back.
    is_code_saved: Option<bool>,
}

impl Outcome {
    pub(super) fn new(
        record: &Match,
        replay: &Replay,
        own_seat: usize,
        account: &Account,
        services: &mut Services,
    ) -> Self {
        let (own, opponent) = (&record.players[own_seat], &record.players[1 - own_seat]);
        let mut results = Results::new(replay, Some(own_seat), false, services);
        results.detail = detail(record, own_seat);
        results.short_link = Some(account.league().short_link(&record.id, None));
        let (change, color) = words::rating_change(own.rating_before, own.rating_after);
        results.rating = Some(Rating {
            name: "Your rating",
            value: format!("{:.0}", own.rating_after),
            change,
            color,
        });

        let key = account.key().public();
        let is_code_saved = PlayerKey::is_code_saved(&*services.platform.storage, key);
        if !is_code_saved {
            services.tell(CODE_ADVICE);
        }
        Self {
            results,
            block: BlockRow::for_opponent(account.clone(), &opponent.name),
            key,
            is_code_saved: Some(is_code_saved),
        }
    }

    pub(super) fn update(&mut self, services: &mut Services) {
        self.block.update(services);
    }

    pub(super) fn draw(&mut self, view: &mut View, replay: &Replay) -> Option<Choice> {
        let look = || PlayerKey::is_code_saved(&*view.services.platform.storage, self.key);
        let is_code_saved = *self.is_code_saved.get_or_insert_with(look);
        let mut wants_code = false;
        let choice = self.results.draw_with(view, replay, "Play again", |rows| {
            self.block.draw(rows);
            wants_code = !is_code_saved && rows.button("Save your recovery code");
        });
        if wants_code {
            self.is_code_saved = None;
            return Some(Choice::Navigate(Navigation::Push(Route::PlayerKey)));
        }
        choice
    }
}

/// The line under the headline.
fn detail(record: &Match, own_seat: usize) -> String {
    let loser = match record.winner {
        None => return "The league has voided the match, so it counts for nobody".into(),
        Some(winner) if winner == own_seat => printable(&record.players[1 - winner].name),
        Some(_) => "You".into(),
    };
    match record.ended {
        Ended::Finished | Ended::Void => "Ranked duel".into(),
        Ended::Resigned => format!("{loser} forfeited"),
        Ended::TimedOut => format!("{loser} left, or held the match up for too long"),
        Ended::Cheated => format!("{loser} sent what no honest game could"),
    }
}
