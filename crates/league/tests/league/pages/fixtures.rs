//! Replays that CPUs have really played, and reading a page as it is served.

use sqlx::AssertSqlSafe;
use tempfile::TempDir;
use twinwell_analysis::{Summary, next_hole};
use twinwell_bot::{Bot, Cpu};
use twinwell_core::Simulation;
use twinwell_league::{
    Options,
    ids::{new_id, random_bytes},
    store::{Account, FinishedDuel},
};
use twinwell_league_api::{
    http::Shared,
    ranked::{duel_setup, run_setup},
};
use twinwell_replay::{
    Ending, Header, Origin, Playhead, Replay,
    signing::{Secret, SecretKey, Signatures, Signer},
};
use twinwell_sim::{Game, Mode};

use crate::common::{Client, Node, SignedIn, samples};

/// A name that would break out of an element, an attribute, a path or a query.
pub(super) const HOSTILE: &str = r#""><img src=x>'/?#%&amp;"#;

/// A game that has been played to its end, and is not yet signed.
pub(super) struct Played {
    pub(super) replay: Replay<Game>,
    secrets: Vec<Secret>,
}

impl Played {
    /// The first seat is the stronger.
    pub(super) fn duel(names: [&str; 2]) -> Self {
        let mut header = Header::new(duel_setup([Cpu::handling(); 2]), 11);
        header.names = names.map(String::from).into();
        let cpus = [Cpu::new(Bot::Medium, 2.6, 1), Cpu::new(Bot::Medium, 2.1, 2)];
        Self::play(header, cpus.into())
    }

    pub(super) fn run(mode: Mode, name: &str) -> Self {
        let mut header = Header::new(run_setup(mode, Cpu::handling()).unwrap(), 11);
        header.names = vec![name.into()];
        Self::play(header, vec![Cpu::new(Bot::Medium, 2.6, 1)])
    }

    fn play(header: Header<Game>, mut cpus: Vec<Cpu>) -> Self {
        let seats = 0..cpus.len() as u8;
        let secrets: Vec<_> = seats.map(|it| Secret::from_bytes([it; 32])).collect();
        let mut game = header.start();
        let mut replay = Replay::new(header.clone()).unwrap();
        while !game.is_over() {
            let mut inputs = Vec::new();
            for (seat, cpu) in cpus.iter_mut().enumerate() {
                let mut input = cpu.input(&header.setup, &game, seat);
                input.set_hole(next_hole(&secrets[seat], header.seed, &game, seat));
                inputs.push(input);
            }
            game.step(&header.setup, &inputs, &mut |_| {});
            replay.push(&inputs, &game);
        }
        replay.finish(Ending::Finished, &game);
        Self { replay, secrets }
    }

    /// Its first frames, as a replay of this origin.
    pub(super) fn copy(&self, frames: u32, origin: Origin) -> Replay<Game> {
        let mut replay = self.replay.branch(frames, origin);
        let mut playhead = Playhead::new(&replay);
        playhead.seek(&replay, frames);
        replay.finish(Ending::Interrupted, playhead.state());
        replay
    }

    /// The replay, signed to its end by a key for each seat.
    pub(super) fn signed(&self, keys: &[&SecretKey], witness: Option<&SecretKey>) -> Replay<Game> {
        let mut replay = self.replay.clone();
        let seats = keys.iter().zip(&self.secrets);
        let signers = seats.map(|(key, secret)| Signer::new(key.public(), false, secret));
        let mut signatures = Signatures::new(replay.header(), signers.collect()).unwrap();
        for (seat, key) in keys.iter().enumerate() {
            signatures.reveal(seat, self.secrets[seat]).unwrap();
            let endorsement = signatures.sign(&replay, seat, replay.frames(), key);
            signatures.accept(&replay, seat, endorsement).unwrap();
        }
        if let Some(key) = witness {
            signatures.countersign(&replay, key).unwrap();
        }
        signatures.attach(&mut replay).unwrap();
        replay
    }

    /// The match with a witness's signature, and none of its players'.
    pub(super) fn only_witnessed(&self, witness: &SecretKey) -> Replay<Game> {
        let mut replay = self.replay.clone();
        let claim = |secret| Signer::new(witness.public(), false, secret);
        let signers = self.secrets.iter().map(claim).collect();
        let mut signatures = Signatures::new(replay.header(), signers).unwrap();
        for (seat, &secret) in self.secrets.iter().enumerate() {
            signatures.reveal(seat, secret).unwrap();
        }
        signatures.countersign(&replay, witness).unwrap();
        signatures.attach(&mut replay).unwrap();
        replay
    }
}

/// Two players, and the ranked match that the first has won.
pub(super) struct RankedMatch {
    pub(super) id: String,
    pub(super) players: [SignedIn; 2],
    pub(super) replay: Replay<Game>,
    pub(super) summary: Summary,
}

