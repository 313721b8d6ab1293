//! Tests a TURN server (RFC 8656): logs in, gets a relayed address, and gives it back.

use std::{net::SocketAddr, time::Duration};

use async_net::UdpSocket;
use futures::{FutureExt, future::select_ok};
use rtc_stun::{
    attributes::{ATTR_NONCE, ATTR_REALM, ATTR_USERNAME},
    error_code::CODE_UNAUTHORIZED,
    integrity::MessageIntegrity,
    message::{Getter, METHOD_ALLOCATE, METHOD_REFRESH, Message, Method, Setter},
    textattrs::TextAttribute,
};
use rtc_turn::proto::{
    PROTO_UDP, lifetime::Lifetime, relayaddr::RelayedAddress, reqtrans::RequestedTransport,
};

use super::{
    runner::sleep,
    stun::{self, Answer},
};
use crate::{
    timer::Timer,
    transport::{
        ice::Login,
        webrtc::probe::{IceFailure, IceResult},
    },
};

const OVER_UDP: RequestedTransport = RequestedTransport {
    protocol: PROTO_UDP,
};

/// A login, with what the server's first refusal told us to send with it.
struct Credentials<'a> {
    login: &'a Login,
    realm: TextAttribute,
    nonce: TextAttribute,
}

pub(in crate::transport::webrtc) async fn probe_turn(url: &str, login: &Login) -> IceResult {
    let test = async {
        let addresses = stun::resolve(url).await?;
        // Silence at one address must not hide an answer from the other.
        let attempts = addresses.into_iter().map(|server| {
            let attempt = allocate(server, login).map(|result| match result {
                Err(failure @ (IceFailure::NoAnswer | IceFailure::NotAsked(_))) => Err(failure),
                answered => Ok(answered),
            });
            attempt.boxed_local()
        });
        select_ok(attempts).await?.0
    };
    futures::select! {
        result = test.fuse() => result,
        () = sleep(Timer::RelayTest.duration()) => Err(IceFailure::NoAnswer),
    }
}

async fn allocate(server: SocketAddr, login: &Login) -> IceResult {
    let socket = UdpSocket::bind(stun::any_address_for(server)).await;
    let socket = socket.map_err(stun::not_asked)?;
    let ask = async |request| {
        stun::exchange(&socket, &[(server, request)])
            .await
            .remove(0)
    };

    // The first request is meant to be refused. WebRTC cannot use a server that lets it through.
    let challenge = ask(stun::request(METHOD_ALLOCATE, &[&OVER_UDP])?).await?;
    let credentials = Credentials::new(login, &challenge)?;
    let answer = ask(credentials.request(METHOD_ALLOCATE, &OVER_UDP)?).await?;
    match answer.error() {
        Some(error) if error.code == CODE_UNAUTHORIZED => return Err(IceFailure::WrongPassword),
        Some(error) => return Err(stun::refused(error)),
        None => {}
    }

    let release = credentials.request(METHOD_REFRESH, &Lifetime(Duration::ZERO))?;
    if let Err(error) = socket.send_to(&release.raw, server).await {
        tracing::debug!(%error, "cannot give back a TURN allocation, so it will time out");
    }
    match RelayedAddress::default().get_from(&answer.message) {
        Ok(()) => Ok(answer.time),
        Err(_) => Err(stun::refused("its answer holds no address")),
    }
}

impl<'a> Credentials<'a> {
    fn new(login: &'a Login, challenge: &Answer) -> Result<Self, IceFailure> {
        let text = |attribute| TextAttribute::get_from_as(&challenge.message, attribute);
        match (text(ATTR_REALM), text(ATTR_NONCE), challenge.error()) {
            (Ok(realm), Ok(nonce), _) => Ok(Self {
                login,
                realm,
                nonce,
            }),
            (_, _, Some(error)) => Err(stun::refused(error)),
            _ => Err(stun::refused(
                "it asks for no login, and the game needs one that does",
            )),
        }
    }

    fn request(&self, method: Method, attribute: &dyn Setter) -> Result<Message, IceFailure> {
        let Login { user, password } = self.login.clone();
        let name = TextAttribute::new(ATTR_USERNAME, user.clone());
        let provider = rtc_stun::crypto::default_provider().map_err(stun::not_asked)?;
        let integrity = MessageIntegrity::new_long_term_integrity_with_provider(
            user,
            self.realm.text.clone(),
            password,
            provider.crypto(),
        );
        let integrity = integrity.map_err(stun::not_asked)?;
        stun::request(
            method,
            &[attribute, &name, &self.realm, &self.nonce, &integrity],
        )
    }
}
