//! `cargo xtask`: the project's chores.

mod bless;
mod cross;
mod fuzz;
mod toolchain;
mod web;
mod workspace;

use clap::Parser;

/// Twinwell's chores.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Remake the golden replays and the reference screens
    Bless {
        /// Remake only these
        only: Option<bless::Kind>,
    },
    /// Verify the golden replays on other processors
    Cross,
    /// Fuzz the parsers, with cargo-fuzz
    Fuzz {
        /// Fuzz only this one
        target: Option<fuzz::Target>,
        /// How long to fuzz each
        #[arg(long, default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
        seconds: u32,
    },
    /// Build the browser version into target/web
    Web,
    /// Run clippy on the browser version
    WebLint,
}

fn main() -> anyhow::Result<()> {
    match Chore::parse() {
        Chore::Bless { only } => bless::run(only),
        Chore::Cross => cross::run(),
        Chore::Fuzz { target, seconds } => fuzz::run(target, seconds),
        Chore::Web => web::build(),
        Chore::WebLint => web::lint(),
    }
}
