//! Matches over bad links, and the ways in which they end.

use twinwell_replay::Ending;

use super::network::{Network, cut_link, link, usual_link};

#[test]
fn past_the_window_it_slows_but_loses_no_input_and_repeats_no_event() {
    let mut network = Network::new("PP", 600, &[link(400), link(400)]);
    network.run_until(20.0);
    network.assert_same_replay(&[0, 1], Ending::Finished);

    let replay = network.replay(0);
    let played = (0..600).flat_map(|frame| [0, 1].map(|seat| replay.input(seat, frame)));
    let events: Vec<_> = played.filter(|&input| input != 0).collect();
    for (seat, peer) in network.peers.iter().enumerate() {
        assert!(network.session(seat).stats().stalled_frames > 50);
        assert!((0..600).all(|frame| replay.input(seat, frame) == peer.inputs[frame as usize]));
        assert_eq!(peer.confirmed_events, events);
    }
}

#[test]
fn skewed_clocks_and_a_late_start_level_out() {
    let mut network = Network::new("PP", 9000, &[link(75), link(75)]);
    network.peers[0].clock_rate = 1.01;
    network.run_until(1.0);
    let sleeper = network.peers[1].room.take();
    network.run_until(1.6);
    network.peers[1].room = sleeper;
    network.run_until(25.0);

    let fast = network.session(0).stats();
    let slow = network.session(1).stats();
    let difference = fast.mean_rollback - slow.mean_rollback;
    assert!(difference.abs() < 1.0, "{fast:?} {slow:?}");
    assert!(fast.mean_rollback < 7.0, "{fast:?}");
    assert!((140..170).contains(&fast.ping_ms), "{fast:?}");
}

#[test]
fn a_cut_of_fifteen_seconds_pauses_both_and_then_the_match_resumes() {
    let cut = || cut_link(2.0..17.0);
    for links in [[cut(), cut()], [cut(), usual_link()], [usual_link(), cut()]] {
        let mut network = Network::new("PP", 300, &links);
        network.run_until(10.0);
        for index in 0..2 {
            let left = network.session(index).paused().unwrap();
            assert!((9..=11).contains(&left.as_secs()), "{left:?}");
        }
        network.run_until(23.0);
        network.assert_same_replay(&[0, 1], Ending::Finished);
    }
}

#[test]
fn a_longer_cut_interrupts_with_no_winner() {
    let mut network = Network::new("PP", 9000, &[cut_link(2.0..99.0)]);
    network.run_until(21.0);
    network.assert_ending(&[0, 1], Ending::Interrupted);

    let [a, b] = [0, 1].map(|index| network.replay(index));
    for frame in 0..a.frames().min(b.frames()) {
        assert!((0..2).all(|seat| a.input(seat, frame) == b.input(seat, frame)));
    }
    assert!(a.frames() > 90 && a.verify().is_ok() && b.verify().is_ok());
}

#[test]
fn a_killed_peer_interrupts_with_no_winner() {
    let mut network = Network::new("PPS", 9000, &[]);
    network.run_until(2.0);
    network.kill(1);
    network.run_until(21.0);
    network.assert_same_replay(&[0, 2], Ending::Interrupted);
}

#[test]
fn resigning_forfeits_at_once() {
    let mut network = Network::new("PP", 9000, &[]);
    network.run_until(2.0);
    network.room(1).resign();
    network.run_until(2.4);
    network.assert_same_replay(&[0, 1], Ending::Forfeit(1));
}

#[test]
fn two_resignations_name_no_winner() {
    for link in [usual_link(), cut_link(1.9..99.0)] {
        let mut network = Network::new("PP", 9000, &[link.clone(), link]);
        network.run_until(2.0);
        network.room(0).resign();
        network.room(1).resign();
        network.run_until(6.0);
        network.assert_ending(&[0, 1], Ending::Interrupted);
    }
}

#[test]
fn resigning_as_the_game_ends_gives_both_the_same_verdict() {
    let mut endings = Vec::new();
    for step in 0..24 {
        let mut network = Network::new("PP", 60, &[link(100), link(100)]);
        network.run_until(1.1 + 0.04 * f64::from(step));
        network.room(0).resign();
        network.run_until(4.0);
        let ending = network.replay(0).ending().unwrap();
        network.assert_same_replay(&[0, 1], ending);
        endings.push(ending);
    }
    assert!(endings.contains(&Ending::Finished), "{endings:?}");
    assert!(endings.contains(&Ending::Forfeit(0)), "{endings:?}");
}
