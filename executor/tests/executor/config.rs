//! Settings from a file.

use crate::program::{Program, command};
use std::fs;
use tempfile::TempDir;

fn with_config(bytes: &[u8], arguments: &str) -> (Program, TempDir) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("secret.txt"), "sesame").unwrap();
    let file = folder.path().join("server.toml");
    fs::write(&file, bytes).unwrap();
    (
        Program::spawn(command(arguments).arg("--config").arg(file)),
        folder,
    )
}

#[test]
fn files_saved_on_windows_work() {
    let text = "\u{feff}# Ours\r\nname = \"Zoë\"\r\nseconds = 0.2\r\nheadless = true\r\n";
    let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    for bytes in [
        text.as_bytes().to_vec(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        // With no byte order mark, and with the line endings of old Macs.
        Vec::split_off(&mut utf16(u16::to_le_bytes), 2),
        Vec::split_off(&mut utf16(u16::to_be_bytes), 2),
        text.replace('\n', "").into_bytes(),
    ] {
        let (host, _folder) = with_config(&bytes, "host");
        assert_eq!(host.succeeds().names(), ["Zoë"]);
    }
}

#[test]
fn flags_override_the_file() {
    let text = b"name = 'File'\ngame = 'asteroids'\nseconds = 1_000";
    for arguments in [
        "host --headless --name Flag --seconds 0.2",
        "--name Flag --seconds 0.2 host --headless",
    ] {
        let (host, _folder) = with_config(text, arguments);
        let view = host.succeeds();
        assert_eq!(
            (view.names(), view["level"].as_str()),
            (vec!["Flag"], Some("asteroids"))
        );
    }
}

#[test]
fn limits_and_files_beside_it_apply() {
    let text = b"password_file = 'secret.txt'\n[limits]\nplayers = 1\nname_chars = 2";
    let (server, _folder) = with_config(text, "server --limit name-chars=3");
    let address = server.address();
    let _first = Program::join(&address, "--password sesame --name Annabel");
    Program::start(&format!("client {address} --headless --password sesame")).fails(&["full"]);
    assert_eq!(server.leave().names(), ["Ann"]);
}

#[test]
fn mistakes_are_named_with_their_line() {
    let cases: [(&[u8], &str, &str); 15] = [
        (b"bot = true\r\ntimeuot = 3", "line 2", "`timeuot`"),
        (
            b"\n\ntimeout = \"3\"",
            "line 3",
            "`timeout` must be a number",
        ),
        (br#"key = "keys\new.key""#, "line 1", "'single quotes'"),
        (br#"report = "out\tanks.json""#, "line 1", "'single quotes'"),
        (br#"key = "keys\server.key""#, "line 1", "'single quotes'"),
        (b"\nquality = 'best'", "line 2", "`quality`"),
        (b"\nsend-rate = 2.5", "line 2", "whole number"),
        (
            b"password = 3133731337313373133731337",
            "line 1",
            "a string",
        ),
        (b"bot = 1", "line 1", "true or false"),
        (b"loss = 200", "line 1", "from 0 to 100"),
        (b"[limits]\nplayers = 4\nobject = 5", "line 3", "`object`"),
        (b"[limits]\nplayers = -4", "line 2", "whole number"),
        (b"\nname = 'Zo\xeb'", "line 2", "UTF-8"),
        (b"password = 31337", "line 1", "a string"),
        (b"\npassword = \"31337", "line 2", "server.toml"),
    ];
    for (text, line, cause) in cases {
        let (server, _folder) = with_config(text, "server");
        assert!(!server.fails(&[line, cause]).contains("31337"));
    }
}

#[test]
fn a_file_without_end_is_refused() {
    for flag in ["--config", "--password-file", "--key"] {
        Program::start(&format!("server {flag} /dev/zero")).fails(&["/dev/zero", "larger than"]);
    }
}

#[test]
fn a_budget_that_lowers_the_send_rate_says_so() {
    let server = Program::start("server --budget 1000");
    assert_eq!(server.wait_for("lowers the send rate "), "from 30 to 3");
}
