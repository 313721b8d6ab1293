//! The command line: the list of commands, and the examples that end each one's help.

use std::{env, ffi::OsString, io, io::Write, path::Path, process};

use clap::{CommandFactory, Parser, error::ErrorKind};
use twinwell_formats::fumen::is_fumen;
use twinwell_replay::tool::{DiffCommand, ShrinkCommand, VerifyCommand};

use crate::{
    commands::{
        arena, bot, bot_match, completions, demo, doctor, duel, export, fuzz, host, info, key,
        perft, play, relay, run, seed, share, soak, spectate, watch,
    },
    league::LeagueFlag,
    logging::Purpose,
    output::{is_printable, printable_lines},
};

const EXAMPLES: &str = "\
Examples:
  twinwell                                 open the game
  twinwell host                            wait for a friend on this network
  twinwell duel lunch --relay 10.0.0.5     join them
  twinwell --league league.example.org     open it in a league, for ranked games
  twinwell verify replays                  check a folder of replays
  twinwell export game.twr --to gif        make an animation

Exit status: 0 done; 1 a check failed or a match could not be played; 2 bad usage or unreadable input.";

/// A falling-block duel with rollback netcode and verifiable replays
#[derive(clap::Parser)]
#[command(name = "twinwell", version, after_help = EXAMPLES)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    #[command(flatten)]
    pub(crate) league: LeagueFlag,
    /// A link, a fumen or a replay file, given in a command's place.
    #[arg(skip)]
    pub(crate) to_open: Option<String>,
}

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    #[command(after_help = examples(&["play sprint", "play duel --bot hard --first-to 3"]))]
    Play(play::Play),
    #[command(after_help = examples(&[
        "duel 7F3K-Q9ZD-2MXA-VN08 --name Ember",
        "duel lunch --relay 10.0.0.5 --headless --bot expert",
        "duel --ranked --league league.example.org",
    ]))]
    Duel(duel::Duel),
    #[command(after_help = examples(&["host", "host lunch --first-to 5"]))]
    Host(host::Host),
    #[command(after_help = examples(&["spectate 7F3K-Q9ZD-2MXA-VN08", "spectate lunch --relay 10.0.0.5", "spectate https://league.example.org/live/k3x9q2mf"]))]
    Spectate(spectate::Spectate),
    #[command(after_help = examples(&["relay --listen 0.0.0.0:3536 --web target/web"]))]
    Relay(relay::ServeRelay),
    #[command(after_help = examples(&[
        "doctor",
        "doctor --relay wss://example.org --ice turn:player:PASSWORD@example.org --json",
    ]))]
    Doctor(doctor::Doctor),
    #[command(after_help = examples(&["key", "key --recovery-code > my.key", "key --import my.key"]))]
    Key(key::Key),
    #[command(after_help = examples(&["watch game.twr --frame 1200"]))]
    Watch(watch::Watch),
    #[command(after_help = examples(&[
        "info game.twr",
        "info game.twr --frame 600 --json",
        "info - < game.twr",
        "info v115@vhAAgH",
    ]))]
    Info(info::Info),
    #[command(after_help = examples(&[
        "export game.twr --to link --frame 1200",
        "export game.twr --to gif --frames 600..1200 --out clip.gif",
    ]))]
    Export(export::Export),
    #[command(after_help = examples(&[
        "share game.twr --frame 1200",
        "share --list --league league.example.org",
        "share --delete https://league.example.org/r/k3x9q2mf",
    ]))]
    Share(share::Share),
    #[command(after_help = examples(&[
        "verify game.twr",
        "verify game.twr --signed",
        "verify replays --rollback --junit report.xml",
    ]))]
    Verify(VerifyCommand),
    #[command(after_help = examples(&["diff mine.twr theirs.twr"]))]
    Diff(DiffCommand),
    #[command(after_help = examples(&["fuzz", "fuzz --mode duel --seconds 600 --seed 7", "fuzz replays --json"]))]
    Fuzz(fuzz::Fuzz),
    #[command(after_help = examples(&["shrink crash.twr", "shrink crash.twr --out short.twr --json"]))]
    Shrink(ShrinkCommand),
    #[command(after_help = examples(&["run script.json --out game.twr"]))]
    Run(run::Run),
    #[command(after_help = examples(&[
        "match --bot expert --bot hard --out duel.twr",
        "match --bot classic --mode marathon --frames 36000 --json",
    ]))]
    Match(bot_match::Match),
    #[command(after_help = examples(&[
        "arena --bot expert --bot hard --rounds 40",
        "arena --bot expert --bot 'tbp:./my-bot --fast' --think 5 --json",
    ]))]
    Arena(arena::Arena),
    #[command(after_help = examples(&["bot", "match --bot 'tbp:twinwell bot hard' --bot medium"]))]
    Bot(bot::ServeBot),
    #[command(after_help = examples(&["perft IOL", "perft IOLJSZT --json"]))]
    Perft(perft::Perft),
    #[command(after_help = examples(&["seed 42 --pieces 28"]))]
    Seed(seed::Seed),
    #[command(after_help = examples(&["soak --matches 100 --rtt 400 --loss 10", "soak --chaos --matches 1000"]))]
    Soak(soak::Soak),
    #[command(after_help = examples(&["demo --out demo"]))]
    Demo(demo::Demo),
    #[command(after_help = examples(&[
        "completions bash > ~/.local/share/bash-completion/completions/twinwell",
        "completions fish > ~/.config/fish/completions/twinwell.fish",
    ]))]
    Completions(completions::Completions),
}

