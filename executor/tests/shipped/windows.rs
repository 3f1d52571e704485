//! The Windows package in Wine.

use crate::{
    BAD_LINK, HIDDEN_SECONDS, IMPATIENT,
    display::{SMALL_WINDOW, X11},
    drive, look,
    program::{Owned, Program, command_of, play_for, poll, run},
    screenshot, unpacked,
};
use std::{
    fs,
    path::PathBuf,
    process::{Command, Stdio},
    time::Instant,
};
use tempfile::TempDir;

struct Package(TempDir);

impl Package {
    fn unpack() -> Self {
        Self(unpacked())
    }

    fn program(&self) -> PathBuf {
        self.0.path().join("fyrox-naia-windows-x86_64/executor.exe")
    }

    /// In a working directory that has no `data/`.
    fn wine(&self) -> Command {
        let mut wine = Command::new("wine");
        wine.current_dir(&self.0)
            .env("LC_ALL", "C.UTF-8")
            .env_remove("DISPLAY");
        wine
    }

    fn command(&self, arguments: &str) -> Command {
        let mut wine = self.wine();
        wine.arg(self.program())
            .args(command_of("", arguments).get_args());
        wine
    }

    fn start(&self, arguments: &str) -> Program {
        Program::spawn(&mut self.command(arguments))
    }

    fn start_in(&self, display: &X11, arguments: &str) -> Program {
        Program::spawn(display.shows(&mut self.command(&format!("{SMALL_WINDOW} {arguments}"))))
    }

    /// With `false`, Wine draws title bars itself, and drags a window in a loop like Windows's own.
    fn use_window_manager(&self, is_used: bool) {
        for name in ["Managed", "Decorated"] {
            let key = r"HKCU\Software\Wine\X11 Driver";
            let value = if is_used { "Y" } else { "N" };
            run(self
                .wine()
                .args(["reg", "add", key, "/f", "/v", name, "/d", value]));
        }
        run(Command::new("wineserver").arg("-w"));
    }
}

impl Drop for Package {
    /// Wine's own processes belong to one display. They are those of the tests' `WINEPREFIX`.
    fn drop(&mut self) {
        _ = Command::new("wineserver").arg("-k").status();
        _ = Command::new("wineserver").arg("-w").status();
    }
}

/// Lets the host at `address` run while its window is `state`, with an impatient Linux player.
fn stays_up(address: &str, state: &str, seconds: u64) {
    let witness = Program::join(address, &format!("--name Wit --no-migration {IMPATIENT}"));
    let (before, began) = (look(address).tick(), Instant::now());
    play_for(seconds);
    let rate = (look(address).tick() - before) as f64 / began.elapsed().as_secs_f64();
    println!("{state}: {rate:.1} ticks a second");
    assert!(witness.leave().names().contains(&"Win"));
}

#[test]
#[ignore = "needs the Windows package"]
fn keys_move_a_tank_on_a_bad_link_and_a_minimised_window_plays_on() {
    let (display, package) = (X11::open(), Package::unpack());
    package.use_window_manager(true);
    let server = Program::start(&format!("server --same-data {BAD_LINK} {IMPATIENT}"));
    let address = server.address();
    let client = package.start_in(
        &display,
        &format!("client {address} --name Win --title Win --window 800x560"),
    );
    let client = client.playing();
    let window = display.focus("Win");
    drive(&display, &address, "Win");
    screenshot(&display, "windows-tanks");
    display.xdotool(&format!("windowminimize --sync {window}"));
    play_for(HIDDEN_SECONDS);
    display.xdotool(&format!("windowactivate {window}"));
    display.focus("Win");
    drive(&display, &address, "Win");
    let output = client.output();
    assert!(
        !output.contains("playing again") && !output.contains("\nerror"),
        "{output}"
    );
    assert_eq!(client.leave().names(), ["Win"]);
}

#[test]
#[ignore = "needs the Windows package"]
fn a_host_ticks_while_minimised_or_covered() {
    let (display, package) = (X11::open(), Package::unpack());
    package.use_window_manager(true);
    let host = package.start_in(&display, "host --name Win --title Win");
    let (address, window) = (host.address(), display.focus("Win"));
    let cover = display.start("host --name Cover --title Cover --fullscreen --fps 1");
    display.focus("Cover");
    stays_up(&address, "covered", 12);
    cover.leave();
    display.xdotool(&format!("windowminimize --sync {window}"));
    stays_up(&address, "minimised", HIDDEN_SECONDS);
}

