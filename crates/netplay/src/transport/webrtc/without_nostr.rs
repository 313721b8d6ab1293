//! Takes the place of `nostr` in a build without that feature. It contacts nobody, and says why.

use futures::channel::mpsc::{UnboundedReceiver, UnboundedSender};
use url::Url;

use super::{
    probe::WorkingRelay,
    signal::{RelayEvent, RelayRequest},
};
use crate::{Address, Error, transport::trust::Trust};

const NOT_BUILT: &str = "this build cannot use Nostr relays; name a Twinwell relay, \
                         or turn on the feature \"nostr\" of twinwell-netplay";

pub(super) async fn run(
    _urls: &[Url],
    _address: &Address,
    _requests: UnboundedReceiver<RelayRequest>,
    _events: UnboundedSender<RelayEvent>,
) -> Error {
    Error::bad_address(NOT_BUILT)
}

pub(super) async fn probe(_url: &Url, _trust: &Trust) -> Result<WorkingRelay, String> {
    Err(NOT_BUILT.into())
}
