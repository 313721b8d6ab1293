//! What a chat reads from a short link: its tags and its picture.

use resvg::tiny_skia::Pixmap;
use twinwell_league::Options;
use twinwell_replay::{Ending, Origin, Playhead, Replay};
use twinwell_sim::Mode;

use super::fixtures::{HOSTILE, Html, Played, RankedMatch, node_with_web, share};
use crate::common::{Client, Node, new_key, samples};

/// The colour of the badge that only a ranked result has.
const RANKED_GREEN: [u8; 3] = [0x84, 0xe2, 0x8c];

/// The picture that a page's tags name.
#[track_caller]
fn picture(client: &Client, path: &str) -> Pixmap {
    let address = Html::get(client, path).tag("og:image");
    let answer = client.get(address.strip_prefix(&client.url).unwrap());
    assert_eq!(answer.header("content-type"), "image/png");
    let picture = Pixmap::decode_png(&answer.body).unwrap();
    assert_eq!((picture.width(), picture.height()), (1200, 630));
    picture
}

fn looks_ranked(picture: &Pixmap) -> bool {
    let mut pixels = picture.pixels().iter();
    pixels.any(|it| [it.red(), it.green(), it.blue()] == RANKED_GREEN)
}

#[test]
fn a_matchs_link_unfurls_with_its_result_and_its_boards_at_the_frame() {
    let node = Node::start();
    let game = RankedMatch::between(&node, ["Ada", "Bo"]);
    let link = format!("/r/{}", game.id);
    let page = Html::get(&node, &link);
    let title = format!("Ranked match: Ada {} Bo", game.score());
    assert_eq!(page.tag("og:title"), title);
    assert_eq!(page.tag("twitter:title"), title);
    assert_eq!(page.tag("twitter:card"), "summary_large_image");
    assert_eq!(page.tag("og:url"), format!("{}{link}", node.url));
    assert_eq!(
        page.tag("og:description"),
        "Ada wins. By knockout. Ada: 1662 (+162). Bo: 1338 (−162)."
    );
    assert!(!page.0.contains("<script"));
    assert!(looks_ranked(&picture(&node, &link)));

    // The middle of each square of the left well is bright if the board has a block there.
    const FRAME: u32 = 1500;
    let at_frame = picture(&node, &format!("{link}?f={FRAME}"));
    let mut playhead = Playhead::new(&game.replay);
    playhead.seek(&game.replay, FRAME);
    let player = playhead.state().player(0);
    let falling = player.piece().unwrap().cells();
    assert!(player.board().height() > 0);
    for (column, row) in (0..10).flat_map(|x| (0..20).map(move |y| (x, y))) {
        let pixel = at_frame.pixel(82 + column * 45 / 2, 498 - row * 45 / 2);
        let is_filled = player.board().cell(column as usize, row as usize).is_some()
            || falling.contains(&(column as i8, row as i8));
        assert_eq!(pixel.unwrap().green() > 75, is_filled, "{column}, {row}");
    }

    node.block_on(node.store().void_match(&game.id)).unwrap();
    assert!(!looks_ranked(&picture(&node, &link)));
}

#[test]
fn with_a_browser_version_a_link_has_its_tags_and_leads_on_to_the_viewer() {
    let (node, _folder) = node_with_web();
    let id = share(
        &node.sign_in("Ada"),
        &samples::idle_replay(Mode::Duel, 1, 90),
    );
    for (query, viewer) in [("", ""), ("?f=30&from=chat", "&f=30"), ("?f=999", "&f=90")] {
        let page = Html::get(&node, &format!("/r/{id}{query}"));
        page.links_to(&format!("/play/#s={id}{viewer}"));
        assert!(page.tag("og:title").starts_with("Unranked upload"));
        assert!(page.0.contains("/assets/open.js"));
    }
    let details = Html::get(&node, &format!("/replays/{id}"));
    assert!(!details.0.contains("<script"));
}

