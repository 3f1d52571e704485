//! Server keys and pinning.

use crate::rig::{Rig, loopback};
use fyrox_naia_core::{DisconnectReason, link::LinkConfig, socket::Conditions};
use fyrox_naia_io::quic::{Fingerprint, QuicClient, ServerKey};
use std::fs;

fn join_pinned(key: &ServerKey, pin: Fingerprint) -> Result<(), DisconnectReason> {
    let mut rig = Rig::quic(loopback(), key, LinkConfig::default());
    let socket = QuicClient::connect(&rig.address().to_string(), Some(pin), Conditions::CLEAN);
    rig.add_on(Box::new(socket.unwrap()), None);
    rig.outcome(0)
}

#[test]
fn a_kept_key_keeps_its_fingerprint_and_is_private() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/server.pem");
    let pin = ServerKey::load_or_create(&path).unwrap().fingerprint();
    assert_eq!(
        join_pinned(&ServerKey::load_or_create(&path).unwrap(), pin),
        Ok(())
    );
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn another_key_is_refused_with_both_fingerprints() {
    let key = ServerKey::generate().unwrap();
    let (found, pin) = (
        key.fingerprint(),
        ServerKey::generate().unwrap().fingerprint(),
    );
    assert_eq!(
        join_pinned(&key, pin).unwrap_err().to_string(),
        format!("the server's fingerprint is {found}, not the pinned {pin}")
    );
}

#[test]
fn pem_files_work_and_their_faults_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str, text: String| {
        fs::write(folder.path().join(name), text.replace('\n', "\r\n")).unwrap();
        folder.path().join(name)
    };
    let issue = || rcgen::generate_simple_self_signed(["play.example".to_owned()]).unwrap();
    let issued = issue();
    let cert = file("cert.pem", issued.cert.pem());
    let key = file("key.pem", issued.signing_key.serialize_pem());
    let other = file("other.pem", issue().signing_key.serialize_pem());

    let digest = ring::digest::digest(&ring::digest::SHA256, issued.cert.der());
    let like_openssl: Vec<_> = digest
        .as_ref()
        .iter()
        .map(|byte| format!("{byte:02X}"))
        .collect();
    let pin = like_openssl.join(":").parse().unwrap();
    assert_eq!(
        join_pinned(&ServerKey::from_pem_files(&cert, &key).unwrap(), pin),
        Ok(())
    );

    for (cert, key, ending) in [
        (&key, &key, "key.pem: it holds no valid PEM certificate"),
        (
            &cert,
            &cert,
            "cert.pem: it holds no valid, unencrypted PEM private key",
        ),
        (&cert, &other, "other.pem: the key is not the certificate's"),
    ] {
        let error = ServerKey::from_pem_files(cert, key)
            .unwrap_err()
            .to_string();
        assert!(error.ends_with(ending), "{error}");
    }
}

#[test]
fn a_fingerprint_round_trips_as_text() {
    let fingerprint = ServerKey::generate().unwrap().fingerprint();
    let json = serde_json::to_string(&fingerprint).unwrap();
    assert_eq!(json, format!("\"{fingerprint}\""));
    assert_eq!(
        serde_json::from_str::<Fingerprint>(&json).unwrap(),
        fingerprint
    );
    assert!(
        ["", "ab", &"é".repeat(64)]
            .iter()
            .all(|text| text.parse::<Fingerprint>().is_err())
    );
}

#[test]
fn a_pem_file_is_the_same_key_however_it_was_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("server.pem");
    let fingerprint = ServerKey::load_or_create(&path).unwrap().fingerprint();
    let pem = fs::read_to_string(&path).unwrap();
    let marked = format!("\u{feff}{}", pem.replace('\n', "\r\n"));
    for bytes in [
        marked.clone().into_bytes(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        pem.replace("-----BEGIN", "\u{feff}-----BEGIN").into_bytes(),
        [b"friendlyName: Zo\xeb\n", pem.as_bytes()].concat(),
    ] {
        fs::write(&path, &bytes).unwrap();
        let key = ServerKey::load_or_create(&path).unwrap();
        assert_eq!(key.fingerprint(), fingerprint);
        assert_eq!(fs::read(&path).unwrap(), bytes);
    }
}

#[test]
#[cfg(unix)]
fn a_file_without_end_is_refused() {
    let error = ServerKey::load_or_create("/dev/zero".as_ref()).unwrap_err();
    assert_eq!(
        error.to_string(),
        "cannot use /dev/zero: it is larger than 1048576 bytes"
    );
}
