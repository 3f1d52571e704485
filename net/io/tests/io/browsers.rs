//! WebTransport on the server's one port, with a library's client in place of a browser.

use crate::rig::{Rig, SECOND, loopback};
use fyrox_naia_core::{
    DisconnectReason,
    link::LinkConfig,
    socket::{ClientSocket, Conditions, MAX_DATAGRAM, SocketEvent, close},
};
use fyrox_naia_io::{
    quic::{Fingerprint, QuicClient, ServerKey, short_lived_key},
    web::BrowserCertificates,
};
use std::{
    fs,
    net::SocketAddr,
    sync::{LazyLock, mpsc},
    thread,
    time::{Duration, SystemTime},
};
use tokio::runtime::{Builder, Handle};
use url::Url;
use web_transport_quinn::{
    ClientBuilder, Session, SessionError, WebTransportError, proto::ConnectRequest,
};

const DAY: Duration = Duration::from_hours(24);

static RUNTIME: LazyLock<Handle> = LazyLock::new(|| {
    let runtime = Builder::new_current_thread().enable_all().build().unwrap();
    let handle = runtime.handle().clone();
    thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
    handle
});

struct Page {
    session: Session,
    events: mpsc::Receiver<SocketEvent>,
}

impl Page {
    /// `None` if the handshake fails.
    fn open(server: SocketAddr, trusted: &[Fingerprint]) -> Option<Box<Self>> {
        let bytes = |hex: String| {
            (0..32)
                .map(|at| u8::from_str_radix(&hex[at * 2..][..2], 16).unwrap())
                .collect()
        };
        let hashes = trusted.iter().map(ToString::to_string).map(bytes).collect();
        let session = RUNTIME.block_on(async {
            let client = ClientBuilder::new()
                .with_server_certificate_hashes(hashes)
                .unwrap();
            let request = ConnectRequest::new(Url::parse(&format!("https://{server}/")).unwrap());
            client.connect(request).await.ok()
        })?;
        let (sender, events) = mpsc::channel();
        sender.send(SocketEvent::Opened).unwrap();
        let reader = session.clone();
        RUNTIME.spawn(async move {
            while let Ok(datagram) = reader.read_datagram().await {
                _ = sender.send(SocketEvent::Datagram(datagram.into()));
            }
            if let SessionError::WebTransportError(WebTransportError::Closed(code, text)) =
                reader.closed().await
            {
                _ = sender.send(SocketEvent::Closed(close::decode(
                    code.into(),
                    text.as_bytes(),
                )));
            }
        });
        Some(Box::new(Self { session, events }))
    }
}

impl ClientSocket for Page {
    fn poll(&mut self, _: Duration) -> Option<SocketEvent> {
        self.events.try_recv().ok()
    }

    fn send(&mut self, datagram: &[u8], _: Duration) {
        _ = self.session.send_datagram(datagram.to_vec().into());
    }

    fn close(&mut self, reason: &DisconnectReason, _: Duration) {
        let _context = RUNTIME.enter();
        let (code, text) = close::encode(reason);
        self.session.close(code, text);
    }
}

fn server(certificates: &BrowserCertificates, config: LinkConfig) -> (Rig, ServerKey) {
    let mut key = ServerKey::generate().unwrap();
    certificates.add_to(&mut key);
    (Rig::quic(loopback(), &key, config), key)
}

fn self_signed() -> BrowserCertificates {
    BrowserCertificates::self_signed(SystemTime::now()).unwrap()
}

/// Returns the page's session too, for a test to misuse.
fn join(rig: &mut Rig, trusted: &[Fingerprint]) -> (usize, Session) {
    let page = Page::open(rig.address(), trusted).expect("no session");
    let session = page.session.clone();
    let index = rig.add_on(page, None);
    rig.outcome(index).unwrap();
    (index, session)
}

#[test]
fn a_page_and_a_pinning_client_share_the_port_and_a_page_hears_why_it_goes() {
    let certificates = self_signed();
    let (mut rig, key) = server(&certificates, LinkConfig::default());
    let (page, session) = join(&mut rig, &certificates.hashes());
    assert!(session.max_datagram_size() >= MAX_DATAGRAM);
    let (address, pin) = (rig.address().to_string(), Some(key.fingerprint()));
    let native = QuicClient::connect(&address, pin, Conditions::CLEAN).unwrap();
    let native = rig.add_on(Box::new(native), None);
    rig.outcome(native).unwrap();

    let kicked = DisconnectReason::Kicked("Zoë says so".into());
    rig.server.disconnect(rig.peers[0], kicked.clone());
    assert_eq!(rig.end_of(page), kicked);
    assert_eq!(rig.players[native].ended, None);
}

