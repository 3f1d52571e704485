//! What the menu remembers of a player, in a file in the user's config folder.
//!
//! Nothing here stops the game: whatever is wrong with the file is a warning.

use super::{
    Outcome,
    files::replace_file,
    options::{Options, Quality},
};
use crate::{api::Binding, peer::Network};
use directories::BaseDirs;
use fyrox::core::log::Log;
use fyrox_naia_io::text_file;
use serde::de::DeserializeOwned;
use std::{
    fs,
    io::ErrorKind,
    path::{self, Path, PathBuf},
};
use toml::{Table, Value};

/// Raised when a key changes its meaning. A new key needs no new version.
const VERSION: i64 = 1;

#[derive(Default)]
pub(super) struct Preferences {
    /// `None` if nothing is to be written.
    path: Option<PathBuf>,
    /// As it was at the start.
    table: Table,
}

enum Contents {
    Table(Table),
    Damaged(String),
    /// It must not be replaced.
    Foreign(String),
}

impl Preferences {
    /// It must run before the working directory changes.
    pub(super) fn for_run(options: &Options, game: &str) -> Self {
        location(options, game).map(Self::open).unwrap_or_default()
    }

    fn open(path: PathBuf) -> Self {
        let table = match read(&path) {
            Contents::Table(table) => table,
            Contents::Damaged(cause) | Contents::Foreign(cause) => {
                Log::warn(format!("ignoring {}: {cause}", path.display()));
                Table::new()
            }
        };
        Self {
            path: Some(path),
            table,
        }
    }

    /// Fills in what the flags and the config file left open.
    pub(super) fn complete(&self, options: &mut Options) {
        let volume = self.get::<f32>("volume").filter(|it| it.is_finite());
        let volume = volume.map(|percent| percent.clamp(0.0, 100.0) / 100.0);
        options.play.name = options.play.name.take().or(self.get("name"));
        options.window.volume = options.window.volume.or(volume);
        options.window.quality = options.window.quality.or(self.get("quality"));
    }

    pub(super) fn address(&self) -> Option<String> {
        self.get("address")
    }

    /// An action that the game no longer has is passed over, and stays in the file.
    pub(super) fn rebind(&self, network: &mut Network) {
        for (action, value) in self.get::<Table>("keys").unwrap_or_default() {
            if let Some(bindings) = self.convert::<Vec<Binding>>(&action, value) {
                let _ = network.rebind(&action, bindings);
            }
        }
    }

    pub(super) fn set_name(&mut self, name: &str) {
        self.set("name", name.into());
    }

    pub(super) fn set_address(&mut self, address: &str) {
        self.set("address", address.into());
    }

    pub(super) fn set_volume(&mut self, volume: f32) {
        self.set("volume", ((volume * 100.0).round() as i64).into());
    }

    pub(super) fn set_quality(&mut self, quality: Quality) {
        self.set("quality", quality.label().to_lowercase().into());
    }

    /// Only the actions that the player has changed are kept, so the game may improve the others.
    pub(super) fn set_keys(&mut self, action: &str, bindings: &[Binding]) {
        let names: Vec<_> = bindings.iter().map(Binding::to_string).collect();
        self.edit(|table| {
            let keys = table.get("keys").and_then(Value::as_table);
            let mut keys = keys.cloned().unwrap_or_default();
            keys.insert(action.to_owned(), names.into());
            table.insert("keys".to_owned(), keys.into());
        });
    }

    pub(super) fn forget_keys(&mut self) {
        self.edit(|table| drop(table.remove("keys")));
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.convert(key, self.table.get(key)?.clone())
    }

    fn convert<T: DeserializeOwned>(&self, key: &str, value: Value) -> Option<T> {
        let converted: Result<T, toml::de::Error> = value.try_into();
        if let (Err(error), Some(path)) = (&converted, &self.path) {
            let (file, cause) = (path.display(), error.message());
            Log::warn(format!("ignoring `{key}` in {file}: {cause}"));
        }
        converted.ok()
    }

    fn set(&mut self, key: &str, value: Value) {
        self.edit(|table| drop(table.insert(key.to_owned(), value)));
    }

    fn edit(&mut self, change: impl FnOnce(&mut Table)) {
        if let Some(path) = &self.path
            && let Err(cause) = rewrite(path, change)
        {
            Log::warn(format!("cannot save {}: {cause}", path.display()));
            self.path = None;
        }
    }
}

/// A run that no person plays leaves the user's folder alone.
fn location(options: &Options, game: &str) -> Option<PathBuf> {
    if !options.has_window() {
        return None;
    }
    if let Some(path) = &options.window.preferences {
        return Some(path::absolute(path).unwrap_or_else(|_| path.clone()));
    }
    let is_scripted = options.play.bot
        || options.operation.exit_with_stdin
        || options.testing.seconds.is_some()
        || options.testing.report.is_some();
    if is_scripted {
        return None;
    }
    let folder = BaseDirs::new()?.config_dir().join("fyrox-naia");
    Some(folder.join(format!("{}.toml", file_name(game))))
}

