//! Signed matches between honest peers, and with one who withholds or forges its signatures.

use std::{cell::Cell, rc::Rc};

use twinwell_codec::decode;
use twinwell_replay::{
    Ending, Origin, Replay,
    signing::{SecretKey, Signatures, Signer},
};

use super::network::{Network, Rewrite, cut_link, link};
use crate::{
    Channel, Conditions, Error, MemoryNetwork, Profile, Room, Ticket,
    test_game::{Bug, Tally},
    wire::{Datagram, Message, Signed, is_tick, to_bytes},
};

/// Four seconds, and two windows either way for the ticks that were taken last.
const MAX_UNSIGNED_FRAMES: u32 = 240 + 4 * 21;

fn key(index: usize) -> SecretKey {
    SecretKey::from_bytes([index as u8; 32])
}

fn signed_network(roles: &str, frames: u32, links: &[Conditions]) -> Network {
    Network::with_profiles(roles, frames, links, |index, profile| {
        profile.key = Some(key(index));
        profile.signed_only = true;
        profile.is_bot = index == 1;
    })
}

/// As they come out of the replay's file.
fn signatures(replay: &Replay<Tally>) -> Signatures {
    let opened = Replay::<Tally>::from_bytes(&replay.to_bytes().unwrap()).unwrap();
    Signatures::read(&opened).unwrap().expect("it is signed")
}

pub(super) fn signed_to_end(replay: &Replay<Tally>) -> [bool; 2] {
    let signatures = signatures(replay);
    [0, 1].map(|seat| signatures.is_signed_to_end(seat))
}

fn unsigned_frames(replay: &Replay<Tally>, seat: usize) -> u32 {
    replay.frames() - signatures(replay).signed_frames(seat).unwrap_or(0)
}

/// Changes the signatures that a peer sends on either channel, or drops them.
fn rewriting_signatures(mut rewrite: impl FnMut(Signed) -> Option<Signed> + 'static) -> Rewrite {
    Box::new(move |channel, bytes| match channel {
        Channel::Reliable => match decode(&bytes) {
            Some(Message::Signed(signed)) => Some(to_bytes(&Message::Signed(rewrite(signed)?))),
            _ => Some(bytes),
        },
        Channel::Unreliable => match decode(&bytes) {
            Some(Datagram::Signed(signed)) if !is_tick(&bytes) => {
                Some(to_bytes(&Datagram::Signed(rewrite(signed)?)))
            }
            _ => Some(bytes),
        },
    })
}

#[test]
fn players_and_a_spectator_end_with_one_file_that_both_have_signed() {
    let mut network = signed_network("PPS", 300, &[]);
    // A game saves the replay as soon as it has its ending, so it must be whole by then.
    let mut first_files = [None, None, None];
    while network.now.as_secs() < 9 {
        network.step();
        for (index, file) in first_files.iter_mut().enumerate() {
            if network.room(index).matches() > 0 && network.replay(index).ending().is_some() {
                file.get_or_insert_with(|| network.replay(index).to_bytes().unwrap());
            }
        }
    }
    network.assert_same_replay(&[0, 1, 2], Ending::Finished);
    let file = network.replay(0).to_bytes().unwrap();
    assert_eq!(first_files, [(); 3].map(|()| Some(file.clone())));

    assert_eq!(signed_to_end(network.replay(0)), [true; 2]);
    let signers = signatures(network.replay(0)).signers().to_vec();
    let claims: Vec<_> = signers.iter().map(|it| (it.key, it.is_bot)).collect();
    assert_eq!(claims, [(key(0).public(), false), (key(1).public(), true)]);
    let members = network.room(2).members();
    let shown = members.iter().map(|it| (it.key.unwrap(), it.is_bot));
    assert_eq!(shown.collect::<Vec<_>>(), claims);
}

