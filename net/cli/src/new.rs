//! A new project, with the tutorial's code and scenes.

use crate::{
    Outcome,
    files::{self, cannot},
};
use std::{
    fs,
    path::{self, Path},
};

macro_rules! tutorial {
    ($file:expr) => {
        include_str!(concat!("../../../docs/tutorial/", $file))
    };
}

macro_rules! scenes {
    ($($name:literal),*) => {[$(
        (concat!("data/", $name, ".rgs"), tutorial!(concat!("data/", $name, ".rgs"))),
        (concat!("data/", $name, ".rgs.meta"), tutorial!(concat!("data/", $name, ".rgs.meta"))),
    )*]};
}

const SCENES: [(&str, &str); 10] = scenes!("battle", "scene", "shell", "tank", "walker");
/// The game in these is named `my_game`.
const SOURCES: [(&str, &str); 8] = [
    (".gitignore", include_str!("../templates/gitignore")),
    ("README.md", include_str!("../templates/README.md")),
    ("editor/src/main.rs", include_str!("../templates/editor.rs")),
    (
        "executor/src/main.rs",
        include_str!("../templates/executor.rs"),
    ),
    ("game/src/battle.rs", tutorial!("battle.rs")),
    (
        "game/src/lib.rs",
        concat!(tutorial!("lib.rs"), include_str!("../templates/game.rs")),
    ),
    ("game/src/network.rs", tutorial!("network.rs")),
    ("game/src/tank.rs", tutorial!("tank.rs")),
];
/// The versions that the library is tested with. Cargo drops those that the project does not need.
const LOCK: &str = include_str!("../../../Cargo.lock");
/// Rust's keywords and own crates, and what the project itself has.
const TAKEN_NAMES: &str = "abstract alloc as async await become box break build const continue core \
    crate deps do dyn editor else enum examples executor extern false final fn for gen if impl in \
    incremental let loop macro match mod move mut override priv proc_macro pub ref return self \
    static std struct super test trait true try type typeof unsafe unsized use virtual where while yield";

/// Fills `folder`, which must be empty or new. `library` is fyrox-naia's git URL or checkout.
pub fn new_project(folder: &Path, library: Option<&str>) -> Outcome {
    let folder = &path::absolute(folder).map_err(cannot("make", folder))?;
    let name = crate_name(folder)?;
    if folder.exists() {
        let mut entries = fs::read_dir(folder)
            .map_err(cannot("use", folder))?
            .flatten();
        if entries.any(|entry| entry.file_name() != ".git") {
            return Err(format!("{} is not empty", folder.display()));
        }
    }
    let workspace = include_str!("../templates/workspace.toml")
        .replace("my_game", &name)
        .replace("{engine}", &source(library, "engine")?)
        .replace("{editor}", &source(library, "editor")?);
    files::write(&folder.join("Cargo.toml"), workspace)?;
    files::write(&folder.join("Cargo.lock"), LOCK)?;
    for (member, package, needs) in [
        ("game", &*name, &["fyrox", "fyrox-naia"][..]),
        ("executor", "executor", &[&name]),
        (
            "editor",
            "editor",
            &["fyrox-naia-editor", "fyroxed_base", &name],
        ),
    ] {
        let head = include_str!("../templates/package.toml").replace("{name}", package);
        let needs = String::from_iter(needs.iter().map(|it| format!("{it}.workspace = true\n")));
        files::write(&folder.join(member).join("Cargo.toml"), head + &needs)?;
    }
    for (path, text) in SOURCES {
        files::write(&folder.join(path), text.replace("my_game", &name))?;
    }
    (SCENES.iter()).try_for_each(|(path, text)| files::write(&folder.join(path), text))
}

fn crate_name(folder: &Path) -> Outcome<String> {
    let given = folder.file_name().unwrap_or_default().to_string_lossy();
    let name = given.trim().to_lowercase().replace([' ', '-', '.'], "_");
    let is_plain = |it: char| it.is_ascii_alphanumeric() || it == '_';
    if !name.starts_with(|it: char| it.is_ascii_alphabetic()) || !name.chars().all(is_plain) {
        return Err(format!(
            "the game is named after its folder, and {given:?} is no name for a Rust crate; \
             start with a letter, and use only A to Z, digits, - and _"
        ));
    }
    if name.starts_with("fyrox") || TAKEN_NAMES.split_whitespace().any(|taken| taken == name) {
        return Err(format!(
            "the name `{name}` is taken by Rust or Fyrox; choose another folder"
        ));
    }
    Ok(name)
}

/// Where cargo finds one of the library's crates, as TOML.
fn source(library: Option<&str>, member: &str) -> Outcome<String> {
    // A JSON string is a TOML string too.
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    if let Some(url) = library.filter(|it| it.contains("://")) {
        return Ok(format!("git = {}", quoted(url)));
    }
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    let checkout = library.map(Path::new).or(own).unwrap_or(Path::new("."));
    let folder = path::absolute(checkout.join("net").join(member)).ok();
    match folder.filter(|folder| folder.join("Cargo.toml").is_file()) {
        Some(folder) => Ok(format!("path = {}", quoted(&folder.to_string_lossy()))),
        None => Err(format!(
            "{} is no checkout of fyrox-naia; give one, or its git URL, with --library",
            checkout.display()
        )),
    }
}
