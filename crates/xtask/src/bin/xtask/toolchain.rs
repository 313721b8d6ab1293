//! Finds or installs a Rust that can build for a target.

use std::{env, path::Path, process::Command};

use anyhow::{Result, ensure};

/// A `cargo` that can build for `target`: the present one, one that rustup completes, or else
/// conda-forge's of version `conda_rust`, kept in the target folder.
pub(crate) fn cargo_for(target: &str, conda_rust: &str) -> Result<Command> {
    let prefix = crate::target_folder().join("toolchains").join(target);
    if !prefix.join("bin/cargo").exists() {
        if is_installed(target) || succeeds(Command::new("rustup").args(["target", "add", target]))
        {
            return Ok(Command::new("cargo"));
        }
        let mut install = Command::new("micromamba");
        install.args([
            "create",
            "--yes",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ]);
        install.arg(&prefix).args([
            format!("rust={conda_rust}"),
            format!("rust-std-{target}={conda_rust}"),
        ]);
        ensure!(
            succeeds(&mut install),
            "cannot install Rust for {target}: that needs rustup or micromamba"
        );
    }
    let mut cargo = Command::new(prefix.join("bin/cargo"));
    cargo.env("RUSTC", prefix.join("bin/rustc"));
    let inherited = env::var_os("PATH").unwrap_or_default();
    // Last, so that its own C compiler does not replace the system's.
    cargo.env(
        "PATH",
        env::join_paths(env::split_paths(&inherited).chain([prefix.join("bin")]))?,
    );
    Ok(cargo)
}

fn is_installed(target: &str) -> bool {
    let asked = Command::new("rustc")
        .args(["--print", "target-libdir", "--target", target])
        .output();
    asked.is_ok_and(|answer| Path::new(String::from_utf8_lossy(&answer.stdout).trim()).is_dir())
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
