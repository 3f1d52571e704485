//! Virtual displays. One is open at a time, since software rendering takes a whole core.

use crate::program::{Owned, Program, command, poll, run};
use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
    sync::{Mutex, MutexGuard, PoisonError},
};
use tempfile::TempDir;

pub(crate) const SMALL_WINDOW: &str = "--window 400x300 --quality low --fps 10 --volume 0";

fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn start(command: &mut Command) -> Owned {
    let child = command.stderr(Stdio::null()).spawn();
    Owned(child.unwrap_or_else(|error| panic!("{command:?}: {error}; run ./dev setup")))
}

pub(crate) struct X11 {
    name: String,
    _processes: [Owned; 2],
    _turn: MutexGuard<'static, ()>,
}

impl X11 {
    pub(crate) fn open() -> Self {
        let turn = take_turn();
        let arguments = "-displayfd 1 -screen 0 1024x768x24 -nolisten tcp -noreset".split(' ');
        let mut server = start(Command::new("Xvfb").args(arguments).stdout(Stdio::piped()));
        let mut number = String::new();
        BufReader::new(server.0.stdout.as_mut().unwrap())
            .read_line(&mut number)
            .unwrap();
        let name = format!(":{}", number.trim());
        let manager = start(
            Command::new("openbox")
                .arg("--sm-disable")
                .env("DISPLAY", &name)
                .stdout(Stdio::null()),
        );
        let display = Self {
            name,
            _processes: [manager, server],
            _turn: turn,
        };
        poll(|| display.ask("get_num_desktops")).expect("the window manager did not start");
        display
    }

    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = command(&format!("{SMALL_WINDOW} {arguments}"));
        self.shows(&mut command);
        command
    }

    pub(crate) fn shows<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        command.env("DISPLAY", &self.name)
    }

    pub(crate) fn start(&self, arguments: &str) -> Program {
        Program::spawn(&mut self.command(arguments))
    }

    /// Gives the focus to the window with this title, once there is one, and returns its id.
    pub(crate) fn focus(&self, title: &str) -> String {
        let id = poll(|| self.ask(&format!("search --onlyvisible --name ^{title}$")))
            .expect("no window");
        let activate = || {
            self.ask(&format!("windowactivate {id} getwindowfocus"))
                .filter(|focus| *focus == id)
        };
        poll(activate).expect("the window did not take the focus")
    }

    pub(crate) fn xdotool(&self, arguments: &str) {
        run(&mut self.tool(arguments));
    }

    pub(crate) fn ask(&self, arguments: &str) -> Option<String> {
        let output = self
            .tool(arguments)
            .output()
            .ok()
            .filter(|output| output.status.success())?;
        Some(String::from_utf8(output.stdout).ok()?.trim().to_owned())
    }

    fn tool(&self, arguments: &str) -> Command {
        let mut xdotool = Command::new("xdotool");
        xdotool
            .args(arguments.split(' '))
            .env("DISPLAY", &self.name);
        xdotool
    }
}

/// A compositor that soon goes idle, and then gives its windows no more frames.
pub(crate) struct IdleWayland {
    _compositor: Owned,
    folder: TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl IdleWayland {
    pub(crate) fn open() -> Self {
        let (turn, folder) = (take_turn(), TempDir::new().unwrap());
        // If Weston's fade-in starts after it has gone idle, as on a busy machine, it never sleeps.
        let config = folder.path().join("weston.ini");
        std::fs::write(&config, "[shell]\nstartup-animation=none\n").unwrap();
        let arguments = "--backend=headless-backend.so --use-gl --socket=test --idle-time=1 --width=480 --height=400";
        let mut weston = Command::new("weston");
        weston
            .args(arguments.split(' '))
            .arg(format!("--config={}", config.display()))
            .env("XDG_RUNTIME_DIR", folder.path())
            .env_remove("DISPLAY");
        let compositor = start(weston.stdout(Stdio::null()));
        poll(|| folder.path().join("test").exists().then_some(())).expect("weston did not start");
        Self {
            _compositor: compositor,
            folder,
            _turn: turn,
        }
    }

    pub(crate) fn start(&self, arguments: &str) -> Program {
        let mut command = command(&format!("{SMALL_WINDOW} {arguments}"));
        Program::spawn(
            command
                .env("XDG_RUNTIME_DIR", self.folder.path())
                .env("WAYLAND_DISPLAY", "test"),
        )
    }
}
