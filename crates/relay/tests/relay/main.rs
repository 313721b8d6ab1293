//! A real relay on loopback, with plain websocket and HTTP clients.

mod carrying;
mod client;
mod keyed;
mod limits;
mod plain;
