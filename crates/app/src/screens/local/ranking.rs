//! Has the joined league rank a sprint or an ultra.
//!
//! The game never waits for the league. It starts on a seed of its own, and asks for a ticket. If that
//! comes early in the countdown, the game takes its seed, and sends its inputs as they are played.
//! If anything goes wrong, the game goes on unranked.

use std::time::Duration;

use egui::vec2;
use twinwell_analysis::Provenance;
use twinwell_core::Simulation;
use twinwell_launch::remember_league_key;
use twinwell_league_api::{
    live::{Entry, RunResult},
    ranked::run_setup,
};
use twinwell_league_client::{
    Account, Pending,
    live::{Credentials, RankedRuns, RunStage},
};
use twinwell_play::{LocalMatch, Replay};
use twinwell_render::{Text, theme};
use twinwell_sim::Game;
use twinwell_storage::PlayerKey;
use twinwell_text::capitalized;

use crate::{
    screens::results::{Rating, Results},
    services::Services,
    ui::{Badge, View},
};

/// With less of the countdown left, a player has begun to plan with the pieces that they see.
const LAST_TICKET_FRAMES: u32 = Game::FRAMES_PER_SECOND;
/// How long a game that is closing waits to hear that its run has been stored.
const CLOSING_WAIT: Duration = Duration::from_secs(2);
const CODE_ADVICE: &str =
    "Your runs belong to your key. Save its recovery code, under Settings, Your key";

/// It lasts across restarts, so that the next ticket takes only one round trip.
#[derive(Default)]
pub(super) struct Ranking {
    connection: Option<Connection>,
    status: Status,
    /// Whether the last run got no ticket. The next one then shows its own pieces from the start.
    has_missed_ticket: bool,
    has_advised_saving_code: bool,
}

struct Connection {
    account: Account,
    stage: Stage,
}

enum Stage {
    SigningIn(Pending<Credentials>),
    SignedIn(Box<RankedRuns>),
}

#[derive(Default)]
enum Status {
    /// No league is joined, or it does not rank this game.
    #[default]
    Off,
    /// Asks for a ticket once we are signed in.
    WantsTicket,
    AwaitingTicket,
    Running,
    AwaitingVerdict {
        since: Duration,
    },
    Ranked(Box<RunResult>),
    /// With the reason.
    Unranked(String),
}

impl Ranking {
    /// Call this as each game starts.
    pub(super) fn begin(&mut self, game: &LocalMatch, services: &mut Services) {
        self.status = Status::Off;
        let setup = game.setup();
        let is_standard = run_setup(setup.mode, setup.handling[0]).is_some_and(|mut standard| {
            // A solo game never reads the second seat's.
            standard.handling[1] = setup.handling[1];
            standard == *setup
        });
        let is_fresh = game.first_pause().is_none() && !game.replay().header().seed_chosen;
        // A league marks a key that a bot has played for. Watching a bot must not do that by accident.
        let is_meant = !game.has_bot() || services.platform.league.is_some();
        if !is_standard || !is_fresh || !is_meant || services.joined_league().is_none() {
            return;
        }
        let Some(account) = services.account() else {
            return;
        };

        // The player may have changed their key or their league from the pause menu.
        self.connection.take_if(|old| {
            old.account.key().public() != account.key().public()
                || old.account.league().address() != account.league().address()
        });
        self.connection.get_or_insert_with(|| Connection {
            stage: Stage::SigningIn(account.credentials()),
            account,
        });
        self.status = Status::WantsTicket;
    }

    /// Call this after each update of the game, even while it is paused or over.
    pub(super) fn update(&mut self, game: &mut LocalMatch, services: &mut Services) {
        let was_waiting_for_ticket = self.is_waiting_for_ticket();
        self.update_connection(services.now);
        if game.first_pause().is_some() {
            self.give_up("the game was paused");
        }
        if self.is_waiting_for_ticket()
            && u32::from(game.game().countdown_frames()) < LAST_TICKET_FRAMES
        {
            self.give_up("the league did not answer in time");
        }
        self.follow_run(game, services);
        if was_waiting_for_ticket && !self.is_waiting_for_ticket() && game.first_pause().is_none() {
            self.has_missed_ticket = !matches!(self.status, Status::Running);
        }
    }

    /// Whether the pieces in the queue are about to be replaced by the league's.
    pub(super) fn hides_queue(&self) -> bool {
        self.is_waiting_for_ticket() && !self.has_missed_ticket
    }

    pub(super) fn is_ranked(&self) -> bool {
        matches!(self.status, Status::Ranked(_))
    }

    /// Whether closing now could lose a run that has been played.
    pub(super) fn is_worth_waiting(&self, now: Duration) -> bool {
        matches!(self.status, Status::AwaitingVerdict { since } if now < since + CLOSING_WAIT)
    }

    /// For the results and a screen reader. `None` if there is nothing to say.
    pub(super) fn remark(&self) -> Option<String> {
        match &self.status {
            Status::Running => Some("Ranked".into()),
            Status::AwaitingVerdict { .. } => Some("Waiting for the league…".into()),
            Status::Unranked(reason) => Some(format!("Unranked: {reason}")),
            _ => None,
        }
    }

