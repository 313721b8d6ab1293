//! STUN requests over UDP (RFC 8489), which are repeated until they are answered.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    time::{Duration, Instant},
};

use async_net::UdpSocket;
use futures::{FutureExt, select};
use rtc_stun::{
    error_code::ErrorCodeAttribute,
    fingerprint::FINGERPRINT,
    message::{
        CLASS_ERROR_RESPONSE, CLASS_REQUEST, CLASS_SUCCESS_RESPONSE, Getter, Message, MessageType,
        Method, Setter, TransactionId,
    },
};
use url::{Host, Url};

use super::runner::sleep;
use crate::{
    timer::Timer,
    transport::webrtc::{probe::IceFailure, task::yield_now, websocket::excerpt},
};

const MAX_DATAGRAM_BYTES: usize = 1500;

pub(super) struct Answer {
    pub(super) message: Message,
    /// Since the request was last sent.
    pub(super) time: Duration,
}

impl Answer {
    /// `None` for a success.
    pub(super) fn error(&self) -> Option<ErrorCodeAttribute> {
        if self.message.typ.class == CLASS_SUCCESS_RESPONSE {
            return None;
        }
        let mut error = ErrorCodeAttribute::default();
        if error.get_from(&self.message).is_err() {
            error.reason = "an error with no code".into();
        }
        Some(error)
    }
}

/// The first IPv4 and the first IPv6 address of a `stun:` or `turn:` URL, which are what WebRTC uses.
pub(super) async fn resolve(url: &str) -> Result<Vec<SocketAddr>, IceFailure> {
    let url = Url::parse(&url.replacen(':', "://", 1)).map_err(not_asked)?;
    let port = url.port().unwrap_or(rtc_stun::DEFAULT_PORT);
    let name = match url.host() {
        Some(Host::Ipv6(address)) => address.to_string(),
        _ => url.host_str().unwrap_or_default().into(),
    };
    let mut addresses = select! {
        found = async_net::resolve((name, port)).fuse() => found.unwrap_or_default(),
        () = sleep(Timer::StunLookup.duration()) => Vec::new(),
    };
    if addresses.is_empty() {
        return Err(not_asked("its name cannot be looked up"));
    }
    addresses.sort_by_key(SocketAddr::is_ipv6);
    addresses.dedup_by_key(|address| address.is_ipv6());
    Ok(addresses)
}

/// Any local address that can send to the same family as `server`.
pub(super) fn any_address_for(server: SocketAddr) -> SocketAddr {
    match server {
        SocketAddr::V4(_) => (Ipv4Addr::UNSPECIFIED, 0).into(),
        SocketAddr::V6(_) => (Ipv6Addr::UNSPECIFIED, 0).into(),
    }
}

pub(super) fn request(method: Method, attributes: &[&dyn Setter]) -> Result<Message, IceFailure> {
    let header: [&dyn Setter; 2] = [
        &TransactionId::new(),
        &MessageType::new(method, CLASS_REQUEST),
    ];
    let mut message = Message::new();
    message.write_header();
    for part in header.iter().chain(attributes) {
        part.add_to(&mut message).map_err(not_asked)?;
    }
    FINGERPRINT.add_to(&mut message).map_err(not_asked)?;
    Ok(message)
}

/// Asks several servers at once from one socket. The results are in the order of the requests.
pub(super) async fn exchange(
    socket: &UdpSocket,
    requests: &[(SocketAddr, Message)],
) -> Vec<Result<Answer, IceFailure>> {
    let mut results: Vec<Option<_>> = requests.iter().map(|_| None).collect();
    let mut deadline = sleep(Timer::StunAnswer.duration());
    let mut resend_timer = sleep(Duration::ZERO);
    let mut sent_at = Instant::now();

    while results.iter().any(Option::is_none) {
        select! {
            () = deadline => break,
            () = resend_timer => {
                resend_timer = sleep(Timer::StunResend.duration());
                sent_at = Instant::now();
                for ((server, request), result) in requests.iter().zip(&mut results) {
                    if result.is_none() && let Err(error) = socket.send_to(&request.raw, server).await {
                        *result = Some(Err(failure_to_send(error)));
                    }
                }
            }
            message = receive(socket).fuse() => {
                let id = message.transaction_id;
                if let Some(index) = requests.iter().position(|(_, request)| request.transaction_id == id) {
                    results[index].get_or_insert(Ok(Answer { message, time: sent_at.elapsed() }));
                }
            }
        }
    }
    let or_no_answer = |result: Option<_>| result.unwrap_or(Err(IceFailure::NoAnswer));
    results.into_iter().map(or_no_answer).collect()
}

/// The next response. Windows reports a server's closed port as an error here, which ends nothing.
async fn receive(socket: &UdpSocket) -> Message {
    let mut datagram = [0; MAX_DATAGRAM_BYTES];
    loop {
        let mut message = Message::new();
        if let Ok((length, _)) = socket.recv_from(&mut datagram).await
            && message.unmarshal_binary(&datagram[..length]).is_ok()
            && [CLASS_SUCCESS_RESPONSE, CLASS_ERROR_RESPONSE].contains(&message.typ.class)
        {
            return message;
        }
        yield_now().await;
    }
}

fn failure_to_send(error: io::Error) -> IceFailure {
    match error.kind() {
        // This machine's own firewall has dropped it.
        io::ErrorKind::PermissionDenied => IceFailure::NoAnswer,
        _ => not_asked(error),
    }
}

pub(super) fn not_asked(cause: impl ToString) -> IceFailure {
    IceFailure::NotAsked(cause.to_string())
}

pub(super) fn refused(cause: impl ToString) -> IceFailure {
    IceFailure::Refused(excerpt(&cause.to_string()))
}
