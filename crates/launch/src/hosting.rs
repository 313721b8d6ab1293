//! A relay of the player's own, for a friend on the same network.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    rc::Rc,
};

use anyhow::Context;
use twinwell_netplay::Error;
use twinwell_relay::{Options, Relay};

use crate::{Link, RoomLink, RoomPlan, page_of};

pub struct Hosting {
    pub relay: Rc<Relay>,
    /// Whether the relay also serves the browser version.
    pub serves_web: bool,
}

impl Hosting {
    /// Starts a relay, which serves the browser version if it finds that.
    pub fn start(address: SocketAddr) -> anyhow::Result<Self> {
        let web = Self::find_web_folder();
        let serves_web = web.is_some();
        let options = Options {
            web,
            ..Options::default()
        };
        let relay =
            Relay::start(address, options).with_context(|| format!("cannot host at {address}"))?;
        Ok(Self {
            relay: relay.into(),
            serves_web,
        })
    }

    /// The browser version: beside the program in a release archive, or one folder up in `target`.
    pub fn find_web_folder() -> Option<PathBuf> {
        let program = std::env::current_exe().ok()?.canonicalize().ok()?;
        let beside = program.parent()?.join("web");
        if Self::is_web_folder(&beside) {
            return Some(beside);
        }
        let above = program.parent()?.parent()?.join("web");
        Self::is_web_folder(&above).then_some(above)
    }

    /// All of it is served to the network, so it must not be just any folder.
    pub fn is_web_folder(folder: &Path) -> bool {
        folder.join("twinwell_bg.wasm").is_file()
    }

    /// A room on this relay. The host joins at its own address, and shares one that others reach.
    pub fn room(&self, ice: &[String], code: &str) -> Result<RoomPlan, Error> {
        let mut plan = RoomPlan::new(&[self.relay.own_url()], ice, Some(code))?;
        plan.own_relay = Some(self.relay.clone());
        plan.is_new = true;
        let relay = self.relay.urls_for_others().swap_remove(0);
        plan.invitation = Some(match self.links(&plan).first() {
            Some(link) => format!("Your friend opens  {link}"),
            None => format!("Your friend joins with this code and the relay {relay}"),
        });
        if self.serves_web {
            plan.served_page = Some(page_of(&relay));
        }
        if let Some(room) = &mut plan.room {
            room.relays = vec![relay];
        }
        Ok(plan)
    }

    /// The room in a browser, at each of this machine's addresses.
    pub fn links(&self, plan: &RoomPlan) -> Vec<String> {
        let Some(room) = &plan.room else {
            return Vec::new();
        };
        if !self.serves_web {
            return Vec::new();
        }

        let mut links = Vec::new();
        for relay in self.relay.urls_for_others() {
            let page = page_of(&relay);
            let room = RoomLink {
                relays: vec![relay],
                ..room.clone()
            };
            let link = Link::Room {
                room,
                spectates: false,
            };
            links.push(link.to_text(&page));
        }
        links
    }
}
