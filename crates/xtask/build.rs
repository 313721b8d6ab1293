//! Lists the golden replays for `include_bytes!`, since bare WebAssembly has no files.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    let list = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("golden.rs");
    // `cargo package --workspace` builds even this crate, away from the checkout.
    let Ok(root) = fs::canonicalize("../../replays") else {
        return fs::write(list, "&[]");
    };
    println!("cargo::rerun-if-changed={}", root.display());
    let mut files = Vec::new();
    for version in fs::read_dir(&root)? {
        // A file among the version folders lists nothing.
        files.extend(
            fs::read_dir(version?.path())
                .into_iter()
                .flatten()
                .flatten()
                .map(|it| it.path()),
        );
    }
    files.retain(|path| path.extension().is_some_and(|extension| extension == "twr"));
    files.sort();
    let entries: Vec<_> = files
        .iter()
        .map(|path| format!("({path:?}, include_bytes!({path:?}))"))
        .collect();
    fs::write(list, format!("&[{}]", entries.join(",")))
}
