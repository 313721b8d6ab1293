use std::time::Duration;

use bevy_time::{Time, Virtual};
use twinwell_bevy::{EffectStatus, MatchEnded, MatchStarted, Online, PeerMessage, View};
use twinwell_netplay::{Conditions, Impaired, Memory, MemoryNetwork, Profile};
use twinwell_replay::{Ending, Replay};

use crate::{
    harness::{Machine, Turns, events_of},
    range::Range,
};

/// A round trip of 100 ms, with some loss.
fn link(network: &MemoryNetwork) -> Impaired<Memory> {
    let mut conditions = Conditions::default();
    conditions.delay = Duration::from_millis(50);
    conditions.loss = 0.05;
    let memory = network.enter();
    let seed = memory.id().0 as u32;
    Impaired::new(memory, conditions, seed)
}

fn player(network: &MemoryNetwork, name: &str, frames: u32) -> Online<Range> {
    Online::join(link(network), &Profile::new(name, frames)).unwrap()
}

fn pair(network: &MemoryNetwork, frames: u32) -> Vec<Machine> {
    let machines = ["Red", "Blue"].map(|name| Machine::new(player(network, name, frames)));
    machines.into()
}

fn run_until(machines: &mut [Machine], is_done: impl Fn(&Machine) -> bool) {
    for _ in 0..20_000 {
        if machines.iter().all(&is_done) {
            return;
        }
        for machine in machines.iter_mut() {
            machine.0.update();
        }
    }
    panic!("it did not happen in 100 seconds");
}

fn at_frame(frame: u32) -> impl Fn(&Machine) -> bool {
    move |machine| machine.has::<View<Range>>() && machine.view().frame() >= frame
}

fn has_ended(machine: &Machine) -> bool {
    !machine.messages::<MatchEnded<Range>>().is_empty()
}

/// Plays to the end, and returns the replay that all of them have.
fn finish(machines: &mut [Machine]) -> Replay<Range> {
    run_until(machines, has_ended);
    let replay = machines[0].end().replay.clone();
    assert_eq!(replay.ending(), Some(Ending::Finished));
    replay.verify_with_rollback().unwrap();
    for machine in machines {
        assert_eq!(events_of(&machine.end().replay), events_of(&replay));
        assert_eq!(machine.shown(), replay.frames() as f32);
        assert!(machine.problems().is_empty(), "{:?}", machine.problems());
    }
    replay
}

#[test]
fn wrong_predictions_are_cancelled_and_the_rest_confirmed() {
    let mut machines = pair(&MemoryNetwork::new(), 300);
    let happened = events_of(&finish(&mut machines));
    for machine in &machines {
        // Within a frame, they come in the order in which they became known.
        let mut confirmed = machine.effects(EffectStatus::Confirmed);
        confirmed.sort();
        assert_eq!(confirmed, happened);
        let cancelled = machine.effects(EffectStatus::Cancelled);
        assert!(cancelled.len() > 10, "only {cancelled:?}");
    }
}

#[test]
fn the_picture_moves_on_smoothly_even_if_the_app_is_paused() {
    let mut machines = pair(&MemoryNetwork::new(), 300);
    machines[0].get::<Time<Virtual>>().pause();
    run_until(&mut machines, at_frame(50));
    for _ in 0..400 {
        let before = machines[0].shown();
        for machine in &mut machines {
            machine.0.update();
        }
        let moved = machines[0].shown() - before;
        assert!((0.2..0.3).contains(&moved), "it moved {moved} frames");
    }
}

#[test]
fn a_player_joins_and_another_leaves() {
    let folder = tempfile::tempdir().unwrap();
    let network = MemoryNetwork::new();
    let mut machines = vec![
        Machine::new(player(&network, "Red", 600).saving_in(folder.path())),
        Machine::new(player(&network, "Blue", 600)),
    ];
    run_until(&mut machines, at_frame(60));
    machines.push(Machine::new(player(&network, "Green", 600)));
    run_until(&mut machines, at_frame(400));
    assert_eq!(machines[2].view().local_seats(), [2]);
    assert_eq!(machines[1].view().name(2), Some("Green"));

    let mut leaver = machines.remove(0);
    leaver.0.world_mut().remove_resource::<Online<Range>>();
    leaver.run(5);
    assert!(!leaver.has::<View<Range>>());
    // This also checks that the effects which were still in doubt have been settled.
    assert!(!leaver.effects(EffectStatus::Cancelled).is_empty());
    let saved = Replay::<Range>::open(folder.path().join("shooting-range.twr")).unwrap();
    assert!(saved.frames() > 380);
    saved.verify_with_rollback().unwrap();

    let replay = finish(&mut machines);
    let [came, went] = replay.seat_changes() else {
        panic!("{:?}", replay.seat_changes());
    };
    let expected = [(came.frame, 2, Some("Green")), (went.frame, 0, None)];
    for machine in &machines {
        assert_eq!(machine.seat_changes(), expected);
        assert_eq!(machine.view().name(0), None);
    }
}

