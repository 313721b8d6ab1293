use twinwell_replay::internal::{DiffCommand, VerifyCommand};

use crate::{demo, export, offline, online, relay, soak, window};

const EXAMPLES: &str = "\
Examples:
  twinwell                                 open the game
  twinwell host                            wait for a friend on this network
  twinwell duel lunch --relay 10.0.0.5     join them
  twinwell verify replays                  check a folder of replays
  twinwell export game.twr --to gif        make an animation

Exit status: 0 done; 1 a check failed or a match could not be played; 2 bad usage or unreadable input.";

/// A falling-block duel with rollback netcode and verifiable replays
#[derive(clap::Parser)]
#[command(name = "twinwell", version, after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Play(window::Play),
    Duel(online::Duel),
    Host(online::Host),
    Spectate(online::Spectate),
    Relay(relay::Serve),
    Watch(window::Watch),
    Info(offline::Info),
    Export(export::Export),
    Verify(VerifyCommand),
    Diff(DiffCommand),
    Run(offline::Run),
    Match(offline::Match),
    Seed(offline::Seed),
    Soak(soak::Soak),
    Demo(demo::Demo),
}
