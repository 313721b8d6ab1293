//! Parsers for the values of flags. Each refusal says what would do.

use std::{
    net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs},
    ops::{Range, RangeInclusive},
    time::Duration,
};

use twinwell_play::Header;
use twinwell_relay::DEFAULT_PORT;
use twinwell_sim::{Kicks, Mode};

fn number(text: &str, range: RangeInclusive<f64>, what: &str) -> Result<f64, String> {
    let number = text
        .trim()
        .parse()
        .ok()
        .filter(|number| range.contains(number));
    number.ok_or(format!(
        "expected {what} from {} to {}",
        range.start(),
        range.end()
    ))
}

pub(crate) fn seed(text: &str) -> Result<u32, &'static str> {
    text.trim()
        .parse()
        .map_err(|_| "a seed is a whole number from 0 to 4294967295")
}

pub(crate) fn pps(text: &str) -> Result<f64, String> {
    number(text, 0.05..=1000.0, "pieces a second")
}

pub(crate) fn milliseconds(text: &str) -> Result<Duration, String> {
    number(text.trim_end_matches("ms"), 0.0..=10_000.0, "milliseconds")
        .map(|ms| Duration::from_secs_f64(ms / 1000.0))
}

pub(crate) fn seconds(text: &str) -> Result<Duration, String> {
    number(text.trim_end_matches('s'), 0.0..=3600.0, "seconds").map(Duration::from_secs_f64)
}

/// As a share from 0 to 1.
pub(crate) fn percent(text: &str) -> Result<f64, String> {
    number(text.trim_end_matches('%'), 0.0..=100.0, "a percentage").map(|percent| percent / 100.0)
}

pub(crate) fn skew(text: &str) -> Result<f64, String> {
    number(text.trim_end_matches('%'), -10.0..=10.0, "a percentage").map(|percent| percent / 100.0)
}

pub(crate) fn first_to() -> impl clap::builder::TypedValueParser<Value = u8> {
    clap::value_parser!(u8).range(1..=99)
}

pub(crate) fn mode(text: &str) -> Result<Mode, String> {
    let names: Vec<_> = Mode::ALL.iter().map(|mode| mode.name()).collect();
    let mode = Mode::ALL
        .iter()
        .find(|mode| mode.name().eq_ignore_ascii_case(text.trim()));
    mode.copied()
        .ok_or(format!("the modes are {}", names.join(", ")))
}

pub(crate) fn kicks(text: &str) -> Result<Kicks, &'static str> {
    serde_json::from_value(text.trim().to_lowercase().into())
        .map_err(|_| "the kicks are srs+ and srs")
}

pub(crate) fn name(text: &str) -> Result<String, String> {
    let fits = text.len() <= Header::MAX_NAME_BYTES;
    fits.then(|| text.into()).ok_or(format!(
        "a name takes at most {} bytes",
        Header::MAX_NAME_BYTES
    ))
}

/// `A..B` holds A and not B. Either may be left out.
pub(crate) fn frames(text: &str) -> Result<Range<u32>, &'static str> {
    let bound = |text: &str, missing| {
        if text.trim().is_empty() {
            Some(missing)
        } else {
            text.trim().parse().ok()
        }
    };
    text.split_once("..")
        .and_then(|(start, end)| Some(bound(start, 0)?..bound(end, u32::MAX)?))
        .filter(|range| !range.is_empty())
        .ok_or("expected A..B with A below B, such as 600..1200")
}

pub(crate) fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| {
        text.trim()
            .parse()
            .ok()
            .filter(|side| (64..=8192).contains(side))
    };
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or("expected WIDTHxHEIGHT, each from 64 to 8192, such as 1280x720")
}

/// An address, a port, or both.
pub(crate) fn listen(text: &str) -> Result<SocketAddr, &'static str> {
    let port_alone = text
        .trim_start_matches(':')
        .parse()
        .map(|port: u16| (Ipv4Addr::UNSPECIFIED, port).into());
    let address_alone = text
        .parse()
        .map(|address: IpAddr| (address, DEFAULT_PORT).into());
    (address_alone.ok().or(port_alone.ok()))
        .or_else(|| text.to_socket_addrs().ok()?.min())
        .ok_or("expected an address and port, such as 0.0.0.0:3536")
}
