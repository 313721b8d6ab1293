//! Verifies the golden replays on this processor, wasm32 and aarch64, each in debug and release.
//! In release it also checks that the bots play alike with each set of vector instructions.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, bail, ensure};
use twinwell_xtask::{BOTS_DIFFER, FIRST_REPLAY_FAILS, GOLDEN};

use crate::{
    toolchain::{AARCH64, Target, WASM},
    workspace,
};

const RUN_WASM: &str = "WebAssembly.instantiate(fs.readFileSync(process.argv[1]))\
    .then(wasm => process.exit(wasm.instance.exports.main(0, 0)))";

struct Platform {
    name: &'static str,
    /// `None` is this machine.
    target: Option<Target>,
    linker: Option<&'static str>,
    /// Target features to add or take away.
    features: Option<&'static str>,
    program: &'static str,
    /// The command that the program is given to. Empty if it runs by itself.
    runner: &'static [&'static str],
    /// What to install if it fails.
    needs: &'static str,
}

const WASM_WITH_SIMD: Platform = Platform {
    name: "wasm32 with SIMD",
    target: Some(WASM),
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
    WASM_WITH_SIMD,
    Platform {
        name: "wasm32 without SIMD",
        features: Some("-simd128"),
        ..WASM_WITH_SIMD
    },
    Platform {
        name: "aarch64",
        target: Some(AARCH64),
        linker: Some("aarch64-linux-gnu-gcc"),
        features: None,
        program: "golden",
        runner: &["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"],
        needs: "Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user",
    },
];

#[derive(Clone, Copy, PartialEq)]
enum Profile {
    Debug,
    Release,
}

impl Profile {
    fn name(self) -> &'static str {
        match self {
            Self::Debug => "debug",
            Self::Release => "release",
        }
    }
}

pub(crate) fn run() -> Result<()> {
    let count = GOLDEN.len();
    ensure!(
        count > 1,
        "replays/ holds too few golden replays to tell a pass from a crash"
    );
    for platform in &PLATFORMS {
        for profile in [Profile::Debug, Profile::Release] {
            let case = format!("{}, in {}", platform.name, profile.name());
            platform.verify(profile).with_context(|| case.clone())?;
            println!("{count} golden replays verify on {case}");
        }
        println!(
            "The bots count and play as they should on {}",
            platform.name
        );
    }
    Ok(())
}

impl Platform {
    fn verify(&self, profile: Profile) -> Result<()> {
        let needs = || format!("it needs {}", self.needs);
        let program = self.build(profile).with_context(needs)?;
        let status = self.command_for(&program).status().with_context(needs)?;

        let replay_failures = FIRST_REPLAY_FAILS..FIRST_REPLAY_FAILS + GOLDEN.len();
        match status.code().map(|code| code as usize) {
            Some(passed) if passed == GOLDEN.len() => Ok(()),
            Some(BOTS_DIFFER) => bail!("the bots count or play otherwise than they should"),
            Some(code) if replay_failures.contains(&code) => {
                bail!("{} fails", GOLDEN[code - FIRST_REPLAY_FAILS].path)
            }
            _ => bail!("the check did not finish: {status}"),
        }
    }

    fn command_for(&self, program: &Path) -> Command {
        let Some((runner, arguments)) = self.runner.split_first() else {
            return Command::new(program);
        };
        let mut command = Command::new(runner);
        command.args(arguments).arg(program);
        command
    }

    /// Returns the program's path.
    fn build(&self, profile: Profile) -> Result<PathBuf> {
        let mut folder = workspace::target_folder().join("cross");
        folder.push(self.name.replace(' ', "-"));

        let mut cargo = match self.target {
            Some(target) => target.cargo("build")?,
            None => workspace::cargo("build"),
        };
        cargo.args(["--quiet", "--package", "twinwell-xtask", "--bin", "golden"]);
        cargo.arg("--no-default-features");
        cargo.arg("--target-dir").arg(&folder);
        if profile == Profile::Release {
            cargo.args(["--release", "--features", "bots"]);
        }
        if let Some(features) = self.features {
            cargo.env("RUSTFLAGS", format!("-Ctarget-feature={features}"));
        }
        // The dev profile optimises these, which would leave no real debug build to compare.
        for name in ["core", "sim", "replay"] {
            cargo.arg(format!(
                "--config=profile.dev.package.twinwell-{name}.opt-level=0"
            ));
        }
        if let Some(Target { triple, .. }) = self.target {
            folder.push(triple);
            if let Some(linker) = self.linker {
                cargo.arg(format!("--config=target.{triple}.linker='{linker}'"));
            }
        }
        workspace::run(&mut cargo)?;
        Ok(folder.join(profile.name()).join(self.program))
    }
}
