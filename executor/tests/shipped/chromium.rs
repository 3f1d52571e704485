//! Chromium in a real window, with real keys, so that a hidden tab is throttled as a player's is.

use crate::{
    display::X11,
    program::{Owned, poll},
};
use std::{
    fs::{self, File},
    os::unix::fs::MetadataExt,
    process::Command,
};
use tempfile::TempDir;

/// No name resolves but the tests' own, so nothing leaves loopback.
const NAMES: &str =
    "--host-resolver-rules=MAP game.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1";
const FLAGS: &str = "--no-first-run --disable-background-networking --disable-component-update \
    --disable-sync --no-proxy-server --password-store=basic --test-type --enable-logging=stderr \
    --use-angle=swiftshader --enable-unsafe-swiftshader --window-position=0,0 --window-size=640,520";

pub(crate) struct Chromium<'a> {
    display: &'a X11,
    process: Owned,
    folder: TempDir,
}

impl<'a> Chromium<'a> {
    pub(crate) fn open(display: &'a X11, url: &str, flags: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let log = File::create(folder.path().join("log")).unwrap();
        let is_root = log.metadata().unwrap().uid() == 0;
        let mut command = Command::new("chromium");
        command
            .arg(format!(
                "--user-data-dir={}/profile",
                folder.path().display()
            ))
            .args(FLAGS.split_whitespace().chain([NAMES]))
            .args(is_root.then_some("--no-sandbox"))
            .args(flags)
            .arg(url)
            .stdout(log.try_clone().unwrap())
            .stderr(log);
        let process = Owned(display.shows(&mut command).spawn().expect("no chromium"));
        Self {
            display,
            process,
            folder,
        }
    }

    /// The page's console.
    pub(crate) fn console(&self) -> String {
        let log = fs::read_to_string(self.folder.path().join("log")).unwrap();
        let lines = log.lines().filter_map(|line| line.split_once(":CONSOLE"));
        lines.map(|(_, line)| format!("{line}\n")).collect()
    }

    pub(crate) fn wait_for(&self, text: &str) {
        let has_ended = |console: &str| console.contains("\"ended: ");
        let console = poll(|| Some(self.console()).filter(|it| it.contains(text) || has_ended(it)));
        let console = console.unwrap_or_else(|| self.console());
        assert!(console.contains(text), "no {text:?} in:\n{console}");
    }

    /// Fills in the form, whose fields are separated by tabs in `typed`, and presses Play.
    pub(crate) fn play(&self, typed: &str) {
        self.wait_for("ready to play");
        self.display.focus(".*Chromium");
        self.display.xdotool(&format!("type {typed}\n"));
    }
}

impl Drop for Chromium<'_> {
    /// Killed, it would leave its helpers to write into the folder that is being removed.
    fn drop(&mut self) {
        _ = Command::new("kill")
            .arg(self.process.0.id().to_string())
            .status();
        poll(|| self.process.0.try_wait().ok().flatten());
    }
}
