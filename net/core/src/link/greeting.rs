//! The hello and the welcome, which come before naia's handshake and may not fit one datagram.
//!
//! A piece is `[GREETING, version: u16, index: u8, count: u8, bytes]`. Its first three bytes stay
//! the same in every version, so that a mismatch can always be explained.

use super::{MAX_GREETING, ticker::TICK_RATES};
use crate::disconnect::DisconnectReason;
use ring::hmac;
use std::time::Duration;

/// The first byte of a datagram that holds a piece.
pub(super) const GREETING: u8 = 1;
/// Raised with every change to the link's wire format.
const VERSION: u16 = 6;
const PIECE_BYTES: usize = 1100;
/// With room for the link's own fields.
const MOST_PIECES: usize = (MAX_GREETING + 64).div_ceil(PIECE_BYTES);
const PASSWORD_LABEL: &[u8] = b"fyrox-naia password";

fn malformed() -> DisconnectReason {
    DisconnectReason::Malformed("a damaged greeting".into())
}

/// A greeting that is repeated until the other side shows that it has it.
pub(super) struct Repeater {
    pieces: Vec<Vec<u8>>,
    next: Duration,
}

impl Repeater {
    fn new(fields: &[&[u8]]) -> Self {
        let whole = fields.concat();
        let count = whole.len().div_ceil(PIECE_BYTES) as u8;
        let piece = |(bytes, index): (&[u8], u8)| {
            [
                &[GREETING][..],
                &VERSION.to_le_bytes(),
                &[index, count],
                bytes,
            ]
            .concat()
        };
        Self {
            pieces: whole.chunks(PIECE_BYTES).zip(0..).map(piece).collect(),
            next: Duration::ZERO,
        }
    }

    /// The datagrams to send now. A long greeting is repeated less often.
    pub(super) fn due(&mut self, now: Duration) -> &[Vec<u8>] {
        if now < self.next {
            return &[];
        }
        self.next = now + Duration::from_millis(80 + 20 * self.pieces.len() as u64);
        &self.pieces
    }
}

/// Collects the pieces of one greeting.
#[derive(Default)]
pub(super) struct Assembler {
    pieces: Vec<Option<Vec<u8>>>,
}

impl Assembler {
    /// Takes what follows a piece's first byte, and gives the greeting once it is whole.
    pub(super) fn add(&mut self, piece: &[u8]) -> Result<Option<Vec<u8>>, DisconnectReason> {
        let mut fields = Fields(piece);
        let version = u16::from_le_bytes(fields.take()?);
        if version != VERSION {
            return Err(DisconnectReason::Mismatch(format!(
                "network protocol {version} cannot play with protocol {VERSION}"
            )));
        }
        let [index, count] = fields.take()?.map(usize::from);
        if self.pieces.is_empty() && count <= MOST_PIECES {
            self.pieces.resize(count, None);
        }
        if count != self.pieces.len() || index >= count || fields.0.len() > PIECE_BYTES {
            return Err(malformed());
        }
        self.pieces[index] = Some(fields.0.to_vec());
        let whole: Option<Vec<&[u8]>> = self.pieces.iter().map(Option::as_deref).collect();
        Ok(whole.map(|pieces| pieces.concat()))
    }
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> Result<[u8; N], DisconnectReason> {
        let (field, rest) = self.0.split_first_chunk().ok_or_else(malformed)?;
        self.0 = rest;
        Ok(*field)
    }

    fn number(&mut self) -> Result<u32, DisconnectReason> {
        self.take().map(u32::from_le_bytes)
    }

    fn timeout(&mut self) -> Result<Duration, DisconnectReason> {
        Ok(Duration::from_millis(self.number()?.into()))
    }
}

fn timeout_field(timeout: Duration) -> [u8; 4] {
    u32::try_from(timeout.as_millis())
        .unwrap_or(u32::MAX)
        .to_le_bytes()
}

/// A password, kept and sent only as a keyed hash.
pub(super) struct Password(hmac::Key);

impl Password {
    /// An empty password is none.
    pub(super) fn new(text: Option<&str>) -> Option<Self> {
        let text = text.filter(|text| !text.is_empty())?;
        Some(Self(hmac::Key::new(hmac::HMAC_SHA256, text.as_bytes())))
    }

    pub(super) fn proof(&self) -> [u8; 32] {
        let mut proof = [0; 32];
        proof.copy_from_slice(hmac::sign(&self.0, PASSWORD_LABEL).as_ref());
        proof
    }

    /// Compares in constant time.
    pub(super) fn accepts(&self, proof: &[u8; 32]) -> bool {
        hmac::verify(&self.0, PASSWORD_LABEL, proof).is_ok()
    }
}

pub(super) struct Hello<'a> {
    pub(super) timeout: Duration,
    pub(super) proof: Option<[u8; 32]>,
    pub(super) bytes: &'a [u8],
}

impl<'a> Hello<'a> {
    pub(super) fn write(&self) -> Repeater {
        let proof = self.proof.unwrap_or_default();
        Repeater::new(&[&timeout_field(self.timeout), &proof, self.bytes])
    }

    pub(super) fn read(whole: &'a [u8]) -> Result<Self, DisconnectReason> {
        let mut fields = Fields(whole);
        Ok(Self {
            timeout: fields.timeout()?,
            proof: Some(fields.take()?).filter(|proof| *proof != [0; 32]),
            bytes: fields.0,
        })
    }
}

pub(super) struct Welcome<'a> {
    pub(super) timeout: Duration,
    pub(super) tick_rate: u32,
    /// The tick that naia counts as 0.
    pub(super) first_tick: u32,
    pub(super) tick: u32,
    pub(super) bytes: &'a [u8],
}

impl<'a> Welcome<'a> {
    pub(super) fn write(&self) -> Repeater {
        let numbers = [self.tick_rate, self.first_tick, self.tick].map(u32::to_le_bytes);
        Repeater::new(&[
            &timeout_field(self.timeout),
            numbers.as_flattened(),
            self.bytes,
        ])
    }

    pub(super) fn read(whole: &'a [u8]) -> Result<Self, DisconnectReason> {
        let mut fields = Fields(whole);
        Ok(Self {
            timeout: fields.timeout()?,
            tick_rate: Some(fields.number()?)
                .filter(|rate| TICK_RATES.contains(rate))
                .ok_or_else(malformed)?,
            first_tick: fields.number()?,
            tick: fields.number()?,
            bytes: fields.0,
        })
    }
}

/// The reason to give for a greeting of our own that cannot be sent.
pub(super) fn too_long(name: &str, bytes: &[u8]) -> Option<DisconnectReason> {
    (bytes.len() > MAX_GREETING).then(|| {
        let length = bytes.len();
        DisconnectReason::OverLimit(format!(
            "a {name} of {length} bytes; the most is {MAX_GREETING}"
        ))
    })
}
