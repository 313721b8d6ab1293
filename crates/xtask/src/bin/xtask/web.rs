//! Builds the browser version into a folder of static files.

use std::{
    fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::Write,
    path::Path,
    process::Command,
};

use anyhow::{Result, ensure};
use flate2::{Compression, write::GzEncoder};

use crate::toolchain::cargo_for;

const TARGET: &str = "wasm32-unknown-unknown";
const CONDA_RUST: &str = "1.96.0";
const MAX_GZIPPED_BYTES: usize = 3_500_000;

/// Clippy sees the browser's code only when it checks for this target.
pub(crate) fn lint() -> Result<()> {
    let mut clippy = cargo_for(TARGET, CONDA_RUST)?;
    clippy.args([
        "clippy",
        "--package",
        "twinwell-web",
        "--target",
        TARGET,
        "--",
        "-D",
        "warnings",
    ]);
    ensure!(clippy.status()?.success(), "clippy found faults");
    Ok(())
}

pub(crate) fn run() -> Result<()> {
    let (target, sources) = (
        crate::target_folder(),
        Path::new(env!("CARGO_MANIFEST_DIR")),
    );
    let (site, bindings) = (target.join("web"), target.join("web-types"));
    let mut build = cargo_for(TARGET, CONDA_RUST)?;
    build.args([
        "build",
        "--package",
        "twinwell-web",
        "--profile",
        "browser",
        "--target",
        TARGET,
    ]);
    ensure!(build.status()?.success(), "the build failed");
    let mut bind = Command::new("cargo");
    bind.args([
        "run",
        "--package",
        "twinwell-xtask",
        "--bin",
        "bindgen",
        "--features",
        "bindgen",
    ]);
    bind.arg(target.join(TARGET).join("browser/twinwell_web.wasm"))
        .arg(&bindings);
    ensure!(
        bind.status()?.success(),
        "making the JavaScript bindings failed"
    );

    let module = fs::read(bindings.join("twinwell_bg.wasm"))?;
    let (mut build_name, module_bytes) = (DefaultHasher::new(), module.len().to_string());
    module.hash(&mut build_name);
    let mut files = vec![
        ("twinwell_bg.wasm".into(), module),
        (
            "twinwell.js".into(),
            fs::read(bindings.join("twinwell.js"))?,
        ),
        (
            "font-licence.txt".into(),
            fs::read(sources.join("../render/fonts/OFL.txt"))?,
        ),
    ];
    for entry in fs::read_dir(sources.join("../web/static"))? {
        let entry = entry?;
        let text = fs::read_to_string(entry.path())?
            .replace("{{MODULE_BYTES}}", &module_bytes)
            .replace("{{BUILD}}", &format!("{:x}", build_name.finish()));
        files.push((entry.file_name(), text.into_bytes()));
    }

    let _ = fs::remove_dir_all(&site);
    fs::create_dir_all(&site)?;
    let mut gzipped_bytes = 0;
    for (name, bytes) in files {
        let (path, mut packer) = (
            site.join(name),
            GzEncoder::new(Vec::new(), Compression::best()),
        );
        packer.write_all(&bytes)?;
        let gzipped = packer.finish()?;
        gzipped_bytes += gzipped.len();
        // Our relay sends this copy, as does nginx with `gzip_static`.
        if path.extension().is_some_and(|it| it == "wasm") {
            fs::write(path.with_extension("wasm.gz"), gzipped)?;
        }
        fs::write(path, bytes)?;
    }
    let megabytes = gzipped_bytes as f64 / 1e6;
    println!(
        "{} holds the game: {megabytes:.2} MB gzipped",
        fs::canonicalize(site)?.display()
    );
    ensure!(
        gzipped_bytes <= MAX_GZIPPED_BYTES,
        "that is over the limit of 3.5 MB"
    );
    Ok(())
}
