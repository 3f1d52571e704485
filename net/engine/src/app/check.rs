//! Checks every file under `data/`. Each finding is a line that starts with the file's path.

use super::{Outcome, headless, output};
use crate::{
    api::NetworkManager,
    assets::{self, load_error},
    rules,
    schema::{Mistake, active_nodes},
    script::Game,
};
use fyrox::{
    asset::manager::ResourceManager, core::futures::executor::block_on, gui::UserInterface,
    resource::model::Model, script::constructor::ScriptConstructorContainer,
};
use std::{collections::BTreeSet, path::Path};

#[derive(Default)]
struct Findings {
    mistakes: Vec<String>,
    warnings: Vec<String>,
}

/// The mistakes in every scene and interface under the working directory's `data/`, as lines that
/// start with the file's path. Warnings are left out.
pub fn folder(game: &Game) -> Vec<String> {
    match headless::engine(game) {
        Ok(engine) => registered_files(game, &engine.resource_manager).mistakes,
        Err(cause) => vec![format!("data: {cause}")],
    }
}

/// The `check` command. The standard output, which other programs read, gets only the mistakes.
pub(super) fn run(game: &Game) -> Outcome {
    let engine = headless::engine(game)?;
    let resources = &engine.resource_manager;
    #[cfg(not(target_arch = "wasm32"))]
    super::panics::watch(resources);
    log_file_warnings(&engine.serialization_context.script_constructors, resources);
    let Findings { mistakes, warnings } = registered_files(game, resources);
    for warning in warnings {
        output::log(&format!("warning: {warning}"));
    }
    for mistake in &mistakes {
        output::print_and_wait(mistake);
    }
    match mistakes.len() {
        0 => {
            output::print_and_wait("no mistakes in data/");
            Ok(())
        }
        1 => Err("1 mistake in data/".into()),
        count => Err(format!("{count} mistakes in data/")),
    }
}

/// Those about `.meta` files and the scripts' source, for which no scene is loaded.
pub(super) fn log_file_warnings(scripts: &ScriptConstructorContainer, resources: &ResourceManager) {
    for problem in assets::metadata_problems(resources) {
        if !problem.is_leftover() {
            output::log(&format!("warning: {problem}"));
        }
    }
    let sources: BTreeSet<_> = scripts.map().values().map(|it| it.source_path).collect();
    for path in sources {
        // A packaged game has no source.
        let source = std::fs::read_to_string(path).unwrap_or_default();
        for line in rules::tags_on_hidden_fields(&source) {
            output::log(&format!(
                "warning: {path}: the field on line {line} is hidden, so its tag is ignored; use `read_only` in place of `hidden`"
            ));
        }
    }
}

fn registered_files(game: &Game, resources: &ResourceManager) -> Findings {
    let registry = resources.state().resource_registry.clone();
    let paths: BTreeSet<_> = registry.lock().inner().values().cloned().collect();
    let mut all = Findings::default();
    for (name, path) in game.levels() {
        if !paths.contains(Path::new(path)) {
            all.mistakes
                .push(format!("{path}: the level `{name}` does not exist"));
        }
    }
    for path in &paths {
        let found = match path.extension().and_then(|extension| extension.to_str()) {
            Some("rgs") => scene_file(game, path, resources),
            Some("ui") => interface_file(path, resources),
            _ => continue,
        };
        let with_path = |text: &String| format!("{}: {text}", path.display());
        all.mistakes.extend(found.mistakes.iter().map(with_path));
        all.warnings.extend(found.warnings.iter().map(with_path));
    }
    all
}

fn interface_file(path: &Path, resources: &ResourceManager) -> Findings {
    let interface = resources.request::<UserInterface>(path);
    let _ = block_on(interface.clone());
    Findings {
        mistakes: load_error(&interface).into_iter().collect(),
        warnings: Vec::new(),
    }
}

fn scene_file(game: &Game, path: &Path, resources: &ResourceManager) -> Findings {
    let model = resources.request::<Model>(path);
    let _ = block_on(model.clone());
    if let Some(cause) = load_error(&model) {
        return Findings {
            mistakes: vec![cause],
            warnings: Vec::new(),
        };
    }
    // A copy, so that the file's lock is not held while the files that it names are read.
    let copy = model.data_ref().get_scene().clone();
    let (graph, root) = (&copy.graph, copy.graph.get_root());
    let texts = |found: Vec<Mistake>| found.iter().map(Mistake::to_string).collect::<Vec<_>>();
    let mut mistakes = texts(rules::scene(game, graph, root, resources));

    let is_level = game.levels().any(|(_, level)| Path::new(level) == path);
    let mut active = active_nodes(graph, root).into_iter();
    if is_level && !active.any(|node| graph[node].has_script::<NetworkManager>()) {
        mistakes.push("the level has no NetworkManager; add one to any enabled node".to_owned());
    }
    for used in copy.collect_used_resources() {
        if used.is_failed_to_load() {
            let what = match resources.resource_path(&used) {
                Some(path) => path.display().to_string(),
                None => used.resource_uuid().to_string(),
            };
            mistakes.push(format!("it uses {what}, which is missing or damaged"));
        }
    }
    mistakes.sort();
    Findings {
        mistakes,
        warnings: texts(rules::warnings(game, graph, root)),
    }
}
