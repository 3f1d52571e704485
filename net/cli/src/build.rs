//! Builds the project's `executor`.

use crate::{
    Monitor, Outcome, Target,
    project::Project,
    tool::{cargo, run},
};
use cargo_metadata::Message;
use std::{env, path::PathBuf, process::Command};

const OPTIMISATION: &str = "CARGO_PROFILE_RELEASE_OPT_LEVEL";

/// The optimised program.
pub(crate) fn release(
    project: &Project,
    target: Target,
    monitor: &dyn Monitor,
) -> Outcome<PathBuf> {
    let mut cargo = executor_command("rustc", project);
    cargo.arg("--release");
    if let Some(triple) = target.foreign_triple() {
        cargo.args(["--target", triple]);
    }
    if target != Target::Web {
        cargo.args(["--", "-Cstrip=symbols"]);
    } else if env::var_os(OPTIMISATION).is_none() {
        // Every player downloads the module.
        cargo.env(OPTIMISATION, "s");
    }
    let what = format!(
        "Building for {}",
        target.foreign_triple().unwrap_or("this machine")
    );
    program_in(&run(&what, &mut cargo, monitor)?)
}

/// The development build that the editor's Start plays, which is likely to be there already.
pub(crate) fn development(project: &Project, monitor: &dyn Monitor) -> Outcome<PathBuf> {
    let mut cargo = executor_command("build", project);
    if project.package("editor").is_some() {
        cargo.args(["--package", "editor"]);
    }
    program_in(&run(
        "Building the program that checks data/",
        &mut cargo,
        monitor,
    )?)
}

fn executor_command(verb: &str, project: &Project) -> Command {
    let mut cargo = cargo();
    cargo
        .current_dir(project.root())
        .args([verb, "--package", "executor", "--bin", "executor"])
        .arg("--message-format=json-render-diagnostics");
    cargo
}

fn program_in(messages: &[String]) -> Outcome<PathBuf> {
    let program = |line: &String| match serde_json::from_str(line).ok()? {
        Message::CompilerArtifact(artifact) => artifact.executable,
        _ => None,
    };
    let found = messages.iter().rev().find_map(program);
    found.map(Into::into).ok_or("cargo built no program".into())
}