#[test]
fn two_players_share_a_machine() {
    let network = MemoryNetwork::new();
    let mut couch = Profile::new("Blue", 100);
    couch.companions = vec!["Green".into()];
    let mut machines = [
        Machine::new(player(&network, "Red", 100)),
        Machine::new(Online::<Range>::join(link(&network), &couch).unwrap()),
    ];
    finish(&mut machines);
    assert_eq!(machines[1].view().local_seats(), [1, 2]);
    assert_eq!(
        machines[1].get::<Turns>().0[..200],
        [(0, 1), (1, 2)].repeat(100)
    );
}

#[test]
fn a_spectator_sees_every_effect_and_moves_smoothly() {
    let network = MemoryNetwork::new();
    let mut machines = pair(&network, 400);
    machines.push(Machine::new(Online::<Range>::spectate(link(&network))));
    run_until(&mut machines, at_frame(50));
    let mut smooth_updates = 0;
    for _ in 0..1000 {
        let before = machines[2].shown();
        for machine in &mut machines {
            machine.0.update();
        }
        let moved = machines[2].shown() - before;
        assert!((0.0..0.35).contains(&moved), "it moved {moved} frames");
        smooth_updates += u32::from(moved > 0.2);
    }
    assert!(smooth_updates > 900, "{smooth_updates}");

    let happened = events_of(&finish(&mut machines));
    assert_eq!(machines[2].effects(EffectStatus::Confirmed), happened);
    assert_eq!(machines[2].effects(EffectStatus::Cancelled), []);
}

#[test]
fn a_late_spectator_jumps_to_the_present() {
    let network = MemoryNetwork::new();
    let mut machines = pair(&network, 600);
    run_until(&mut machines, at_frame(400));
    machines.push(Machine::new(Online::<Range>::spectate(link(&network))));
    finish(&mut machines);
    let (first_frame, _) = machines[2].effects(EffectStatus::Confirmed)[0];
    assert!(first_frame > 350, "{first_frame}");
}

#[test]
fn matches_follow_one_another_each_in_a_file_of_its_own() {
    let folder = tempfile::tempdir().unwrap();
    let network = MemoryNetwork::new();
    let mut machines = pair(&network, 100);
    let spectator = Online::<Range>::spectate(link(&network));
    machines.push(Machine::new(spectator.saving_in(folder.path())));
    run_until(&mut machines, has_ended);
    for machine in &mut machines {
        machine.get::<Online<Range>>().room().set_ready(true);
    }
    run_until(&mut machines, |machine| {
        machine.messages::<MatchEnded<Range>>().len() == 2
    });
    for machine in &machines {
        assert_eq!(machine.messages::<MatchStarted>().len(), 2);
    }
    assert_eq!(folder.path().read_dir().unwrap().count(), 2);
    for end in machines[2].messages::<MatchEnded<Range>>() {
        let replay = Replay::<Range>::open(end.file.as_ref().unwrap()).unwrap();
        assert_eq!(replay.ending(), Some(Ending::Finished));
    }
}

#[test]
fn a_message_names_its_sender() {
    let mut machines = pair(&MemoryNetwork::new(), 100);
    run_until(&mut machines, at_frame(10));
    let mut red = machines[0].get::<Online<Range>>();
    red.room().send_to_all(b"good luck").unwrap();
    finish(&mut machines);

    let members = machines[1].get::<Online<Range>>().room().members();
    let [PeerMessage(message)] = machines[1].messages() else {
        panic!("not exactly one message came");
    };
    assert_eq!(message.bytes, b"good luck");
    assert_eq!((members[0].id, &*members[0].name), (message.sender, "Red"));
}

#[test]
fn a_full_room_is_reported_once() {
    let network = MemoryNetwork::new();
    let mut machines = pair(&network, 5000);
    machines.push(Machine::new(player(&network, "Green", 5000)));
    run_until(&mut machines, at_frame(200));
    machines.push(Machine::new(player(&network, "Gold", 5000)));
    run_until(&mut machines, |machine| {
        at_frame(400)(machine) || !machine.problems().is_empty()
    });
    let [problem] = machines[3].problems() else {
        panic!("{:?}", machines[3].problems());
    };
    assert!(problem.starts_with("the room is full"), "{problem}");
}