#[test]
fn a_running_match_is_signed_to_its_last_seconds_and_hides_its_secrets() {
    let mut network = signed_network("PPS", 9000, &[]);
    for second in 2..12 {
        network.run_until(second.into());
        for (peer, seat) in [(0, 0), (0, 1), (1, 0), (1, 1), (2, 0), (2, 1)] {
            assert!(unsigned_frames(network.replay(peer), seat) < 150);
            assert!(signatures(network.replay(peer)).secret(seat).is_none());
        }
    }
}

#[test]
fn a_lossy_link_that_is_cut_for_a_while_never_waits_for_a_signature() {
    let mut lossy = cut_link(10.0..20.0);
    lossy.loss = 0.3;
    let mut network = signed_network("PP", 2400, &[lossy.clone(), lossy]);
    for tenth in 40..600 {
        network.run_until(f64::from(tenth) / 10.0);
        let is_cut = (100..210).contains(&tenth);
        assert!(is_cut || network.session(0).paused().is_none(), "{tenth}");
    }
    network.assert_same_replay(&[0, 1], Ending::Finished);
    assert_eq!(signed_to_end(network.replay(0)), [true; 2]);
}

#[test]
fn a_forfeit_is_signed_by_both() {
    let mut network = signed_network("PP", 9000, &[]);
    network.run_until(4.0);
    network.room(1).resign();
    network.run_until(6.0);
    network.assert_same_replay(&[0, 1], Ending::Forfeit(1));
    assert_eq!(signed_to_end(network.replay(0)), [true; 2]);
}

#[test]
fn a_desync_leaves_each_replay_with_signatures_that_hold() {
    let mut network = signed_network("PP", 9000, &[]);
    network.peers[1].bug = Some(Bug::WrongTotalAt(200));
    network.run_until(10.0);
    network.assert_ending(&[0, 1], Ending::Desync);
    assert_eq!(signed_to_end(network.replay(0)), [true, false]);
    assert!(unsigned_frames(network.replay(0), 1) < 100);
}

#[test]
fn killing_the_game_leaves_proof_of_all_but_its_last_moments() {
    let mut network = signed_network("PPS", 9000, &[]);
    network.run_until(10.0);
    network.kill(1);
    network.run_until(30.0);
    network.assert_same_replay(&[0, 2], Ending::Interrupted);
    assert_eq!(signed_to_end(network.replay(0)), [true, false]);
    assert!(network.replay(0).frames() > 500);
    assert!(unsigned_frames(network.replay(0), 1) < 100);
}

#[test]
fn a_peer_who_stops_signing_cannot_play_on_until_it_signs_again() {
    for (relents, ending) in [(true, Ending::Finished), (false, Ending::Interrupted)] {
        let mut network = signed_network("PP", 1200, &[]);
        let is_withholding = Rc::new(Cell::new(false));
        let flag = is_withholding.clone();
        let withhold = rewriting_signatures(move |signed| (!flag.get()).then_some(signed));
        network.peers[1].tap.borrow_mut().rewrite = Some(withhold);
        network.run_until(3.0);
        is_withholding.set(true);
        network.run_until(12.0);
        assert!(network.session(0).paused().is_some());
        assert!((240..MAX_UNSIGNED_FRAMES).contains(&unsigned_frames(network.replay(0), 1)));

        is_withholding.set(!relents);
        network.run_until(35.0);
        network.assert_ending(&[0], ending);
        assert_eq!(signed_to_end(network.replay(0)), [true, relents]);
        assert!(unsigned_frames(network.replay(0), 1) < MAX_UNSIGNED_FRAMES);
    }
}

#[test]
fn a_wrong_signature_stops_the_match_at_once_and_is_not_kept() {
    let mut network = signed_network("PP", 9000, &[]);
    network.run_until(5.0);
    network.peers[1].tap.borrow_mut().rewrite = Some(rewriting_signatures(|mut signed| {
        signed.seats[20] ^= 1;
        Some(signed)
    }));
    network.run_until(8.0);
    assert!(network.session(0).paused().is_some());
    network.run_until(30.0);
    network.assert_ending(&[0], Ending::Interrupted);
    assert_eq!(signed_to_end(network.replay(0)), [true, false]);
    assert!(network.replay(0).frames() < 420);
}

