//! "Test my connection" in a page, against real Nostr relays and coturn.

use crate::{
    LAN,
    chromium::{Chromium, WEBGL},
    common::{
        Home, in_own_network,
        nostr::{DEAD_NOSTR_RELAY, NostrRelay, StrfryDates},
        wait_for,
    },
    static_host,
};

#[test]
#[ignore = "needs Chromium, Python, coturn, `cargo xtask web` and Linux network namespaces"]
fn a_page_does_work_corrects_its_date_and_tests_turn_over_tcp() {
    in_own_network(|| {
        let home = Home::new();
        let (_server, page) = static_host(&home, LAN);
        let relay =
            NostrRelay::with(|relay| relay.min_pow(12).write_policy(StrfryDates::ahead_by(600)));
        let options = format!(
            "-n --listening-ip {LAN} --relay-ip {LAN} --no-tls --no-dtls --no-cli --log-file stdout \
             --pidfile turn.pid --db turn.db --lt-cred-mech --realm lab --user player:sesame"
        );
        let _coturn = home.spawn(&mut home.command("turnserver", &options));
        wait_for("coturn", || std::net::TcpStream::connect((LAN, 3478)).ok());

        for (password, says) in [
            ("sesame", "through the TURN server"),
            ("barley", "user and password"),
        ] {
            let settings = format!(
                "[online]\nrelays = '{} {DEAD_NOSTR_RELAY}'\nice = 'turn:player:{password}@{LAN}?transport=tcp'",
                relay.address
            );
            let browser = Chromium::start(WEBGL);
            browser.prepare(&format!(
                "if (location.host) localStorage['twinwell/settings.toml'] = {settings:?}"
            ));
            browser.open(&page);
            browser.says("Menu");
            browser.choose("Online");
            browser.choose("Test my connection");
            browser.says(says);
            browser.says("clock and time zone");
            browser.screenshot(&format!("doctor-{password}"));
        }
    });
}
