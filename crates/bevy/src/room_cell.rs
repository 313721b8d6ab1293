//! Lets a room be a Bevy resource, which must be `Send` and `Sync`.
//!
//! On the desktop a room is `Send`. Handing it out only through `&mut` makes it `Sync` as well.
//! A browser's transport holds JavaScript objects and is neither, but there Bevy has one thread.

use twinwell_netplay::{Room, Transport};

use crate::Game;

/// The transport of an [`Online`](crate::Online) room.
#[cfg(not(target_family = "wasm"))]
pub type AnyTransport = Box<dyn Transport + Send>;
/// The transport of an [`Online`](crate::Online) room.
#[cfg(target_family = "wasm")]
pub type AnyTransport = Box<dyn Transport>;

#[cfg(not(target_family = "wasm"))]
type Cell<T> = bevy_platform::cell::SyncCell<T>;
#[cfg(target_family = "wasm")]
type Cell<T> = send_wrapper::SendWrapper<T>;

pub(crate) struct RoomCell<G: Game>(Cell<Room<G, AnyTransport>>);

impl<G: Game> RoomCell<G> {
    pub(crate) fn new(room: Room<G, AnyTransport>) -> Self {
        Self(Cell::new(room))
    }

    pub(crate) fn get(&mut self) -> &mut Room<G, AnyTransport> {
        #[cfg(not(target_family = "wasm"))]
        return self.0.get();
        #[cfg(target_family = "wasm")]
        return &mut self.0;
    }
}
