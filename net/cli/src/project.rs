//! A game's cargo workspace.

use crate::{
    Outcome,
    tool::{cargo, output_of},
};
use cargo_metadata::{Metadata, MetadataCommand, Package};
use std::path::Path;

pub(crate) struct Project(Metadata);

impl Project {
    /// The workspace that `folder` is in.
    pub(crate) fn find(folder: &Path) -> Outcome<Self> {
        Self::read(folder, &["--no-deps"])
    }

    /// The same, knowing what it depends on for a target, which cargo may have to download.
    pub(crate) fn with_dependencies(&self, triple: &str) -> Outcome<Self> {
        Self::read(self.root(), &["--filter-platform", triple])
    }

    fn read(folder: &Path, flags: &[&str]) -> Outcome<Self> {
        let mut command = cargo();
        command.args(["metadata", "--format-version", "1"]);
        let json = output_of(command.args(flags).current_dir(folder))?;
        let project = Self(MetadataCommand::parse(json).map_err(|error| error.to_string())?);
        let root = project.root().display();
        if !project.root().join("data").is_dir() {
            return Err(format!("{root} has no data/, and so is no Fyrox project"));
        }
        if project.package("executor").is_none() {
            return Err(format!("{root} has no package named `executor`"));
        }
        Ok(project)
    }

    pub(crate) fn root(&self) -> &Path {
        self.0.workspace_root.as_std_path()
    }

    pub(crate) fn target_folder(&self) -> &Path {
        self.0.target_directory.as_std_path()
    }

    pub(crate) fn package(&self, name: &str) -> Option<&Package> {
        self.0.packages.iter().find(|it| it.name.as_str() == name)
    }

    /// `name` of `[workspace.metadata.fyrox-naia]`, or else the package in `game/`.
    pub(crate) fn name(&self) -> Outcome<&str> {
        let manifest = self.root().join("game").join("Cargo.toml");
        let game = self
            .0
            .packages
            .iter()
            .find(|it| it.manifest_path == manifest);
        let chosen = match &self.0.workspace_metadata["fyrox-naia"]["name"] {
            serde_json::Value::Null => None,
            name => Some(name.as_str().ok_or("the game's name must be in quotes")?),
        };
        let name = chosen.or(game.map(|it| it.name.as_str())).unwrap_or("game");
        // It starts the name of a folder that is replaced.
        let is_plain = |it: char| it.is_alphanumeric() || "-_ ".contains(it);
        if name.is_empty() || !name.chars().all(is_plain) {
            return Err(format!(
                "the game's name {name:?} may have only letters, digits, spaces, - and _"
            ));
        }
        Ok(name)
    }
}
