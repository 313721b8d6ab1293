//! Why a call to a league failed. The text in it is safe to show.

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("cannot reach the league at {host}: {cause}")]
    Unreachable { host: String, cause: String },
    #[error("{host} does not answer as a Twinwell league does ({cause}); check its address")]
    NotALeague { host: String, cause: String },
    /// The league has said no. Its `code` is for programs.
    #[error("{message}")]
    Refused { code: String, message: String },
    #[error("the league plays {0} version of Twinwell than this one")]
    OtherVersion(&'static str),
}

impl Error {
    pub fn has_code(&self, wanted: &str) -> bool {
        matches!(self, Self::Refused { code, .. } if code == wanted)
    }

    /// Whether another name would do.
    pub fn is_about_name(&self) -> bool {
        self.has_code("name_taken") || self.has_code("bad_name")
    }
}
