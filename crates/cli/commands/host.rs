//! `twinwell host`: starts a relay, and joins a room on it as a player.

use std::{net::SocketAddr, path::PathBuf};

use twinwell_launch::{Hosting, RoomPlan};
use twinwell_netplay::Address;
use twinwell_play::TicketFile;
use twinwell_relay::Options;
use twinwell_settings::Settings;

use crate::{
    failure::{Result, bad_input},
    online::{
        flags::{PlayerFlags, RoomFlags},
        relay::start_relay,
    },
    paths::user_storage,
    values::{self, ANY_ADDRESS},
};

/// Play an online duel with a relay built in, for a friend on this network
#[derive(clap::Args)]
pub(crate) struct Host {
    /// The room's code [default: a random one]
    room: Option<String>,
    /// Where the relay listens
    #[arg(long, value_name = "ADDR", default_value = ANY_ADDRESS, value_parser = values::listen)]
    listen: SocketAddr,
    /// The browser version, for a friend who has installed nothing
    /// [default: the `web` folder beside this program, or target/web]
    #[arg(long, value_name = "DIR", value_parser = values::web_folder)]
    web: Option<PathBuf>,
    #[command(flatten)]
    player: PlayerFlags,
    #[command(flatten)]
    flags: RoomFlags,
}

impl Host {
    pub(crate) fn run(self) -> Result {
        let settings = Settings::load(&user_storage());
        let (code, listen) = self.code_and_address(&settings);
        let web = self.web.or_else(Hosting::find_web_folder);
        let serves_web = web.is_some();
        let options = Options {
            web,
            ..Options::default()
        };
        let relay = start_relay(listen, options)?.into();
        let hosting = Hosting { relay, serves_web };

        let ice_servers = self.flags.ice_servers(&settings);
        let mut plan = hosting.room(ice_servers, &code).map_err(bad_input)?;
        self.player.apply(&mut plan, &self.flags)?;

        let invitation = invitation(&hosting, &plan, &code);
        self.flags.format.announce(invitation)?;
        self.flags.enter(plan, &settings, &Default::default())
    }

    /// After a crash, the friend waits in the old room at the old port. So whatever this command
    /// leaves to chance comes from the ticket of that match.
    fn code_and_address(&self, settings: &Settings) -> (String, SocketAddr) {
        let claimant = self.player.claimant(&self.flags);
        let is_where_we_listen = |address: SocketAddr| {
            address.ip() == self.listen.ip() && [0, address.port()].contains(&self.listen.port())
        };
        let ticket = TicketFile::find_patiently(&user_storage(), |ticket| {
            let venue = ticket.venue();
            venue.hosted_at.is_some_and(is_where_we_listen)
                && self.room.as_ref().is_none_or(|code| *code == venue.code)
                && claimant.owns(ticket, settings)
                && ticket.may_play_on()
        });
        if let Some(venue) = ticket.as_ref().map(TicketFile::venue)
            && let Some(address) = venue.hosted_at
        {
            return (venue.code.clone(), address);
        }
        let code = self.room.clone().unwrap_or_else(Address::new_code);
        (code, self.listen)
    }
}

/// Tells how a friend joins, once for each of this machine's addresses.
fn invitation(hosting: &Hosting, plan: &RoomPlan, code: &str) -> String {
    const OR: &str = "\nor\n  ";

    // Spaces do not count in a code, and without them it needs no quotes.
    let code: String = code.split_whitespace().collect();
    let mut commands = Vec::new();
    for url in hosting.relay.urls_for_others() {
        commands.push(format!("twinwell duel {code} --relay {url}"));
    }
    let commands = commands.join(OR);

    let from_a_browser = if hosting.serves_web {
        let links = hosting.links(plan).join(OR);
        format!("Or they open, in a browser:\n  {links}")
    } else {
        "To let them join from a browser, build it with `cargo xtask web`, or name its folder \
         with --web."
            .into()
    };
    format!("Your friend types:\n  {commands}\n{from_a_browser}")
}