#[test]
fn an_upload_says_what_it_is_and_never_passes_for_a_ranked_result() {
    let node = Node::start();
    let mallory = node.sign_in("Mallory");
    node.register("Ada");
    let played = Played::duel(["Ada", "Ranked match"]);
    let keys = [&mallory.key, &new_key()];
    let as_origin = |origin| played.copy(played.replay.frames(), origin);
    let whose = format!(
        "Ada {} Signed to the end. In this league, that key is Mallory",
        mallory.key.public().fingerprint()
    );
    let self_witnessed = played.signed(&keys, Some(&mallory.key));

    for (replay, labels, words) in [
        (as_origin(Origin::Live), "unsigned", "Ada No key signed"),
        (as_origin(Origin::Cpu), "unsigned, bot", "Ada wins"),
        (as_origin(Origin::Script), "scripted", "Written as a script"),
        (as_origin(Origin::Takeover), "takeover", "Taken over"),
        (played.signed(&keys, None), "signed", &whose),
        (self_witnessed, "signed", "not this league's"),
        (
            played.only_witnessed(&mallory.key),
            "unsigned",
            "not this league's",
        ),
    ] {
        let id = share(&mallory, &replay);
        let page = Html::get(&node, &format!("/r/{id}"));
        page.says("This is not a ranked result").says(words);
        let title = page.tag("og:title");
        let start = format!("Unranked upload ({labels}): Ada");
        assert!(title.starts_with(&start), "{title}");
        assert!(
            page.tag("og:description")
                .starts_with("Not a ranked result")
        );
        assert!(!page.links().contains(&"/players/Ada".into()));
        Html::with_status(&node, &format!("/matches/{id}"), 404);
    }
}

#[test]
fn any_names_stay_text_in_the_tags_and_get_a_picture() {
    let node = Node::start();
    let mut header = samples::idle_replay(Mode::Duel, 1, 0).header().clone();
    let markup = format!("</text>{HOSTILE}]]><!--");
    header.names = vec![markup.clone(), "\0\u{202E}\u{FFFF}双子🧱".repeat(7)];
    let start = header.start();
    let mut replay = Replay::new(header).unwrap();
    replay.finish(Ending::Interrupted, &start);
    let link = format!("/r/{}", share(&node.sign_in("Ada"), &replay));

    let page = Html::get(&node, &link);
    assert!(page.tag("og:title").contains(&markup));
    assert!(!page.0.contains("<img src=x") && !page.0.contains(['\0', '\u{202E}']));
    assert!(!looks_ranked(&picture(&node, &link)));
}

#[test]
fn a_deleted_link_is_gone_with_its_picture() {
    let node = Node::start();
    let owner = node.sign_in("Ada");
    let id = share(&owner, &Played::run(Mode::Sprint, "Ada").replay);
    let link = format!("/r/{id}");
    Html::get(&node, &link).says("Sprint, finished");
    picture(&node, &link);

    assert_eq!(
        owner
            .send("DELETE", &format!("/api/replays/{id}"), &[])
            .status,
        204
    );
    for path in [&link, &format!("{link}/picture.png")] {
        Html::with_status(&node, path, 404).says("may have deleted it");
    }
}

#[test]
fn one_address_cannot_have_replays_played_without_end() {
    let node = Node::with(Options {
        trusted_proxies: vec!["127.0.0.1".parse().unwrap()],
        ..Options::default()
    });
    let id = share(
        &node.sign_in("Ada"),
        &samples::idle_replay(Mode::Duel, 1, 9),
    );
    let status = |address, frame: u32| {
        let client = node.with_header("x-forwarded-for", address);
        client.get(&format!("/r/{id}?f={frame}")).status
    };
    let refused = (0..400).find(|&frame| status("203.0.113.1", frame) == 429);
    assert!(refused.is_some_and(|frame| frame >= 100), "{refused:?}");
    assert_eq!(status("203.0.113.1", 99), 200, "what is kept costs nothing");
    assert_eq!(status("203.0.113.2", 999), 200);
}
