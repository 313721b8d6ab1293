use clap::CommandFactory;
use twinwell_replay::tool::{DiffCommand, VerifyCommand};

use crate::{
    bots, demo, export, offline, online,
    output::{Outcome, to_stdout},
    relay, soak, window,
};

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
    #[command(after_help = examples(&["play sprint", "play duel --bot hard --first-to 3"]))]
    Play(window::Play),
    #[command(after_help = examples(&[
        "duel 7F3K-Q9ZD-2MXA --name Ember",
        "duel lunch --relay 10.0.0.5 --headless --bot expert",
    ]))]
    Duel(online::Duel),
    #[command(after_help = examples(&["host", "host lunch --first-to 5"]))]
    Host(online::Host),
    #[command(after_help = examples(&["spectate 7F3K-Q9ZD-2MXA", "spectate lunch --relay 10.0.0.5"]))]
    Spectate(online::Spectate),
    #[command(after_help = examples(&["relay --listen 0.0.0.0:3536 --web target/web"]))]
    Relay(relay::Serve),
    #[command(after_help = examples(&["watch game.twr --frame 1200"]))]
    Watch(window::Watch),
    #[command(after_help = examples(&["info game.twr", "info game.twr --frame 600 --json"]))]
    Info(offline::Info),
    #[command(after_help = examples(&[
        "export game.twr --to link --frame 1200",
        "export game.twr --to gif --frames 600..1200 --out clip.gif",
    ]))]
    Export(export::Export),
    #[command(after_help = examples(&[
        "verify game.twr",
        "verify replays --rollback --junit report.xml",
    ]))]
    Verify(VerifyCommand),
    #[command(after_help = examples(&["diff mine.twr theirs.twr"]))]
    Diff(DiffCommand),
    #[command(after_help = examples(&["run script.json --out game.twr"]))]
    Run(offline::Run),
    #[command(after_help = examples(&[
        "match --bot expert --bot hard --out duel.twr",
        "match --bot classic --mode marathon --frames 36000 --json",
    ]))]
    Match(offline::Match),
    #[command(after_help = examples(&[
        "arena --bot expert --bot hard --rounds 40",
        "arena --bot expert --bot 'tbp:./my-bot --fast' --think 5 --json",
    ]))]
    Arena(bots::Arena),
    #[command(after_help = examples(&["bot", "match --bot 'tbp:twinwell bot hard' --bot medium"]))]
    Bot(bots::Serve),
    #[command(after_help = examples(&["perft IOL", "perft IOLJSZT --json"]))]
    Perft(bots::Perft),
    #[command(after_help = examples(&["seed 42 --pieces 28"]))]
    Seed(offline::Seed),
    #[command(after_help = examples(&["soak --matches 100 --rtt 400 --loss 10"]))]
    Soak(soak::Soak),
    #[command(after_help = examples(&["demo --out demo"]))]
    Demo(demo::Demo),
    #[command(after_help = examples(&[
        "completions bash > ~/.local/share/bash-completion/completions/twinwell",
        "completions fish > ~/.config/fish/completions/twinwell.fish",
    ]))]
    Completions(Completions),
}

/// Print a script that lets your shell complete these commands
#[derive(clap::Args)]
pub(crate) struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Outcome {
        // Into memory first, since the generator panics at a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut Arguments::command(),
            "twinwell",
            &mut script,
        );
        to_stdout(|out| out.write_all(&script))
    }
}

fn examples(commands: &[&str]) -> String {
    commands.iter().fold("Examples:".into(), |text, command| {
        text + "\n  twinwell " + command
    })
}

#[test]
fn every_command_ends_its_help_with_examples_that_parse() {
    use clap::Parser;
    for command in Arguments::command().get_subcommands() {
        let help = command
            .get_after_help()
            .unwrap_or_else(|| panic!("{command}"))
            .to_string();
        for example in help.lines().skip(1) {
            let example = example.split(" > ").next().unwrap();
            // Quotes hold one word.
            let parts = example.split('\'').enumerate();
            let words = parts.flat_map(|(index, part)| match index % 2 {
                0 => part.split_whitespace().collect(),
                _ => vec![part],
            });
            let refusal = Arguments::try_parse_from(words)
                .err()
                .map(|error| error.to_string());
            // The browser version need not have been built.
            assert_eq!(
                refusal.filter(|it| !it.contains("cargo xtask web")),
                None,
                "{example}"
            );
        }
    }
}
