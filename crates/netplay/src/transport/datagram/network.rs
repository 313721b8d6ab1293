//! All that a game must supply to play over a network of its own.

use std::fmt::Debug;

use serde::{Serialize, de::DeserializeOwned};

/// A network that carries datagrams of up to 1,200 bytes, such as Steam's or a console's.
///
/// It may lose, repeat and reorder them, but must not change them. No method may block.
/// [`DatagramTransport`](crate::DatagramTransport) makes a [`Transport`](crate::Transport) of it.
pub trait Datagrams {
    /// Where a peer is reached, such as its Steam id. Peers tell each other the addresses that they
    /// know, and only one peer can be at an address at a time.
    type Address: Clone + Eq + Debug + Serialize + DeserializeOwned;

    /// Sends a datagram, or drops it if that cannot be done now.
    fn send(&mut self, to: &Self::Address, datagram: &[u8]);

    /// The next datagram that has arrived, and who sent it.
    fn receive(&mut self) -> Option<(Self::Address, Vec<u8>)>;

    /// Where to try a peer that `introducer` says is at `address`. `None` means nowhere.
    ///
    /// Implement it to keep to the members of a lobby, or if an address depends on who uses it.
    fn locate(&self, address: Self::Address, _introducer: &Self::Address) -> Option<Self::Address> {
        Some(address)
    }
}