#[test]
#[ignore = "needs the Windows package"]
fn a_host_ticks_while_its_title_bar_is_held() {
    let (display, package) = (X11::open(), Package::unpack());
    package.use_window_manager(false);
    // A game that does not hold the pointer.
    let host = package.start_in(&display, "host --game board --name Win --position 100,100");
    let address = host.address();
    look(&address);
    let place = || display.ask("search --onlyvisible --name ^fyrox getwindowgeometry");
    let before = poll(place);
    display.xdotool(
        "mousemove 300 110 mousedown 1 sleep 0.5 mousemove 320 130 sleep 0.5 mousemove 400 200",
    );
    stays_up(&address, "dragged", 12);
    screenshot(&display, "windows-dragged");
    display.xdotool("mouseup 1");
    poll(|| place().filter(|now| Some(now) != before.as_ref())).expect("it was not being dragged");
    host.leave();
}

#[test]
#[ignore = "needs the Windows package"]
fn a_match_passes_from_linux_to_windows_and_back() {
    let package = Package::unpack();
    let host = Program::start("host --headless --name Hal");
    let win = package.start(&format!("client {} --headless --name Win", host.address()));
    let win = win.playing();
    let ann = Program::join(&host.address(), "--name Ann");
    play_for(3);
    let before = look(&host.address());
    host.leave();
    ann.wait_for("playing again");
    assert_eq!(
        look(&win.address()).tank("Ann")["id"],
        before.tank("Ann")["id"]
    );
    play_for(3);
    assert_eq!(win.leave()["role"], "host");
    assert_eq!(
        look(&ann.address()).tank("Ann")["id"],
        before.tank("Ann")["id"]
    );
}

#[test]
#[ignore = "needs the Windows package"]
fn it_serves_every_game_and_many_players() {
    let package = Package::unpack();
    for game in ["asteroids", "bumpers", "board", "outpost"] {
        let server = package.start(&format!("server --game {game} --same-data"));
        let _ann = Program::join(&server.address(), "--name Ann --bot");
        play_for(2);
        assert_eq!(server.leave().names(), ["Ann"]);
    }
    let server = package.start(r"server --override-scene data\tanks\arena.rgs --key keys\é.key");
    let (address, pin) = (server.address(), server.wait_for("fingerprint "));
    assert!(package.0.path().join("keys/é.key").is_file());
    let ann = Program::join(&address, &format!("--name Ann --pin {pin}"));
    let _bots = Program::start(&format!("bots {address} --count 12"));
    poll(|| (look(&address).names().len() >= 14).then_some(())).expect("the bots did not join");
    server.leave();
    ann.wait_for("the server closed");
}

#[test]
#[ignore = "needs the Windows package"]
fn ctrl_c_in_its_console_stops_a_server_and_tells_the_players() {
    let package = Package::unpack();
    // `script` gives Wine a terminal, for which it makes a console. The shell drops the usual flags.
    let line = "exec script -qec 'wine executor.exe server --bind 127.0.0.1:0' /dev/null";
    let mut terminal = Command::new("sh");
    terminal.args(["-c", line]).env_remove("DISPLAY");
    let mut server = Program::spawn(terminal.current_dir(package.program().with_file_name("")));
    let ann = Program::join(server.address().trim(), "--name Ann");
    server.type_in(b"\x03");
    server.wait_for("asked to stop by Ctrl-C");
    ann.wait_for("the server closed");
}

#[test]
#[ignore = "needs the Windows package"]
fn it_opens_no_console_but_prints_in_one() {
    let (display, package) = (X11::open(), Package::unpack());
    package.use_window_manager(true);
    let headers = run(Command::new("x86_64-w64-mingw32-objdump")
        .arg("-p")
        .arg(package.program()));
    assert!(headers.contains("(Windows GUI)"));

    // `script` gives Wine a terminal, for which it makes a console.
    let folder = package.program().with_file_name("");
    let mut terminal = Command::new("script");
    terminal.args([
        "-qec",
        "wine cmd /c 'start /b /wait executor.exe --bind oops'",
        "/dev/null",
    ]);
    let printed = terminal.current_dir(&folder).env("LC_ALL", "C.UTF-8");
    let printed = display.shows(printed).output().unwrap().stdout;
    assert!(
        String::from_utf8_lossy(&printed).contains("oops"),
        "{}",
        String::from_utf8_lossy(&printed)
    );

    // As Explorer does, with no console and no handles.
    let double_click = || {
        let mut start = package.wine();
        start.args(["start", "/unix"]).arg(package.program());
        Owned(
            display
                .shows(&mut start)
                .stdout(Stdio::null())
                .spawn()
                .unwrap(),
        )
    };
    let _menu = double_click();
    let window = display.focus("fyrox.*");
    play_for(5);
    screenshot(&display, "windows-menu");
    assert_eq!(
        display.ask("search --onlyvisible --class .exe"),
        Some(window)
    );

    fs::rename(folder.join("data"), folder.join("lost")).unwrap();
    let _failure = double_click();
    display.focus("The.game.has.stopped");
    screenshot(&display, "windows-no-data");
}
