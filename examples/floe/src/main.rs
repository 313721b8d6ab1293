//! Floe's command line. Each way of playing is the same app with another resource in it.

mod online;
mod record;
mod window;

use std::{error::Error, ffi::OsString, path::PathBuf, process::ExitCode};

use clap::{Args, Parser};
use floe::{Floe, Humans, Rules, SEATS};
use twinwell_bevy::{LocalMatch, Playback};
use twinwell_replay::{Header, Source};

/// Shove the other pucks off the ice
#[derive(Parser)]
#[command(
    after_help = "It also has the commands of any Twinwell game, such as `verify` and `fuzz`."
)]
enum Command {
    /// Play on this machine, against each other or the CPU
    Play {
        #[command(flatten)]
        options: Options,
        /// How many CPU players to start with
        #[arg(long, default_value_t = 2)]
        cpus: u8,
    },
    /// Play or spectate online. Anyone may come or go in mid-match
    Online {
        #[command(flatten)]
        options: Options,
        #[command(flatten)]
        entry: online::Entry,
    },
    /// Watch a replay
    Watch { replay: Source },
    /// Record CPU players who come and go, with no window. It made the golden replay
    Record { file: PathBuf },
    #[command(external_subcommand)]
    Tool(Vec<OsString>),
}

#[derive(Args)]
struct Options {
    /// How many people share the keyboard. With 0, the CPU plays for you
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u8).range(0..=2))]
    humans: u8,
    /// How long the match lasts
    #[arg(long, default_value_t = 90)]
    seconds: u16,
    /// Where replays are saved
    #[arg(long, value_name = "FOLDER", default_value = "floe-replays")]
    out: PathBuf,
}

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<ExitCode, Box<dyn Error>> {
    let mut app = floe::app();
    match command {
        Command::Play { options, cpus } => {
            let players = usize::from(options.humans) + usize::from(cpus);
            if players > SEATS {
                return Err(format!("there are {SEATS} seats, but {players} players").into());
            }
            let mut header = Header::<Floe>::new(options.rules(), fastrand::u32(..));
            header.empty_seats = (players..SEATS).collect();
            app.insert_resource(Humans(options.humans.into()))
                .insert_resource(LocalMatch::new(header)?.saving_in(options.out));
        }
        Command::Online { options, entry } => {
            let online = entry.enter(options.rules(), options.humans)?;
            app.insert_resource(Humans(options.humans.into()))
                .insert_resource(online.saving_in(options.out));
        }
        Command::Watch { replay } => {
            let opened = replay
                .open::<Floe>()
                .map_err(|error| format!("{replay}: {error}"))?;
            let mut playback = Playback::new(opened.replay);
            playback.seek(opened.frame.unwrap_or(0));
            app.insert_resource(playback);
        }
        Command::Record { file } => {
            record::come_and_go(app)?.save(file)?;
            return Ok(ExitCode::SUCCESS);
        }
        Command::Tool(arguments) => {
            let arguments = std::iter::once("floe".into()).chain(arguments);
            return Ok(twinwell_netplay::tool::run::<Floe>(arguments));
        }
    }
    window::show(app).map_err(|error| format!("cannot show the window: {error:?}"))?;
    Ok(ExitCode::SUCCESS)
}

impl Options {
    fn rules(&self) -> Rules {
        Rules {
            seconds: self.seconds,
        }
    }
}
