//! Whatever a player can paste: links to replays, rooms and seeds, and fumen codes.

use twinwell_core::Simulation;
use twinwell_formats::fumen;
use twinwell_launch::Link;
use twinwell_netplay::Address;
use twinwell_replay::{Replay, link_frame};
use twinwell_sim::Game;

pub fn check(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let accepted = [
        check_replay_link(&text),
        check_room_or_seed_link(&text),
        check_fumen(&text),
    ];
    accepted.contains(&true)
}

fn check_replay_link(text: &str) -> bool {
    std::hint::black_box(link_frame(text));
    let Ok(replay) = Replay::<Game>::from_link(text) else {
        return false;
    };
    crate::replay::check_accepted(&replay);
    true
}

fn check_room_or_seed_link(text: &str) -> bool {
    let Some(Ok(link)) = Link::find(text) else {
        return false;
    };
    let Link::Room { room, .. } = link else {
        return true;
    };
    // This only parses the addresses. Nothing connects to them.
    let address = Address::room(&room.relays, &room.code);
    if let Err(error) = address.and_then(|address| address.with_ice(&room.ice)) {
        assert!(!error.to_string().contains('\u{1B}'));
    }
    true
}

fn check_fumen(text: &str) -> bool {
    let Ok(practice) = fumen::Practice::from_text(text) else {
        return false;
    };
    Game::check(&practice.setup).expect("a fumen that opens can be played");
    let diagram = fumen::Diagram::find(text).expect("a fumen that opens has pages");
    assert_eq!(diagram.pages().count(), diagram.page_count());
    true
}

#[test]
fn each_kind_of_link_gets_through() {
    assert!(check(&crate::frozen("link.txt")));
    assert!(check(&crate::frozen("room-and-seed-links.txt")));
    assert!(check(b"v115@vhAAgH"));
    assert!(!check(b"hello"));
}
