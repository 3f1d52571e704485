//! Where the game's executable is, and how it is built without building the engine again.

use std::{
    env,
    ffi::OsStr,
    path::{Path, PathBuf},
    process::Command,
};

const PREBUILT_VARIABLE: &str = "FYROX_NAIA_EXECUTOR";

#[derive(Clone, Debug)]
pub(crate) struct Executor {
    pub(crate) path: PathBuf,
    /// The cargo profile to build it with; `None` if it is given ready-made.
    pub(crate) profile: Option<String>,
}

impl Executor {
    pub(crate) fn locate() -> Self {
        match env::var_os(PREBUILT_VARIABLE) {
            Some(path) => Self {
                path: path.into(),
                profile: None,
            },
            None => Self::beside(&env::current_exe().unwrap_or_default()),
        }
    }

    /// Cargo names an output folder after its profile, but for `dev`.
    fn beside(editor: &Path) -> Self {
        let profile = match editor
            .parent()
            .and_then(Path::file_name)
            .and_then(OsStr::to_str)
        {
            None | Some("debug") => "dev",
            Some(folder) => folder,
        };
        let path = editor.with_file_name(format!("executor{}", env::consts::EXE_SUFFIX));
        Self {
            path,
            profile: Some(profile.to_owned()),
        }
    }

    pub(crate) fn build_command(&self) -> Option<Command> {
        let mut cargo = fyrox_naia_cli::cargo();
        // Selecting the editor's package too gives every dependency the features that it was
        // already built with.
        cargo.args([
            "build",
            "--package",
            "editor",
            "--package",
            "executor",
            "--bin",
            "executor",
        ]);
        cargo.args(["--profile", self.profile.as_ref()?]);
        Some(cargo)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn is_built_with_the_editors_profile_and_features() {
        for (folder, profile) in [("debug", "dev"), ("release", "release"), ("fast", "fast")] {
            let output = Path::new("target").join(folder);
            let executor = Executor::beside(&output.join("editor"));
            assert_eq!(executor.path.with_extension(""), output.join("executor"));
            let cargo = executor.build_command().unwrap();
            let args: Vec<_> = cargo.get_args().map(OsStr::to_string_lossy).collect();
            assert_eq!(
                args.join(" "),
                format!(
                    "build --package editor --package executor --bin executor --profile {profile}"
                )
            );
            assert!(
                cargo
                    .get_envs()
                    .any(|change| change == (OsStr::new("CARGO_PKG_NAME"), None))
            );
        }
    }
}
