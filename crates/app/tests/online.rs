//! Rooms, with a whole app at each end of an in-memory connection.

mod common;

use common::{Player, ms};
use egui::Key;
use twinwell_app::Start;
use twinwell_launch::RoomPlan;
use twinwell_netplay::{Memory, MemoryNetwork};
use twinwell_replay::Ending;

fn room_plan() -> RoomPlan {
    RoomPlan::new(&["localhost"], &[], Some("a")).unwrap()
}

fn two_in_a_lobby() -> [Player; 2] {
    let network = MemoryNetwork::new();
    let mut players = [network.enter(), network.enter()].map(|transport| {
        let mut player = Player::new(Start::Title);
        player.enter(room_plan(), transport);
        player
    });
    wait(&mut players, 500);
    players
}

fn wait(players: &mut [Player], time_ms: u64) {
    for _ in 0..time_ms / 10 {
        for player in players.iter_mut() {
            player.wait(ms(10));
        }
    }
}

fn titles(players: &[Player]) -> Vec<&'static str> {
    players.iter().map(|player| player.app.title()).collect()
}

#[test]
fn a_match_runs_while_nothing_is_drawn_and_a_rematch_follows_a_forfeit() {
    let mut players = two_in_a_lobby();
    players[0].choose("Ready");
    wait(&mut players, 500);
    assert_eq!(titles(&players), ["Lobby"; 2]);
    players[1].choose("Ready");
    players[1].app.lose_focus(ms(1000));
    wait(&mut players, 5000);
    assert_eq!(titles(&players), ["Playing"; 2]);

    players[0].menu_key(Key::Escape);
    players[0].choose("Forfeit");
    wait(&mut players, 1500);
    players[0].choose("Rematch");
    wait(&mut players, 100);
    players[1].choose("Accept the rematch");
    wait(&mut players, 500);
    assert_eq!(titles(&players), ["Get ready"; 2]);
    players[1].app.quit();
    wait(&mut players, 500);

    let [rematch, first_match] = &players[0].saved_replays()[..] else {
        panic!("there should be two matches")
    };
    assert_eq!(first_match.ending(), Some(Ending::Forfeit(0)));
    assert_eq!(rematch.ending(), Some(Ending::Forfeit(1)));
    assert!(first_match.frames() > 280);
    assert_eq!(
        first_match.to_bytes().unwrap(),
        players[1].longest_replay().to_bytes().unwrap()
    );
}

#[test]
fn a_guest_is_asked_again_when_the_rules_change() {
    let mut players = two_in_a_lobby();
    players[1].choose("Ready");
    wait(&mut players, 200);
    players[0].select("First to");
    players[0].menu_key(Key::ArrowRight);
    players[0].choose("Ready");
    wait(&mut players, 1000);
    assert_eq!(titles(&players), ["Lobby"; 2]);
    assert!(
        players[1]
            .app
            .description()
            .contains("The rules have changed")
    );

    players[1].choose("Ready");
    wait(&mut players, 500);
    assert_eq!(titles(&players), ["Get ready"; 2]);
}

#[test]
fn a_guest_stays_ready_while_the_creator_changes_their_own_handling() {
    let mut players = two_in_a_lobby();
    players[1].choose("Ready");
    players[0].choose("Keys and handling");
    players[0].choose("Handling");
    players[0].select("DAS");
    for key in [Key::ArrowLeft, Key::Escape, Key::Escape] {
        players[0].menu_key(key);
    }
    players[0].choose("Ready");
    wait(&mut players, 500);
    assert_eq!(titles(&players), ["Get ready"; 2]);
}

#[test]
fn a_spectator_who_leaves_saves_a_replay_with_an_ending() {
    let mut players = Vec::new();
    for (index, transport) in Memory::mesh(3).into_iter().enumerate() {
        let mut plan = room_plan();
        plan.starts_ready = true;
        plan.spectates = index == 2;
        let mut player = Player::new(Start::Title);
        player.enter(plan, transport);
        players.push(player);
    }
    wait(&mut players, 5000);
    assert_eq!(titles(&players), ["Playing", "Playing", "Spectating"]);
    // A match in which no piece has locked is not worth saving.
    players[0].drop_pieces(1);
    wait(&mut players, 1000);

    players[2].menu_key(Key::Escape);
    assert!(players[2].app.is_at_title());
    let watched = players[2].longest_replay();
    assert_eq!(watched.ending(), Some(Ending::Interrupted));
    assert!(watched.frames() > 200);
}
