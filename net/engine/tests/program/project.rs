//! A scratch copy of the project that the release saved, and runs of the program on it.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

pub(crate) const GAME_VARIABLE: &str = "FYROX_NAIA_TEST_GAME";
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) fn package() -> PathBuf {
    env::var_os("CARGO_MANIFEST_DIR")
        .expect("run by cargo")
        .into()
}

pub(crate) struct Project {
    folder: TempDir,
    game: &'static str,
}

impl Project {
    pub(crate) fn new() -> Self {
        Self::of_game("sound")
    }

    pub(crate) fn of_game(game: &'static str) -> Self {
        let folder = TempDir::new().unwrap();
        let project = Self { folder, game };
        for (name, bytes) in files_in(&package().join("tests/released/project/data")) {
            project.write(&format!("data/{name}"), bytes);
        }
        // Runners can bump into each other, which is a warning unless their prediction is Nearby.
        let runner = project.read("data/runner.rgs");
        let (before, after) = runner.split_once("Prediction[").unwrap();
        let after = after.replacen("Id<u32:1>", "Id<u32:3>", 1);
        project.write("data/runner.rgs", format!("{before}Prediction[{after}"));
        project
    }

    /// The name and the contents of each file in `data/`.
    pub(crate) fn files(&self) -> BTreeMap<String, Vec<u8>> {
        files_in(&self.folder.path().join("data"))
    }

    pub(crate) fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join(file)).unwrap()
    }

    pub(crate) fn write(&self, file: &str, contents: impl AsRef<[u8]>) {
        let path = self.folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub(crate) fn remove(&self, file: &str) {
        fs::remove_file(self.folder.path().join(file)).unwrap();
    }

    /// Replaces the first match.
    #[track_caller]
    pub(crate) fn replace(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert!(text.contains(old), "no {old} in {file}");
        self.write(file, text.replacen(old, new, 1));
    }

    pub(crate) fn check(&self) -> Run {
        self.run("check")
    }

    /// Hosts for a moment.
    pub(crate) fn play(&self, arguments: &str) -> Run {
        self.run(&format!(
            "host --headless --seconds 0.1 --report report.json {arguments}"
        ))
    }

    /// No run may change anything under `data/`.
    pub(crate) fn run(&self, arguments: &str) -> Run {
        let before = self.files();
        let file = |name| File::create(self.folder.path().join(name)).unwrap();
        let mut child = Command::new(env::current_exe().unwrap())
            .args(["--bind", "127.0.0.1:0", "--no-announce"])
            .args(arguments.split_whitespace())
            .current_dir(&self.folder)
            .env(GAME_VARIABLE, self.game)
            .env("RUST_BACKTRACE", "0")
            .stdout(file("stdout"))
            .stderr(file("stderr"))
            .spawn()
            .unwrap();
        let start = Instant::now();
        while child.try_wait().unwrap().is_none() {
            if start.elapsed() > PATIENCE {
                child.kill().unwrap();
            }
            thread::sleep(Duration::from_millis(10));
        }
        let run = Run {
            code: child.wait().unwrap().code(),
            stdout: self.read("stdout"),
            stderr: self.read("stderr"),
        };
        assert!(before == self.files(), "data/ was changed: {run:?}");
        run
    }
}

fn files_in(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        files.insert(name, fs::read(entry.path()).unwrap());
    }
    files
}

#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    /// It ended well, with no error and one warning for each of these texts.
    #[track_caller]
    pub(crate) fn warns(&self, texts: &[&str]) {
        let is_complaint =
            |line: &&str| line.starts_with("warning: ") || line.starts_with("error: ");
        let complaints: Vec<_> = self.stderr.lines().filter(is_complaint).collect();
        assert_eq!(
            (self.code, complaints.len()),
            (Some(0), texts.len()),
            "{self:#?}"
        );
        for text in texts {
            let has_it = |line: &&str| line.starts_with("warning: ") && line.contains(text);
            assert!(complaints.iter().any(has_it), "no {text:?} in {self:#?}");
        }
    }

    /// It failed, and one line has all of these texts.
    #[track_caller]
    pub(crate) fn fails(&self, texts: &[&str]) {
        let mut lines = self.stdout.lines().chain(self.stderr.lines().last());
        let has_all = |line: &str| texts.iter().all(|text| line.contains(text));
        assert!(
            self.code == Some(1) && lines.any(has_all),
            "no {texts:?} in {self:#?}"
        );
    }
}