#[test]
fn a_loser_who_keeps_back_its_secret_or_lies_about_it_still_loses() {
    for withholds in [true, false] {
        let mut network = signed_network("PP", 300, &[]);
        // Only what is sent once play has stopped is long enough to hold a secret, which comes last.
        let cheat = rewriting_signatures(move |mut signed| {
            let has_secret = signed.seats.len() > 96;
            if has_secret {
                *signed.seats.last_mut().unwrap() ^= 1;
            }
            (!has_secret || !withholds).then_some(signed)
        });
        network.peers[1].tap.borrow_mut().rewrite = Some(cheat);
        network.run_until(12.0);
        network.assert_ending(&[0], Ending::Finished);
        assert_eq!(signed_to_end(network.replay(0)), [true, false]);
        assert!(signatures(network.replay(0)).secret(1).is_none());
        assert!(unsigned_frames(network.replay(0), 1) < 150);
    }
}

#[test]
fn a_peer_who_shows_another_key_than_it_commits_with_starts_no_match() {
    let mut network = signed_network("PP", 9000, &[]);
    let stolen = key(9).public().to_bytes();
    // It shows the stolen key to its opponent, whose `Start` it then has to agree with.
    let own = key(1).public().to_bytes();
    let swap = |from: [u8; 32], to: [u8; 32]| -> Rewrite {
        Box::new(move |_, mut bytes| {
            if let Some(at) = bytes.windows(32).position(|window| window == from) {
                bytes[at..at + 32].copy_from_slice(&to);
            }
            Some(bytes)
        })
    };
    network.peers[1].tap.borrow_mut().rewrite = Some(swap(own, stolen));
    network.peers[0].tap.borrow_mut().rewrite = Some(swap(stolen, own));
    network.run_until(3.0);
    assert!(matches!(network.peers[0].error, Some(Error::Protocol(_))));
    assert!(network.room(0).session().is_none());
}

#[test]
fn each_match_and_each_local_player_has_a_secret_of_their_own() {
    let mut network = Network::<Tally<1, 3>>::with_profiles("PP", 60, &[], |index, profile| {
        profile.key = Some(key(0));
        if index == 0 {
            profile.companions = vec!["friend".into()];
        }
    });
    let mut commitments = Vec::new();
    for end in [4.0, 8.0] {
        network.run_until(end);
        network.assert_same_replay(&[0, 1], Ending::Finished);
        let signatures = Signatures::read(network.replay(0)).unwrap().unwrap();
        assert!((0..3).all(|seat| signatures.is_signed_to_end(seat)));
        commitments.extend(signatures.signers().iter().map(|it| it.commitment));
        network.room(0).set_ready(true);
        network.room(1).set_ready(true);
    }
    commitments.sort_unstable();
    commitments.dedup();
    assert_eq!(commitments.len(), 6);
}

#[test]
fn one_player_without_a_key_makes_the_match_unsigned() {
    let mut network = Network::<Tally>::with_profiles("PP", 60, &[], |index, profile| {
        profile.key = (index == 0).then(|| key(0));
    });
    network.run_until(4.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);
    assert!(Signatures::read(network.replay(0)).unwrap().is_none());
}

#[test]
fn a_player_who_wants_only_signed_matches_turns_away_one_without_a_key_and_both_know_why() {
    for strict in [0, 1] {
        let links = [link(10), link(10)];
        let mut network = Network::<Tally>::with_profiles("PP", 60, &links, |index, profile| {
            profile.key = (index == strict).then(|| key(0));
            profile.signed_only = index == strict;
        });
        network.run_until(4.0);
        assert_eq!(network.room(0).take_notice(), Some(Error::Unsigned));
        assert_eq!(network.peers[1].error, Some(Error::Unsigned));
        assert_eq!(network.room(0).matches() + network.room(1).matches(), 0);
    }

    let mut keyless = Profile::<Tally>::new("", 60);
    keyless.signed_only = true;
    let refused = Room::join(MemoryNetwork::new().enter(), &keyless);
    assert!(matches!(refused, Err(Error::BadSetup(_))));
}

