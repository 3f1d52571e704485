//! The web package: the library's page, the game's module and its data.

use crate::{
    Monitor, Outcome, Progress, archive,
    files::{self, cannot},
    project::Project,
    tool::{cargo, run},
};
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// `data` are the files of `data/`, relative to the project.
pub(crate) fn assemble(
    project: &Project,
    module: &Path,
    data: &[PathBuf],
    folder: &Path,
    monitor: &dyn Monitor,
) -> Outcome {
    let project = &project.with_dependencies("wasm32-unknown-unknown")?;
    let mut bindgen = bindgen(project)?;
    bindgen.args([module, folder]);
    run("Binding the module to the page", &mut bindgen, monitor)?;

    monitor.report(Progress::Step("Compressing".to_owned()));
    let (bound, packs) = (folder.join("game_bg.wasm"), ["game.pack", "data.pack"]);
    let [game_pack, data_pack] = packs.map(|name| folder.join(name));
    archive::gzip(&bound, &game_pack)?;
    fs::remove_file(&bound).map_err(cannot("remove", &bound))?;
    archive::tar_gz(project.root(), data, &data_pack)?;
    let (mut sum, mut bytes) = (flate2::Crc::new(), 0);
    for pack in [game_pack, data_pack] {
        let contents = fs::read(&pack).map_err(cannot("read", &pack))?;
        sum.update(&contents);
        bytes += contents.len();
    }
    let build = format!("{:08x}", sum.sum());
    let manifest = serde_json::json!({ "title": project.name()?, "bytes": bytes, "build": build });
    files::write(&folder.join("game.json"), manifest.to_string())?;

    // From the game's own copy of the library, whose calls the page must answer.
    let library = project.package("fyrox-naia");
    let library = library.ok_or("the project does not depend on fyrox-naia")?;
    let page = library
        .manifest_path
        .with_file_name("web")
        .into_std_path_buf();
    // The project's own files take the place of the library's.
    let layers = [page, project.root().join("page")];
    let mut layers = layers.iter().filter(|layer| layer.is_dir());
    layers.try_for_each(|layer| files::copy_all(&files::list(layer)?, layer, folder))
}

/// Runs a small program on wasm-bindgen's library, whose version must be exactly that in the module.
/// The stock tool needs a hundred more crates, which the project's lock file does not pin.
fn bindgen(project: &Project) -> Outcome<Command> {
    let package = project.package("wasm-bindgen");
    let version = &package.ok_or("the game has no wasm-bindgen")?.version;
    let root = project.target_folder().join(format!("bindgen-{version}"));
    let manifest = root.join("Cargo.toml");
    if !manifest.exists() {
        let lock = project.root().join("Cargo.lock");
        let pinned = fs::read(&lock).map_err(cannot("read", &lock))?;
        files::write(&root.join("Cargo.lock"), pinned)?;
        files::write(
            &root.join("src/main.rs"),
            include_str!("../templates/bindgen.rs"),
        )?;
        let text = include_str!("../templates/bindgen.toml");
        files::write(&manifest, text.replace("{version}", &version.to_string()))?;
    }
    let mut run = cargo();
    run.args(["run", "--manifest-path"]).arg(manifest);
    run.arg("--target-dir").arg(root.join("target")).arg("--");
    Ok(run)
}
