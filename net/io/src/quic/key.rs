//! The server's certificate and key.

use crate::{fingerprint::Fingerprint, network_thread::setup_error, text_file};
use fyrox_naia_core::socket::SocketError;
use ring::{digest, hmac};
use rustls::{
    crypto::CryptoProvider,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::ResolvesServerCert,
    sign::{CertifiedKey, SingleCertAndKey},
};
use std::{
    fmt, fs, io,
    io::Write,
    net::SocketAddr,
    path::Path,
    sync::Arc,
    time::{Duration, SystemTime},
};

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
    pub(crate) certified: Arc<CertifiedKey>,
    /// What a socket with this key shows to browsers. Without it, it takes none.
    pub(crate) for_browsers: Option<Arc<dyn ResolvesServerCert>>,
    fingerprint: Fingerprint,
    /// Follows from the private key.
    secret: hmac::Key,
}

impl ServerKey {
    /// A new self-signed key that lasts as long as this value.
    pub fn generate() -> Result<Self, SocketError> {
        Self::from_new_pem(&new_pem()?)
    }

    fn from_new_pem(pem: &str) -> Result<Self, SocketError> {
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
        let Some(fingerprint) = chain.first().map(|first| fingerprint_of(first)) else {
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
            for_browsers: None,
            fingerprint,
            secret,
        })
    }
}

/// A key that native clients and browsers can both pin, the browsers for 13 days.
pub fn short_lived_key() -> Result<ServerKey, SocketError> {
    let mut key = short_lived_from(SystemTime::now())?;
    key.for_browsers = Some(Arc::new(SingleCertAndKey::from(key.certified.clone())));
    Ok(key)
}

/// Browsers take a self-signed certificate only if it is P-256 and valid for at most 14 days.
pub(crate) fn short_lived_from(start: SystemTime) -> Result<ServerKey, SocketError> {
    /// For players whose clocks are behind.
    const BACKDATED: Duration = Duration::from_hours(24);
    const VALID: Duration = Duration::from_hours(14 * 24);
    let make = || {
        let mut params = rcgen::CertificateParams::new([SERVER_NAME.to_owned()])?;
        params.not_before = (start - BACKDATED).into();
        params.not_after = params.not_before + VALID;
        let key = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        Ok::<_, rcgen::Error>(params.self_signed(&key)?.pem() + &key.serialize_pem())
    };
    ServerKey::from_new_pem(&make().map_err(setup_error)?)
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

pub(super) fn fingerprint_of(certificate: &[u8]) -> Fingerprint {
    let mut bytes = [0; 32];
    bytes.copy_from_slice(digest::digest(&digest::SHA256, certificate).as_ref());
    Fingerprint(bytes)
}