#[test]
fn a_closed_tab_has_left_and_bad_packets_end_a_page() {
    let certificates = self_signed();
    let (mut rig, _) = server(&certificates, LinkConfig::default());
    let (_, session) = join(&mut rig, &certificates.hashes());
    RUNTIME.block_on(async { session.close(0, b"") });
    rig.until(|rig| !rig.gone.is_empty());
    assert_eq!(rig.gone, [DisconnectReason::Left]);

    // Not of the link, and then not even of the session.
    let (_, session) = join(&mut rig, &certificates.hashes());
    session.send_datagram(vec![0xff; 900].into()).unwrap();
    rig.until(|rig| rig.gone.len() == 2);
    let (_, session) = join(&mut rig, &certificates.hashes());
    quinn::Connection::send_datagram(&session, vec![0x3f, 1, 2].into()).unwrap();
    rig.until(|rig| rig.gone.len() == 3);
    let is_malformed = |it: &DisconnectReason| matches!(it, DisconnectReason::Malformed(_));
    assert!(rig.gone[1..].iter().all(is_malformed), "{:?}", rig.gone);
}

#[test]
fn the_limit_on_players_holds_for_pages() {
    let (certificates, mut config) = (self_signed(), LinkConfig::default());
    config.limits.players = 1;
    let (mut rig, _) = server(&certificates, config);
    rig.join(Conditions::CLEAN);
    let page = rig.add_on(
        Page::open(rig.address(), &certificates.hashes()).unwrap(),
        None,
    );
    let refusal = rig.outcome(page).unwrap_err().to_string();
    assert!(refusal.contains("full"), "{refusal}");
}

#[test]
fn only_a_server_that_is_told_to_takes_pages() {
    let keys = [ServerKey::generate().unwrap(), short_lived_key().unwrap()];
    let opens = keys.map(|key| {
        let rig = Rig::quic(loopback(), &key, LinkConfig::default());
        Page::open(rig.address(), &[key.fingerprint()]).is_some()
    });
    assert_eq!(opens, [false, true]);
}

#[test]
fn a_link_outlives_one_renewal_and_a_connection_all() {
    let start = SystemTime::now();
    let certificates = BrowserCertificates::self_signed(start).unwrap();
    let (mut rig, _) = server(&certificates, LinkConfig::default());
    let link = certificates.hashes();
    let (early, _) = join(&mut rig, &link);
    let opens_on = |day: u32| {
        certificates.renew(start + DAY * day + SECOND).unwrap();
        assert!(Page::open(rig.address(), &certificates.hashes()[..1]).is_some());
        [&link[..1], &link].map(|hashes| Page::open(rig.address(), hashes).is_some())
    };
    let expected = [
        [true, true],
        [false, true],
        [false, true],
        [false, false],
        [false, false],
    ];
    assert_eq!([5, 6, 11, 12, 400].map(opens_on), expected);
    rig.server.send(rig.peers[0], b"still here");
    rig.until(|rig| !rig.players[early].packets.is_empty());
}

#[test]
fn certificate_files_are_read_again_and_a_damaged_one_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("site.pem");
    let first = ServerKey::load_or_create(&file).unwrap().fingerprint();
    let certificates = BrowserCertificates::from_files(file.clone(), file.clone()).unwrap();
    assert_eq!(certificates.hashes(), []);
    let (rig, _) = server(&certificates, LinkConfig::default());
    let shows = |hash| Page::open(rig.address(), &[hash]).is_some();

    fs::write(&file, "half a file").unwrap();
    let error = certificates
        .renew(SystemTime::now())
        .unwrap_err()
        .to_string();
    assert!(error.contains("site.pem") && shows(first), "{error}");
    fs::remove_file(&file).unwrap();
    let second = ServerKey::load_or_create(&file).unwrap().fingerprint();
    certificates.renew(SystemTime::now()).unwrap();
    assert_eq!([first, second].map(shows), [false, true]);
}
