//! The web package: the library's page, the game's module and its data.

use crate::{
    Monitor, Outcome, Progress, archive,
    files::{self, cannot},
    project::Project,
    tool::{cargo, output_of, run},
};
use std::{
    env, fs,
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
    let mut bindgen = Command::new(wasm_bindgen(project, monitor)?);
    bindgen
        .args(["--target=web", "--out-name=game", "--no-typescript"])
        .args(["--remove-name-section", "--remove-producers-section"])
        .arg("--out-dir")
        .args([folder, module]);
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
    files::copy_all(&files::list(&page)?, &page, folder)
}

/// The tool must have exactly the version of the crate in the module.
fn wasm_bindgen(project: &Project, monitor: &dyn Monitor) -> Outcome<PathBuf> {
    let version = &project
        .package("wasm-bindgen")
        .ok_or("the game has no wasm-bindgen")?
        .version;
    let root = project
        .target_folder()
        .join(format!("wasm-bindgen-{version}"));
    let name = format!("wasm-bindgen{}", env::consts::EXE_SUFFIX);
    let own = root.join("bin").join(&name);
    let fits = |tool: &&Path| {
        let said = output_of(Command::new(tool).arg("--version"));
        said.is_ok_and(|said| said.split_whitespace().nth(1) == Some(&version.to_string()))
    };
    if let Some(tool) = [&*own, name.as_ref()].into_iter().find(fits) {
        return Ok(tool.to_owned());
    }
    let mut install = cargo();
    install
        .args(["install", "wasm-bindgen-cli", "--bin=wasm-bindgen"])
        .args([
            "--config=profile.release.opt-level=1",
            &format!("--version={version}"),
        ])
        .arg("--root")
        .arg(&root);
    run(
        "Installing wasm-bindgen in the target folder",
        &mut install,
        monitor,
    )?;
    Ok(own)
}
