//! Runs a test in Linux namespaces of its own, where it can reach no other machine.
//!
//! A process with threads cannot enter a user namespace. So the test's program starts itself again
//! under `unshare`, to run just that test.

use std::{env, process::Command, thread};

/// Set for the copy that runs inside.
const INSIDE_VARIABLE: &str = "TWINWELL_TEST_NAMESPACE";

/// WebRTC needs an interface other than loopback. This one leads nowhere.
const ADD_INTERFACE: &str = "
    ip link add v0 type veth peer name v1
    ip addr add 10.77.0.1/24 dev v0
    ip link set v0 up
    ip link set v1 up
    ip route add default dev v0";

/// Runs the test on a network with no other machine.
pub fn in_own_network(test: impl FnOnce()) {
    in_namespaces(&["--net"], ADD_INTERFACE, test);
}

/// Runs the test with only loopback, as on a laptop that is offline.
pub fn with_no_network(test: impl FnOnce()) {
    in_namespaces(&["--net"], "", test);
}

/// Like [`with_no_network`], and the test may mount file systems, which nobody else sees.
pub fn with_own_mounts(test: impl FnOnce()) {
    in_namespaces(&["--net", "--mount"], "", test);
}

fn in_namespaces(kinds: &[&str], setup: &str, test: impl FnOnce()) {
    if env::var_os(INSIDE_VARIABLE).is_some() {
        return test();
    }
    // The test harness names each thread after its test.
    let test_name = thread::current().name().unwrap().to_owned();
    let script = format!("ip link set lo up\n{setup}\nexec \"$@\"");
    let ran = Command::new("unshare")
        .arg("--map-root-user")
        .args(kinds)
        .args(["sh", "-ec", &script, "sh"])
        .arg(env::current_exe().unwrap())
        .args([&test_name, "--exact", "--include-ignored", "--nocapture"])
        .env(INSIDE_VARIABLE, "1")
        .output()
        .expect("this test needs unshare and ip");
    let said = String::from_utf8_lossy(&ran.stdout) + String::from_utf8_lossy(&ran.stderr);
    assert!(ran.status.success() && said.contains("1 passed"), "{said}");
}
