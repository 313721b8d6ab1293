//! The commands that are given a fumen.

use serde_json::json;

use crate::common::{Home, TWINWELL};

const FULL_ROWS: &str = "v115@9gD8zhF8ywG8g0wwH8i0C8JeAgH";
/// Version 110. A T locks beside a grey cell, and a second page shows the result.
const TWO_PAGES: &str = "v110@neA3ybVeI7eAA4G";

#[test]
fn info_shows_each_page_with_its_full_rows() {
    let home = Home::new();
    let info = home.run(&format!("info {FULL_ROWS} --json")).succeeded();
    let rows = json!(["GGGGIIIIGG", "GGGGTTTGGG", "GGGGJTGGGG", "GGGGJJJGGG"]);
    assert_eq!(info.json()["pages"][0]["board"], rows);

    let info = home.run(&format!("info {TWO_PAGES} --json")).succeeded();
    let pages = json!([
        {"page": 1, "board": ["G........."], "garbage_row": null, "piece": "T",
         "cells": [[3, 0], [4, 0], [5, 0], [4, 1]], "locks": true, "comment": ""},
        {"page": 2, "board": ["....T.....", "G..TTT...."], "garbage_row": null, "piece": null,
         "cells": null, "locks": true, "comment": ""},
    ]);
    assert_eq!(info.json(), json!({"version": 110, "pages": pages}));
    home.run(&format!("info {TWO_PAGES}"))
        .says(0, "2 pages\n\npage 1 locks T\n  ....t.....\n  G..ttt....\n");
}

#[test]
fn info_takes_a_fumen_in_a_message_a_file_or_standard_input() {
    let home = Home::new();
    let expected = home.run(&format!("info {FULL_ROWS} --json")).json();
    let escaped = FULL_ROWS.replace('@', "%2540");
    let message = format!("https://fumen.example/?{escaped} is mine\n{TWO_PAGES}");
    home.write("message.txt", &message);

    let mut as_argument = home.command(TWINWELL, "info --json");
    for info in [
        home.spawn(as_argument.arg(&message)).end(),
        home.run("info message.txt --json"),
        home.run_with_input("info - --json", "message.txt"),
    ] {
        assert_eq!(info.says(0, "this is the first").json(), expected);
    }
}

#[test]
fn a_comment_cannot_control_the_terminal() {
    // The comment is an escape and then `[2J`.
    let info = Home::new().run("info v115@vhAAgWIAl5ESAVTZOC");
    info.says(0, "\u{FFFD}[2J").never_says("\u{1B}");
}

#[test]
fn a_fumen_in_the_wrong_place_or_a_damaged_one_is_named() {
    let home = Home::new();
    for (words, cause) in [
        ("info v115@9gD8zh", "cut short or mistyped"),
        ("info v115@vhAAgH --frame 1", "pages, not frames"),
        ("watch v115@vhAAgH", "a fumen, not a replay"),
        ("export v115@vhAAgH --to png", "a fumen, not a replay"),
        ("play practice --fumen v105@7eAA4G", "version 105"),
    ] {
        home.run(words).says(2, cause);
    }
}

#[test]
fn play_says_how_the_game_differs_from_the_diagram() {
    // There is no display, so the game itself cannot start.
    Home::new()
        .run(&format!("play practice --fumen {FULL_ROWS}"))
        .says(1, "4 full rows were cleared");
}