impl RankedMatch {
    pub(super) fn between(node: &Node, names: [&str; 2]) -> Self {
        let players = names.map(|name| node.sign_in(name));
        let keys = [&players[0].key, &players[1].key];
        let replay = Played::duel(names).signed(&keys, Some(&node.league().key));
        let summary = Summary::of(&replay);
        assert_eq!(summary.winner, Some(0));
        let [winner, loser]: [Account; 2] = names.map(|name| node.account(name));
        let stored = node.finish_duel(FinishedDuel {
            rounds: [0, 1].map(|seat| summary.players[seat].rounds),
            frames: replay.frames(),
            replay: replay.to_bytes().unwrap(),
            ..samples::duel(&winner, &loser)
        });
        Self {
            id: stored.id,
            players,
            replay,
            summary,
        }
    }

    /// Such as `3 – 1`.
    pub(super) fn score(&self) -> String {
        format!("3 – {}", self.summary.players[1].rounds)
    }
}

/// Lists a match that stands at 2 – 1, as another node would. Returns its id.
pub(super) fn list_as_live(node: &Node, players: [&Account; 2]) -> String {
    let id = new_id();
    let [first, second] = players.map(|player| player.id);
    let statements = format!(
        "INSERT INTO nodes (id, url, seen) VALUES ('{id}', '{}', {});
         INSERT INTO live_matches (id, node, date, replay) VALUES ('{id}', '{id}', 0, '');
         INSERT INTO live_seats (player, match_id, seat, is_bot, rounds)
         VALUES ({first}, '{id}', 0, 0, 2), ({second}, '{id}', 1, 0, 1)",
        node.url,
        i64::MAX
    );
    let statements = sqlx::raw_sql(AssertSqlSafe(statements));
    node.block_on(statements.execute(node.store().pool()))
        .unwrap();
    id
}

/// Returns its id.
pub(super) fn share(owner: &SignedIn, replay: &Replay<Game>) -> String {
    let answer = owner.send("POST", "/api/replays", &replay.to_bytes().unwrap());
    assert!(answer.status < 300, "{}", answer.text());
    serde_json::from_slice::<Shared>(&answer.body).unwrap().id
}

/// A league whose browser version is a page that does nothing, and that page's folder.
pub(super) fn node_with_web() -> (Node, TempDir) {
    let folder = TempDir::new().unwrap();
    let page = r#"<!doctype html><link rel="icon" href="data:,"><title>Viewer</title>"#;
    std::fs::write(folder.path().join("index.html"), page).unwrap();
    let node = Node::with(Options {
        web: Some(folder.path().into()),
        ..Options::default()
    });
    (node, folder)
}

/// A name that nobody has.
pub(super) fn new_name() -> String {
    hex::encode(random_bytes::<8>())
}

/// A page's HTML.
pub(super) struct Html(pub(super) String);

impl Html {
    #[track_caller]
    pub(super) fn get(client: &Client, path: &str) -> Self {
        Self::with_status(client, path, 200)
    }

    #[track_caller]
    pub(super) fn with_status(client: &Client, path: &str, status: u16) -> Self {
        let answer = client.get(path);
        assert_eq!(answer.status, status, "{path}");
        assert_eq!(answer.header("content-type"), "text/html; charset=utf-8");
        let policy = answer.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
        Self(answer.text())
    }

    /// What it says, with one space wherever there is a tag.
    pub(super) fn text(&self) -> String {
        let pieces = self.0.split('<').filter_map(|it| it.split_once('>'));
        let words: Vec<_> = pieces.flat_map(|(_, it)| it.split_whitespace()).collect();
        unescaped(&words.join(" "))
    }

    #[track_caller]
    pub(super) fn says(&self, part: &str) -> &Self {
        assert!(self.text().contains(part), "no {part:?} in {}", self.text());
        self
    }

    #[track_caller]
    pub(super) fn never_says(&self, part: &str) -> &Self {
        assert!(!self.text().contains(part), "{part:?} in {}", self.text());
        self
    }

    pub(super) fn links(&self) -> Vec<String> {
        self.values_after(" href=\"")
    }

    #[track_caller]
    pub(super) fn links_to(&self, address: &str) -> &Self {
        let links = self.links();
        assert!(links.contains(&address.into()), "no {address} in {links:?}");
        self
    }

    /// The path of the next page of its list.
    pub(super) fn next(&self) -> Option<String> {
        self.values_after("rel=\"next\" href=\"").pop()
    }

    /// The content of a `meta` element.
    #[track_caller]
    pub(super) fn tag(&self, name: &str) -> String {
        let mut values = self.values_after(&format!("\"{name}\" content=\""));
        values.pop().expect(name)
    }

    fn values_after(&self, opening: &str) -> Vec<String> {
        let values = self.0.split(opening).skip(1);
        let values = values.filter_map(|rest| rest.split_once('"'));
        values.map(|(value, _)| unescaped(value)).collect()
    }
}

fn unescaped(html: &str) -> String {
    let mut text = html.to_owned();
    for character in ['<', '>', '"', '\'', '&'] {
        let entity = format!("&#{};", u32::from(character));
        text = text.replace(&entity, &character.to_string());
    }
    text
}
