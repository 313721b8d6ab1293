//! Requests in a browser, which decides whom to trust.

use std::{future::poll_fn, task::Poll};

use gloo_net::http::RequestBuilder;
use js_sys::Uint8Array;
use web_time::Instant;

use crate::network::{Fetch, Request, Response};

pub(super) struct Http;

impl Http {
    pub(super) fn new(_authority: Option<&[u8]>) -> Self {
        Self
    }

    pub(super) fn fetch(&self, request: Request) -> Fetch {
        let deadline = Instant::now() + request.time_limit;
        let mut exchange = Box::pin(exchange(request));
        Box::pin(poll_fn(move |context| {
            match exchange.as_mut().poll(context) {
                Poll::Pending if Instant::now() > deadline => Poll::Ready(Err("no answer".into())),
                polled => polled,
            }
        }))
    }
}

async fn exchange(request: Request) -> Result<Response, String> {
    let method = request.method.parse().expect("the method is a usual one");
    let mut head = RequestBuilder::new(request.url.as_str()).method(method);
    if let Some(token) = &request.token {
        head = head.header("authorization", &format!("Bearer {token}"));
    }
    let built = match &request.body {
        Some(body) => head
            .header("content-type", body.content_type)
            .body(Uint8Array::from(&body.bytes[..])),
        None => head.build(),
    };

    let response = built.map_err(explain)?.send().await.map_err(explain)?;
    let body = response.binary().await.map_err(explain)?;
    if body.len() > request.max_answer_bytes {
        let limit = request.max_answer_bytes >> 20;
        return Err(format!("its answer is over the limit of {limit} MiB"));
    }
    let status = response.status();
    Ok(Response { status, body })
}

/// A page is never told why.
fn explain(_: gloo_net::Error) -> String {
    "the connection failed, or the browser forbids it".into()
}
