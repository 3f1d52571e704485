//! `--web`: the page's files, the browsers' certificate, and the join link.

use super::{
    Outcome,
    listing::listening_address,
    options::{Browsers, Command, Options},
    output,
};
use crate::{api::Settings, peer::Network};
use fyrox_naia_io::{
    lan,
    quic::ServerKey,
    web::{BrowserCertificates, FileServer, Folder},
};
use std::{
    fs,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    path::PathBuf,
    time::{Duration, Instant, SystemTime},
};

const RENEWAL_PERIOD: Duration = Duration::from_secs(60);

pub(super) struct WebServer {
    files: FileServer,
    certificates: BrowserCertificates,
    host: Option<String>,
    renewed: Instant,
    /// Of the last renewal, so that it is logged once.
    failure: Option<String>,
    /// The link last printed.
    link: Option<String>,
}

impl WebServer {
    /// Also makes the server that has `settings` take browsers. Call it in the game's folder.
    pub(super) fn open(options: &Options, settings: &mut Settings) -> Outcome<Option<Self>> {
        let browsers = &options.browsers;
        let Some(address) = browsers.web else {
            let files = [
                &browsers.web_folder,
                &browsers.web_certificate,
                &browsers.web_key,
            ];
            if browsers.web_host.is_some() || files.iter().any(|it| it.is_some()) {
                return Err(
                    "the --web-... options need --web, the address to serve the page at".into(),
                );
            }
            return Ok(None);
        };
        if let Some(Command::Client { .. } | Command::Bots { .. }) = options.command {
            return Err("--web is for a server or a host".into());
        }
        let certificates = certificates(browsers)?;
        let path = browsers.web_folder.clone().map_or_else(find_package, Ok)?;
        let folder = Folder::read(&path)
            .map_err(|error| format!("cannot serve {}: {error}", path.display()))?;
        let files = FileServer::bind(address, folder, certificates.clone())
            .map_err(|error| format!("cannot serve the page on {address}: {error}"))?;
        let key = settings.key.take().map_or_else(ServerKey::generate, Ok);
        certificates.add_to(settings.key.insert(key.map_err(|error| error.to_string())?));
        settings.takes_browsers = true;
        Ok(Some(Self {
            files,
            certificates,
            host: browsers.web_host.clone(),
            renewed: Instant::now(),
            failure: None,
            link: None,
        }))
    }

    pub(super) fn print_link(&mut self, network: &Network) {
        self.link = self.link(network);
        if let Some(link) = &self.link {
            output::print(&format!("web {link}"));
        }
    }

    pub(super) fn update(&mut self, network: &Network) {
        if self.renewed.elapsed() < RENEWAL_PERIOD {
            return;
        }
        self.renewed = Instant::now();
        let failure = self.certificates.renew(SystemTime::now()).err();
        let failure = failure.map(|error| error.to_string());
        if let Some(cause) = failure.as_ref().filter(|_| failure != self.failure) {
            output::log(&format!(
                "warning: browsers keep the old certificate: {cause}"
            ));
        }
        self.failure = failure;
        if self.link.is_some() && self.link != self.link(network) {
            self.print_link(network);
        }
    }

    /// What follows the `#` never leaves the browser, so the same works after any page's address.
    fn link(&self, network: &Network) -> Option<String> {
        let (page, game) = (self.files.local_addr(), listening_address(network)?);
        let place = |bound: SocketAddr| match &self.host {
            Some(host) => format!("{host}:{}", bound.port()),
            None => reachable(bound).to_string(),
        };
        let (scheme, page, game) = (self.files.scheme(), place(page), place(game));
        let hashes = Vec::from_iter(self.certificates.hashes().into_iter().map(String::from));
        let label = if hashes.is_empty() { "" } else { "&trust=" };
        Some(format!(
            "{scheme}://{page}/#server={game}{label}{}",
            hashes.join(",")
        ))
    }
}

fn reachable(bound: SocketAddr) -> SocketAddr {
    let own = match bound.ip() {
        ip if ip.is_unspecified() => IpAddr::from(Ipv4Addr::LOCALHOST),
        ip => ip,
    };
    let likeliest = lan::reachable_at(bound).first().copied();
    likeliest.unwrap_or(SocketAddr::new(own, bound.port()))
}

fn certificates(options: &Browsers) -> Outcome<BrowserCertificates> {
    let made = match (
        &options.web_certificate,
        &options.web_key,
        &options.web_host,
    ) {
        (None, None, _) => BrowserCertificates::self_signed(SystemTime::now()),
        (Some(certificate), Some(key), Some(_)) => {
            BrowserCertificates::from_files(certificate.clone(), key.clone())
        }
        (Some(_), Some(_), None) => {
            return Err("--web-certificate needs the name that it is for in --web-host".into());
        }
        _ => return Err("give both --web-certificate and --web-key, or neither".into()),
    };
    made.map_err(|error| error.to_string())
}

/// Where a server's package keeps it, or where packaging has left it in a project.
fn find_package() -> Outcome<PathBuf> {
    if Folder::is_package("web".as_ref()) {
        return Ok("web".into());
    }
    let packaged = fs::read_dir("dist").into_iter().flatten().flatten();
    let mut places = packaged
        .map(|it| it.path())
        .filter(|it| Folder::is_package(it));
    let found = places.next();
    if let Some((one, other)) = found.as_ref().zip(places.next()) {
        let (one, other) = (one.display(), other.display());
        return Err(format!(
            "--web finds both {one} and {other}; choose with --web-folder"
        ));
    }
    found.ok_or_else(|| {
        "--web finds no web package in web/ or dist/; make one with `fyrox-naia package --target web`, or name it with --web-folder".into()
    })
}
