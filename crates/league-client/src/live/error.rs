//! Why a live client has stopped.

use twinwell_league_api::http::Problem;
use twinwell_text::printable_start;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum LiveError {
    #[error("cannot reach the league: {0}")]
    Unreachable(String),
    /// If the code is `signed_out`, sign in again and start afresh.
    #[error("{message}")]
    Refused { code: String, message: String },
    #[error("the league sent {0}; it may run another version")]
    Unsound(&'static str),
}

impl From<Problem> for LiveError {
    fn from(problem: Problem) -> Self {
        Self::Refused {
            code: printable_start(&problem.code),
            message: twinwell_text::printable(&problem.message),
        }
    }
}
