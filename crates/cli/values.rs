//! Parsers for the values of flags. Each error says which values are accepted.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs},
    ops::{Range, RangeInclusive},
    path::PathBuf,
};

use clap::builder::TypedValueParser;
use twinwell_launch::Hosting;
use twinwell_netplay::tool::values::number;
pub(crate) use twinwell_netplay::tool::values::{milliseconds, percent, seconds, seed};
use twinwell_play::Header;
use twinwell_relay::DEFAULT_PORT;
use twinwell_sim::{Kicks, Mode};

/// The default of `--listen`: every interface, on the usual port.
pub(crate) const ANY_ADDRESS: &str = "0.0.0.0:3536";

const IMAGE_SIDE_PX: RangeInclusive<u32> = 64..=8192;

pub(crate) fn pps(text: &str) -> Result<f64, String> {
    number(text, 0.05..=1000.0, "pieces a second")
}

/// How fast or slow a clock runs, as a share from -0.1 to 0.1.
pub(crate) fn skew(text: &str) -> Result<f64, String> {
    let percent = number(text.trim_end_matches('%'), -10.0..=10.0, "a percentage")?;
    Ok(percent / 100.0)
}

pub(crate) fn first_to() -> impl TypedValueParser<Value = u8> {
    clap::value_parser!(u8).range(1..=99)
}

pub(crate) fn mode(text: &str) -> Result<Mode, String> {
    for &mode in Mode::ALL.iter() {
        if mode.name().eq_ignore_ascii_case(text.trim()) {
            return Ok(mode);
        }
    }
    let names: Vec<_> = Mode::ALL.iter().map(|mode| mode.name()).collect();
    Err(format!("the modes are {}", names.join(", ")))
}

/// The same names as in a script.
pub(crate) fn kicks(text: &str) -> Result<Kicks, &'static str> {
    let name = text.trim().to_lowercase();
    serde_json::from_value(name.into()).map_err(|_| "the kicks are srs+ and srs")
}

pub(crate) fn name(text: &str) -> Result<String, String> {
    if twinwell_settings::Name::is_blank(text) {
        return Err("a name cannot be empty".into());
    }
    let limit = Header::MAX_NAME_BYTES;
    if text.len() > limit {
        return Err(format!("a name takes at most {limit} bytes"));
    }
    Ok(text.into())
}

/// `A..B` holds A and not B. Either may be left out.
pub(crate) fn frames(text: &str) -> Result<Range<u32>, &'static str> {
    const EXPECTED: &str = "expected A..B with A below B, such as 600..1200";
    let bound = |text: &str, if_left_out: u32| match text.trim() {
        "" => Ok(if_left_out),
        digits => digits.parse().map_err(|_| EXPECTED),
    };

    let (start, end) = text.split_once("..").ok_or(EXPECTED)?;
    let frames = bound(start, 0)?..bound(end, u32::MAX)?;
    if frames.is_empty() {
        return Err(EXPECTED);
    }
    Ok(frames)
}

/// An image's width and height in pixels.
pub(crate) fn size(text: &str) -> Result<[u32; 2], &'static str> {
    const EXPECTED: &str = "expected WIDTHxHEIGHT, each from 64 to 8192, such as 1280x720";
    let side = |text: &str| match text.trim().parse() {
        Ok(pixels) if IMAGE_SIDE_PX.contains(&pixels) => Ok(pixels),
        _ => Err(EXPECTED),
    };

    let (width, height) = text.split_once(['x', 'X']).ok_or(EXPECTED)?;
    Ok([side(width)?, side(height)?])
}

/// An address, a port, or both.
pub(crate) fn listen(text: &str) -> Result<SocketAddr, &'static str> {
    const EXPECTED: &str = "expected an address and port, such as 0.0.0.0:3536";
    if let Ok(address) = text.parse::<IpAddr>() {
        return Ok((address, DEFAULT_PORT).into());
    }
    if let Ok(port) = text.trim_start_matches(':').parse::<u16>() {
        return Ok((Ipv4Addr::UNSPECIFIED, port).into());
    }
    // A name such as `localhost` may have several addresses. IPv4 sorts first.
    let addresses = text.to_socket_addrs().map_err(|_| EXPECTED)?;
    addresses.min().ok_or(EXPECTED)
}

pub(crate) fn web_folder(text: &str) -> Result<PathBuf, &'static str> {
    let folder = PathBuf::from(text);
    if !Hosting::is_web_folder(&folder) {
        return Err(
            "it is not a folder with the browser version; `cargo xtask web` builds target/web",
        );
    }
    Ok(folder)
}
