//! Where peers meet: everything that [`WebRtc`](crate::WebRtc) needs to join a room.

use sha2::{Digest, Sha256};
use twinwell_core::Simulation;
use url::Url;

use super::{
    ice::{self, IceServers},
    relays::{self, Relays},
    room_code,
    trust::Trust,
    via::Via,
};
use crate::{
    Error,
    wire::{PROTOCOL_VERSION, to_bytes},
};

/// A room, the relays that introduce its peers, and the servers that help to get through NAT.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    pub(super) relays: Relays,
    pub(super) room: String,
    /// For a quick match: how many players the relay puts in each room.
    pub(super) group_size: Option<usize>,
    pub(super) via: Via,
    pub(super) ice: IceServers,
    pub(super) trust: Trust,
}

impl Address {
    /// The Nostr relays that an empty list stands for. Other people run them, so any release may
    /// change the list.
    pub const PUBLIC_RELAYS: &[&str] = relays::PUBLIC_RELAYS;

    /// The STUN servers that a public relay implies.
    pub const PUBLIC_STUN: &[&str] = ice::PUBLIC_STUN;

    /// A room by its code, in which letter case, dashes and spaces don't matter. In a code from
    /// [`new_code`](Self::new_code), a typed O counts as 0, and an I or L as 1.
    ///
    /// `relays` is one of:
    /// - one matchbox relay, such as `twinwell relay`: a `ws://` or `wss://` URL, or a host with an
    ///   optional port (3536 by default);
    /// - up to 16 Nostr relays, as `nostr+ws://` or `nostr+wss://` URLs, of which each two peers
    ///   must share one that works;
    /// - [`PUBLIC_RELAYS`](Self::PUBLIC_RELAYS), which an empty list means too.
    ///
    /// `http://` may stand for `ws://`, and `https://` for `wss://`.
    ///
    /// [`PUBLIC_STUN`](Self::PUBLIC_STUN) is used unless every relay is on this machine or a
    /// private network.
    ///
    /// ```
    /// # use twinwell_netplay::Address;
    /// let anywhere = Address::room(Address::PUBLIC_RELAYS, &Address::new_code())?;
    /// let at_home = Address::room(&["ws://192.168.1.5:3536"], "lunch")?.with_ice(&["none"])?;
    /// # Ok::<(), twinwell_netplay::Error>(())
    /// ```
    pub fn room(relays: &[impl AsRef<str>], code: &str) -> Result<Self, Error> {
        let room = room_code::room_name(code)?;
        Ok(Self::new(Relays::parse(relays)?, room))
    }

    /// Wherever the relay groups the next `players` who ask for this game and version.
    /// Only a matchbox relay can do that, so Nostr relays are an error.
    pub fn quick_match<G: Simulation>(
        relays: &[impl AsRef<str>],
        players: usize,
    ) -> Result<Self, Error> {
        let relays = Relays::parse(relays)?;
        if matches!(relays, Relays::Nostr(_)) {
            return Err(Error::bad_address(
                "quick match needs a Twinwell relay, since Nostr relays cannot pair strangers; \
                 name one, or share a room code instead",
            ));
        }

        // Room codes lose their dashes, so none can name this room.
        let room = format!("quick-{}-{}-{PROTOCOL_VERSION}", G::NAME, G::VERSION);
        Ok(Self {
            group_size: Some(players),
            ..Self::new(relays, room)
        })
    }

    /// For a quick match: a queue of its own for those who ask for these
    /// [rules](Simulation::shared_rules). Use it with
    /// [`Profile::own_rules_only`](crate::Profile::own_rules_only). A room by code is not changed.
    #[must_use]
    pub fn for_rules<G: Simulation>(mut self, setup: &G::Setup) -> Self {
        if self.group_size.is_some() {
            let hash = Sha256::digest(to_bytes(&G::shared_rules(setup)));
            let queue = self.room.split('~').next().unwrap_or_default();
            self.room = format!("{queue}~{}", hex::encode(&hash[..8]));
        }
        self
    }

