//! Two hosts, joined by a link that delays, reorders and loses packets.
//!
//! `--lag` and `--loss` act above WebRTC, so they never meet its congestion control. This acts below
//! it. It does netem's job in user space, since not every kernel has netem, and it needs no root.
//!
//! ```text
//! near (this namespace) == near-end [ threads of this process ] far-end == far (another namespace)
//! ```

mod line;

use std::{
    io::Read,
    os::fd::{AsRawFd, OwnedFd},
    process::{Child, Command, Stdio},
    sync::Arc,
};

use nix::{
    ifaddrs::getifaddrs,
    sys::socket::{AddressFamily, SockFlag, SockProtocol, SockType, bind, socket},
};

pub use self::line::{Conditions, Line};

/// The address of this namespace.
pub const NEAR: &str = "10.78.0.1";
const FAR: &str = "10.78.0.2";

pub struct Bridge {
    /// From near to far, and from far to near.
    pub lines: [Line; 2],
    /// A process that only keeps the far namespace alive, until its input is closed.
    far_host: Child,
}

impl Bridge {
    /// Call this once, in a network namespace that has only loopback.
    pub fn start(outward: Conditions, inward: Conditions, seed: u64) -> Self {
        let mut far_host = Command::new("unshare")
            .args(["--net", "sh", "-c", "echo; exec cat"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .expect("this needs unshare");
        let output = far_host.stdout.as_mut().unwrap();
        output.read_exact(&mut [0]).expect("unshare failed");

        let far_id = far_host.id();
        // With offloads on, a packet socket would see frames unsplit and without their checksums.
        // The two ends have no addresses, and must not answer for the near host.
        let script = format!(
            r#"PATH=$PATH:/usr/sbin:/sbin
            ip link add near type veth peer name near-end
            ip link add far-end type veth peer name far netns {far_id}
            for end in near-end far-end; do
                ip link set $end arp off addrgenmode none
                ip link set $end up
            done
            host='ethtool --offload $1 tx off >/dev/null
                ip link set $1 addrgenmode none
                ip address add $2/24 dev $1
                ip link set $1 up
                ip link set lo up
                ip route add default via $3'
            sh -ec "$host" sh near {NEAR} {FAR}
            nsenter --net --target {far_id} sh -ec "$host" sh far {FAR} {NEAR}"#
        );
        let status = Command::new("sh").args(["-ec", &script]).status().unwrap();
        assert!(status.success(), "this needs ip, nsenter and ethtool");

        let [near, far] = ["near-end", "far-end"].map(|name| Arc::new(packet_socket(name)));
        let mut random = fastrand::Rng::with_seed(seed);
        let lines = [
            Line::start(near.clone(), far.clone(), outward, random.fork()),
            Line::start(far, near, inward, random.fork()),
        ];
        Self { lines, far_host }
    }

    /// The words that make `nsenter` run a command on the far host.
    pub fn far_host(&self) -> String {
        format!("--net --target {}", self.far_host.id())
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.far_host.wait();
    }
}

/// Reads and writes whole Ethernet frames on an interface.
fn packet_socket(interface: &str) -> OwnedFd {
    let address = getifaddrs()
        .unwrap()
        .filter(|entry| entry.interface_name == interface)
        .find_map(|entry| entry.address?.as_link_addr().copied())
        .unwrap();
    let flags = SockFlag::SOCK_CLOEXEC;
    let protocol = SockProtocol::EthAll;
    let socket = socket(AddressFamily::Packet, SockType::Raw, flags, protocol).unwrap();
    bind(socket.as_raw_fd(), &address).unwrap();
    socket
}
