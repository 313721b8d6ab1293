//! What the app needs from its surroundings. The desktop, the browser and tests each bring their
//! own, so no screen has to know where it runs.

use std::rc::Rc;

use twinwell_audio::Speaker;
use twinwell_launch::Entry;
use twinwell_league_client::{LeagueAddress, network::Network};
use twinwell_netplay::Error;
use twinwell_play::Online;
use twinwell_settings::Settings;
use twinwell_storage::SharedStorage;

pub struct Platform {
    pub storage: SharedStorage,
    /// Enters a room: [`Entry::connect`], except in tests.
    pub connect: Box<dyn FnMut(Entry) -> Result<Online, Error>>,
    /// Reaches leagues: [`twinwell_launch::league_network`], except in tests.
    pub league_network: OpenNetwork,
    /// The league that the command line names, which stands in for the setting this time.
    pub league: Option<LeagueAddress>,
    pub speaker: Speaker,
    pub clipboard: Box<dyn Clipboard>,
    /// `None` where the player can reach the storage's own files, as on the desktop.
    /// The menus then offer neither a picker nor downloads.
    pub file_picker: Option<Box<dyn FilePicker>>,
    /// `None` outside a browser.
    pub page: Option<Page>,
}

pub type OpenNetwork = Box<dyn Fn(&Settings) -> Result<Rc<dyn Network>, Error>>;

/// Pasting needs no method, because pasted text arrives as a menu event.
pub trait Clipboard {
    fn copy(&mut self, text: String);
}

/// Moves files between the game and the player's own folders.
pub trait FilePicker {
    /// Asks the player for a file. The answer comes later, through `App::open`.
    fn pick(&mut self);

    /// Gives the player a file to keep.
    fn download(&mut self, name: &str, bytes: &[u8]) -> Result<(), String>;
}

/// The web page that the game runs in.
pub struct Page {
    pub address: String,
    pub server: PageServer,
}

/// What served the page. A relay is then used in place of the public ones.
#[derive(Clone, Copy, PartialEq)]
pub enum PageServer {
    Other,
    Relay,
    /// The player has then joined it. It includes a relay.
    League,
}
