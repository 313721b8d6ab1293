/// Each golden replay's path and contents.
pub const GOLDEN: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/golden.rs"));
