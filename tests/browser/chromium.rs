//! The browser version in Chromium: its graphics, its keys, its menus and its storage.

use std::{
    ops::{Deref, DerefMut},
    path::Path,
    time::Duration,
};

use serde_json::json;

use crate::common::{
    Home,
    devtools::{self, DevTools, Tab, decode},
    select_row, wait_for,
};

pub const WEBGL: &str = "--use-angle=swiftshader --enable-unsafe-swiftshader";
pub const WEBGPU: &str = "--use-angle=swiftshader --enable-unsafe-swiftshader --enable-unsafe-webgpu \
    --enable-features=Vulkan --use-vulkan=swiftshader --use-webgpu-adapter=swiftshader";
/// Small, since the CPU draws it.
const WIDTH: u32 = 440;
const HEIGHT: u32 = 288;

/// It has the methods of [`DevTools`] too.
pub struct Chromium {
    devtools: DevTools,
    pub home: Home,
}

impl Chromium {
    pub fn start(graphics: &str) -> Self {
        let home = Home::new();
        let devtools = DevTools::start(&mut home.command(devtools::program(), graphics));
        devtools.resize(WIDTH, HEIGHT);
        Self { devtools, home }
    }

    /// Opens a tab and drives that from now on. Returns the one that was being driven.
    pub fn add_tab(&mut self) -> Tab {
        let previous = self.devtools.add_tab();
        self.resize(WIDTH, HEIGHT);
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

    /// What the page keeps in this folder of its storage.
    pub fn stored(&self, folder: &str) -> Vec<Vec<u8>> {
        let items = self.eval(&format!(
            "Object.keys(localStorage).sort().filter(it => it.startsWith('twinwell/{folder}')).map(it => btoa(localStorage[it]))"
        ));
        items.as_array().unwrap().iter().map(decode).collect()
    }
}

impl Deref for Chromium {
    type Target = DevTools;

    fn deref(&self) -> &DevTools {
        &self.devtools
    }
}

impl DerefMut for Chromium {
    fn deref_mut(&mut self) -> &mut DevTools {
        &mut self.devtools
    }
}
