//! `key`.

use serde_json::Value;

use crate::common::Home;

const CODE_START: &str = "TWINWELL-SECRET-KEY-1";

fn id(home: &Home) -> Value {
    home.run("key --json").succeeded().json()["id"].clone()
}

#[test]
fn copies_that_start_at_once_make_one_key_and_show_no_secret() {
    let home = Home::new();
    let copies = [(); 4].map(|()| home.start("key --json"));
    let reports = copies.map(|copy| copy.end().never_says(CODE_START).json());
    assert!(reports.iter().all(|report| *report == reports[0]));

    let id = reports[0]["id"].as_str().unwrap();
    let fingerprint = reports[0]["fingerprint"].as_str().unwrap();
    assert_eq!(fingerprint.replace('-', ""), id[..16]);
    home.run("key")
        .says(0, id)
        .says(0, fingerprint)
        .never_says(CODE_START);
}

#[test]
fn a_recovery_code_moves_a_key_and_the_replaced_one_is_kept() {
    let [first, second] = [(); 2].map(|()| Home::new());
    let replaced = id(&second);
    let code = first.run("key --recovery-code").succeeded().stdout;
    second.write("code.txt", code.to_lowercase());

    let imported = second
        .run_with_input("key --import - --json", "code.txt")
        .json();
    assert_eq!(imported["id"], id(&first));
    assert_eq!(id(&second), id(&first));

    let kept = imported["old_key_file"].as_str().unwrap();
    second.write("kept.key", std::fs::read(kept).unwrap());
    second.run("key --import kept.key").succeeded();
    assert_eq!(id(&second), replaced);
}

#[test]
fn a_wrong_code_changes_nothing_and_is_not_quoted() {
    let home = Home::new();
    let before = id(&home);
    let code = home.run("key --recovery-code").stdout;
    home.write("cut.txt", &code[..60]);
    home.write("other.txt", "hello");

    home.run("key --import cut.txt")
        .says(2, "cut short or mistyped")
        .never_says(&code[21..60]);
    home.run("key --import other.txt")
        .says(2, "not a recovery code");
    home.run("key --import missing.txt").says(2, "missing.txt");
    home.run(&format!("key --import {}", code.trim()))
        .says(2, "--import takes a file")
        .never_says(&code[21..60]);
    assert_eq!(id(&home), before);
}

#[test]
fn a_damaged_key_stays_until_a_new_one_is_asked_for() {
    let home = Home::new();
    home.write("player.key", "TWINWELL-SECRET-KEY-1QQ");
    home.run("key").says(2, "is damaged");
    home.run("key --new").says(0, "damaged.key");
    assert_eq!(
        home.read_text("old-keys/damaged.key"),
        "TWINWELL-SECRET-KEY-1QQ"
    );
    assert!(id(&home).is_string());
}
