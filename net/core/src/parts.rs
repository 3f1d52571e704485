//! A large value that is sent again and again over a reliable channel, at the cost of what has changed.
//!
//! It is cut into numbered parts, and only those that differ are sent. All of them pass through one
//! deflate stream, in which the bytes that a part shares with its last version cost next to nothing.

use crate::state::codec::cursor::{Cursor, Put};
use crate::state::codec::{Decoded, Fault};
use flate2::Compression;
use flate2::write::{DeflateDecoder, DeflateEncoder};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

/// The parts by their numbers. None is empty.
pub type Parts = BTreeMap<u32, Arc<[u8]>>;

/// The part with this number is not deflated. A secret belongs there, since the length of what is deflated
/// tells how much it has in common with what came before.
pub const SECRET: u32 = u32::MAX;

/// What a part's number and length are taken to cost.
const PART_OVERHEAD: usize = 10;

/// The bytes that [`Receiver::read`] counts against its limit.
pub fn size(parts: &Parts) -> usize {
    parts.values().map(|part| part.len() + PART_OVERHEAD).sum()
}

/// Writes the messages for one [`Receiver`].
#[derive(Default)]
pub struct Sender(Option<(Parts, DeflateEncoder<Vec<u8>>)>);

impl Sender {
    /// The message that turns the parts of the last one into these. A first one starts from nothing.
    pub fn write(&mut self, parts: Parts) -> Vec<u8> {
        let mut message = vec![u8::from(self.0.is_none())];
        let fresh = || {
            (
                Parts::new(),
                DeflateEncoder::new(Vec::new(), Compression::new(4)),
            )
        };
        let (before, stream) = self.0.get_or_insert_with(fresh);
        let gone = before.keys().filter(|number| !parts.contains_key(number));
        let changed = parts.iter().filter(|it| before.get(it.0) != Some(it.1));
        let changed = changed.map(|(number, part)| (number, &**part));
        let (mut plain, mut changes, mut last) = (Vec::new(), Vec::new(), 0);
        for (&number, part) in gone.map(|number| (number, &[][..])).chain(changed) {
            if number == SECRET {
                plain.varint(number);
                plain.blob(part);
            } else {
                changes.varint(number.wrapping_sub(std::mem::replace(&mut last, number)));
                changes.blob(part);
            }
        }
        message.blob(&plain);
        // Writing to memory cannot fail.
        let _ = stream.write_all(&changes).and_then(|()| stream.flush());
        message.append(stream.get_mut());
        *before = parts;
        message
    }
}

/// Refuses more than it has room for, so that a few bytes cannot inflate without bound.
#[derive(Default)]
struct Bounded {
    bytes: Vec<u8>,
    most: usize,
}

impl Write for Bounded {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > self.most {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Follows a [`Sender`], whose every message it must get, in order.
#[derive(Default)]
pub struct Receiver(Option<(Parts, DeflateDecoder<Bounded>)>);

impl Receiver {
    /// The parts after this message. `None` if it is malformed, or their [`size`] is over `most_bytes`.
    pub fn read(&mut self, message: &[u8], most_bytes: usize) -> Option<&Parts> {
        let mut cursor = Cursor(message);
        let (is_first, plain, deflated) = (cursor.byte().ok()?, cursor.blob().ok()?, cursor.rest());
        if is_first == 1 {
            self.0 = Some((Parts::new(), DeflateDecoder::new(Bounded::default())));
        }
        let (mut parts, mut stream) = self.0.take()?;
        // One version's parts may all go, and another's come.
        stream.get_mut().most = most_bytes.saturating_mul(2);
        stream
            .write_all(deflated)
            .and_then(|()| stream.flush())
            .ok()?;
        apply(&mut parts, &std::mem::take(&mut stream.get_mut().bytes)).ok()?;
        apply(&mut parts, plain).ok()?;
        (size(&parts) <= most_bytes).then(|| &self.0.insert((parts, stream)).0)
    }
}

fn apply(parts: &mut Parts, changes: &[u8]) -> Decoded<()> {
    let (mut cursor, mut number) = (Cursor(changes), 0u32);
    while !cursor.0.is_empty() {
        number = number.wrapping_add(cursor.u32()?);
        match cursor.blob()? {
            [] => drop(
                parts
                    .remove(&number)
                    .ok_or(Fault::Malformed("no such part"))?,
            ),
            part => drop(parts.insert(number, part.into())),
        }
    }
    Ok(())
}
