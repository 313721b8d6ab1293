//! Tests whether online play will work from this machine, and says what to do if not.
//!
//! This file runs the tests, all at once and in the background. `findings` holds their results,
//! `checks` words each of them, and `verdict` what they mean together. `report` is what is shown.

mod checks;
mod findings;
mod matchbox;
mod report;
#[cfg(all(test, not(target_family = "wasm")))]
mod tests;
mod verdict;

use futures::{
    FutureExt, StreamExt,
    channel::{
        mpsc::{TryRecvError, UnboundedReceiver, UnboundedSender, unbounded},
        oneshot,
    },
    future::select,
    stream::FuturesUnordered,
};

use self::findings::{Finding, Findings};
pub use self::report::{Check, Report, Status, Verdict};
use super::{
    nostr,
    platform::{self, Runner},
    task::post,
};
use crate::{Address, Error, transport::relays::Relays};

/// A test of the relays and ICE servers of an [`Address`], judged for its choice of route.
/// Dropping it stops the test.
pub struct Doctor {
    findings: Findings,
    results: UnboundedReceiver<Finding>,
    /// Must be dropped before `runner`, which waits for the task that this stops.
    _stop_on_drop: oneshot::Sender<()>,
    runner: Runner,
}

impl Doctor {
    /// A matchbox relay is asked for the address's room, so give it a new code.
    pub fn start(address: &Address) -> Result<Self, Error> {
        let findings = Findings::new(address, platform::check_webrtc_is_available().err());
        let (result_sender, results) = unbounded();
        let (stop_on_drop, stopped) = oneshot::channel();
        let address = address.clone();
        let runner = Runner::start("twinwell-doctor", move || async move {
            select(run(&address, result_sender).boxed_local(), stopped).await;
        })?;
        Ok(Self {
            findings,
            results,
            _stop_on_drop: stop_on_drop,
            runner,
        })
    }

    /// What is known so far. Within 10 seconds, the report has a verdict.
    pub fn poll(&mut self) -> Result<Report, Error> {
        self.runner.run_due_work();
        loop {
            match self.results.try_recv() {
                Ok(finding) => self.findings.add(finding),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Closed) => match self.runner.take_failure() {
                    Some(error) => return Err(error),
                    None => break,
                },
            }
        }
        Ok(Report {
            checks: checks::list(&self.findings),
            verdict: self
                .findings
                .are_complete()
                .then(|| verdict::judge(&self.findings)),
        })
    }
}

async fn run(address: &Address, results: UnboundedSender<Finding>) {
    let mut tests = FuturesUnordered::new();
    match &address.relays {
        Relays::Matchbox(url) => {
            let test = matchbox::probe(url, address);
            tests.push(test.map(|result| Finding::Relay(0, result)).boxed_local());
        }
        Relays::Nostr(urls) => {
            for (index, url) in urls.iter().enumerate() {
                let test = nostr::probe(url, &address.trust);
                tests.push(
                    test.map(move |result| Finding::Relay(index, result))
                        .boxed_local(),
                );
            }
        }
    }

    let ice = &address.ice;
    let stun = async { Finding::Stun(platform::probe_stun(&ice.stun_urls()).await) };
    tests.push(stun.boxed_local());
    if let Some(login) = &ice.login {
        for (index, url) in ice.turn_urls().into_iter().enumerate() {
            let turn = async move { Finding::Turn(index, platform::probe_turn(&url, login).await) };
            tests.push(turn.boxed_local());
        }
    }

    while let Some(finding) = tests.next().await {
        post(&results, finding);
    }
}
