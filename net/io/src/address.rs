//! What a player types to name a server.

use fyrox_naia_core::socket::{DEFAULT_PORT, SocketError};
use std::net::{IpAddr, SocketAddr};

#[derive(Debug, PartialEq)]
pub(crate) enum Target {
    Address(SocketAddr),
    Name(String, u16),
}

impl Target {
    pub(crate) fn parse(address: &str) -> Result<Self, SocketError> {
        let bad = |cause| SocketError::BadAddress {
            address: address.to_owned(),
            cause,
        };
        const BAD_PORT: &str = "the port must be a number from 1 to 65535";
        let text = address.trim();
        let unbracketed = text
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        if let Ok(ip) = unbracketed.unwrap_or(text).parse::<IpAddr>() {
            return Ok(Self::Address(SocketAddr::new(ip, DEFAULT_PORT)));
        }
        if let Ok(address) = text.parse::<SocketAddr>() {
            return match address.port() {
                0 => Err(bad(BAD_PORT)),
                _ => Ok(Self::Address(address)),
            };
        }
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) => (host, port.parse().unwrap_or(0)),
            None => (text, DEFAULT_PORT),
        };
        if port == 0 {
            return Err(bad(BAD_PORT));
        }
        let allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '.' | '_');
        // Digits alone are a mistyped address or a bare port, which a resolver would misread.
        if !host.chars().all(allowed) || !host.contains(|c: char| c.is_ascii_alphabetic()) {
            return Err(bad(
                "expected a host name or an IP address, then an optional :port",
            ));
        }
        Ok(Self::Name(host.to_owned(), port))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_port_is_optional() {
        for (text, address) in [
            (" 10.0.0.1 ", "10.0.0.1:7777"),
            ("::1", "[::1]:7777"),
            ("[::1]", "[::1]:7777"),
            ("[::1]:9", "[::1]:9"),
        ] {
            let expected = Target::Address(address.parse().unwrap());
            assert_eq!(Target::parse(text).unwrap(), expected);
        }
        let name = |port| Target::Name("play.example".into(), port);
        assert_eq!(Target::parse("play.example").unwrap(), name(7777));
        assert_eq!(Target::parse("play.example:9").unwrap(), name(9));
    }

    #[test]
    fn mistakes_are_refused() {
        for text in [
            "",
            ":1",
            "7777",
            "1.2.3",
            "a b",
            "a:",
            "a:0",
            "a:65536",
            "1.2.3.4:0",
            "x://a:1",
        ] {
            assert!(Target::parse(text).is_err(), "{text:?}");
        }
    }
}