impl Arguments {
    /// Reads this program's arguments. For a mistake or `--help`, it prints a message and exits.
    pub(crate) fn parse_or_exit() -> Self {
        let error = match Self::try_parse_words(env::args_os().collect()) {
            Ok(arguments) => return arguments,
            Err(error) => error,
        };
        let is_safe_to_quote = env::args_os().all(|word| is_printable(&word.to_string_lossy()));
        if is_safe_to_quote || !error.use_stderr() {
            error.exit();
        }
        // clap quotes a refused argument as it is, and cannot tell its escape codes from colours.
        let message = printable_lines(&error.render().to_string());
        // There is nowhere to report a failure of standard error.
        let _ = write!(io::stderr(), "{message}");
        process::exit(error.exit_code())
    }

    /// As a positional argument, a link would cost clap's advice on a mistyped command.
    fn try_parse_words(mut words: Vec<OsString>) -> Result<Self, clap::Error> {
        let first = words.get(1).and_then(|word| word.to_str());
        let to_open = first.filter(|word| can_be_opened(word)).map(String::from);
        if to_open.is_some() {
            words.remove(1);
        }
        let mut arguments = Self::try_parse_from(words)?;
        let refuse = |problem| Err(Self::command().error(ErrorKind::ArgumentConflict, problem));
        let own_flag = match &mut arguments.command {
            None => {
                return Ok(Self {
                    to_open,
                    ..arguments
                });
            }
            Some(_) if to_open.is_some() => {
                return refuse("give the link or file after the command");
            }
            Some(Command::Play(command)) => &mut command.league,
            Some(Command::Duel(command)) => &mut command.league,
            Some(Command::Spectate(command)) => &mut command.league,
            Some(Command::Share(command)) => &mut command.league,
            Some(_) if arguments.league.address.is_none() => return Ok(arguments),
            Some(_) => return refuse("--league URL is for play, duel, spectate and share"),
        };
        if own_flag.address.is_none() {
            own_flag.clone_from(&arguments.league);
        }
        Ok(arguments)
    }

    pub(crate) fn logging(&self) -> Purpose {
        match self.command {
            None
            | Some(
                Command::Play(_)
                | Command::Watch(_)
                | Command::Duel(_)
                | Command::Host(_)
                | Command::Spectate(_),
            ) => Purpose::Game,
            Some(Command::Relay(_)) => Purpose::Relay,
            Some(_) => Purpose::Tool,
        }
    }
}

fn can_be_opened(word: &str) -> bool {
    let is_link = ["http://", "https://", "twinwell:"]
        .iter()
        .any(|start| word.starts_with(start));
    let is_code = !word.starts_with('-') && is_fumen(word);
    is_link || is_code || (word.ends_with(".twr") && Path::new(word).is_file())
}

fn examples(commands: &[&str]) -> String {
    let mut text = String::from("Examples:");
    for command in commands {
        text += "\n  twinwell ";
        text += command;
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_ends_its_help_with_examples_that_parse() {
        for command in Arguments::command().get_subcommands() {
            let Some(help) = command.get_after_help() else {
                panic!("{command} has no examples");
            };
            for example in help.to_string().lines().skip(1) {
                let before_redirection = example.split(['<', '>']).next().unwrap();
                let words = shlex::split(before_redirection).unwrap();
                if let Err(error) = Arguments::try_parse_from(words) {
                    // The browser version need not have been built.
                    let lacks_web_folder = error.to_string().contains("cargo xtask web");
                    assert!(lacks_web_folder, "{example}: {error}");
                }
            }
        }
    }
}