/// The second player crashes ten seconds into a match. `doctor` changes the copy that it is sent.
fn rejoin_with(own_key: SecretKey, doctor: fn(&mut Replay<Tally>)) -> (Network, Ticket) {
    let memory = MemoryNetwork::new();
    let profile = |key| {
        let mut profile = Profile::<Tally>::new("", 1200);
        profile.key = Some(key);
        profile
    };
    let mut network = Network::new("PP", 1, &[]);
    let survivor = network.tapped(0, memory.enter());
    network.peers[0].room = Some(Room::join(survivor, &profile(key(0))).unwrap());
    let crasher = memory.enter();
    let crasher_id = crasher.id();
    network.peers[1].room = Some(Room::join(crasher, &profile(key(1))).unwrap());
    network.room(0).set_ready(true);
    network.room(1).set_ready(true);
    network.run_until(10.0);

    let ticket = Ticket::from_bytes(&network.session(1).ticket().to_bytes()).unwrap();
    memory.crash(crasher_id);
    network.kill(1);
    network.peers[0].tap.borrow_mut().rewrite = Some(Box::new(move |_, bytes| {
        let Some(Message::Handover(mut handover)) = decode(&bytes) else {
            return Some(bytes);
        };
        let mut copy = Replay::from_bytes(&handover.replay).unwrap();
        doctor(&mut copy);
        handover.replay = copy.to_bytes().unwrap();
        Some(to_bytes(&Message::Handover(handover)))
    }));
    let room = Room::rejoin(memory.enter(), &profile(own_key), ticket.clone(), None);
    network.peers[1].room = Some(room.unwrap());
    network.run_until(12.0);
    (network, ticket)
}

#[test]
fn a_player_who_rejoins_has_the_same_secret_and_signs_on() {
    let (mut network, ticket) = rejoin_with(key(1), |_| {});
    assert_eq!(ticket.key(), Some(key(1).public()));
    network.run_until(30.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);
    assert_eq!(signed_to_end(network.replay(0)), [true; 2]);
}

#[test]
fn a_player_with_another_key_does_not_ask_for_the_seat() {
    let (mut network, _) = rejoin_with(key(2), |_| {});
    assert!(network.room(1).session().is_none());
    assert_eq!(network.peers[1].error, Some(Error::RoomFull));
}

#[test]
fn a_copy_without_its_signatures_or_with_other_signers_is_refused() {
    fn with_signers(copy: &mut Replay<Tally>, change: fn(&mut Signer)) {
        let mut signers = signatures(copy).signers().to_vec();
        change(&mut signers[0]);
        let blank = Signatures::new(copy.header(), signers).unwrap();
        blank.attach(copy).unwrap();
    }
    let doctors: [fn(&mut Replay<Tally>); 3] = [
        Signatures::detach,
        |copy| with_signers(copy, |_| {}),
        // So short a match needs no signature yet.
        |copy| {
            let signatures = signatures(copy);
            *copy = copy.branch(0, Origin::Live);
            let blank = Signatures::new(copy.header(), signatures.signers().to_vec());
            blank.unwrap().attach(copy).unwrap();
            with_signers(copy, |signer| signer.commitment[0] ^= 1);
        },
    ];
    for doctor in doctors {
        let (mut network, _) = rejoin_with(key(1), doctor);
        assert!(network.room(1).session().is_none());
        let notice = network.room(1).take_notice().unwrap().to_string();
        assert!(notice.contains("another match"), "{notice}");
    }
}
