//! TLS for `wss://` relays: whom we trust, and what to say when we do not.

use std::sync::{Arc, LazyLock};

use futures_rustls::TlsConnector;
use rustls::{CertificateError, ClientConfig, RootCertStore, crypto::CryptoProvider};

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

    let config = ClientConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()
        .expect("ring supports the default versions")
        .with_root_certificates(authorities)
        .with_no_client_auth();
    Arc::new(config).into()
}

/// Left to choose, rustls panics in a program that has two providers compiled in. The WebRTC
/// library names ring too.
#[allow(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but is far quicker to build"
)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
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

#[cfg(test)]
mod tests {
    use std::{net::TcpListener, thread};

    use async_tungstenite::tungstenite;
    use futures::executor::block_on;
    use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, KeyPair};
    use rustls::{ServerConfig, ServerConnection, StreamOwned, pki_types::PrivateKeyDer};

    use super::*;
    use crate::transport::webrtc::{dial::dial, websocket::Frame};

    type Authority = CertifiedIssuer<'static, KeyPair>;

    fn authority() -> Authority {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap()
    }

    fn certificate_for(name: &str) -> CertificateParams {
        CertificateParams::new([name.to_owned()]).unwrap()
    }

    /// Connects to a server that has this certificate, and returns the server's first message.
    fn visit(
        params: CertificateParams,
        issuer: &Authority,
        trust: &Trust,
    ) -> Result<String, String> {
        let key = KeyPair::generate().unwrap();
        let chain = vec![params.signed_by(&key, issuer).unwrap().into()];
        let config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(chain, PrivateKeyDer::Pkcs8(key.serialize_der().into()));
        let connection = ServerConnection::new(config.unwrap().into()).unwrap();

        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("wss://{}", listener.local_addr().unwrap());
        thread::spawn(move || {
            let stream = StreamOwned::new(connection, listener.accept().unwrap().0);
            if let Ok(mut socket) = tungstenite::accept(stream) {
                socket.send("hello".into()).unwrap();
                while socket.read().is_ok() {}
            }
        });
        block_on(async {
            match dial(&url.parse().unwrap(), trust).await?.receive().await {
                Ok(Frame::Text(text)) => Ok(text),
                _ => panic!("the server sent no text"),
            }
        })
    }

    fn trusting(authority: &Authority) -> Trust {
        Trust::from_pem(authority.pem().as_bytes()).unwrap()
    }

    #[test]
    fn a_private_authority_is_trusted_only_if_it_is_named() {
        let (ours, other) = (authority(), authority());
        let visit = |trust| visit(certificate_for("127.0.0.1"), &ours, &trust);
        assert_eq!(visit(trusting(&ours)).unwrap(), "hello");
        for trust in [Trust::default(), trusting(&other)] {
            let cause = visit(trust).unwrap_err();
            assert!(cause.ends_with("online.certificate_authority"), "{cause}");
        }
        // rustls installs a default whenever it is left to choose, which is where it can panic.
        assert!(CryptoProvider::get_default().is_none());
    }

    #[test]
    fn a_trusted_authority_does_not_excuse_a_bad_certificate() {
        let mut expired = certificate_for("127.0.0.1");
        expired.not_after = rcgen::date_time_ymd(2001, 1, 1);
        let mut of_authority = certificate_for("127.0.0.1");
        of_authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);

        let issuer = authority();
        for (params, problem) in [
            (certificate_for("example.org"), "another name"),
            (expired, "has expired"),
            (of_authority, "CA:FALSE"),
        ] {
            let cause = visit(params, &issuer, &trusting(&issuer)).unwrap_err();
            assert!(cause.contains(problem), "{cause}");
        }
    }

    #[test]
    fn a_file_with_no_sound_certificate_is_refused() {
        let damaged = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----";
        for (pem, problem) in [("", "PEM format"), (damaged, "is damaged")] {
            let error = Trust::from_pem(pem.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(problem), "{error}");
        }
    }
}
