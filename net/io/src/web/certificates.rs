//! The certificate that a server shows to browsers, and its renewal.

use crate::quic::{Fingerprint, ServerKey, key::short_lived_from};
use fyrox_naia_core::socket::{SocketError, lock};
use rustls::{
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};
use std::{
    path::PathBuf,
    sync::{Arc, Mutex},
    time::{Duration, SystemTime},
};

/// How long each self-signed certificate is shown. It is valid for a week more, for players whose
/// clocks are ahead.
const TURN: Duration = Duration::from_hours(6 * 24);

/// The certificate for browsers. Clones share it, so a renewal reaches every socket.
#[derive(Clone, Debug)]
pub struct BrowserCertificates(Arc<Mutex<State>>);

#[derive(Debug)]
struct State {
    shown: ServerKey,
    source: Source,
}

#[derive(Debug)]
enum Source {
    /// The next one is made a turn early, so that a link can carry its hash and outlive a renewal.
    SelfSigned {
        since: SystemTime,
        next: Box<ServerKey>,
    },
    Files {
        certificate: PathBuf,
        key: PathBuf,
    },
}

impl State {
    fn self_signed(shown: ServerKey, since: SystemTime) -> Result<Self, SocketError> {
        let next = Box::new(short_lived_from(since + TURN)?);
        let source = Source::SelfSigned { since, next };
        Ok(Self { shown, source })
    }
}

impl BrowserCertificates {
    /// Short-lived ones, which a page trusts by their [hashes](Self::hashes).
    pub fn self_signed(now: SystemTime) -> Result<Self, SocketError> {
        let state = State::self_signed(short_lived_from(now)?, now)?;
        Ok(Self(Arc::new(state.into())))
    }

    /// One from an authority, in PEM files.
    pub fn from_files(certificate: PathBuf, key: PathBuf) -> Result<Self, SocketError> {
        let shown = ServerKey::from_pem_files(&certificate, &key)?;
        let source = Source::Files { certificate, key };
        Ok(Self(Arc::new(State { shown, source }.into())))
    }

    /// Makes a socket that has `key` take browsers too.
    pub fn add_to(&self, key: &mut ServerKey) {
        key.for_browsers = Some(Arc::new(self.clone()));
    }

    /// What a page must pin: the present certificate and the next. None for one from an authority.
    pub fn hashes(&self) -> Vec<Fingerprint> {
        let state = lock(&self.0);
        match &state.source {
            Source::SelfSigned { next, .. } => vec![state.shown.fingerprint(), next.fingerprint()],
            Source::Files { .. } => Vec::new(),
        }
    }

    /// Moves on to the next certificate if it is time, or reads the files again. Open connections
    /// go on, and after an error the old certificate stays.
    pub fn renew(&self, now: SystemTime) -> Result<(), SocketError> {
        let state = &mut *lock(&self.0);
        match &state.source {
            Source::Files { certificate, key } => {
                state.shown = ServerKey::from_pem_files(certificate, key)?;
            }
            Source::SelfSigned { since, next } => {
                let due = *since + TURN;
                if (due..due + TURN).contains(&now) {
                    *state = State::self_signed(*next.clone(), due)?;
                } else if !(*since - TURN / 12..due).contains(&now) {
                    // The machine has slept, or its clock has been set.
                    *state = State::self_signed(short_lived_from(now)?, now)?;
                }
            }
        }
        Ok(())
    }
}

impl ResolvesServerCert for BrowserCertificates {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(lock(&self.0).shown.certified.clone())
    }
}
