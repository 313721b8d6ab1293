//! The certificate authority that the settings name, for relays and leagues of one's own.

use std::{fmt::Display, fs::File, io, io::Read, path::Path};

use twinwell_netplay::{Address, Error};
use twinwell_settings::Settings;
use twinwell_text::printable_path;

/// A whole system's authorities take a quarter of this.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Makes `address` trust the settings' authority, if they name one.
pub(crate) fn with_own_authority(address: Address, settings: &Settings) -> Result<Address, Error> {
    let (Some(path), Some(pem)) = (settings.certificate_authority(), own_authority(settings)?)
    else {
        return Ok(address);
    };
    address
        .with_certificate_authority(&pem)
        .map_err(|cause| cannot_use(path, cause))
}

/// The PEM file that the settings name, if any. A browser ignores the setting.
pub(crate) fn own_authority(settings: &Settings) -> Result<Option<Vec<u8>>, Error> {
    match settings.certificate_authority() {
        Some(path) if !cfg!(target_family = "wasm") => read_pem(path)
            .map(Some)
            .map_err(|cause| cannot_use(path, cause)),
        _ => Ok(None),
    }
}

fn read_pem(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut limited = File::open(path)?.take(MAX_FILE_BYTES + 1);
    limited.read_to_end(&mut bytes)?;
    if limited.limit() == 0 {
        return Err(io::Error::other("it is over the limit of 1 MiB"));
    }
    // Windows's tools write UTF-16, or a byte order mark.
    Ok(twinwell_text::decode_lossy(&bytes).as_bytes().into())
}

fn cannot_use(path: &Path, cause: impl Display) -> Error {
    Error::BadAddress(format!(
        "cannot use {}, which the setting online.certificate_authority names: {cause}",
        printable_path(path)
    ))
}
