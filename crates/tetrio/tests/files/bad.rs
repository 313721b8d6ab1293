//! Files that are cut, huge, deeply nested or nonsense.

use twinwell_tetrio::{MAX_FILE_BYTES, import};

use crate::{NEW, error, events, game, with_rounds};

#[test]
fn a_file_cut_anywhere_says_so() {
    let whole = NEW.trim_end();
    for length in 1..whole.len() {
        assert_eq!(error(&whole[..length]), "the TETR.IO replay is cut short");
    }
    let marked = format!("\u{FEFF}{NEW}");
    let wide: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(error(&wide[..1001]).contains("cut short"));
}

#[test]
fn nonsense_is_not_a_replay() {
    for nonsense in [
        &b""[..],
        b"hello",
        b"[1]",
        b"{}",
        b"\xFF\xD8\xFF",
        br#"{"data":7}"#,
    ] {
        assert!(error(nonsense).starts_with("this is not a TETR.IO replay: "));
    }
}

#[test]
fn damage_is_placed_by_line_and_column() {
    let message = error(NEW.replacen(r#""frame":3"#, r#""frame":-3"#, 1));
    assert!(
        message.contains("is damaged") && message.contains("line 6"),
        "{message}"
    );
}

#[test]
fn each_limit_is_stated() {
    assert!(error(vec![b' '; MAX_FILE_BYTES + 1]).contains("64 MiB"));
    assert!(error("[".repeat(1 << 20)).contains("64 levels"));
    let nested = format!(r#"{{"unused":{}{},"#, "[".repeat(64), "]".repeat(64));
    assert!(error(NEW.replacen('{', &nested, 1)).contains("64 levels"));
    let rounds = format!(r#"{{"replay":{{"rounds":[{}[]]}}}}"#, "[],".repeat(1000));
    assert!(error(rounds).contains("limit of 1000"));

    let mut file = with_rounds(2);
    for frame in [2_000_000, u32::MAX] {
        for round in 0..2 {
            events(game(&mut file, round, 0)).last_mut().unwrap()["frame"] = frame.into();
        }
        assert!(error(file.to_string()).contains("12 hours"));
    }
}

#[test]
fn brackets_in_a_name_are_not_nesting() {
    let name = format!("\\\"{}", "[".repeat(100));
    assert!(import(NEW.replace("first", &name).as_bytes()).is_ok());
}

#[test]
fn no_shape_of_file_takes_much_more_memory_than_its_size() {
    let in_events = |item: &str| {
        let items = vec![item; (1 << 20) / item.len()].join(",");
        format!(r#"{{"replay":{{"events":[{items}]}}}}"#)
    };
    let zeros = vec!["0"; 1 << 19].join(",");
    for file in [
        format!(r#"{{"replay":{{"options":{{"g":[{zeros}]}}}}}}"#),
        format!(r#"{{"replay":{{"events":[{zeros}]}}}}"#),
        format!(r#"{{"data":{{"events":[{{"frame":0,"type":"ige","data":[{zeros}]}}]}}}}"#),
        in_events(r#"{"frame":0,"type":"end"}"#),
        in_events(r#"{"frame":0,"type":"full","data":{"options":{}}}"#),
    ] {
        let memory = allocation_counter::measure(|| assert!(import(file.as_bytes()).is_err()));
        assert!(memory.bytes_max < 10 << 20, "{memory:?} for {file:.60}");
    }
}
