//! Whoever leaves a room in mid-match keeps a replay that has an ending, and its signatures.

use std::{
    cell::RefCell, collections::VecDeque, panic, path::Path, rc::Rc, sync::Arc, time::Duration,
};

use twinwell_bot::{Bot, Cpu};
use twinwell_netplay::{Channel, Incoming, PeerId, Transport, Via};
use twinwell_play::{Entrant, Online, PlayedBy, Replay, Seat, TicketFile, Venue};
use twinwell_replay::{
    Ending,
    signing::{SecretKey, Signatures},
};
use twinwell_storage::{Destination, Memory, SharedStorage, Storage};

const STEP: Duration = Duration::from_millis(10);
const HOST: usize = 0;
const GUEST: usize = 1;
const SPECTATOR: usize = 2;

/// One peer's end of a perfect network.
struct Wire {
    own: usize,
    inboxes: Rc<RefCell<[VecDeque<Incoming>; 3]>>,
}

impl Wire {
    /// Three connected peers, who arrived in this order.
    fn mesh() -> [Self; 3] {
        let mut inboxes: [VecDeque<Incoming>; 3] = Default::default();
        for (own, inbox) in inboxes.iter_mut().enumerate() {
            for other in (0..3).filter(|&other| other != own) {
                let peer = PeerId(other as u64);
                let earlier = other < own;
                inbox.extend([Incoming::Found { peer, earlier }, Incoming::Connected(peer)]);
            }
        }
        let inboxes = Rc::new(RefCell::new(inboxes));
        std::array::from_fn(|own| Self {
            own,
            inboxes: inboxes.clone(),
        })
    }
}

impl Transport for Wire {
    fn poll(&mut self, _: Duration) -> Option<Incoming> {
        self.inboxes.borrow_mut()[self.own].pop_front()
    }

    fn send(&mut self, peer: PeerId, channel: Channel, bytes: Vec<u8>) {
        let packet = Incoming::Packet(PeerId(self.own as u64), channel, bytes);
        self.inboxes.borrow_mut()[peer.0 as usize].push_back(packet);
    }

    fn disconnect(&mut self, _: PeerId) {}
}

/// Two bots and a spectator. Each saves to a file that is named by its index.
struct Duel {
    /// `None` for one who has left.
    peers: [Option<Online>; 3],
    storage: Arc<Memory>,
    now: Duration,
}

impl Duel {
    fn in_mid_match() -> Self {
        let storage = Arc::new(Memory::default());
        let entrant = Entrant {
            name: "Bot".into(),
            key: SecretKey::from_bytes([1; 32]),
            is_bot: true,
            handling: Cpu::handling(),
            first_to: 1,
            seed: Some(1),
        };
        let peers = Wire::mesh().map(|wire| {
            let destination = Destination::File(storage.clone(), wire.own.to_string().into());
            if wire.own == SPECTATOR {
                return Some(Online::spectate(wire, destination));
            }
            let seat = Seat::Cpu(Cpu::new(Bot::Classic, 2.0, 1));
            let profile = entrant.profile(Duration::ZERO);
            let mut player = Online::join(wire, &profile, seat, destination).unwrap();
            player.store_tickets_for(Venue {
                code: "lunch".into(),
                relays: Vec::new(),
                ice: Vec::new(),
                via: Via::Auto,
                is_quick_match: false,
                played_by: PlayedBy::Bot,
                hosted_at: None,
            });
            player.room.set_ready(true);
            Some(player)
        });

        let mut duel = Self {
            peers,
            storage,
            now: Duration::ZERO,
        };
        duel.run_for(Duration::from_secs(6));
        assert!(duel.peers.iter().flatten().all(Online::is_in_match));
        duel
    }

    fn peer(&mut self, index: usize) -> &mut Online {
        self.peers[index].as_mut().expect("it has not left")
    }

    fn run_for(&mut self, time: Duration) {
        let end = self.now + time;
        while self.now < end {
            self.now += STEP;
            for peer in self.peers.iter_mut().flatten() {
                peer.update(self.now).unwrap();
            }
        }
    }

    /// How many tickets are stored, and how many of them nobody holds.
    fn tickets(&self) -> (usize, usize) {
        let storage: SharedStorage = self.storage.clone();
        let stored = storage.list(&storage.data_folder().join("tickets")).len();
        let unheld: Vec<_> = std::iter::from_fn(|| TicketFile::find(&storage, |_| true)).collect();
        (stored, unheld.len())
    }

    /// Both players must have signed all but its last moments.
    fn saved(&self, index: usize) -> Replay {
        let name = index.to_string();
        let replay: Replay = self.storage.open_replay(Path::new(&name)).unwrap().replay;
        let signatures = Signatures::read(&replay).unwrap().expect("it is signed");
        for seat in [HOST, GUEST] {
            assert!(signatures.signed_frames(seat).unwrap() + 150 > replay.frames());
        }
        replay
    }

    /// The file must also verify, and hold more than the countdown.
    fn saved_ending(&self, index: usize) -> Option<Ending> {
        let replay = self.saved(index);
        assert!(replay.verify().unwrap().player(0).stats().pieces > 0);
        replay.ending()
    }
}

