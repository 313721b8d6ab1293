//! Builds the browser version into a folder of static files.

use std::{
    ffi::OsString,
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::Write,
    path::Path,
};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, write::GzEncoder};

use crate::{toolchain::WASM, workspace};

const MODULE_NAME: &str = "twinwell_bg.wasm";
const MAX_GZIPPED_MB: f64 = 3.5;

struct SiteFile {
    name: OsString,
    bytes: Vec<u8>,
}

/// Clippy sees the browser's code only when it checks for this target.
pub(crate) fn lint() -> Result<()> {
    let mut clippy = WASM.cargo("clippy")?;
    clippy.args(["--package", "twinwell-web", "--", "-D", "warnings"]);
    workspace::run(&mut clippy)?;

    // That covered netplay with all its features.
    for features in ["", "webrtc"] {
        let mut clippy = WASM.cargo("clippy")?;
        clippy.args(["--package", "twinwell-netplay", "--no-default-features"]);
        clippy.args(["--features", features, "--", "-D", "warnings"]);
        workspace::run(&mut clippy)?;
    }

    let mut clippy = WASM.cargo("clippy")?;
    clippy.args(["--package", "twinwell-bevy", "--", "-D", "warnings"]);
    workspace::run(&mut clippy)
}

pub(crate) fn build() -> Result<()> {
    let target = workspace::target_folder();
    let mut build = WASM.cargo("build")?;
    build.args(["--package", "twinwell-web", "--profile", "browser"]);
    workspace::run(&mut build)?;

    let bindings = target.join("web-types");
    let mut bindgen =
        workspace::cargo("run --package twinwell-xtask --bin bindgen --features bindgen");
    bindgen.arg(target.join(WASM.triple).join("browser/twinwell_web.wasm"));
    workspace::run(bindgen.arg(&bindings)).context("making the JavaScript bindings")?;

    let site = target.join("web");
    let megabytes = write_site(&site, site_files(&bindings)?)? as f64 / 1e6;
    let shown = fs::canonicalize(site)?;
    println!(
        "{} holds the game: {megabytes:.2} MB gzipped",
        shown.display()
    );
    ensure!(
        megabytes <= MAX_GZIPPED_MB,
        "that is over the limit of {MAX_GZIPPED_MB} MB"
    );
    Ok(())
}

fn site_files(bindings: &Path) -> Result<Vec<SiteFile>> {
    let module = fs::read(bindings.join(MODULE_NAME))?;
    let mut module_hash = DefaultHasher::new();
    module.hash(&mut module_hash);

    let mut files = Vec::new();
    for entry in fs::read_dir(workspace::root().join("crates/web/static"))? {
        let entry = entry?;
        let text = fs::read_to_string(entry.path())?
            .replace("{{MODULE_BYTES}}", &module.len().to_string())
            .replace("{{BUILD}}", &format!("{:x}", module_hash.finish()));
        files.push(SiteFile {
            name: entry.file_name(),
            bytes: text.into_bytes(),
        });
    }

    let script = fs::read(bindings.join("twinwell.js"))?;
    let font_licence = fs::read(workspace::root().join("crates/render/fonts/OFL.txt"))?;
    for (name, bytes) in [
        (MODULE_NAME, module),
        ("twinwell.js", script),
        ("font-licence.txt", font_licence),
    ] {
        files.push(SiteFile {
            name: name.into(),
            bytes,
        });
    }
    Ok(files)
}

/// Returns the size of all the files when gzipped.
fn write_site(site: &Path, files: Vec<SiteFile>) -> Result<usize> {
    if site.exists() {
        fs::remove_dir_all(site)?;
    }
    fs::create_dir_all(site)?;

    let mut gzipped_bytes = 0;
    for file in files {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&file.bytes)?;
        let gzipped = encoder.finish()?;
        gzipped_bytes += gzipped.len();

        let path = site.join(&file.name);
        // Our relay sends this copy, as does nginx with `gzip_static`.
        if file.name == MODULE_NAME {
            fs::write(path.with_extension("wasm.gz"), gzipped)?;
        }
        fs::write(path, file.bytes)?;
    }
    Ok(gzipped_bytes)
}
