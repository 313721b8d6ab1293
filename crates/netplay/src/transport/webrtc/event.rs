//! What one WebRTC connection reports, in the same form on both platforms.

use super::signal::Signal;
use crate::Channel;

pub(super) enum ConnectionEvent {
    /// This must reach the other end, through the relay.
    Signal(Signal),
    /// Both data channels are open. It may be reported twice.
    Opened,
    Packet(Channel, Vec<u8>),
    /// The connection failed or was closed. It may be reported twice.
    Closed,
}
