//! The certificate authorities that a player trusts for `wss://` relays, beyond the usual ones.

use crate::Error;

/// The default adds nothing to the system's authorities and the bundled ones.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Trust {
    #[cfg(not(target_family = "wasm"))]
    pub(super) authorities: Vec<rustls::pki_types::TrustAnchor<'static>>,
}

impl Trust {
    /// Reads every certificate in a PEM file. Anything else in it, such as a key, is skipped.
    #[cfg(not(target_family = "wasm"))]
    pub(super) fn from_pem(pem: &[u8]) -> Result<Self, Error> {
        use rustls::pki_types::{CertificateDer, pem::PemObject};

        let mut store = rustls::RootCertStore::empty();
        for (index, certificate) in CertificateDer::pem_slice_iter(pem).enumerate() {
            let is_added = certificate.is_ok_and(|certificate| store.add(certificate).is_ok());
            if !is_added {
                return Err(Error::bad_address(format!(
                    "certificate {} of the certificate authority is damaged",
                    index + 1
                )));
            }
        }
        if store.is_empty() {
            return Err(Error::bad_address(
                "the certificate authority must be in PEM format, \
                 with a line -----BEGIN CERTIFICATE-----",
            ));
        }
        Ok(Self {
            authorities: store.roots,
        })
    }

    #[cfg(target_family = "wasm")]
    pub(super) fn from_pem(_pem: &[u8]) -> Result<Self, Error> {
        Err(Error::bad_address(
            "a page cannot add a certificate authority; add it in the browser's own settings",
        ))
    }
}

/// Leaves out the certificates, which are long.
impl std::fmt::Debug for Trust {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.debug_struct("Trust").finish_non_exhaustive()
    }
}
