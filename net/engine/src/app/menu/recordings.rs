//! The page of recordings.

use super::widgets::{self, Widgets};
use crate::{app::preferences, peer::Network};
use directories::BaseDirs;
use fyrox::gui::UserInterface;
use fyrox_naia_core::feed;
use std::{
    cmp::Reverse,
    fs::{self, File},
    path::{Path, PathBuf},
    time::SystemTime,
};

/// Beside `data/`. The editor records into it.
const FOLDER: &str = "recordings";
/// Each file in a folder is opened, so a large one is not read to its end.
const MOST_FILES: usize = 2000;

struct Listed {
    path: PathBuf,
    bytes: u64,
    saved: SystemTime,
}

pub(super) struct Recordings {
    /// The newest first.
    listed: Vec<Listed>,
    /// How many the page has room for, and the first in view.
    places: usize,
    first: usize,
    problem: Option<String>,
}

impl Recordings {
    /// Looks in the user's folder, in `recordings/` beside `data/`, and where the program was started.
    pub(super) fn find(network: &Network, started_in: &Path, ui: &UserInterface) -> Self {
        let game = network.game().name();
        let recorded = network
            .recording()
            .and_then(Path::parent)
            .map(Path::to_owned);
        let folders = [
            own_folder(game),
            recorded,
            Some(FOLDER.into()),
            Some(started_in.to_owned()),
        ];
        let mut folders: Vec<_> = folders
            .iter()
            .flatten()
            .flat_map(|it| it.canonicalize())
            .collect();
        folders.sort();
        folders.dedup();
        let files =
            (folders.iter().flat_map(fs::read_dir)).flat_map(|it| it.take(MOST_FILES).flatten());
        let mut listed: Vec<_> = files.filter_map(|file| list(file.path(), game)).collect();
        listed.sort_by_key(|it| Reverse(it.saved));
        Self {
            listed,
            places: widgets::count(ui, "recording").max(1),
            first: 0,
            problem: None,
        }
    }

    pub(super) fn click(&mut self, button: &str, network: &mut Network) {
        let chosen =
            widgets::index(button, "recording").and_then(|it| self.listed.get(self.first + it));
        let done = match (button, chosen) {
            (_, Some(chosen)) => {
                network.stop_recording();
                network.settings.presents = true;
                network.watch(&chosen.path)
            }
            ("older", _) => {
                let next = self.first + self.places;
                self.first = if next < self.listed.len() { next } else { 0 };
                Ok(())
            }
            ("record", _) if network.recording().is_some() => {
                network.stop_recording();
                Ok(())
            }
            ("record", _) => {
                let folder = own_folder(network.game().name()).unwrap_or(FOLDER.into());
                network.record(folder.join("match.rec"))
            }
            _ => return,
        };
        self.problem = done
            .err()
            .map(|error| widgets::capitalised(&error.to_string()));
    }

    pub(super) fn show(&self, network: &Network, widgets: &mut Widgets) {
        for place in 0..self.places {
            let label = self.listed.get(self.first + place).map(label);
            widgets.label(&format!("recording {place}"), label);
        }
        let summary = match self.listed.len() {
            0 => "There are none yet.".to_owned(),
            count => format!("Found: {count}"),
        };
        widgets.text("recordings status", self.problem.clone().unwrap_or(summary));
        widgets.show("older", self.listed.len() > self.places);
        let state = if network.recording().is_some() {
            "on"
        } else {
            "off"
        };
        widgets.text("record text", format!("Record: {state}"));
    }
}

fn own_folder(game: &str) -> Option<PathBuf> {
    let folder = BaseDirs::new()?.data_dir().join("fyrox-naia");
    Some(folder.join(preferences::file_name(game)).join(FOLDER))
}

/// `None` unless it is a recording of this game.
fn list(path: PathBuf, game: &str) -> Option<Listed> {
    let file = fs::metadata(&path).ok().filter(fs::Metadata::is_file)?;
    let title = feed::title_of(&mut File::open(&path).ok()?).ok()?;
    (title.game == game).then_some(Listed {
        bytes: file.len(),
        saved: file.modified().ok()?,
        path,
    })
}

fn label(listed: &Listed) -> String {
    let age = match listed.saved.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => "just now".to_owned(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    };
    let name = listed.path.file_name().unwrap_or_default().display();
    format!("{name}: {age}, {} kB", listed.bytes.div_ceil(1000))
}
