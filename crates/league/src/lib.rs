//! The league server.
