//! The browser version in Chromium, in a network namespace. Build it first with `cargo xtask web`.

#![allow(unreachable_pub, reason = "these modules are one test program")]

mod chromium;
#[path = "../common/mod.rs"]
mod common;
/// `.ci/run` picks these tests by this name.
mod in_chromium {
    mod doctor;
    mod duels;
    mod league;
    mod leaving;
    mod page;
}

use std::path::PathBuf;

use common::{Home, Process, TWINWELL};

/// Not loopback, so that pages get none of a secure context's privileges.
const LAN: &str = "10.77.0.1";

fn web_folder() -> PathBuf {
    let folder = PathBuf::from(TWINWELL)
        .ancestors()
        .nth(2)
        .unwrap()
        .join("web");
    assert!(
        folder.join("index.html").exists(),
        "run `cargo xtask web` first"
    );
    folder
}

/// A plain file server that knows nothing of Twinwell, and the page's address under a sub-path.
fn static_host(home: &Home, host: &str) -> (Process, String) {
    let mut command = home.command("python3", "-u -m http.server 8000 --directory");
    let server = home.spawn(command.arg(web_folder().parent().unwrap()));
    server.wait_for_line("Serving");
    (server, format!("http://{host}:8000/web/"))
}

/// Our relay serving the page, and the page's address.
fn relay_host(home: &Home) -> (Process, String) {
    let relay = home.spawn(home.command(TWINWELL, "relay --web").arg(web_folder()));
    let page = relay
        .wait_for_line("Play at")
        .rsplit(' ')
        .next()
        .unwrap()
        .to_owned();
    assert!(page.contains(LAN), "{page}");
    (relay, page)
}
