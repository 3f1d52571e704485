//! The server's certificate and key, and the fingerprint by which a client knows them.

use crate::{network_thread::setup_error, text_file};
use fyrox_naia_core::socket::SocketError;
use ring::{digest, hmac};
use rustls::{
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    sign::CertifiedKey,
};
use serde::{Deserialize, Serialize};
use std::{fmt, fs, io, io::Write, net::SocketAddr, path::Path, str::FromStr, sync::Arc};

/// Servers are known by fingerprint, so all share one name.
pub(crate) const SERVER_NAME: &str = "fyrox-naia";

/// rustls deprecates ring for having no post-quantum key exchange. The alternative, aws-lc, is a
/// far larger C build for every game.
#[allow(deprecated)]
pub(crate) fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// A server's certificate and private key.
#[derive(Clone)]
pub struct ServerKey {
    pub(super) certified: Arc<CertifiedKey>,
    fingerprint: Fingerprint,
    /// Follows from the private key.
    secret: hmac::Key,
}

impl ServerKey {
    /// A new self-signed key that lasts as long as this value.
    pub fn generate() -> Result<Self, SocketError> {
        let pem = new_pem()?;
        let unnamed = Path::new("a new key");
        Self::parse((unnamed, pem.as_bytes()), (unnamed, pem.as_bytes()))
    }

    /// The key kept in the file at `path`, which is first created if there is none.
    pub fn load_or_create(path: &Path) -> Result<Self, SocketError> {
        if !path.exists() {
            match write_private(path, &new_pem()?) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(file_error(path, error));
                }
                _ => {}
            }
        }
        Self::from_pem_files(path, path)
    }

    /// A certificate chain and its private key from PEM files, which may be the same file.
    pub fn from_pem_files(
        certificate: impl AsRef<Path>,
        key: impl AsRef<Path>,
    ) -> Result<Self, SocketError> {
        let (certificate, key) = (certificate.as_ref(), key.as_ref());
        let chain = read_pem(certificate)?;
        // A pipe can be read only once.
        let private = if key == certificate {
            chain.clone()
        } else {
            read_pem(key)?
        };
        Self::parse((certificate, chain.as_bytes()), (key, private.as_bytes()))
    }

    /// What a client pins.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// What signs QUIC's stateless resets. It is the same after a restart on the same address, so
    /// the new process can tell the old one's clients at once that their connections are gone.
    pub(super) fn reset_key(&self, address: SocketAddr) -> hmac::Key {
        let label = format!("fyrox-naia stateless reset on {address}");
        hmac::Key::new(hmac::HMAC_SHA256, self.derive(&label).as_ref())
    }

    /// A secret for one purpose, which is the same whenever this key is loaded.
    pub(crate) fn derive(&self, purpose: &str) -> hmac::Tag {
        hmac::sign(&self.secret, purpose.as_bytes())
    }

    // The parser's own errors quote lines of the file, which may be secret.
    fn parse(certificate: (&Path, &[u8]), key: (&Path, &[u8])) -> Result<Self, SocketError> {
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(certificate.1).collect();
        let chain = chain.unwrap_or_default();
        let Some(fingerprint) = chain.first().map(|first| Fingerprint::of(first)) else {
            return Err(file_error(
                certificate.0,
                "it holds no valid PEM certificate",
            ));
        };
        let private = PrivateKeyDer::from_pem_slice(key.1)
            .map_err(|_| file_error(key.0, "it holds no valid, unencrypted PEM private key"))?;
        let secret = hmac::Key::new(hmac::HMAC_SHA256, private.secret_der());
        let provider = provider();
        let certified =
            CertifiedKey::from_der(chain, private, &provider).map_err(|error| match error {
                rustls::Error::InconsistentKeys(_) => {
                    file_error(key.0, "the key is not the certificate's")
                }
                rustls::Error::InvalidCertificate(_) => file_error(certificate.0, error),
                _ => file_error(key.0, error),
            })?;
        Ok(Self {
            certified: Arc::new(certified),
            fingerprint,
            secret,
        })
    }
}

impl fmt::Debug for ServerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ServerKey({})", self.fingerprint)
    }
}

fn read_pem(path: &Path) -> Result<String, SocketError> {
    // The text around the blocks may be in any encoding.
    let text = text_file::read_lossy(path).map_err(|error| file_error(path, error))?;
    // Files that were joined into one each bring their byte order mark.
    Ok(text.replace('\u{feff}', ""))
}

fn new_pem() -> Result<String, SocketError> {
    let new = rcgen::generate_simple_self_signed([SERVER_NAME.to_owned()]).map_err(setup_error)?;
    Ok(new.cert.pem() + &new.signing_key.serialize_pem())
}

fn write_private(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut options = fs::OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(text.as_bytes()).inspect_err(|_| {
        // Half a key would stop every later start.
        let _ = fs::remove_file(path);
    })
}

fn file_error(path: &Path, cause: impl ToString) -> SocketError {
    SocketError::KeyFile {
        path: path.to_owned(),
        cause: cause.to_string(),
    }
}

/// The SHA-256 of a server's certificate, written as 64 hexadecimal digits.
///
/// Parsing also takes upper case and colons, as `openssl x509 -fingerprint -sha256` prints it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Fingerprint(pub(crate) [u8; 32]);

impl Fingerprint {
    pub(super) fn of(certificate: &[u8]) -> Self {
        let mut bytes = [0; 32];
        bytes.copy_from_slice(digest::digest(&digest::SHA256, certificate).as_ref());
        Self(bytes)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Fingerprint({self})")
    }
}

impl FromStr for Fingerprint {
    type Err = SocketError;

    fn from_str(text: &str) -> Result<Self, SocketError> {
        let digits = text.trim().chars().filter(|c| *c != ':');
        let digits: Option<Vec<u32>> = digits.map(|c| c.to_digit(16)).collect();
        match digits {
            Some(digits) if digits.len() == 64 => Ok(Self(std::array::from_fn(|index| {
                (digits[index * 2] * 16 + digits[index * 2 + 1]) as u8
            }))),
            _ => Err(SocketError::BadFingerprint(text.to_owned())),
        }
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = SocketError;

    fn try_from(text: String) -> Result<Self, SocketError> {
        text.parse()
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.to_string()
    }
}
