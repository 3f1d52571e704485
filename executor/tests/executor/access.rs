//! Passwords, keys and pins.

use crate::program::{Program, command};
use std::fs;
use tempfile::TempDir;

#[test]
fn a_password_comes_from_a_file_a_flag_or_the_environment() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("password.txt");
    fs::write(&file, "\u{feff}sésame\r\n").unwrap();
    let server = Program::spawn(command("server --verbose --password-file").arg(&file));
    let address = server.address();
    let client = |flags: &str| command(&format!("client {address} --headless {flags}"));

    Program::spawn(&mut client("")).fails(&["password"]);
    let refusal = Program::spawn(&mut client("--password barley")).fails(&["password"]);
    let by_flag =
        Program::spawn(client("--password sésame").env("FYROX_NAIA_PASSWORD", "barley")).playing();
    let by_variable = Program::spawn(client("").env("FYROX_NAIA_PASSWORD", "sésame")).playing();

    let logs = [
        refusal,
        by_flag.output(),
        by_variable.output(),
        server.output(),
        server.leave().to_string(),
    ];
    assert!(
        !logs
            .iter()
            .any(|log| log.contains("sésame") || log.contains("barley")),
        "{logs:#?}"
    );
}

#[test]
fn an_empty_password_is_refused() {
    Program::spawn(command("server").env("FYROX_NAIA_PASSWORD", "")).fails(&["password is empty"]);
}

#[test]
fn a_kept_key_can_be_pinned() {
    let folder = TempDir::new().unwrap();
    let serve = || Program::spawn(command("server --key server.key").current_dir(&folder));
    let pin = serve().wait_for("fingerprint ");
    assert!(folder.path().join("server.key").is_file());

    let restarted = serve();
    Program::join(&restarted.address(), &format!("--pin {pin}")).leave();
    let other = Program::start("server");
    Program::start(&format!(
        "client {} --headless --pin {pin}",
        other.address()
    ))
    .fails(&["fingerprint"]);
}