    /// Chooses the routes that a match may take. Nostr relays never carry one, so with those
    /// [`Via::Relay`] is an error.
    pub fn with_via(mut self, via: Via) -> Result<Self, Error> {
        if via == Via::Relay && matches!(self.relays, Relays::Nostr(_)) {
            return Err(Error::bad_address(
                "the route \"relay\" needs a Twinwell relay, since Nostr relays never carry a match; \
                 name one, or choose the route \"auto\"",
            ));
        }
        self.via = via;
        Ok(self)
    }

    /// A room code that nobody can guess, such as `7F3K-Q9ZD-2MXA-VN08`. Its last group checks the
    /// others, so [`room`](Self::room) refuses it if it is typed with a mistake.
    pub fn new_code() -> String {
        room_code::generate()
    }

    /// Replaces the STUN and TURN servers. Each is `stun:HOST[:PORT]` or
    /// `turn:USER:PASSWORD@HOST[:PORT]`; `none` or an empty list means no server. A browser also
    /// uses TURN with `turns:` or `?transport=tcp`, which the desktop skips with a warning.
    pub fn with_ice(mut self, servers: &[impl AsRef<str>]) -> Result<Self, Error> {
        self.ice = IceServers::parse(servers)?;
        Ok(self)
    }

    /// Trusts the certificates in a PEM file to vouch for `wss://` relays. The system's authorities
    /// and Mozilla's are always trusted. In a browser this is an error, since the browser decides.
    pub fn with_certificate_authority(mut self, pem: &[u8]) -> Result<Self, Error> {
        self.trust = Trust::from_pem(pem)?;
        Ok(self)
    }

    fn new(relays: Relays, room: String) -> Self {
        // Play on a private network should contact nobody outside it.
        let ice = if relays.are_private() {
            IceServers::default()
        } else {
            IceServers::public()
        };
        Self {
            relays,
            room,
            group_size: None,
            via: Via::Auto,
            ice,
            trust: Trust::default(),
        }
    }

    /// A room by its code, on the same relays.
    pub(super) fn with_code(&self, code: &str) -> Result<Self, Error> {
        Ok(Self {
            room: room_code::room_name(code)?,
            group_size: None,
            ..self.clone()
        })
    }

    /// Where the matchbox relay at `relay` holds this room.
    pub(super) fn room_url(&self, relay: &Url) -> Url {
        let mut url = relay.clone();
        url.path_segments_mut()
            .expect("a websocket URL has a path")
            .pop_if_empty()
            .push(&self.room);
        if let Some(players) = self.group_size {
            url.query_pairs_mut()
                .append_pair("next", &players.to_string());
        }
        url
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn room(relays: &[&str]) -> Address {
        Address::room(relays, "a").unwrap()
    }

    fn room_url(relay: &str, code: &str) -> String {
        let address = Address::room(&[relay], code).unwrap();
        let Relays::Matchbox(relay) = &address.relays else {
            panic!("{address:?}")
        };
        address.room_url(relay).into()
    }

    #[test]
    fn the_room_is_the_last_part_of_the_path() {
        assert_eq!(
            room_url("192.168.1.5", "7F3K-Q9ZD-2MXA"),
            "ws://192.168.1.5:3536/7f3kq9zd2mxa"
        );
        assert_eq!(
            room_url("https://example.org/duel/", "Été"),
            "wss://example.org/duel/%C3%A9t%C3%A9"
        );
    }

    #[test]
    fn no_relays_means_the_public_ones() {
        assert_eq!(room(&[]), room(Address::PUBLIC_RELAYS));
    }

    #[test]
    fn only_a_public_relay_implies_public_stun() {
        assert_eq!(room(&[]).ice.urls, Address::PUBLIC_STUN);
        assert_eq!(
            room(&["https://example.org"]).ice.urls,
            Address::PUBLIC_STUN
        );
        assert!(room(&["localhost"]).ice.urls.is_empty());
    }

    #[test]
    fn chosen_ice_servers_replace_the_public_ones() {
        assert!(room(&[]).with_ice(&["none"]).unwrap().ice.urls.is_empty());
    }

    #[test]
    fn debug_output_hides_the_turn_password() {
        let address = room(&[]).with_ice(&["turn:ann:secret@b"]).unwrap();
        assert!(!format!("{address:?}").contains("secret"));
    }
}
