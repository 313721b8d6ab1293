//! Tests that reach inside the crate.
