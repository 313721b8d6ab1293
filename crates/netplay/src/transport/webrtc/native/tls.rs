//! TLS for `wss://` relays: whom we trust, and what to say when we do not.

use std::sync::{Arc, LazyLock};

use futures_rustls::TlsConnector;
use rustls::{CertificateError, ClientConfig, RootCertStore};

use crate::transport::trust::Trust;

/// The system's authorities, which include an office's own, and Mozilla's, for a system that has
/// none. They are read once, since that blocks the thread that carries matches.
static USUAL_AUTHORITIES: LazyLock<RootCertStore> = LazyLock::new(|| {
    let system = rustls_native_certs::load_native_certs();
    for error in system.errors {
        tracing::debug!(%error, "cannot read some of the system's certificate authorities");
    }
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(system.certs);
    store.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
    store
});

pub(super) fn connector(trust: &Trust) -> TlsConnector {
    let mut authorities = USUAL_AUTHORITIES.clone();
    authorities.extend(trust.authorities.iter().cloned());

    // Left to choose, rustls panics in a program that has two providers compiled in. The WebRTC
    // library names ring too.
    #[allow(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is far quicker to build"
    )]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
        .with_root_certificates(authorities)
        .with_no_client_auth();
    Arc::new(config).into()
}

/// The cause in plain words, if it is a failure of TLS that a player can do something about.
pub(super) fn explain(error: &std::io::Error) -> Option<&'static str> {
    use CertificateError::*;

    let problem = match error.get_ref()?.downcast_ref()? {
        rustls::Error::InvalidCertificate(problem) => problem,
        rustls::Error::InvalidMessage(_) => return Some("it does not speak TLS; try ws://"),
        _ => return None,
    };
    Some(match problem {
        UnknownIssuer | BadSignature => {
            "its certificate is from an authority that this machine does not trust; \
             name the authority's PEM file in the setting online.certificate_authority"
        }
        Expired | ExpiredContext { .. } => {
            "its certificate has expired, or this machine's clock is wrong"
        }
        NotValidYet | NotValidYetContext { .. } => {
            "its certificate is not valid yet, or this machine's clock is wrong"
        }
        NotValidForName | NotValidForNameContext { .. } => "its certificate is for another name",
        // rustls has no variant of its own for this, which `openssl req -x509` makes by default.
        Other(cause) if cause.to_string() == "CaUsedAsEndEntity" => {
            "its certificate is an authority's; a server needs one that is marked CA:FALSE"
        }
        _ => return None,
    })
}
