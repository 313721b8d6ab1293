//! Replays that two real players sign.

use twinwell_play::Replay;
use twinwell_replay::signing::{PublicKey, Signatures};

use crate::{
    common::{Home, in_own_network},
    peers::{join, spectate, wait_for_frames},
};

/// Each seat's key, and whether it has signed to the end. All must have signed nearly every frame.
fn signers(home: &Home, file: &str) -> [(PublicKey, bool); 2] {
    let replay = Replay::open(home.path(file)).unwrap();
    let signatures = Signatures::read(&replay).unwrap().expect("it is signed");
    [0, 1].map(|seat| {
        let signer = signatures.signers()[seat];
        assert!(signer.is_bot);
        assert!(signatures.signed_frames(seat).unwrap() + 330 > replay.frames());
        (signer.key, signatures.is_signed_to_end(seat))
    })
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn a_duel_is_signed_by_both_as_it_goes_and_across_a_kill() {
    in_own_network(|| {
        let homes = [Home::new(), Home::new()];
        let (_relay, url) = homes[0].relay();
        let flags = "--bot classic --wait 200";
        let a = join(&homes[0], &url, "a", flags);
        let b = join(&homes[1], &url, "b", flags);
        let spectator = spectate(&homes[0], &url, "seen.twr");
        let told = a.wait_for_line("b, a bot, signs with key");
        wait_for_frames(&homes[1], "b.twr", 420);
        drop(b);

        let [(key_a, _), (key_b, has_ended)] = signers(&homes[1], "b.twr");
        assert!(key_a != key_b && !has_ended);
        assert!(told.ends_with(&key_b.fingerprint()), "{told}");

        let b = join(&homes[1], &url, "b", flags);
        b.wait_for_line("The match resumes");
        a.signal("INT");
        for peer in [a, b, spectator] {
            peer.end().succeeded();
        }
        assert_eq!(signers(&homes[0], "a.twr"), [(key_a, true), (key_b, true)]);
        assert_eq!(homes[0].read("a.twr"), homes[1].read("b.twr"));
        assert_eq!(homes[0].read("a.twr"), homes[0].read("seen.twr"));
    });
}
