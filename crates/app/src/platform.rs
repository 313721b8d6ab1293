//! What the app needs from its surroundings. The desktop, the browser and tests each bring their
//! own, so no screen has to know where it runs.

use twinwell_audio::Speaker;
use twinwell_launch::Entry;
use twinwell_netplay::Error;
use twinwell_play::Online;
use twinwell_storage::SharedStorage;

pub struct Platform {
    pub storage: SharedStorage,
    /// Enters a room: [`Entry::connect`], except in tests.
    pub connect: Box<dyn FnMut(Entry) -> Result<Online, Error>>,
    pub speaker: Speaker,
    pub clipboard: Box<dyn Clipboard>,
    /// `None` where the player can reach the storage's own files, as on the desktop.
    /// The menus then offer neither a picker nor downloads.
    pub file_picker: Option<Box<dyn FilePicker>>,
    /// `None` outside a browser.
    pub page: Option<Page>,
}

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
    /// Whether a Twinwell relay served it. That relay is then used in place of the public ones.
    pub is_on_relay: bool,
}