/// A game's name, as any system takes it in a path.
pub(super) fn file_name(game: &str) -> String {
    game.replace(
        |letter: char| !letter.is_alphanumeric() && letter != '-',
        "_",
    )
}

fn read(path: &Path) -> Contents {
    let text = match text_file::read(path) {
        Ok(text) => text,
        Err(error) => {
            return match error.kind() {
                ErrorKind::NotFound => Contents::Table(Table::new()),
                ErrorKind::InvalidData => Contents::Damaged(error.to_string()),
                _ => Contents::Foreign(error.to_string()),
            };
        }
    };
    let table = match text.parse::<Table>() {
        Ok(table) => table,
        Err(error) => {
            let line = text_file::line_at(&text, error.span().map_or(0, |span| span.start));
            return Contents::Damaged(format!("line {line}: {}", error.message()));
        }
    };
    match table.get("version").and_then(Value::as_integer) {
        Some(version) if version > VERSION => {
            Contents::Foreign("a newer release of the game wrote it".to_owned())
        }
        _ => Contents::Table(table),
    }
}

/// It reads the file again, so that what another window has saved meanwhile is kept.
fn rewrite(path: &Path, change: impl FnOnce(&mut Table)) -> Outcome {
    let mut table = match read(path) {
        Contents::Table(table) => table,
        Contents::Foreign(cause) => return Err(cause),
        Contents::Damaged(_) => {
            let aside = path.with_added_extension("damaged");
            fs::rename(path, &aside).map_err(|error| error.to_string())?;
            Log::warn(format!(
                "the damaged preferences are now in {}",
                aside.display()
            ));
            Table::new()
        }
    };
    table.insert("version".to_owned(), VERSION.into());
    change(&mut table);
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(|error| error.to_string())?;
    }
    replace_file(path, &table.to_string()).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::Parser;
    use tempfile::TempDir;

    fn options(flags: &str) -> Options {
        Options::parse_from(format!("game {flags}").split_whitespace())
    }

    fn file(contents: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("game.toml");
        fs::write(&path, contents).unwrap();
        (folder, path)
    }

    fn completed(path: &Path, flags: &str) -> (Option<String>, Option<f32>, Option<Quality>) {
        let mut options = options(flags);
        Preferences::open(path.to_owned()).complete(&mut options);
        (
            options.play.name,
            options.window.volume,
            options.window.quality,
        )
    }

    #[test]
    fn choices_come_back_unless_a_flag_says_otherwise() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("new/game.toml");
        let [mut first, mut second] = [(); 2].map(|()| Preferences::open(path.clone()));
        first.set_name("Жанна \"J\"");
        second.set_volume(0.3);
        first.set_quality(Quality::High);
        let remembered = (Some("Жанна \"J\"".into()), Some(0.3), Some(Quality::High));
        assert_eq!(completed(&path, ""), remembered);
        let flags = "--name Bo --volume 100 --quality medium";
        let given = (Some("Bo".into()), Some(1.0), Some(Quality::Medium));
        assert_eq!(completed(&path, flags), given);
    }

    #[test]
    fn a_wrong_value_costs_only_itself_and_unknown_keys_stay() {
        let (_folder, path) =
            file("\u{feff}name = 'Ann'\r\nvolume = 900\r\nquality = 7\r\nhat = 1\r\n");
        assert_eq!(completed(&path, ""), (Some("Ann".into()), Some(1.0), None));
        Preferences::open(path.clone()).set_address("example.org");
        assert!(fs::read_to_string(&path).unwrap().contains("hat = 1"));
    }

    #[test]
    fn a_damaged_file_is_set_aside_only_when_there_is_something_to_save() {
        for damaged in [&b"name = 'An"[..], b"\0\xff\xc0"] {
            let (folder, path) = file(damaged);
            assert_eq!(completed(&path, ""), (None, None, None));
            assert_eq!(fs::read(&path).unwrap(), damaged);
            Preferences::open(path.clone()).set_name("Bo");
            assert_eq!(completed(&path, "").0.as_deref(), Some("Bo"));
            let aside = folder.path().join("game.toml.damaged");
            assert_eq!(fs::read(aside).unwrap(), damaged);
        }
    }

    #[test]
    fn a_newer_releases_file_is_neither_read_nor_replaced() {
        let text = "version = 2\nname = 'Ann'";
        let (_folder, path) = file(text);
        assert_eq!(completed(&path, "").0, None);
        Preferences::open(path.clone()).set_name("Bo");
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }

    #[test]
    fn only_a_person_at_a_window_has_a_file() {
        let scripted = ["--bot", "--seconds 1", "--report r", "--exit-with-stdin"];
        let windowless = ["server", "host --headless --preferences p", "check"];
        for flags in scripted.into_iter().chain(windowless) {
            assert_eq!(location(&options(flags), "game"), None, "{flags}");
        }
        let path = location(&options("host"), "../Our game: 2").unwrap();
        assert!(path.ends_with("fyrox-naia/___Our_game__2.toml"), "{path:?}");
    }
}
