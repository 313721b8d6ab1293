//! Every reason for which the relay turns a client away, or closes its connection.

use axum::extract::ws::close_code;

/// Close codes from 4000 up are for applications to define.
const OTHER_VERSION: u16 = 4001;
const REPLACED: u16 = 4002;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    RelayFull,
    AddressFull,
    RoomFull,
    /// A plain client met a keyed one.
    ClientIsOlder,
    /// A keyed client came to a room of plain ones.
    RoomIsOlder,
    /// The same key has entered the room again.
    Replaced,
    TooManyMessages,
    TooManyBytes,
    BadMessage,
    BadPacket,
    NotMatchbox,
    Idle,
    NotReading,
    ShuttingDown,
}

impl Refusal {
    /// What the client is told.
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::RelayFull => "the relay is full",
            Self::AddressFull => "too many connections from your address",
            Self::RoomFull => "the room is full",
            Self::ClientIsOlder => {
                "the other side runs another version (protocol 2; this one has 1); update Twinwell"
            }
            Self::RoomIsOlder => "the other side runs another version (protocol 1)",
            Self::Replaced => "a newer connection has taken this one's place",
            Self::TooManyMessages => "too many messages",
            Self::TooManyBytes => "too many bytes",
            Self::BadMessage => "a message was malformed or over 16 KiB",
            Self::BadPacket => "a packet was malformed or over 66,000 bytes",
            Self::NotMatchbox => "not a matchbox message",
            Self::Idle => "idle for too long",
            Self::NotReading => "not reading its messages",
            Self::ShuttingDown => "the relay is shutting down",
        }
    }

    pub(crate) fn close_code(self) -> u16 {
        match self {
            Self::RelayFull | Self::AddressFull | Self::RoomFull => close_code::AGAIN,
            Self::ClientIsOlder | Self::RoomIsOlder => OTHER_VERSION,
            Self::Replaced => REPLACED,
            Self::TooManyMessages | Self::TooManyBytes | Self::Idle | Self::NotReading => {
                close_code::POLICY
            }
            Self::BadMessage | Self::BadPacket => close_code::SIZE,
            Self::NotMatchbox => close_code::INVALID,
            Self::ShuttingDown => close_code::AWAY,
        }
    }

    /// Its name in `/metrics`.
    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::RelayFull => "relay_full",
            Self::AddressFull => "address_full",
            Self::RoomFull => "room_full",
            Self::ClientIsOlder | Self::RoomIsOlder => "other_version",
            Self::Replaced => "replaced",
            Self::TooManyMessages => "too_many_messages",
            Self::TooManyBytes => "too_many_bytes",
            Self::BadMessage | Self::BadPacket | Self::NotMatchbox => "bad_message",
            Self::Idle => "idle",
            Self::NotReading => "not_reading",
            Self::ShuttingDown => "shutting_down",
        }
    }
}
