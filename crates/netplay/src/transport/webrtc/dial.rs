//! Opens a websocket to either kind of relay, within a time limit that neither platform has itself.

use futures::{FutureExt, select};
use url::Url;

use super::{
    platform::{Socket, sleep},
    websocket::excerpt,
};
use crate::{
    timer::Timer,
    transport::{relays, trust::Trust},
};

/// The cause that is given for a relay that stays silent.
pub(super) const NO_ANSWER: &str = "no answer";

/// The error is the cause, as a message shows it.
pub(super) async fn dial(url: &Url, trust: &Trust) -> Result<Socket, String> {
    tracing::debug!(relay = relays::log_name(url), "connecting to a relay");
    select! {
        connected = Socket::connect(url, trust).fuse() => connected.map_err(|cause| excerpt(&cause)),
        () = sleep(Timer::RelayAnswer.duration()) => Err(NO_ANSWER.into()),
    }
}
