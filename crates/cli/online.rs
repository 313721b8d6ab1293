//! Playing and watching online, in a window or headless.

use std::{
    net::SocketAddr,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use twinwell_app::Start;
use twinwell_bot::PacedBot;
use twinwell_bot::{Bot, Cpu};
use twinwell_launch::{Hosting, Link, RoomLink, RoomPlan};
use twinwell_netplay::Address;
use twinwell_play::Online;
use twinwell_relay::Options;
use twinwell_replay::Ending;
use twinwell_settings::Settings;
use twinwell_storage::Destination;
use twinwell_text::{printable, printable_path};

use crate::{
    output::{Format, Outcome, bad_input, failed},
    relay::{ANY_ADDRESS, start_relay, web_folder},
    report::Report,
    values,
};

pub(crate) const UPDATE_INTERVAL: Duration = Duration::from_millis(2);

/// Play an online duel. The first to arrive sets the seed and the rounds
#[derive(clap::Args)]
pub(crate) struct Duel {
    /// A room's link, in quotes, or any code that you both agree on; letter case, dashes and spaces don't matter
    #[arg(required_unless_present = "quick")]
    room: Option<String>,
    /// Play whoever else asks for a quick match; this needs a Twinwell relay
    #[arg(long, conflicts_with = "room")]
    quick: bool,
    /// What introduces you: a Twinwell relay, or nostr+wss://HOST, which may be repeated [default: from the settings, at first public Nostr relays]
    #[arg(long, value_name = "URL")]
    relay: Vec<String>,
    #[command(flatten)]
    player: Player,
    #[command(flatten)]
    presence: Presence,
}

/// Play an online duel with a relay built in, for a friend on this network
#[derive(clap::Args)]
pub(crate) struct Host {
    /// The room's code [default: a random one]
    room: Option<String>,
    /// Where the relay listens
    #[arg(long, value_name = "ADDR", default_value = ANY_ADDRESS, value_parser = values::listen)]
    listen: SocketAddr,
    /// The browser version, for a friend who has installed nothing [default: the `web` folder beside this program, or target/web]
    #[arg(long, value_name = "DIR", value_parser = web_folder)]
    web: Option<PathBuf>,
    #[command(flatten)]
    player: Player,
    #[command(flatten)]
    presence: Presence,
}

/// Watch an online duel, from any moment
#[derive(clap::Args)]
pub(crate) struct Spectate {
    /// The room's code, or its link in quotes
    room: String,
    /// The players' relay, or their Nostr relays [default: from the settings]
    #[arg(long, value_name = "URL")]
    relay: Vec<String>,
    #[command(flatten)]
    presence: Presence,
}

#[derive(clap::Args)]
struct Player {
    /// What the other player sees [default: from the settings]
    #[arg(long, value_parser = values::name)]
    name: Option<String>,
    /// Play this seed; the other player is told that it was chosen [default: drawn by both]
    #[arg(long, value_name = "N", value_parser = values::seed, allow_negative_numbers = true)]
    seed: Option<u32>,
    /// The rounds that win [default: from the settings, at first 2]
    #[arg(long, value_name = "N", value_parser = values::first_to())]
    first_to: Option<u8>,
    /// Let a bot play: easy, medium, hard, expert, classic or tbp:COMMAND [default with --headless: medium]
    #[arg(long)]
    bot: Option<Bot>,
    /// The bot's pieces a second
    #[arg(long, value_name = "X", value_parser = values::pps, default_value_t = Cpu::DEFAULT_PPS)]
    pps: f64,
    /// Delay what this peer sends
    #[arg(long, value_name = "MS", value_parser = values::milliseconds, default_value = "0")]
    lag: Duration,
    /// Vary that delay by up to this much either way
    #[arg(long, value_name = "MS", value_parser = values::milliseconds, default_value = "0")]
    jitter: Duration,
    /// Lose this share of what this peer sends
    #[arg(long, value_name = "PERCENT", value_parser = values::percent, default_value = "0")]
    loss: f64,
}

#[derive(clap::Args)]
struct Presence {
    /// stun:HOST:PORT, turn:USER:PASSWORD@HOST:PORT or none [default: public STUN, unless every relay is local]
    #[arg(long, value_name = "URL")]
    ice: Vec<String>,
    /// Open no window, and exit after one match
    #[arg(long)]
    headless: bool,
    /// Run this peer's clock fast or slow, to try time sync
    #[arg(long, value_name = "PERCENT", value_parser = values::skew, requires = "headless", allow_negative_numbers = true)]
    clock_skew: Option<f64>,
    /// Save the replay here [default: the replay folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Duel {
    pub(crate) fn run(self) -> Outcome {
        let settings = Settings::load(&crate::storage());
        let plan = self
            .presence
            .plan(&settings, &self.relay, self.room.as_deref())?;
        self.presence
            .attend(self.player.seat(plan, &self.presence), &settings)
    }
}

impl Spectate {
    pub(crate) fn run(self) -> Outcome {
        let settings = Settings::load(&crate::storage());
        let plan = self
            .presence
            .plan(&settings, &self.relay, Some(&self.room))?;
        self.presence.attend(
            RoomPlan {
                spectates: true,
                ..plan
            },
            &settings,
        )
    }
}

impl Host {
    pub(crate) fn run(self) -> Outcome {
        let (settings, web) = (
            Settings::load(&crate::storage()),
            self.web.or_else(Hosting::find_web_folder),
        );
        let serves_web = web.is_some();
        let relay = start_relay(
            self.listen,
            Options {
                web,
                ..Options::default()
            },
        )?;
        let (hosting, code) = (
            Hosting { relay, serves_web },
            self.room.unwrap_or_else(Address::new_code),
        );
        let plan = hosting
            .room(self.presence.ice(&settings), &code)
            .map_err(bad_input)?;
        self.presence
            .format
            .announce(invitation(&hosting, &plan, &code))?;
        self.presence
            .attend(self.player.seat(plan, &self.presence), &settings)
    }
}

fn invitation(hosting: &Hosting, plan: &RoomPlan, code: &str) -> String {
    let typed_code: String = code.split_whitespace().collect();
    let command = |url| format!("twinwell duel {typed_code} --relay {url}");
    let commands: Vec<_> = hosting
        .relay
        .urls_for_others()
        .into_iter()
        .map(command)
        .collect();
    let in_a_browser = match hosting.serves_web {
        true => format!("Or they open, in a browser:\n  {}", hosting.links(plan).join("\nor\n  ")),
        false => "To let them join from a browser, build it with `cargo xtask web`, or name its folder with --web.".into(),
    };
    format!(
        "Your friend types:\n  {}\n{in_a_browser}",
        commands.join("\nor\n  ")
    )
}

impl Player {
    fn seat(self, mut plan: RoomPlan, presence: &Presence) -> RoomPlan {
        (
            plan.conditions.delay,
            plan.conditions.jitter,
            plan.conditions.loss,
        ) = (self.lag, self.jitter, self.loss);
        let pilot = self
            .bot
            .or(presence.headless.then_some(Bot::Medium))
            .map(|bot| PacedBot { bot, pps: self.pps });
        RoomPlan {
            name: self.name,
            seed: self.seed,
            first_to: self.first_to,
            pilot,
            starts_ready: true,
            ..plan
        }
    }
}

impl Presence {
    fn plan(
        &self,
        settings: &Settings,
        relays: &[String],
        room: Option<&str>,
    ) -> Outcome<RoomPlan> {
        let plan = match room.and_then(Link::find).transpose().map_err(bad_input)? {
            Some(Link::Room { room, spectates }) => {
                let (relays, ice) = (
                    given_or(relays, &room.relays),
                    given_or(&self.ice, &room.ice),
                );
                let room = RoomLink {
                    relays: relays.into(),
                    ice: ice.into(),
                    ..room
                };
                RoomPlan::from_link(&room, spectates, settings)
            }
            Some(Link::Seed { .. }) => {
                return Err(bad_input(
                    "that is a seed's link; give it to `twinwell play`",
                ));
            }
            // The file may name a private relay, and the defaults would go to public ones.
            None if relays.is_empty() && settings.is_stand_in() => {
                return Err(bad_input(
                    "fix settings.toml first, or name a relay with --relay",
                ));
            }
            None => RoomPlan::new(
                given_or(relays, settings.relays()),
                self.ice(settings),
                room,
            ),
        };
        plan.map_err(bad_input)
    }

    fn ice<'a>(&'a self, settings: &'a Settings) -> &'a [String] {
        given_or(&self.ice, settings.ice())
    }

    fn attend(&self, plan: RoomPlan, settings: &Settings) -> Outcome {
        let plan = RoomPlan {
            file: self.out.clone(),
            ..plan
        };
        if !self.headless {
            if self.format.json {
                return Err(bad_input(
                    "--json needs --headless, since a window can play many matches",
                ));
            }
            return crate::window::open(
                Start::Room(plan.into()),
                "add --headless to do without one",
            );
        }
        crate::catch_interrupts();
        let mut online = plan.enter(
            settings,
            Destination::library(&crate::storage()),
            Duration::ZERO,
        )?;
        let place = plan
            .room
            .as_ref()
            .map(|room| format!("room {}", printable(&room.code)));
        tracing::info!("Waiting in {}", place.as_deref().unwrap_or("quick match"));
        play_one_match(&mut online, &plan, 1.0 + self.clock_skew.unwrap_or(0.0))?;
        online
            .saver
            .path()
            .into_iter()
            .for_each(|path| tracing::info!("Saved {}", printable_path(path)));
        let report = Report::of(&online).ok_or_else(|| failed("stopped before a match began"))?;
        self.format.print(&report)?;
        match online.confirmed().and_then(|(replay, _)| replay.ending()) {
            Some(Ending::Desync) => Err(failed("the two games diverged, so the match was stopped")),
            Some(Ending::Interrupted) if !crate::is_interrupted() => Err(failed(
                "the connection was lost, so the match was interrupted with no winner",
            )),
            _ => Ok(()),
        }
    }
}

fn given_or<'a>(given: &'a [String], usual: &'a [String]) -> &'a [String] {
    if given.is_empty() { usual } else { given }
}

fn play_one_match(online: &mut Online, plan: &RoomPlan, clock_rate: f64) -> Outcome {
    let (started, mut has_begun, mut was_paused) = (Instant::now(), false, false);
    loop {
        if crate::is_interrupted() {
            online.room.resign();
        }
        let updated = online.update(started.elapsed().mul_f64(clock_rate));
        online
            .take_warnings()
            .iter()
            .for_each(|warning| tracing::warn!("{warning}"));
        match online.confirmed() {
            None if crate::is_interrupted() => return Ok(()),
            None => updated?,
            Some(_) if !online.is_in_match() && online.room.can_leave() => return Ok(()),
            Some((replay, _)) if !std::mem::replace(&mut has_begun, true) => {
                announce(replay.header(), plan)
            }
            Some(_) => {}
        }
        let paused = online.room.session().and_then(|session| session.paused());
        match (std::mem::replace(&mut was_paused, paused.is_some()), paused) {
            (false, Some(left)) => {
                tracing::info!("The link is cut; waiting {} more seconds", left.as_secs())
            }
            (true, None) if online.is_in_match() => tracing::info!("The match resumes"),
            _ => {}
        }
        thread::sleep(UPDATE_INTERVAL);
    }
}

fn announce(header: &twinwell_play::Header, plan: &RoomPlan) {
    let (names, first_to) = (
        printable(&header.names.join(" against ")),
        header.setup.first_to,
    );
    let chosen = if header.seed_chosen {
        "chosen by the room's creator"
    } else {
        "drawn by both players"
    };
    tracing::info!(
        "The match begins: {names}, first to {first_to}, seed {} ({chosen})",
        header.seed
    );
    if plan.seed.is_some_and(|seed| seed != header.seed)
        || plan.first_to.is_some_and(|it| it != first_to)
    {
        tracing::warn!("the other player arrived first, so their --seed and --first-to apply");
    }
}