#[test]
fn a_spectator_who_resigns_and_updates_saves_an_interrupted_match() {
    let mut duel = Duel::in_mid_match();
    duel.peer(SPECTATOR).room.resign();
    duel.run_for(STEP);
    assert_eq!(duel.saved_ending(SPECTATOR), Some(Ending::Interrupted));
}

#[test]
fn a_dropped_spectator_saves_an_interrupted_match_and_the_players_go_on() {
    let mut duel = Duel::in_mid_match();
    duel.peers[SPECTATOR] = None;
    assert_eq!(duel.saved_ending(SPECTATOR), Some(Ending::Interrupted));
    duel.run_for(Duration::from_secs(1));
    assert!(duel.peer(HOST).is_in_match());
}

#[test]
fn a_dropped_player_saves_an_interrupted_match_and_the_opponent_wins() {
    let mut duel = Duel::in_mid_match();
    duel.peers[GUEST] = None;
    assert_eq!(duel.saved_ending(GUEST), Some(Ending::Interrupted));
    duel.run_for(Duration::from_secs(1));
    assert_eq!(duel.saved_ending(HOST), Some(Ending::Forfeit(GUEST as u8)));
}

#[test]
fn a_player_who_waits_for_the_verdict_keeps_it() {
    let mut duel = Duel::in_mid_match();
    duel.peer(GUEST).room.resign();
    duel.run_for(Duration::from_secs(1));
    duel.peers[GUEST] = None;
    assert_eq!(duel.saved_ending(GUEST), Some(Ending::Forfeit(GUEST as u8)));
}

#[test]
fn a_signature_that_comes_after_the_verdict_is_saved_too() {
    let mut duel = Duel::in_mid_match();
    duel.peer(HOST).room.resign();
    duel.run_for(STEP);
    let frozen = duel.peers[GUEST].take();
    duel.run_for(Duration::from_secs(4));
    let is_signed_by_guest = |replay: &Replay| {
        let signatures = Signatures::read(replay).unwrap().unwrap();
        signatures.is_signed_to_end(GUEST)
    };
    assert_eq!(duel.saved_ending(HOST), Some(Ending::Forfeit(HOST as u8)));
    assert!(!is_signed_by_guest(&duel.saved(HOST)));

    duel.peers[GUEST] = frozen;
    duel.run_for(Duration::from_secs(1));
    for index in [HOST, GUEST, SPECTATOR] {
        assert!(is_signed_by_guest(&duel.saved(index)), "peer {index}");
    }
}

#[test]
fn each_player_holds_a_ticket_until_the_verdict() {
    let mut duel = Duel::in_mid_match();
    assert_eq!(duel.tickets(), (2, 0));
    duel.peers[GUEST] = None;
    assert_eq!(duel.tickets(), (1, 0));
    duel.run_for(Duration::from_secs(1));
    assert_eq!(duel.tickets(), (0, 0));
}

#[test]
fn a_player_who_steps_away_for_good_has_saved_the_forfeit_that_the_opponent_gets() {
    let mut duel = Duel::in_mid_match();
    duel.peer(GUEST).step_away();
    duel.peers[GUEST] = None;
    assert_eq!(duel.tickets(), (2, 1));
    duel.run_for(Duration::from_secs(17));
    for player in [HOST, GUEST] {
        assert_eq!(
            duel.saved_ending(player),
            Some(Ending::Forfeit(GUEST as u8))
        );
    }
}

#[test]
fn stepping_away_from_an_opponent_who_is_gone_is_no_forfeit() {
    let mut duel = Duel::in_mid_match();
    duel.peer(GUEST).step_away();
    duel.run_for(Duration::from_secs(3));
    duel.peer(HOST).step_away();
    assert_eq!(duel.saved_ending(HOST), Some(Ending::Interrupted));
}

#[test]
fn a_panic_is_a_crash_so_the_opponent_is_told_nothing_and_the_ticket_stays() {
    let mut duel = Duel::in_mid_match();
    let guest = duel.peers[GUEST].take();
    panic::catch_unwind(panic::AssertUnwindSafe(move || {
        let _dropped_while_unwinding = guest;
        panic::resume_unwind(Box::new("a bug"));
    }))
    .unwrap_err();

    assert_eq!(duel.tickets(), (2, 1));
    assert_eq!(duel.saved(GUEST).ending(), None);
    duel.run_for(Duration::from_secs(16));
    assert!(duel.peer(HOST).is_in_match());
    assert!(!duel.peer(HOST).room.session().unwrap().is_opponent_away());
}

#[test]
fn a_patient_search_finds_a_ticket_that_another_copy_was_looking_at() {
    let mut duel = Duel::in_mid_match();
    duel.peer(GUEST).step_away();
    duel.peer(HOST).step_away();
    let storage: SharedStorage = duel.storage.clone();
    let glance = RefCell::new(TicketFile::find(&storage, |_| true));

    // The other copy lets go once the first search has passed its ticket, or the second has begun.
    let sightings = RefCell::new(0);
    let found = TicketFile::find_patiently(&storage, |_| {
        *sightings.borrow_mut() += 1;
        if *sightings.borrow() == 2 {
            glance.take();
        }
        *sightings.borrow() > 2
    });
    assert!(found.is_some());
}
