//! The `diff` command. `input.rs` reads each side, and `compare.rs` finds where they part.

mod compare;
mod input;

use std::process::ExitCode;

use twinwell_core::Simulation;

use self::{
    compare::{Finding, Names, Relation, compare_moments, compare_peers, compare_replays},
    input::{Input, moments_like, peer_moments},
};
use super::output::{Status, exit_code, print_json, print_line};
use crate::{Ending, Source, source::check_stdin_is_named_once};

/// Name the first frame and fields in which two replays, traces or desync reports differ
#[derive(clap::Args)]
pub struct DiffCommand {
    /// A replay, link, trace or desync report, or - for standard input
    #[arg(value_name = "A")]
    left: Source,
    /// Another. Leave it out to compare the peers in one desync report
    #[arg(value_name = "B")]
    right: Option<Source>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl DiffCommand {
    /// Runs the command for a game.
    pub fn run<G: Simulation>(&self) -> ExitCode {
        exit_code(self.try_run::<G>())
    }

    fn try_run<G: Simulation>(&self) -> Result<Status, String> {
        let finding = self.compare::<G>()?;
        if self.json {
            print_json(&serde_json::json!(finding))?;
        } else {
            print_line(&finding.message)?;
            for field in &finding.fields {
                print_line(format!("  {field}"))?;
            }
        }
        match finding.result {
            Relation::Identical => Ok(Status::Passed),
            Relation::Prefix | Relation::Different => Ok(Status::CheckFailed),
        }
    }

    fn compare<G: Simulation>(&self) -> Result<Finding, String> {
        check_stdin_is_named_once([&self.left].into_iter().chain(&self.right))?;
        let mut left = Input::<G>::open(&self.left)?;

        let has_one_source = self.right.as_ref().is_none_or(|right| *right == self.left);
        if has_one_source && let Input::DesyncReport(peers) = &left {
            return compare_peers(peers);
        }
        let Some(right_source) = &self.right else {
            return Err("give two files to compare, or one desync report".into());
        };
        let mut right = Input::<G>::open(right_source)?;

        let names = Names {
            left: self.left.to_string(),
            right: right_source.to_string(),
        };
        if let (Input::Replay(left), Input::Replay(right)) = (&left, &right) {
            let mut finding = compare_replays(left, right, &names)?;
            if left.ending() == Some(Ending::Desync)
                && matches!(finding.result, Relation::Identical)
            {
                finding.message +=
                    "; the peers' states differed, so give `diff` the match's desync report";
            }
            return Ok(finding);
        }
        // A large state is in neither report, but each says how the other peer's differed.
        if let (Input::DesyncReport(ours), Input::DesyncReport(theirs)) = (&left, &right)
            && let ([writer, others @ ..], [other_writer, ..]) = (&ours[..], &theirs[..])
            && let Some(copy) = others.iter().find(|view| view.seat == other_writer.seat)
            && copy
                .moments
                .iter()
                .any(|moment| !moment.differences.is_empty())
        {
            return compare_moments(peer_moments(writer), peer_moments(copy), &names);
        }
        match (&mut left, &mut right) {
            (Input::DesyncReport(peers), Input::Replay(replay)) if !peers.is_empty() => {
                compare_moments(
                    peer_moments(&peers[0]),
                    moments_like(&peers[0], replay),
                    &names,
                )
            }
            (Input::Replay(replay), Input::DesyncReport(peers)) if !peers.is_empty() => {
                compare_moments(
                    moments_like(&peers[0], replay),
                    peer_moments(&peers[0]),
                    &names,
                )
            }
            _ => compare_moments(left.moments(), right.moments(), &names),
        }
    }
}
