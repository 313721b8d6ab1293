//! Reading fumens as people share them. The `fumen` crate writes the codes, and says what they mean.

use ::fumen::{CellColor, Fumen, PieceType, RotationState};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use twinwell_core::{Mulberry32, Simulation};
use twinwell_formats::fumen::{Diagram, Page, Practice, is_fumen};
use twinwell_sim::{Board, Cell, Game, Piece};

const FOUR_FULL_ROWS: &str = "v115@9gD8zhF8ywG8g0wwH8i0C8JeAgH";
const COLOURS: [CellColor; 9] = {
    use CellColor::*;
    [Empty, I, L, O, Z, T, J, S, Grey]
};
const KINDS: [PieceType; 7] = {
    use PieceType::*;
    [I, L, O, Z, T, J, S]
};
const ROTATIONS: [RotationState; 4] = {
    use RotationState::*;
    [North, East, South, West]
};

fn pick<T: Copy>(rng: &mut Mulberry32, choices: &[T]) -> T {
    choices[rng.below(choices.len() as u32) as usize]
}

fn random_fumen(rng: &mut Mulberry32) -> Fumen {
    let mut fumen = Fumen::default();
    for _ in 0..=rng.below(8) {
        let page = fumen.add_page();
        for _ in 0..rng.below(3) {
            let row = &mut page.field[rng.below(23) as usize];
            let is_full = rng.below(2) == 0;
            *row = row.map(|_| pick(rng, &COLOURS[usize::from(is_full)..]));
        }
        page.piece = (rng.below(4) > 0).then(|| ::fumen::Piece {
            kind: pick(rng, &KINDS),
            rotation: pick(rng, &ROTATIONS),
            x: 2 + rng.below(6),
            y: 2 + rng.below(19),
        });
        page.lock = rng.below(5) > 0;
        page.rise = page.lock && rng.below(5) == 0;
        page.mirror = page.lock && rng.below(5) == 0;
        // The crate keeps the garbage row after it has risen, and fumen empties it.
        page.garbage_row = [CellColor::Empty; 10];
        let comment = pick(rng, &["", "TSD, then 100% PC", "開幕 café"]);
        page.comment = (rng.below(3) == 0).then(|| comment.into());
    }
    fumen
}

fn board_of(page: &::fumen::Page) -> Board {
    let mut board = Board::default();
    for (y, row) in page.field.iter().enumerate() {
        for (x, colour) in row.iter().enumerate() {
            if let Some(cell) = Cell::from_letter(format!("{colour:?}").remove(0)) {
                board.fill(x, y, cell);
            }
        }
    }
    board
}

#[track_caller]
fn pages(text: &str) -> Vec<Page> {
    assert!(is_fumen(text), "{text}");
    match Diagram::find(text) {
        Ok(diagram) => diagram.pages().collect(),
        Err(error) => panic!("{error}: {text}"),
    }
}

/// A page for each comment. Page N has one grey cell, in column N, and locks nothing.
fn with_comments(comments: &[&str]) -> String {
    let mut fumen = Fumen::default();
    for (x, &comment) in comments.iter().enumerate() {
        let page = fumen.add_page();
        page.field[0] = [CellColor::Empty; 10];
        page.field[0][x] = CellColor::Grey;
        page.comment = Some(comment.into());
    }
    fumen.encode()
}

