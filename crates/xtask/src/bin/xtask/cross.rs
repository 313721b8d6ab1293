//! Verifies the golden replays on this processor, wasm32 and aarch64, each in debug and release.
//! In release it also checks that the bots play alike with each set of vector instructions.

use std::{path::Path, process::Command};

use anyhow::{Context, Result, bail, ensure};
use twinwell_xtask::GOLDEN;

use crate::toolchain::cargo_for;

const RUN_WASM: &str = "WebAssembly.instantiate(fs.readFileSync(process.argv[1]))\
    .then(wasm => process.exit(wasm.instance.exports.main(0, 0)))";

struct Platform {
    name: &'static str,
    /// With the version of conda-forge's Rust that has it. `None` is this machine.
    target: Option<(&'static str, &'static str)>,
    linker: Option<&'static str>,
    /// To add or take away, where the target's own are not the point.
    features: Option<&'static str>,
    program: &'static str,
    runner: &'static [&'static str],
    needs: &'static str,
}

const WASM: Platform = Platform {
    name: "wasm32 with SIMD",
    target: Some(("wasm32-unknown-unknown", "1.96.0")),
    linker: None,
    features: Some("+simd128"),
    program: "golden.wasm",
    runner: &["node", "-e", RUN_WASM],
    needs: "Node.js",
};

const PLATFORMS: [Platform; 4] = [
    Platform {
        name: "this machine",
        target: None,
        linker: None,
        features: None,
        program: "golden",
        runner: &[],
        needs: "a C compiler",
    },
    WASM,
    Platform {
        name: "wasm32 without SIMD",
        features: Some("-simd128"),
        ..WASM
    },
    Platform {
        name: "aarch64",
        features: None,
        target: Some(("aarch64-unknown-linux-gnu", "1.94.0")),
        linker: Some("aarch64-linux-gnu-gcc"),
        program: "golden",
        runner: &["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"],
        needs: "Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user",
    },
];

pub(crate) fn run() -> Result<()> {
    ensure!(
        GOLDEN.len() > 1,
        "replays/ holds too few golden replays to tell a pass from a crash"
    );
    for platform in &PLATFORMS {
        for profile in ["debug", "release"] {
            let name = platform.name;
            platform
                .verify(profile)
                .with_context(|| format!("{name}, {profile}"))?;
            println!(
                "{} golden replays verify on {name}, in {profile}",
                GOLDEN.len()
            );
        }
        println!(
            "The bots count and play as they should on {}",
            platform.name
        );
    }
    Ok(())
}

impl Platform {
    fn verify(&self, profile: &str) -> Result<()> {
        let folder = crate::target_folder()
            .join("cross")
            .join(self.name.replace(' ', "-"));
        self.build(profile, &folder)
            .with_context(|| format!("it needs {}", self.needs))?;
        let program = folder
            .join(self.target.map_or("", |it| it.0))
            .join(profile)
            .join(self.program);
        let mut words = self.runner.iter().map(Path::new).chain([&*program]);
        let status = Command::new(words.next().unwrap_or(&program))
            .args(words)
            .status();
        let status = status.with_context(|| format!("running it needs {}", self.needs))?;
        match status.code().map(|code| code as usize) {
            Some(passed) if passed == GOLDEN.len() => Ok(()),
            Some(99) => bail!("the bots count or play otherwise than they should"),
            Some(code @ 100..) if code - 100 < GOLDEN.len() => {
                bail!("{} fails", GOLDEN[code - 100].0)
            }
            _ => bail!("the check did not finish: {status}"),
        }
    }

    fn build(&self, profile: &str, folder: &Path) -> Result<()> {
        let mut cargo = self
            .target
            .map_or(Ok(Command::new("cargo")), |(target, rust)| {
                cargo_for(target, rust)
            })?;
        cargo
            .args([
                "build",
                "--quiet",
                "--package",
                "twinwell-xtask",
                "--bin",
                "golden",
                "--target-dir",
            ])
            .arg(folder);
        if profile == "release" {
            cargo.args(["--release", "--features", "bots"]);
        }
        cargo.envs(
            self.features
                .map(|it| ("RUSTFLAGS", format!("-Ctarget-feature={it}"))),
        );
        // The dev profile optimises these, which would leave no real debug build to compare.
        for name in ["core", "sim", "replay"] {
            cargo.arg(format!(
                "--config=profile.dev.package.twinwell-{name}.opt-level=0"
            ));
        }
        if let Some((target, _)) = self.target {
            cargo.args(["--target", target]);
            cargo.args(
                self.linker
                    .map(|linker| format!("--config=target.{target}.linker='{linker}'")),
            );
        }
        ensure!(cargo.status()?.success(), "the build failed");
        Ok(())
    }
}
