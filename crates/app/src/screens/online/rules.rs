//! Noticing that a room's creator has changed the rules, so that no guest accepts them unseen.

use std::time::Duration;

use twinwell_netplay::Member;
use twinwell_play::{Header, Online};
use twinwell_sim::Game;

/// A press that comes sooner than this after new rules appear was meant for the old ones.
const READING_TIME: Duration = Duration::from_millis(800);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rules {
    pub(super) first_to: u8,
    /// `None` if both players draw it.
    pub(super) seed: Option<u32>,
}

impl Rules {
    pub(super) fn of_member(member: &Member<Game>) -> Self {
        Self {
            first_to: member.setup.first_to,
            seed: member.seed,
        }
    }

    fn of_match(header: &Header) -> Self {
        Self {
            first_to: header.setup.first_to,
            seed: header.seed_chosen.then_some(header.seed),
        }
    }

    pub(super) fn seed_text(self) -> String {
        self.seed.map_or("Drawn".into(), |seed| seed.to_string())
    }
}

#[derive(Default)]
pub(super) struct RulesWatch {
    /// What the player last played, was ready for, or found on entering.
    accepted: Option<Rules>,
    /// The opponent's rules, while it is they who set them.
    offered: Option<Rules>,
    changed_at: Duration,
}

impl RulesWatch {
    pub(super) fn update(&mut self, online: &Online, now: Duration) {
        let members = online.room.members();
        let creator = members.iter().find(|member| member.is_creator);
        let offered = creator
            .filter(|creator| !creator.is_local)
            .map(Rules::of_member);
        if offered != self.offered {
            self.offered = offered;
            self.changed_at = now;
        }

        if online.is_in_match()
            && let Some((replay, _)) = online.confirmed()
        {
            self.accepted = Some(Rules::of_match(replay.header()));
        } else if let Some(creator) = creator
            && (creator.is_local || self.accepted.is_none())
        {
            // Everyone is the creator until they have met the others.
            let has_company = members.len() > 1;
            self.accepted = has_company.then(|| Rules::of_member(creator));
        }
    }

    pub(super) fn offered(&self) -> Option<Rules> {
        self.offered
    }

    /// The rules that the offered ones replace, until the player accepts those.
    pub(super) fn replaced(&self) -> Option<Rules> {
        let offered = self.offered?;
        self.accepted.filter(|accepted| *accepted != offered)
    }

    /// What has changed, in words.
    pub(super) fn change(&self) -> Option<String> {
        let (old, new) = (self.replaced()?, self.offered?);
        let mut changes = Vec::new();
        if old.first_to != new.first_to {
            changes.push(format!("first to {} (was {})", new.first_to, old.first_to));
        }
        if old.seed != new.seed {
            changes.push(match new.seed {
                Some(seed) => format!("chosen seed {seed}"),
                None => "a drawn seed".into(),
            });
        }
        Some(format!("New rules: {}", changes.join(", ")))
    }

    /// The new rules have only now come into view.
    pub(super) fn show(&mut self, now: Duration) {
        self.changed_at = now;
    }

    /// Accepts the offered rules, unless they are too new to have been read.
    pub(super) fn try_to_accept(&mut self, now: Duration) -> bool {
        if self.replaced().is_some() {
            if now < self.changed_at + READING_TIME {
                return false;
            }
            self.accepted = self.offered;
        }
        true
    }
}