fn encoded(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

fn wrapped(code: &str, width: usize, line_break: &str) -> String {
    let lines = code.as_bytes().chunks(width);
    let lines: Vec<_> = lines.map(|line| str::from_utf8(line).unwrap()).collect();
    lines.join(line_break)
}

#[test]
fn every_page_has_the_board_piece_and_comment_that_were_written() {
    let mut rng = Mulberry32::new(1);
    for _ in 0..300 {
        let fumen = random_fumen(&mut rng);
        let read = pages(&fumen.encode());
        assert_eq!(read.len(), fumen.pages.len());

        let mut comment = "";
        for (ours, theirs) in read.iter().zip(&fumen.pages) {
            comment = theirs.comment.as_deref().unwrap_or(comment);
            assert_eq!(ours.comment, comment);
            assert_eq!((ours.board, ours.locks), (board_of(theirs), theirs.lock));

            let mut drawn = Board::default();
            if let Some(placement) = ours.piece {
                drawn.place(placement);
            }
            let piece_alone = ::fumen::Page {
                piece: theirs.piece,
                ..Default::default()
            };
            assert_eq!(drawn, board_of(&piece_alone.next_page()));
        }
    }
}

#[test]
fn the_garbage_row_rises_once() {
    let mut fumen = Fumen::default();
    let page = fumen.add_page();
    page.garbage_row[1] = CellColor::Grey;
    page.rise = true;
    // `vhB` is two unchanged pages. The first of them raises the row again.
    let read = pages(&format!("{}vhBA4BAgH", fumen.encode()));
    assert_eq!(read[0].garbage_row[1], Some(Cell::Garbage));
    assert_eq!(read[0].board, Board::default());
    assert_eq!(read[1].board.to_string(), ".G........\n");
    assert_eq!(read[2].board.to_string(), ".G........\n..........\n");
}

#[test]
fn a_page_shows_its_full_rows_and_a_game_clears_them_and_says_so() {
    let rows = "GGGGIIIIGG\nGGGGTTTGGG\nGGGGJTGGGG\nGGGGJJJGGG\n";
    assert_eq!(pages(FOUR_FULL_ROWS)[0].board.to_string(), rows);
    let practice = Practice::from_text(FOUR_FULL_ROWS).unwrap();
    assert_eq!(practice.setup.board, Board::default());
    assert!(practice.remarks[0].contains("4 full rows"));

    let mut fumen = Fumen::default();
    let field = &mut fumen.add_page().field;
    field[0][0] = CellColor::T;
    field[1] = [CellColor::Grey; 10];
    field[2][9] = CellColor::S;
    let practice = Practice::from_text(&fumen.encode()).unwrap();
    assert_eq!(practice.setup.board.to_string(), ".........S\nT.........\n");
    assert!(practice.remarks[0].contains("full row was"));
}

#[test]
fn a_stack_that_blocks_the_first_piece_is_remarked_on() {
    for (row, is_blocking) in [(19, false), (20, true)] {
        let mut fumen = Fumen::default();
        fumen.add_page().field[row][4] = CellColor::Grey;
        let remarks = Practice::from_text(&fumen.encode()).unwrap().remarks;
        assert_eq!(remarks.concat().contains("pieces enter"), is_blocking);
    }
}

#[test]
fn version_110_has_two_rows_fewer() {
    let diagram = Diagram::find("v110@7eAA4G").unwrap();
    assert_eq!((diagram.version(), diagram.page_count()), (110, 1));
    assert_eq!(pages("v110@7eAA4G"), pages("v115@vhAAgH"));

    // A grey cell in the bottom left corner, with a T that locks beside it.
    let read = pages("v110@neA3ybVeI7eAA4G");
    assert_eq!(read[0].board.to_string(), "G.........\n");
    assert_eq!(read[1].board.to_string(), "....T.....\nG..TTT....\n");
}

#[test]
fn a_quiz_is_dealt_onto_its_own_page() {
    let first = Practice::from_text(&with_comments(&["#Q=[](T)SZ", "#Q=[](I)"])).unwrap();
    assert_eq!(first.setup.queue(), [Piece::T, Piece::S, Piece::Z]);
    assert_eq!(first.setup.board.to_string(), "G.........\n");
    assert!(first.remarks.is_empty() && !first.starts_with_hold);

    let later = Practice::from_text(&with_comments(&["Hello", "#Q=[]()", "#Q=[](I)O"])).unwrap();
    assert_eq!(later.setup.queue(), [Piece::I, Piece::O]);
    assert_eq!(later.setup.board.to_string(), "..G.......\n");
    assert!(later.remarks[0].contains("page 3"));
}

#[test]
fn a_quiz_lists_the_pieces_that_are_left_and_then_its_sequel() {
    let mut fumen = Fumen::default();
    for (kind, y) in [(PieceType::T, 2), (PieceType::O, 6), (PieceType::I, 10)] {
        fumen.add_page().piece = Some(::fumen::Piece {
            kind,
            rotation: RotationState::North,
            x: 4,
            y,
        });
    }
    fumen.pages[0].comment = Some("#Q=[](O)T;Well done".into());
    let read = pages(&fumen.encode());
    let comments: Vec<_> = read.iter().map(|page| page.comment.as_str()).collect();
    let expected = ["#Q=[](O)T;Well done", "#Q=[](O);Well done", "Well done"];
    assert_eq!(comments, expected);
}

#[test]
fn a_quiz_holds_its_held_piece_unless_that_is_its_last() {
    let quiz = Practice::from_text(&with_comments(&["#Q=[S](O)T"])).unwrap();
    assert_eq!(quiz.setup.queue(), [Piece::S, Piece::O, Piece::T]);
    assert!(quiz.starts_with_hold);

    let last = Practice::from_text(&with_comments(&["#Q=[S]()"])).unwrap();
    assert_eq!(last.setup.queue(), [Piece::S]);
    assert!(!last.starts_with_hold);
}

#[test]
fn a_code_means_the_same_however_it_was_passed_on() {
    let mut rng = Mulberry32::new(2);
    let mut codes_with_a_plus = 0;
    for _ in 0..150 {
        let code = random_fumen(&mut rng).encode();
        let link = format!("https://fumen.example/?{code}");
        let spaced = code.replace('+', " ");
        let width = 5 + rng.below(70) as usize;
        let expected = pages(&code);
        for pasted in [
            format!("{link}&x=1#english.js"),
            format!("{link} try this one, it flips"),
            format!("{code} flips"),
            format!("Seen {code}? Then do a TSD."),
            format!("me115@example.org wrote: <{link}>\r\nThanks"),
            format!("[{code}]({link})"),
            format!("見て{code}どう"),
            code.replace("v115@", "D115@"),
            format!("{spaced} and some words"),
            encoded(&link),
            encoded(&encoded(&link)),
            format!(
                "https://mail.example/?to={}&y=2",
                encoded(&encoded(&spaced))
            ),
            wrapped(&code, width, "?"),
            wrapped(&code, width, " ") + " good luck",
            wrapped(&code, width, "\r\n  ") + "\nBye",
            wrapped(&code, width, "\n> "),
            wrapped(&spaced, width, "\n"),
            wrapped(&code, width, "\u{200B}"),
        ] {
            assert_eq!(pages(&pasted), expected, "{pasted}");
            let remarks = Diagram::find(&pasted).unwrap().remarks();
            assert!(remarks.is_empty(), "{pasted}: {remarks:?}");
        }
        codes_with_a_plus += usize::from(code.contains('+'));
    }
    assert!(codes_with_a_plus > 20);
}

#[test]
fn of_several_codes_the_first_is_read_and_the_user_is_told() {
    for between in ["\n", " ", "", ", or https://fumen.example/?"] {
        let text = format!("{FOUR_FULL_ROWS}{between}v110@7eAA4G");
        assert_eq!(pages(&text), pages(FOUR_FULL_ROWS));
        assert!(Diagram::find(&text).unwrap().remarks()[0].contains("several"));
    }
    assert!(Diagram::find("v115@9gD8zh\nv115@vhAAgH").is_err());
}

#[test]
fn pages_that_are_left_out_are_remarked_on() {
    let longest = format!("v115@{}", format!("vh/{}", "AgH".repeat(64)).repeat(1600));
    for (text, count, remark) in [
        ("v115@vhCAgHAgH", 2, "cut short after page 2"),
        ("v115@vhAAgH\n9gD8zhF8ywG8g0wwH8i0C8Je", 1, "cut short"),
        (&longest, 100_000, "first 100000 pages"),
    ] {
        let diagram = Diagram::find(text).unwrap();
        assert_eq!(diagram.page_count(), count);
        assert!(diagram.remarks()[0].contains(remark));
    }
}

#[test]
fn a_refusal_names_its_cause() {
    for (text, is_meant_as_one, cause) in [
        ("hello", false, "not a fumen"),
        ("https://example.org/#room=115", false, "not a fumen"),
        ("dev110@example.org é@ @", false, "not a fumen"),
        ("v115@", true, "cut short"),
        ("v115@9gD8zhF8ywG8 please", true, "cut short"),
        ("v115@vhAAgHx", true, "mistyped"),
        ("v105@7eAA4G", true, "version 105"),
    ] {
        assert_eq!(is_fumen(text), is_meant_as_one, "{text}");
        let refusal = Practice::from_text(text).unwrap_err().to_string();
        assert!(refusal.contains(cause), "{text}: {refusal}");
    }
}

#[test]
fn a_damaged_code_is_refused_or_gives_a_playable_game() {
    let mut rng = Mulberry32::new(3);
    let mut refused = 0;
    for round in 0..2000 {
        let code = match round % 2 {
            0 => random_fumen(&mut rng).encode(),
            _ => with_comments(&["#Q=[S](O)T;#Q=[](I)"]),
        };
        let mut letters: Vec<char> = code.chars().collect();
        let at = rng.below(letters.len() as u32) as usize;
        letters[at] = pick(
            &mut rng,
            &['A', 'z', '0', '+', '/', '?', ' ', '@', '%', 'é'],
        );
        letters.truncate(letters.len() - rng.below(2) as usize);

        match Practice::from_text(&String::from_iter(letters)) {
            Ok(practice) => assert_eq!(Game::check(&practice.setup), Ok(())),
            Err(_) => refused += 1,
        }
    }
    assert!((1000..1900).contains(&refused), "{refused}");
}
