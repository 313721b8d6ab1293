//! Chromium with an empty profile, driven over the DevTools protocol. A WebDriver would switch off
//! the throttling of hidden tabs, which is one of the things under test.

use std::{cell::RefCell, net::TcpStream, path::Path, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};
use tungstenite::{WebSocket, stream::MaybeTlsStream};

use crate::common::{Home, Process, select_row, wait_for};

pub const WEBGL: &str = "--use-angle=swiftshader --enable-unsafe-swiftshader";
pub const WEBGPU: &str = "--use-angle=swiftshader --enable-unsafe-swiftshader --enable-unsafe-webgpu \
    --enable-features=Vulkan --use-vulkan=swiftshader --use-webgpu-adapter=swiftshader";
/// The tests' namespace makes them root, and Chromium's sandbox refuses root.
const USUAL: &str = "--headless --no-sandbox --no-first-run --disable-background-networking \
    --disable-component-update --disable-sync --disable-quic --no-proxy-server --remote-debugging-port=0 \
    --user-data-dir=profile about:blank";

pub struct Chromium {
    pub home: Home,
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

impl Chromium {
    pub fn start(graphics: &str) -> Self {
        let home = Home::new();
        let program = std::env::var("CHROMIUM").unwrap_or("chromium".into());
        let process = home.spawn(&mut home.command(program, &format!("{graphics} {USUAL}")));
        let line = process.wait_for_line("DevTools listening on");
        let (socket, _) = tungstenite::connect(line.rsplit(' ').next().unwrap()).unwrap();
        if let MaybeTlsStream::Plain(stream) = socket.get_ref() {
            stream
                .set_read_timeout(Some(Duration::from_secs(240)))
                .unwrap();
        }
        let socket = socket.into();
        let (events, tab) = Default::default();
        let mut browser = Self {
            home,
            socket,
            events,
            tab,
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
        // Small, since the CPU draws it.
        self.resize(440, 288);
        previous
    }

    /// Returns the tab that was being driven.
    pub fn switch_to(&mut self, tab: Tab) -> Tab {
        let previous = std::mem::replace(&mut self.tab, tab);
        self.show();
        previous
    }

    /// On WebGL, with these settings already in its storage.
    pub fn with_settings(settings: &str) -> Self {
        let browser = Self::start(WEBGL);
        browser.prepare(&format!(
            "if (location.host) localStorage['twinwell/settings.toml'] ??= {settings:?}"
        ));
        browser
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

    /// Waits until the page tells screen readers this, and returns all that it tells them.
    #[track_caller]
    pub fn says(&self, part: &str) -> String {
        wait_for(part, || {
            Some(self.status()).filter(|status| status.contains(part))
        })
    }

    pub fn status(&self) -> String {
        let lines =
            "['status', 'message'].map(id => document.getElementById(id)?.textContent).join('')";
        let status = self.eval(lines).as_str().unwrap().to_owned();
        assert!(!status.contains("a fault of its own"));
        status
    }

    /// Moves down the menu to the first row whose label starts with this.
    #[track_caller]
    pub fn select(&self, label: &str) {
        let selection = || {
            let text = self.eval("document.getElementById('selection').textContent");
            text.as_str().unwrap().to_owned()
        };
        select_row(label, selection, || self.keys("ArrowDown"));
    }

    #[track_caller]
    pub fn choose(&self, label: &str) {
        self.select(label);
        self.keys("Enter");
    }

    /// Presses and releases keys, named as the web names their places.
    pub fn keys(&self, codes: &str) {
        for code in codes.split(' ') {
            self.key(code, "keyDown", None);
            self.key(code, "keyUp", None);
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    /// Types small letters into a text field.
    pub fn type_letters(&self, letters: &str) {
        for letter in letters.chars() {
            self.keys(&format!("Key{}", letter.to_ascii_uppercase()));
        }
    }

    /// `seconds` since 1970 is when the keyboard saw it.
    pub fn key(&self, code: &str, kind: &str, seconds: Option<f64>) {
        let letter = code.strip_prefix("Key").map(str::to_lowercase);
        let key = letter.unwrap_or(code.replace("Space", " "));
        let mut event = json!({ "type": kind, "code": code, "key": key });
        if let Some(seconds) = seconds {
            event["timestamp"] = seconds.into();
        }
        self.call("Input.dispatchKeyEvent", event);
    }

    pub fn drop_file(&self, path: &Path) {
        let data = json!({ "items": [], "files": [path], "dragOperationsMask": 1 });
        for kind in ["dragEnter", "dragOver", "drop"] {
            self.call(
                "Input.dispatchDragEvent",
                json!({ "type": kind, "x": 99, "y": 99, "data": data }),
            );
        }
    }

    /// Ctrl-V, from the browser's own clipboard.
    pub fn paste(&self) {
        let keys = json!({ "type": "keyDown", "code": "KeyV", "key": "v", "modifiers": 2, "commands": ["paste"] });
        self.call("Input.dispatchKeyEvent", keys);
        self.key("KeyV", "keyUp", None);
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

    /// What the page keeps in this folder of its storage.
    pub fn stored(&self, folder: &str) -> Vec<Vec<u8>> {
        let items = self.eval(&format!(
            "Object.keys(localStorage).sort().filter(it => it.startsWith('twinwell/{folder}')).map(it => btoa(localStorage[it]))"
        ));
        items.as_array().unwrap().iter().map(decode).collect()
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

fn decode(text: &Value) -> Vec<u8> {
    STANDARD.decode(text.as_str().unwrap()).unwrap()
}

impl Drop for Chromium {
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
