//! The contract between the app and its screens, which form a stack.

use twinwell_audio::Mood;
use twinwell_input::Keyboard;
use twinwell_launch::Link;
use twinwell_settings::{Button, Control};

use crate::{route::Navigation, services::Services, ui::View};

pub(crate) trait Screen {
    /// For the window's title, which tells a player who is in another window what is going on.
    fn title(&self) -> &'static str;

    /// What a screen reader says after the title.
    fn detail(&self) -> Option<String> {
        None
    }

    /// What a browser's address bar should hold, so that a reload leads back here.
    fn link(&self, _services: &Services) -> Option<Link> {
        None
    }

    /// Runs every few milliseconds for every screen in the stack, even when nothing is drawn.
    fn update(&mut self, _services: &mut Services) {}

    /// Draws the screen and acts on its menus. Only the top screen is drawn, and only as often as
    /// the display allows.
    fn draw(&mut self, view: &mut View) -> Option<Navigation>;

    /// The local players' keyboards, while keys belong to a game. Empty while they work a menu.
    fn keyboards(&mut self) -> Vec<&mut Keyboard> {
        Vec::new()
    }

    /// A press of a control that does not move a piece, such as Restart.
    fn on_shortcut(&mut self, _control: Control, _services: &mut Services) {}

    /// Offers a press before it is looked up in the bindings. Returns whether the screen took it.
    fn capture(&mut self, _button: Button, _services: &mut Services) -> bool {
        false
    }

    /// The window has lost the focus, or another screen has opened over this one.
    fn on_focus_lost(&mut self) {}

    /// Another screen has opened over this one. The next picture of this one is after its return.
    fn on_covered(&mut self) {}

    /// Whether a dropped file or a link may open over this screen.
    fn can_be_covered(&mut self) -> bool {
        self.keyboards().is_empty()
    }

    fn music(&self) -> Option<Mood> {
        Some(Mood::menu())
    }

    /// The page is closing or reloading, and cannot tell which. `close` follows.
    fn on_page_left(&mut self) {}

    /// Ends whatever is running, however the player leaves. It is called again after each `update`
    /// until it returns `Done`.
    fn close(&mut self, _services: &mut Services) -> Closing {
        Closing::Done
    }
}

#[derive(PartialEq)]
pub(crate) enum Closing {
    Done,
    /// The screen needs more updates, as to tell an opponent of a forfeit.
    Pending,
}
