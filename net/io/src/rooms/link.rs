//! The word that names a game's lobbies: `FINGERPRINT@HOST:PORT`, with commas between several.

use crate::{address::Target, fingerprint::Fingerprint};
use fyrox_naia_core::{rooms::LobbyId, socket::SocketError};
use std::{fmt, net::IpAddr, str::FromStr};

const MOST_LOBBIES: usize = 8;

/// Where one lobby is, and how to know it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LobbyAddress {
    /// Of its certificate.
    pub fingerprint: Fingerprint,
    /// A host name or an IP address, with no brackets.
    pub host: String,
    /// For both TCP and UDP.
    pub port: u16,
}

impl LobbyAddress {
    /// How passes name it.
    pub fn id(&self) -> LobbyId {
        LobbyId(self.fingerprint.0)
    }

    /// `None` for a host name.
    pub fn ip(&self) -> Option<IpAddr> {
        self.host.parse().ok()
    }

    /// `HOST:PORT`.
    pub fn place(&self) -> String {
        match self.ip() {
            Some(IpAddr::V6(ip)) => format!("[{ip}]:{}", self.port),
            _ => format!("{}:{}", self.host, self.port),
        }
    }
}

impl fmt::Display for LobbyAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}@{}", self.fingerprint, self.place())
    }
}

impl FromStr for LobbyAddress {
    type Err = SocketError;

    fn from_str(text: &str) -> Result<Self, SocketError> {
        let bad = |cause: &str| SocketError::BadLink(cause.to_owned());
        let (fingerprint, place) = text.split_once('@').ok_or_else(|| {
            bad("expected FINGERPRINT@HOST:PORT, the word after `lobby` in the lobby's output")
        })?;
        let fingerprint = (fingerprint.parse())
            .map_err(|_| bad("expected 64 hexadecimal digits before the @"))?;
        let (host, port) = match Target::parse(place).map_err(|error| bad(&error.to_string()))? {
            Target::Address(address) => (address.ip().to_string(), address.port()),
            Target::Name(name, port) => (name, port),
        };
        if !place.ends_with(&format!(":{port}")) {
            return Err(bad("it does not end in a port"));
        }
        Ok(Self {
            fingerprint,
            host,
            port,
        })
    }
}

/// One or more lobbies, in the order in which hosts try them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LobbyLink(Vec<LobbyAddress>);

impl LobbyLink {
    /// Its lobbies. There is at least one.
    pub fn lobbies(&self) -> &[LobbyAddress] {
        &self.0
    }
}

impl FromStr for LobbyLink {
    type Err = SocketError;

    /// Whole lines of a lobby's output are taken too.
    fn from_str(text: &str) -> Result<Self, SocketError> {
        let words = text.split(|it: char| it == ',' || it == '\u{feff}' || it.is_whitespace());
        let words = words.filter(|word| !matches!(*word, "" | "lobby"));
        let lobbies = words.map(str::parse).collect::<Result<Vec<_>, _>>()?;
        match lobbies.len() {
            0 => Err(SocketError::BadLink("it is empty".to_owned())),
            1..=MOST_LOBBIES => Ok(Self(lobbies)),
            _ => Err(SocketError::BadLink(format!(
                "it has more than {MOST_LOBBIES} lobbies"
            ))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_is_read_as_it_is_printed_and_pasted() {
        let key = "ab".repeat(32);
        let words =
            ["10.0.0.1:1", "[::1]:7777", "play.example:443"].map(|it| format!("{key}@{it}"));
        let pasted = format!(
            "\u{feff}lobby {}\r\nlobby {}, {},\n",
            words[0], words[1], words[2]
        );
        for text in [words.join(","), pasted] {
            let link: LobbyLink = text.parse().unwrap();
            let printed = Vec::from_iter(link.lobbies().iter().map(ToString::to_string));
            assert_eq!(printed, words);
        }
    }

    #[test]
    fn mistakes_are_named() {
        let key = "ab".repeat(32);
        for (text, cause) in [
            (" ".to_owned(), "empty"),
            ("10.0.0.1:7777".to_owned(), "FINGERPRINT@HOST:PORT"),
            (format!("{}@10.0.0.1:1", &key[1..]), "64 hexadecimal"),
            (format!("{key}@10.0.0.1"), "does not end in a port"),
            (format!("{key}@https://a:1"), "host name"),
            (format!("{key}@a:1,").repeat(9), "more than 8"),
        ] {
            let error = text.parse::<LobbyLink>().unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
