//! What a package is for, and what building it needs.

use crate::{Outcome, tool::output_of};
use std::{env, path::Path, process::Command};

/// What a package is for. A server's package holds the web package if both are made together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum Target {
    /// The game, for this machine's system
    Desktop,
    /// The game, for Windows
    Windows,
    /// A static folder that joins a server from a browser
    Web,
    /// A dedicated server, for this machine's system
    Server,
}

impl Target {
    /// Rust's name for it, unless it is this machine.
    pub(crate) fn foreign_triple(self) -> Option<&'static str> {
        match self {
            Self::Windows if !cfg!(windows) => Some("x86_64-pc-windows-gnu"),
            Self::Web => Some("wasm32-unknown-unknown"),
            _ => None,
        }
    }

    pub(crate) fn is_for_windows(self) -> bool {
        self == Self::Windows || (cfg!(windows) && self != Self::Web)
    }

    /// What follows the game's name in the package's.
    pub(crate) fn suffix(self) -> String {
        let this_machine = format!("{}-{}", env::consts::OS, env::consts::ARCH);
        match self {
            Self::Windows if !cfg!(windows) => "windows-x86_64".to_owned(),
            Self::Desktop | Self::Windows => this_machine,
            Self::Server => format!("server-{this_machine}"),
            Self::Web => "web".to_owned(),
        }
    }

    /// Says at once what cargo would say only after minutes, and less clearly.
    pub(crate) fn check_tools(self, project: &Path) -> Outcome {
        let Some(triple) = self.foreign_triple() else {
            return Ok(());
        };
        let variable = triple.replace('-', "_");
        let own_flags = format!("CARGO_TARGET_{}_RUSTFLAGS", variable.to_uppercase());
        let flags = env::var("RUSTFLAGS").or_else(|_| env::var(own_flags));
        let mut rustc = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
        rustc
            .current_dir(project)
            .args(flags.unwrap_or_default().split_whitespace())
            .args(["--print", "target-libdir", "--target", triple]);
        if !Path::new(output_of(&mut rustc)?.trim()).is_dir() {
            return Err(format!(
                "Rust's target {triple} is not installed; run `rustup target add {triple}`"
            ));
        }
        let (compiler, advice) = match self {
            Self::Web => (
                "clang",
                "install LLVM (on Debian, the packages clang and llvm)",
            ),
            _ => (
                "x86_64-w64-mingw32-gcc",
                "install MinGW-w64 (on Debian, the package gcc-mingw-w64-x86-64-win32)",
            ),
        };
        let is_chosen = env::var_os(format!("CC_{variable}")).is_some();
        if !is_chosen && output_of(Command::new(compiler).arg("--version")).is_err() {
            return Err(format!("building for {triple} needs {compiler}; {advice}"));
        }
        Ok(())
    }
}
