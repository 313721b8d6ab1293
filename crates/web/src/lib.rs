//! What the WebAssembly module offers to `static/boot.js`.

#![cfg(target_family = "wasm")]

use log::LevelFilter;
use twinwell_analysis::Summary;
use twinwell_app::PageServer;
use twinwell_play::Replay;
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, Worker};

/// Starts the game. The flags say what served the page: a relay, or a league, which includes one.
#[wasm_bindgen]
pub fn start(
    canvas: HtmlCanvasElement,
    ticker: Worker,
    is_on_relay: bool,
    is_on_league: bool,
) -> Result<(), JsError> {
    console_error_panic_hook::set_once();
    let console = fern::Dispatch::new()
        .level(LevelFilter::Warn)
        // The console shows these at its Verbose level. They explain a failed match.
        .level_for("twinwell_netplay", LevelFilter::Debug)
        .chain(fern::Output::call(console_log::log));
    console.apply()?;
    let server = match (is_on_league, is_on_relay) {
        (true, _) => PageServer::League,
        (false, true) => PageServer::Relay,
        (false, false) => PageServer::Other,
    };
    twinwell_app::run_in_page(canvas, ticker, server)
        .map_err(|error| JsError::new(&error.to_string()))
}

/// Verifies a replay in this browser, and returns what `twinwell info --json` prints.
#[wasm_bindgen]
pub fn verify(replay: &[u8]) -> Result<String, JsError> {
    let replay = Replay::from_bytes(replay)?;
    replay.verify()?;
    Ok(serde_json::to_string(&Summary::of(&replay))?)
}
