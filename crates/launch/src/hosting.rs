//! A relay of the player's own, for a friend on the same network.

use std::path::{Path, PathBuf};

use twinwell_netplay::Error;
use twinwell_relay::Relay;

use crate::{Link, RoomPlan, page_of};

pub struct Hosting {
    pub relay: Relay,
    pub serves_web: bool,
}

impl Hosting {
    /// The browser version: beside the program in a release archive, or one folder up in `target`.
    pub fn find_web_folder() -> Option<PathBuf> {
        let program = std::env::current_exe()
            .and_then(std::fs::canonicalize)
            .ok()?;
        let mut folders = program
            .ancestors()
            .skip(1)
            .take(2)
            .map(|folder| folder.join("web"));
        folders.find(|folder| Self::is_web_folder(folder))
    }

    /// All of it is served to the network, so it must not be just any folder.
    pub fn is_web_folder(folder: &Path) -> bool {
        folder.join("twinwell_bg.wasm").is_file()
    }

    pub fn room(&self, ice: &[String], code: &str) -> Result<RoomPlan, Error> {
        let mut plan = RoomPlan::new(&[self.relay.own_url()], ice, Some(code))?;
        let relay = self.relay.urls_for_others().swap_remove(0);
        plan.invitation = Some(match self.links(&plan).first() {
            Some(link) => format!("Your friend opens  {link}"),
            None => format!("Your friend joins with this code and the relay {relay}"),
        });
        plan.served_page = self.serves_web.then(|| page_of(&relay));
        plan.room
            .iter_mut()
            .for_each(|room| room.relays = vec![relay.clone()]);
        Ok(plan)
    }

    /// The room in a browser, at each of this machine's addresses.
    pub fn links(&self, plan: &RoomPlan) -> Vec<String> {
        let link = |relay: String| {
            let (mut room, page) = (plan.room.clone()?, page_of(&relay));
            room.relays = vec![relay];
            self.serves_web.then(|| {
                Link::Room {
                    room,
                    spectates: false,
                }
                .to_text(&page)
            })
        };
        self.relay
            .urls_for_others()
            .into_iter()
            .filter_map(link)
            .collect()
    }
}
