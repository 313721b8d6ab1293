//! A short link: making it, copying it and deleting it.
//!
//! The link stays in view, since a browser may refuse a copy that no key press asked for.

use std::rc::Rc;

use twinwell_league_api::http::Shared;
use twinwell_league_client::{Account, Pending, ShortLink};
use twinwell_play::Replay;
use twinwell_render::{Text, theme};

use super::remote::{Remote, sentence};
use crate::{
    route::{LeagueRoute, Navigation, Route},
    screen::Screen,
    services::Services,
    sharing,
    ui::{Menu, Rows, View},
};

const WHAT_IT_IS: &str = "Anyone who has it can watch. It shows a picture and the result in chat.";

pub(crate) struct ShareCard {
    account: Account,
    /// `None` for a link that was made earlier.
    replay: Option<Rc<Replay>>,
    frame: Option<u32>,
    shared: Remote<Shared>,
    deletion: Deletion,
    menu: Menu,
}

enum Deletion {
    NotAsked,
    /// Another press does it.
    Unconfirmed,
    Asked(Pending<()>),
    Done,
}

impl ShareCard {
    pub(crate) fn upload(
        replay: Rc<Replay>,
        frame: Option<u32>,
        services: &mut Services,
    ) -> Option<Self> {
        let account = services.account()?;
        let file = services.or_warn(replay.to_bytes())?;
        Some(Self {
            shared: Remote::Loading(account.share(file)),
            account,
            replay: Some(replay),
            frame,
            deletion: Deletion::NotAsked,
            menu: Menu::default(),
        })
    }

    pub(crate) fn existing(account: Account, shared: Shared) -> Self {
        Self {
            account,
            replay: None,
            frame: None,
            shared: Remote::Ready(shared),
            deletion: Deletion::NotAsked,
            menu: Menu::default(),
        }
    }

    fn link(&self) -> Option<ShortLink> {
        let id = &self.shared.ready()?.id;
        Some(self.account.league().short_link(id, self.frame))
    }

    fn draw_text(&self, view: &mut View, area: egui::Rect) {
        let Some(link) = self.link() else {
            match self.shared.error() {
                Some(error) => view.paragraph(area, &sentence(error), theme::DANGER),
                None => view.paragraph(area, "Uploading…", theme::TIDE),
            }
            return;
        };
        let field = area.with_max_y(area.top() + 52.0);
        view.canvas.painter.rect_filled(field, 9.0, theme::INK);
        let style = Text::bold(21.0, theme::TIDE)
            .centered()
            .within(field.width() - 24.0, 1);
        view.canvas.text(field.center(), &link.to_string(), &style);
        view.paragraph(
            area.with_min_y(field.bottom() + 14.0),
            WHAT_IT_IS,
            theme::MUTED,
        );
    }
}

impl Screen for ShareCard {
    fn title(&self) -> &'static str {
        "Share"
    }

    fn detail(&self) -> Option<String> {
        let problem = self.shared.error().map(ToString::to_string);
        problem.or(self.link().as_ref().map(ToString::to_string))
    }

    fn update(&mut self, services: &mut Services) {
        if self.shared.update().is_some()
            && let Some(link) = self.link()
        {
            sharing::copy(link.to_string(), "Short link", services);
        }
        if let Deletion::Asked(pending) = &mut self.deletion
            && let Some(result) = pending.take()
        {
            self.deletion = match services.or_warn(result) {
                Some(()) => Deletion::Done,
                None => Deletion::NotAsked,
            };
        }
    }

    fn draw(&mut self, view: &mut View) -> Option<Navigation> {
        if matches!(self.deletion, Deletion::Done) {
            view.services.tell("The link is deleted");
            return Some(Navigation::Back);
        }
        let (text, menu) = view.dialog("SHARE", "Short link", 112.0, 4);
        self.draw_text(view, text);

        let link = self.link();
        let mut rows = Rows::new(&mut self.menu, view, menu);
        let mut navigation = None;
        if rows.button_if(link.is_some(), "Copy the short link", "")
            && let Some(link) = &link
        {
            sharing::copy(link.to_string(), "Short link", rows.view.services);
        }
        if let Some(replay) = &self.replay {
            if rows.button_with_note(
                "Copy a long link",
                "It holds the replay, and needs no league",
            ) {
                sharing::copy_replay_link(replay, self.frame, rows.view.services);
            }
        } else if rows.button("Watch the replay")
            && let Some(link) = link.clone()
        {
            navigation = Some(Navigation::Push(Route::League(LeagueRoute::Replay(link))));
        }

        let note = match self.deletion {
            Deletion::Unconfirmed if rows.next_is_selected() => "Press again to delete it for good",
            Deletion::Asked(_) => "Deleting…",
            _ => {
                self.deletion = Deletion::NotAsked;
                ""
            }
        };
        if rows.button_if(link.is_some(), "Delete the link", note)
            && let Some(link) = &link
        {
            self.deletion = match self.deletion {
                Deletion::NotAsked => Deletion::Unconfirmed,
                _ => Deletion::Asked(self.account.unshare(&link.id)),
            };
        }
        if rows.back_button("Back") {
            navigation = Some(Navigation::Back);
        }
        navigation
    }
}
