//! The game's own messages.

use std::iter;

use super::party::{Party, Rules};
use crate::{Error, GameMessage};

fn unread(party: &mut Party, index: usize) -> Vec<GameMessage> {
    iter::from_fn(|| party.room(index).take_message()).collect()
}

#[test]
fn messages_of_any_length_arrive_once_in_order_with_their_sender_and_stall_nothing() {
    let mut party = Party::playing(3, Rules::drop_in(2, 600));
    let spectator = party.enter_as(None);
    party.run(0.5);
    let mut sent = vec![Vec::new(), vec![1; 300_000]];
    sent.extend((0..2000_u32).map(|number| number.to_le_bytes().to_vec()));
    for bytes in &sent {
        party.room(1).send_to_all(bytes).unwrap();
    }
    party.finish(&[0, 1, 2, spectator]);
    assert_eq!(party.session(0).stats().stalled_frames, 0);

    let members = party.room(1).members();
    let sender = members.iter().find(|member| member.is_local).unwrap().id;
    for index in [0, 2, spectator] {
        let messages = unread(&mut party, index);
        assert!(messages.iter().map(|message| &message.bytes).eq(&sent));
        assert_eq!(
            (messages[0].sender, messages[0].name.as_deref()),
            (sender, Some("p1"))
        );
        assert_eq!(messages[0].seat, (index != spectator).then_some(1));
    }
    assert_eq!(unread(&mut party, 1), []);
}

#[test]
fn a_spectator_can_write_to_one_player_and_be_answered() {
    let mut party = Party::playing(2, Rules::drop_in(4, 600));
    let spectator = party.enter_as(None);
    party.run(1.0);
    let creator = party.room(spectator).members()[0].id;
    party.room(spectator).send_to(creator, b"hello").unwrap();
    party.run(0.5);
    assert_eq!(unread(&mut party, 1), []);
    let hello = unread(&mut party, 0).remove(0);
    assert_eq!(
        (&hello.name, hello.seat, &hello.bytes[..]),
        (&None, None, &b"hello"[..])
    );

    party.room(0).send_to(hello.sender, b"welcome").unwrap();
    party.run(0.5);
    assert_eq!(unread(&mut party, spectator)[0].bytes, b"welcome");
    assert!(party.room(0).send_to(creator, b"myself").is_err());
}

#[test]
fn too_much_is_refused_by_the_sender_or_named_by_the_receiver() {
    let mut party = Party::playing(2, Rules::drop_in(4, 600));
    let longest = vec![0; GameMessage::MAX_BYTES];
    assert!(
        party
            .room(0)
            .send_to_all(&[&longest[..], &[0]].concat())
            .is_err()
    );
    let accepted = (0..20).take_while(|_| party.room(0).send_to_all(&longest).is_ok());
    assert_eq!(accepted.count(), 9);

    party.run(15.0);
    assert!(matches!(
        party.room(1).take_notice(),
        Some(Error::Protocol(_))
    ));
    assert_eq!(unread(&mut party, 1).len(), 2);
}

#[test]
fn a_backlog_of_them_does_not_hold_up_a_players_leaving() {
    let mut party = Party::playing(3, Rules::drop_in(2, 600));
    for _ in 0..4 {
        party
            .room(0)
            .send_to_all(&vec![0; GameMessage::MAX_BYTES])
            .unwrap();
    }
    party.room(2).resign();
    party.run(1.0);
    assert_eq!(party.seat_changes(1), [(2, None)]);
}
