//! What the operator of a relay can choose.

use std::path::PathBuf;

pub const DEFAULT_PORT: u16 = 3536;
pub const DEFAULT_MAX_CONNECTIONS: u32 = 20_000;

#[derive(Clone)]
pub struct Options {
    pub max_connections: u32,
    /// A folder of static files to serve beside the rooms.
    pub web: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            max_connections: DEFAULT_MAX_CONNECTIONS,
            web: None,
        }
    }
}
