//! Real replays, which are not ours to include. `TETRIO_REPLAYS` names a folder of them.

use std::{env, fs, io::Read, path::Path};

use flate2::read::GzDecoder;
use twinwell_replay::Replay;
use twinwell_tetrio::{Game, Record, check, import, is_tetrio_file};

/// `None` if the file's name is not that of a TETR.IO replay.
fn read(path: &Path) -> Option<Vec<u8>> {
    let name = path.file_name()?.to_str()?;
    let unzipped_name = name.strip_suffix(".gz").unwrap_or(name);
    if !unzipped_name.ends_with(".ttr") && !unzipped_name.ends_with(".ttrm") {
        return None;
    }
    let stored = fs::read(path).unwrap();
    if unzipped_name == name {
        return Some(stored);
    }
    let mut bytes = Vec::new();
    GzDecoder::new(&stored[..]).read_to_end(&mut bytes).unwrap();
    Some(bytes)
}

#[test]
#[ignore = "needs a folder of real replays in TETRIO_REPLAYS"]
fn real_tetrio_replays_play_as_recorded() {
    let folder = env::var_os("TETRIO_REPLAYS").expect("TETRIO_REPLAYS names a folder");
    let mut problems = Vec::new();
    let (mut files, mut rounds, mut matching) = (0, 0, 0);
    let mut shrinkage = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let Some(bytes) = read(&path) else { continue };
        let name = path.file_name().unwrap().display();
        files += 1;
        assert!(is_tetrio_file(&bytes), "{name}");
        let imported = match import(&bytes) {
            Ok(replay) => replay,
            Err(error) => {
                problems.push(format!("{name}: {error}"));
                continue;
            }
        };

        // The link is the larger of the two compact forms, and holds the other.
        let link = imported.to_link("").unwrap();
        shrinkage.push(bytes.len() / link.len());
        let replay = Replay::<Game>::from_link(&link).unwrap();
        replay.verify_with_rollback().unwrap();
        let differences = check(&replay).unwrap();
        let refused = Record::of(&replay).unwrap().refused;
        problems.extend(refused.iter().map(|each| format!("{name}: {each}")));
        problems.extend(differences.iter().map(|each| format!("{name}: {each}")));
        rounds += refused.len();
        for round in &replay.header().setup.rounds {
            rounds += 1;
            matching += usize::from(differences.iter().all(|each| each.round != round.number));
        }
    }
    println!("{matching} of {rounds} rounds in {files} files match.");
    assert!(problems.is_empty(), "{}", problems.join("\n"));
    let least = *shrinkage.iter().min().expect("the folder has a replay");
    println!("Every link is at least {least} times smaller than its file.");
    assert!(least >= 20);
}
