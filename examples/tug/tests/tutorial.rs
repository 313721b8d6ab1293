//! The tutorial shows this crate's files, so compiling them checks it.

#[test]
fn the_tutorial_shows_these_files_as_they_are() {
    let tutorial = std::fs::read_to_string("../../docs/bring-your-own-game.md").unwrap();
    let blocks: Vec<&str> = tutorial
        .split("```")
        .filter_map(|block| block.strip_prefix("rust\n"))
        .collect();
    let files = ["src/lib.rs", "src/main.rs", "examples/online.rs"];
    assert_eq!(blocks.len(), files.len());
    for (block, file) in blocks.into_iter().zip(files) {
        assert_eq!(block, std::fs::read_to_string(file).unwrap(), "{file}");
    }
}
