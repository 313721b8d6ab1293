//! Lists the golden replays for `include_bytes!`, since bare WebAssembly has no files.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

fn main() -> io::Result<()> {
    let mut entries = Vec::new();
    // `cargo package --workspace` builds even this crate, away from the checkout.
    if let Ok(root) = fs::canonicalize("../../replays") {
        println!("cargo::rerun-if-changed={}", root.display());
        for path in golden_replays(&root)? {
            entries.push(format!(
                "Golden {{ path: {path:?}, bytes: include_bytes!({path:?}) }}"
            ));
        }
    }
    let out = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(
        Path::new(&out).join("golden.rs"),
        format!("&[{}]", entries.join(",")),
    )
}

/// The replays in each version's folder.
fn golden_replays(root: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for version in fs::read_dir(root)? {
        let folder = version?.path();
        if !folder.is_dir() {
            continue;
        }
        for entry in fs::read_dir(folder)? {
            paths.push(entry?.path());
        }
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "twr"));
    paths.sort();
    Ok(paths)
}
