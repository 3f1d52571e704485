//! The web package in Chromium.

use crate::{
    BAD_LINK, HIDDEN_SECONDS, IMPATIENT, archive,
    chromium::Chromium,
    display::X11,
    drive, look,
    program::{Program, command, play_for, poll, run},
    screenshot, unpacked,
};
use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    path::Path,
    process::Command,
};

/// A server or a host, and its join link.
fn serve(folder: &Path, arguments: &str) -> (Program, String) {
    let mut command = command(&format!("--web 127.0.0.1:0 {arguments}"));
    let server = Program::spawn(command.arg("--web-folder").arg(folder));
    let link = format!("http{}", server.wait_for("web http"));
    (server, link)
}

fn received_bytes(server: &Program) -> f64 {
    let mut stream = TcpStream::connect(server.wait_for("metrics on ")).unwrap();
    write!(stream, "GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    let mut page = String::new();
    stream.read_to_string(&mut page).unwrap();
    let value = page
        .lines()
        .find_map(|it| it.strip_prefix("fyrox_naia_received_bytes_total "));
    value.unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs the web package"]
fn keys_move_a_tank_on_a_bad_link_and_a_hidden_tab_plays_on() {
    let (display, folder) = (X11::open(), unpacked());
    let flags = format!("server {BAD_LINK} {IMPATIENT} --metrics 127.0.0.1:0");
    let (server, link) = serve(folder.path(), &flags);
    let address = server.address();
    let browser = Chromium::open(&display, &link, &[]);
    browser.wait_for("ready to play");
    screenshot(&display, "web-form");
    browser.play("Zed");
    browser.wait_for("playing tanks as player");
    drive(&display, &address, "Zed");
    screenshot(&display, "web-tanks");

    display.xdotool("key ctrl+t");
    display.focus("New.Tab.*");
    let before = received_bytes(&server);
    play_for(HIDDEN_SECONDS);
    let rate = (received_bytes(&server) - before) / HIDDEN_SECONDS as f64;
    println!("a hidden tab sent {rate:.0} bytes a second");
    display.xdotool("key ctrl+w");
    display.focus("fyrox-naia.*");
    display.xdotool("getactivewindow windowsize 900 600");
    drive(&display, &address, "Zed");
    screenshot(&display, "web-resized");
    let console = browser.console();
    assert!(
        !console.contains("playing again") && !console.contains("\"error"),
        "{console}"
    );

    server.signal("TERM");
    browser.wait_for("ended: the server has closed");
}

#[test]
#[ignore = "needs the web package"]
fn every_game_plays_with_the_servers_own_data() {
    let (display, folder) = (X11::open(), unpacked());
    println!(
        "the package has {} bytes",
        fs::metadata(archive()).unwrap().len()
    );
    for game in ["tanks", "asteroids", "bumpers", "board", "outpost"] {
        let flags = format!("server --game {game} --same-data --password sesame --timeout 60");
        let (server, link) = serve(folder.path(), &flags);
        let _bot = Program::join(&server.address(), "--bot --name Bot --password sesame");
        let browser = Chromium::open(&display, &link, &[]);
        browser.play("Zed\tsesame");
        browser.wait_for(&format!("playing {game} as player"));
        println!(
            "{game}: {}",
            browser
                .console()
                .lines()
                .find(|it| it.contains("playing"))
                .unwrap()
        );
        play_for(8);
        screenshot(&display, &format!("web-{game}-joined"));
        let console = browser.console();
        assert!(
            !console.contains("\"error") && !console.contains("\"ended"),
            "{console}"
        );
        assert_eq!(server.leave().names(), ["Bot", "Zed"]);
    }
}

#[test]
#[ignore = "needs the web package"]
fn a_page_follows_two_new_hosts() {
    let (display, folder) = (X11::open(), unpacked());
    let (host, link) = serve(folder.path(), "host --headless --name Hal");
    let ann = Program::join(&host.address(), "--name Ann");
    let browser = Chromium::open(&display, &link, &[]);
    browser.play("Zed");
    browser.wait_for("playing tanks as player");
    play_for(2);
    host.leave();
    browser.wait_for("playing again");
    let bob = Program::join(&ann.address(), "--name Bob");
    drive(&display, &ann.address(), "Zed");
    ann.leave();
    let followed = || (browser.console().matches("playing again").count() == 2).then_some(());
    poll(followed).unwrap_or_else(|| panic!("{}", browser.console()));
    drive(&display, &bob.address(), "Zed");

    display.xdotool("key ctrl+t key ctrl+1 key ctrl+w");
    poll(|| (!look(&bob.address()).names().contains(&"Zed")).then_some(())).expect("Zed stayed");
}

#[test]
#[ignore = "needs the web package"]
fn a_certificate_from_an_authority_needs_no_hash() {
    let (display, folder, keys) = (X11::open(), unpacked(), tempfile::tempdir().unwrap());
    let script = "openssl req -x509 -newkey rsa:2048 -nodes -days 90 -subj /CN=game.test \
        -addext subjectAltName=DNS:game.test -keyout key.pem -out site.pem && \
        openssl pkey -in key.pem -pubout -outform der | openssl dgst -sha256 -binary | base64";
    let key_hash = run(Command::new("sh").args(["-c", script]).current_dir(&keys));
    let keys = keys.path().display();
    let flags = format!(
        "server --web-host game.test --web-certificate {keys}/site.pem --web-key {keys}/key.pem"
    );
    let (_server, link) = serve(folder.path(), &flags);
    assert!(
        link.starts_with("https://game.test:") && !link.contains("trust"),
        "{link}"
    );
    // These make Chromium treat the test's certificate as an authority's.
    let trusted = format!("--ignore-certificate-errors-spki-list={}", key_hash.trim());
    let browser = Chromium::open(
        &display,
        &link,
        &[&trusted, "--webtransport-developer-mode"],
    );
    browser.play("Zed");
    browser.wait_for("playing tanks as player");
}

#[test]
#[ignore = "needs the web package"]
fn the_page_says_what_is_missing() {
    let (display, folder) = (X11::open(), unpacked());
    let page = fs::read_to_string(folder.path().join("index.html")).unwrap();
    let old = page.replace(
        "<head>",
        "<head><script>delete window.WebTransport</script>",
    );
    fs::write(folder.path().join("old.html"), old).unwrap();
    let (server, link) = serve(folder.path(), "server --password sesame");
    let says = |link: &str, flags: &[&str], cause: &str| {
        Chromium::open(&display, link, flags).wait_for(cause)
    };
    says(&link, &["--disable-3d-apis"], "no WebGL2");
    says(&link.replace("/#", "/old.html#"), &[], "no WebTransport");
    says(
        &link.replacen("127.0.0.1", "game.test", 1),
        &[],
        "not from a secure origin",
    );
    says(link.split('#').next().unwrap(), &[], "names no server");
    says(&link[..link.len() - 9], &[], "cut short");

    let browser = Chromium::open(&display, &link, &[]);
    browser.play("Zed\twrong");
    browser.wait_for("password");
    drop(browser);
    let browser = Chromium::open(&display, &link, &[]);
    browser.wait_for("ready to play");
    server.leave();
    browser.play("Zed");
    browser.wait_for("ended: cannot reach");
    screenshot(&display, "web-no-server");
}
