//! How requests reach a league. `net` has the real thing, and tests bring a league in memory.

use std::{pin::Pin, time::Duration};

use url::Url;

use crate::live::Connector;

pub trait Network {
    /// It must not block. It need not wake anybody, since the future is polled every frame.
    fn fetch(&self, request: Request) -> Fetch;

    /// Opens websockets.
    fn connector(&self) -> Box<dyn Connector>;
}

/// The error is a cause, as a message shows it. An answer with any status is `Ok`.
pub type Fetch = Pin<Box<dyn Future<Output = Result<Response, String>>>>;

/// It has no `Debug`, so that the token cannot end up in a log.
#[derive(Clone)]
pub struct Request {
    pub method: &'static str,
    pub url: Url,
    /// Sent as `Authorization: Bearer`.
    pub token: Option<String>,
    pub body: Option<Body>,
    /// For the whole request and its answer.
    pub time_limit: Duration,
    pub max_answer_bytes: usize,
}

#[derive(Clone)]
pub struct Body {
    pub content_type: &'static str,
    pub bytes: Vec<u8>,
}

pub struct Response {
    pub status: u16,
    pub body: Vec<u8>,
}

impl Request {
    pub(crate) fn new(method: &'static str, url: Url) -> Self {
        Self {
            method,
            url,
            token: None,
            body: None,
            time_limit: Duration::from_secs(10),
            max_answer_bytes: 1 << 20,
        }
    }

    pub(crate) fn with_json(mut self, value: &impl serde::Serialize) -> Self {
        self.body = Some(Body {
            content_type: "application/json",
            bytes: serde_json::to_vec(value).expect("the API's types are JSON"),
        });
        self
    }

    /// Gives it the time and the room that the largest replay file needs.
    pub(crate) fn for_replay(mut self) -> Self {
        self.time_limit = Duration::from_secs(60);
        self.max_answer_bytes = 16 << 20;
        self
    }
}
