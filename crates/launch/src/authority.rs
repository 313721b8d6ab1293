//! The certificate authority that the settings name, for `wss://` relays of one's own.

use std::{fs::File, io::Read, path::Path};

use twinwell_netplay::{Address, Error};
use twinwell_settings::Settings;
use twinwell_text::printable_path;

/// A whole system's authorities take a quarter of this.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// Makes `address` trust the settings' authority, if they name one. A browser ignores the setting.
pub(crate) fn with_own_authority(address: Address, settings: &Settings) -> Result<Address, Error> {
    let Some(path) = settings.certificate_authority() else {
        return Ok(address);
    };
    if cfg!(target_family = "wasm") {
        return Ok(address);
    }
    trust_file(address, path).map_err(|cause| {
        Error::BadAddress(format!(
            "cannot use {}, which the setting online.certificate_authority names: {cause}",
            printable_path(path)
        ))
    })
}

fn trust_file(address: Address, path: &Path) -> Result<Address, Box<dyn std::error::Error>> {
    let mut bytes = Vec::new();
    let mut limited = File::open(path)?.take(MAX_FILE_BYTES + 1);
    limited.read_to_end(&mut bytes)?;
    if limited.limit() == 0 {
        return Err("it is over the limit of 1 MiB".into());
    }
    // Windows's tools write UTF-16, or a byte order mark.
    let pem = twinwell_text::decode_lossy(&bytes);
    Ok(address.with_certificate_authority(pem.as_bytes())?)
}
