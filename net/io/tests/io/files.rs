//! The server of the web package.

use crate::rig::{SECOND, loopback};
use fyrox_naia_io::web::{BrowserCertificates, FileServer, Folder};
use std::{
    fs,
    io::{Read, Write},
    net::TcpStream,
    time::SystemTime,
};

fn ask(server: &FileServer, request: &str) -> String {
    let mut stream = TcpStream::connect(server.local_addr()).unwrap();
    stream.set_read_timeout(Some(SECOND * 30)).unwrap();
    _ = write!(
        stream,
        "{request} HTTP/1.1\r\nHost: game\r\nConnection: close\r\n\r\n"
    );
    let mut response = String::new();
    _ = stream.read_to_string(&mut response);
    response
}

#[test]
fn it_serves_the_package_and_nothing_beside_it() {
    let root = tempfile::tempdir().unwrap();
    let (secret, web) = (root.path().join("server.key"), root.path().join("web"));
    fs::create_dir_all(web.join("snippets")).unwrap();
    for file in [
        "game.json",
        "game.pack",
        "index.html",
        "snippets/a.js",
        "é 1.png",
    ] {
        fs::write(web.join(file), format!("this is {file}")).unwrap();
    }
    fs::write(&secret, "secret").unwrap();
    fs::write(web.join(".env"), "secret").unwrap();
    #[cfg(unix)]
    for (target, link) in [(&*secret, "link"), (root.path(), "up")] {
        std::os::unix::fs::symlink(target, web.join(link)).unwrap();
    }
    let refusal = Folder::read(root.path()).unwrap_err().to_string();
    assert_eq!(refusal, "it is not a web package");
    let certificates = BrowserCertificates::self_signed(SystemTime::now()).unwrap();
    let folder = Folder::read(&web).unwrap();
    let server = FileServer::bind(loopback(), folder, certificates.clone()).unwrap();
    // Idle connections keep nobody out.
    let _idle = [(); 300].map(|()| TcpStream::connect(server.local_addr()).unwrap());

    assert!(ask(&server, "GET /?a=b").ends_with("this is index.html"));
    assert!(ask(&server, "GET /snippets/a.js").contains("text/javascript"));
    assert!(ask(&server, "GET /%C3%A9%201.png").contains("image/png"));
    fs::write(web.join("game.json"), r#"{"bytes": 1000}"#).unwrap();
    assert!(
        Folder::read(&web)
            .unwrap_err()
            .to_string()
            .contains("cut short")
    );
    assert!(ask(&server, "HEAD /game.pack").ends_with("\r\n\r\n"));
    assert!(ask(&server, "GET /trust.json").contains(&certificates.hashes()[1].to_string()));
    assert!(ask(&server, "PUT /game.pack").starts_with("HTTP/1.1 405"));
    let absolute = format!("/{}", secret.display()).replace('\\', "/");
    for path in [
        "/../server.key",
        "/%2e%2e/server.key",
        "/.env",
        "/link",
        "/up/server.key",
        "/snippets",
        &absolute,
    ] {
        let response = ask(&server, &format!("GET {path}"));
        assert!(response.starts_with("HTTP/1.1 404"), "{path}: {response}");
    }
    assert!(!ask(&server, &format!("GET /?{}", "a".repeat(100_000))).contains("200 OK"));
}
