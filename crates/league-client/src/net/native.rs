//! Requests on the desktop. ureq blocks, so each has a thread.

use std::{
    future::poll_fn,
    io,
    sync::{
        Arc, OnceLock,
        mpsc::{self, TryRecvError},
    },
    task::Poll,
    thread,
};

use ureq::{
    Agent, http,
    tls::{Certificate, PemItem, TlsConfig},
};

use crate::network::{Fetch, Request, Response};

pub(super) struct Http {
    authority: Option<Arc<[u8]>>,
    /// Made by the first request's thread, since reading the system's certificates takes frames.
    agent: Arc<OnceLock<Agent>>,
}

impl Http {
    pub(super) fn new(authority: Option<&[u8]>) -> Self {
        Self {
            authority: authority.map(Arc::from),
            agent: Arc::default(),
        }
    }

    pub(super) fn fetch(&self, request: Request) -> Fetch {
        let (agent, authority) = (self.agent.clone(), self.authority.clone());
        let (sender, receiver) = mpsc::channel();
        let started = thread::Builder::new().name("league".into()).spawn(move || {
            let agent = agent.get_or_init(|| new_agent(authority.as_deref()));
            // It fails only if the call has been abandoned.
            let _ = sender.send(exchange(agent, request).map_err(explain));
        });
        if let Err(error) = started {
            return Box::pin(async move { Err(error.to_string()) });
        }
        Box::pin(poll_fn(move |_| match receiver.try_recv() {
            Ok(result) => Poll::Ready(result),
            Err(TryRecvError::Empty) => Poll::Pending,
            Err(TryRecvError::Disconnected) => Poll::Ready(Err("the request was lost".into())),
        }))
    }
}

#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but is far quicker to build"
)]
fn new_agent(authority: Option<&[u8]>) -> Agent {
    let tls = TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .root_certs(authorities(authority).into())
        .build();
    Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        // A league's address must be the one that a sign-in is bound to.
        .max_redirects(0)
        // The websocket uses none, and both must reach the same league.
        .proxy(None)
        .user_agent(concat!("twinwell/", env!("CARGO_PKG_VERSION")))
        .build()
        .new_agent()
}

/// The same that a websocket trusts: the system's, Mozilla's and the player's own.
fn authorities(own: Option<&[u8]>) -> Vec<Certificate<'static>> {
    let system = rustls_native_certs::load_native_certs().certs;
    let mut authorities = Vec::new();
    for der in system
        .iter()
        .chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS)
    {
        authorities.push(Certificate::from_der(der).to_owned());
    }
    for item in ureq::tls::parse_pem(own.unwrap_or_default()) {
        if let Ok(PemItem::Certificate(certificate)) = item {
            authorities.push(certificate);
        }
    }
    authorities
}

fn exchange(agent: &Agent, request: Request) -> Result<Response, ureq::Error> {
    let mut head = http::Request::builder()
        .method(request.method)
        .uri(request.url.as_str());
    if let Some(token) = &request.token {
        head = head.header("authorization", format!("Bearer {token}"));
    }
    let mut bytes = Vec::new();
    if let Some(body) = request.body {
        head = head.header("content-type", body.content_type);
        bytes = body.bytes;
    }
    let configured = agent
        .configure_request(head.body(bytes)?)
        .timeout_global(Some(request.time_limit));

    let mut response = agent.run(configured.build())?;
    let body = response.body_mut().with_config();
    let body = body.limit(request.max_answer_bytes as u64).read_to_vec()?;
    let status = response.status().as_u16();
    Ok(Response { status, body })
}

fn explain(error: ureq::Error) -> String {
    match error {
        ureq::Error::Timeout(_) => "no answer".into(),
        ureq::Error::HostNotFound => "its name has no address".into(),
        ureq::Error::BodyExceedsLimit(bytes) => {
            format!("its answer is over the limit of {} MiB", bytes >> 20)
        }
        ureq::Error::Io(error) => {
            explain_tls(&error).map_or_else(|| error.to_string(), String::from)
        }
        other => other.to_string(),
    }
}

fn explain_tls(error: &io::Error) -> Option<&'static str> {
    use rustls::{CertificateError::UnknownIssuer, Error};

    match error.get_ref()?.downcast_ref()? {
        Error::InvalidMessage(_) => Some("it does not speak TLS; try http://"),
        Error::InvalidCertificate(UnknownIssuer) => Some(
            "its certificate is from an authority that this machine does not trust; \
             name the authority's PEM file in the setting online.certificate_authority",
        ),
        _ => None,
    }
}
