//! Finds or installs a Rust that can build for another kind of machine.

use std::{env, path::Path, process::Command};

use anyhow::{Result, ensure};

use crate::workspace;

#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(crate) triple: &'static str,
    /// A version of conda-forge's Rust that has this target.
    conda_rust: &'static str,
}

pub(crate) const WASM: Target = Target {
    triple: "wasm32-unknown-unknown",
    conda_rust: "1.96.0",
};
pub(crate) const AARCH64: Target = Target {
    triple: "aarch64-unknown-linux-gnu",
    conda_rust: "1.94.0",
};

impl Target {
    /// `cargo SUBCOMMAND --target ...`, with the present Rust if that has the target or rustup can
    /// add it. Otherwise conda-forge's Rust is installed in the target folder.
    pub(crate) fn cargo(self, subcommand: &str) -> Result<Command> {
        let prefix = workspace::target_folder()
            .join("toolchains")
            .join(self.triple);
        let mut cargo = if prefix.join("bin/cargo").exists() {
            conda_cargo(&prefix)?
        } else if self.is_installed()
            || succeeds(Command::new("rustup").args(["target", "add", self.triple]))
        {
            Command::new("cargo")
        } else {
            self.install_from_conda(&prefix)?;
            conda_cargo(&prefix)?
        };
        cargo.args([subcommand, "--target", self.triple]);
        Ok(cargo)
    }

    fn is_installed(self) -> bool {
        let mut rustc = Command::new("rustc");
        rustc.args(["--print", "target-libdir", "--target", self.triple]);
        rustc
            .output()
            .is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
    }

    fn install_from_conda(self, prefix: &Path) -> Result<()> {
        let Self { triple, conda_rust } = self;
        let mut install = Command::new("micromamba");
        install.args(["create", "--yes", "--override-channels"]);
        install.args(["--channel", "conda-forge"]);
        install.arg("--prefix").arg(prefix);
        install.arg(format!("rust={conda_rust}"));
        install.arg(format!("rust-std-{triple}={conda_rust}"));
        ensure!(
            succeeds(&mut install),
            "cannot install Rust for {triple}: that needs rustup or micromamba"
        );
        Ok(())
    }
}

fn conda_cargo(prefix: &Path) -> Result<Command> {
    let mut cargo = Command::new(prefix.join("bin/cargo"));
    cargo.env("RUSTC", prefix.join("bin/rustc"));
    // Its folder comes last, so that its own C compiler does not replace the system's.
    let inherited = env::var_os("PATH").unwrap_or_default();
    let folders = env::split_paths(&inherited).chain([prefix.join("bin")]);
    cargo.env("PATH", env::join_paths(folders)?);
    Ok(cargo)
}

fn succeeds(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}