    /// Puts a ranked run's place and link on its results.
    pub(super) fn add_to(&self, results: &mut Results) {
        let (Status::Ranked(result), Some(connection)) = (&self.status, &self.connection) else {
            return;
        };
        results.short_link = Some(connection.account.league().short_link(&result.run.id, None));
        let Some(rank) = result.rank else {
            return;
        };
        let (name, change) = if result.is_personal_best {
            ("Your place in the league", "New best")
        } else {
            ("Your best run's place", "")
        };
        results.rating = Some(Rating {
            name,
            value: format!("#{rank}"),
            change: change.into(),
            color: theme::GOOD,
        });
    }

    /// Says in the window's corner whether the game counts.
    pub(super) fn draw(&self, view: &mut View) {
        let (badge, reason) = match &self.status {
            Status::Running => (Badge::new("ranked", theme::GOOD), ""),
            Status::Unranked(reason) => (Badge::new("unranked", theme::MUTED), reason.as_str()),
            _ => return,
        };
        let corner = view.area.right_top() + vec2(-16.0, 24.0);
        badge.draw(view.canvas, corner - vec2(badge.width(view.canvas), 0.0));
        let style = Text::regular(15.0, theme::MUTED)
            .anchored(egui::Align2::RIGHT_TOP)
            .within(230.0, 4);
        view.canvas
            .text(corner + vec2(0.0, 18.0), &capitalized(reason), &style);
    }

    fn is_waiting_for_ticket(&self) -> bool {
        matches!(self.status, Status::WantsTicket | Status::AwaitingTicket)
    }

    /// It changes nothing once the run has ended, or is unranked already.
    fn give_up(&mut self, reason: &str) {
        if !self.is_waiting_for_ticket() && !matches!(self.status, Status::Running) {
            return;
        }
        tracing::debug!(reason, "the run is unranked");
        self.status = Status::Unranked(reason.into());
        if let Some(Connection {
            stage: Stage::SignedIn(runs),
            ..
        }) = &mut self.connection
        {
            runs.give_up(reason);
        }
    }

    fn update_connection(&mut self, now: Duration) {
        let Some(Connection { account, stage }) = &mut self.connection else {
            return;
        };
        if let Stage::SigningIn(pending) = stage {
            match pending.take() {
                None => {}
                Some(Ok(credentials)) => {
                    let runs = RankedRuns::new(account.league().connector(), credentials);
                    *stage = Stage::SignedIn(Box::new(runs));
                }
                Some(Err(error)) => {
                    self.connection = None;
                    return self.give_up(&error.to_string());
                }
            }
        }
        let Stage::SignedIn(runs) = stage else {
            return;
        };
        runs.update(now);
        if runs.is_signed_out() {
            account.forget_session();
            *stage = Stage::SigningIn(account.credentials());
            match self.status {
                Status::AwaitingTicket => self.status = Status::WantsTicket,
                Status::Running | Status::AwaitingVerdict { .. } => {
                    self.status = Status::Unranked("the league signed you out".into());
                }
                _ => {}
            }
        }
    }

    fn follow_run(&mut self, game: &mut LocalMatch, services: &mut Services) {
        let Some(Connection {
            stage: Stage::SignedIn(runs),
            ..
        }) = &mut self.connection
        else {
            return;
        };
        match self.status {
            Status::Off | Status::Ranked(_) | Status::Unranked(_) => return,
            Status::WantsTicket => {
                let entry = Entry {
                    handling: game.setup().handling[0],
                    is_bot: game.has_bot(),
                };
                runs.start(game.setup().mode, entry);
                self.status = Status::AwaitingTicket;
            }
            Status::Running => runs.follow(game.replay()),
            Status::AwaitingTicket | Status::AwaitingVerdict { .. } => {}
        }

        match (runs.stage(), &self.status) {
            (RunStage::Running(header), Status::AwaitingTicket) => {
                match game.deal_again(header.clone(), services.library()) {
                    Ok(()) => self.status = Status::Running,
                    Err(_) => self.give_up("the league's ticket is for another game"),
                }
            }
            (RunStage::AwaitingVerdict, Status::Running) => {
                let since = services.now;
                self.status = Status::AwaitingVerdict { since };
            }
            (RunStage::Unranked(reason), _) => self.status = Status::Unranked(reason.into()),
            (RunStage::Ranked(result), _) => {
                let result = Box::new(result.clone());
                self.on_ranked(&result, game, services);
                self.status = Status::Ranked(result);
            }
            _ => {}
        }
    }

    /// Keeps the league's countersigned replay in place of our own.
    fn on_ranked(&mut self, result: &RunResult, game: &mut LocalMatch, services: &mut Services) {
        let Some(Connection { account, .. }) = &self.connection else {
            return;
        };
        let storage = services.platform.storage.clone();
        if let Ok(signed) = Replay::from_bytes(&result.replay)
            && game.take_signatures(&signed)
            && let Some(key) = Provenance::of(game.replay()).proof.witness
            && let Some(warning) = remember_league_key(&*storage, account.league().address(), key)
        {
            services.warn(warning);
        }
        if !self.has_advised_saving_code
            && !PlayerKey::is_code_saved(&*storage, account.key().public())
        {
            self.has_advised_saving_code = true;
            services.tell(CODE_ADVICE);
        }
    }
}
