//! `twinwell verify`: the command that every game gets, with a check of the garbage holes.

use std::process::ExitCode;

use twinwell_analysis::HoleCheck;
use twinwell_play::Replay;
use twinwell_replay::{
    signing::Signatures,
    tool::{Draws, VerifyCommand},
};

pub(crate) fn run(command: &VerifyCommand) -> ExitCode {
    command.run_checking(check_holes)
}

fn check_holes(replay: &Replay, signatures: &Signatures) -> Draws {
    let check = HoleCheck::of(replay, signatures);
    let text = check.to_string();
    match check {
        HoleCheck::NoHoles => Draws::None,
        HoleCheck::Right => Draws::Right(text),
        HoleCheck::Unchecked { .. } => Draws::Unchecked(text),
        HoleCheck::Wrong { frame, .. } => Draws::Wrong {
            kind: "hole",
            frame,
            problem: text,
        },
    }
}
