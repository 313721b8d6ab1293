//! Chromium with an empty profile, driven over the DevTools protocol. A WebDriver would switch off
//! the throttling of hidden tabs, which is one of the things under test.
//!
//! The league's tests use this file too, with `process.rs` and `namespace.rs`.

use std::{cell::RefCell, net::TcpStream, process::Command, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use tungstenite::{WebSocket, stream::MaybeTlsStream};

use super::process::{Process, wait_for};

/// The tests' namespace makes them root, and Chromium's sandbox refuses root.
const USUAL: &str = "--headless --no-sandbox --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --disable-quic --no-proxy-server --remote-debugging-port=0 \
    --user-data-dir=profile about:blank";

pub struct DevTools {
    socket: RefCell<WebSocket<MaybeTlsStream<TcpStream>>>,
    events: RefCell<Vec<Value>>,
    tab: Tab,
    _process: Process,
}

#[derive(Default)]
pub struct Tab {
    target: Value,
    session: Value,
}

pub fn program() -> String {
    std::env::var("CHROMIUM").unwrap_or("chromium".into())
}

impl DevTools {
    /// `command` runs the [`program`], which keeps its profile in the command's folder.
    pub fn start(command: &mut Command) -> Self {
        let process = Process::spawn(command.args(USUAL.split_whitespace()));
        let line = process.wait_for_line("DevTools listening on");
        let (socket, _) = tungstenite::connect(line.rsplit(' ').next().unwrap()).unwrap();
        if let MaybeTlsStream::Plain(stream) = socket.get_ref() {
            stream
                .set_read_timeout(Some(Duration::from_secs(240)))
                .unwrap();
        }
        let mut browser = Self {
            socket: socket.into(),
            events: RefCell::default(),
            tab: Tab::default(),
            _process: process,
        };
        browser.add_tab();
        browser
    }

    /// Opens a tab and drives that from now on. Returns the one that was being driven.
    pub fn add_tab(&mut self) -> Tab {
        let target = self.new_tab();
        let attach = json!({ "targetId": target, "flatten": true });
        let session = self.call("Target.attachToTarget", attach)["sessionId"].take();
        let previous = self.switch_to(Tab { target, session });
        self.call("Runtime.enable", json!({}));
        self.call("Page.enable", json!({}));
        previous
    }

    /// Returns the tab that was being driven.
    pub fn switch_to(&mut self, tab: Tab) -> Tab {
        let previous = std::mem::replace(&mut self.tab, tab);
        self.show();
        previous
    }

    fn new_tab(&self) -> Value {
        self.call("Target.createTarget", json!({ "url": "about:blank" }))["targetId"].take()
    }

    #[track_caller]
    pub fn call(&self, method: &str, params: Value) -> Value {
        let mut request = json!({ "id": 1, "method": method, "params": params });
        if !method.starts_with("Target.") && !method.starts_with("Browser.") {
            request["sessionId"] = self.tab.session.clone();
        }
        let mut socket = self.socket.borrow_mut();
        socket.send(request.to_string().into()).unwrap();
        loop {
            let mut message: Value =
                serde_json::from_slice(&socket.read().unwrap().into_data()).unwrap();
            if message["id"] == 1 {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.borrow_mut().push(message);
        }
    }

    /// The parameters of each such event so far.
    pub fn events(&self, method: &str) -> Vec<Value> {
        self.eval("0");
        let events = self.events.borrow();
        events
            .iter()
            .filter(|event| event["method"] == method)
            .map(|event| event["params"].clone())
            .collect()
    }

    #[track_caller]
    pub fn eval(&self, script: &str) -> Value {
        let params = json!({ "expression": script, "awaitPromise": true, "returnByValue": true });
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{answer}");
        answer["result"]["value"].take()
    }

    /// Runs this in every page from now on, before the page's own scripts.
    pub fn prepare(&self, script: &str) {
        self.call(
            "Page.addScriptToEvaluateOnNewDocument",
            json!({ "source": script }),
        );
    }

    /// Loads the page afresh, even if only the fragment differs.
    pub fn open(&self, address: &str) {
        for url in ["about:blank", address] {
            self.call("Page.navigate", json!({ "url": url }));
        }
    }

    pub fn resize(&self, width: u32, height: u32) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// Puts another tab in front.
    pub fn hide(&self) {
        self.call(
            "Target.activateTarget",
            json!({ "targetId": self.new_tab() }),
        );
        wait_for("the tab to be hidden", || {
            (self.eval("document.hidden") == true).then_some(())
        });
    }

    pub fn show(&self) {
        self.call(
            "Target.activateTarget",
            json!({ "targetId": self.tab.target }),
        );
    }

    /// As a PNG, which is also kept in `target/tmp` for people to look at.
    pub fn screenshot(&self, name: &str) -> Vec<u8> {
        let png = decode(&self.call("Page.captureScreenshot", json!({}))["data"]);
        std::fs::write(
            format!("{}/browser-{name}.png", env!("CARGO_TARGET_TMPDIR")),
            &png,
        )
        .unwrap();
        png
    }
}

/// Base 64.
pub fn decode(text: &Value) -> Vec<u8> {
    STANDARD.decode(text.as_str().unwrap()).unwrap()
}

impl Drop for DevTools {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let events = self.events.borrow();
            for event in events.iter() {
                let method = event["method"].as_str();
                if matches!(
                    method,
                    Some("Runtime.consoleAPICalled" | "Runtime.exceptionThrown")
                ) {
                    eprintln!("--- the page said: {:.900}", event.to_string());
                }
            }
        } else {
            assert_eq!(self.events("Runtime.exceptionThrown"), [Value::Null; 0]);
        }
        // Killing it would leave its helpers running.
        let close = json!({ "id": 2, "method": "Browser.close" });
        let _ = self.socket.get_mut().send(close.to_string().into());
        while self.socket.get_mut().read().is_ok() {}
    }
}
