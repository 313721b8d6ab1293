//! The `twinwell-league` command.

fn main() {}
