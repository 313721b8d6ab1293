//! `twinwell demo`, with and without a network.

use crate::common::{Home, TWINWELL, in_own_network, with_no_network};

#[test]
#[ignore = "needs Linux network namespaces and a graphics adapter"]
fn with_no_display_the_game_runs_the_demo_over_webrtc() {
    in_own_network(|| {
        let home = Home::new();
        home.run("")
            .says(0, "no display")
            .says(0, "The two replays are identical")
            .never_says("loopback")
            .never_says("error");
        assert!(home.read("demo/last-frame.png").starts_with(b"\x89PNG"));
    });
}

#[test]
#[ignore = "needs Linux network namespaces"]
fn with_no_network_the_demo_falls_back_to_udp() {
    with_no_network(|| {
        let home = Home::new();
        let mut demo = home.command(TWINWELL, "demo --out here");
        demo.env("WGPU_BACKEND", "noop");
        home.spawn(&mut demo)
            .end()
            .says(0, "loopback UDP")
            .says(0, "identical")
            .says(0, "no graphics adapter");
    });
}
