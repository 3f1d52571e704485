//! Whole-byte numbers and strings. A claimed length only ever borrows bytes that are present.

use super::{Decoded, Fault};

const CUT_SHORT: Fault = Fault::Malformed("a packet is cut short");
const TOO_LARGE: Fault = Fault::Malformed("a number is too large");

pub(crate) fn varint_bytes(value: u64) -> usize {
    (value | 1).ilog2() as usize / 7 + 1
}

pub(crate) trait Put {
    /// LEB128: seven bits a byte, low bits first.
    fn varint(&mut self, value: impl Into<u64>);
    fn count(&mut self, count: usize);
    fn signed(&mut self, value: impl Into<i64>);
    fn optional(&mut self, value: Option<u32>);
    fn blob(&mut self, bytes: &[u8]);
    fn u24(&mut self, value: u32);
}

impl Put for Vec<u8> {
    fn varint(&mut self, value: impl Into<u64>) {
        let mut value = value.into();
        while value >= 0x80 {
            self.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.push(value as u8);
    }

    fn count(&mut self, count: usize) {
        self.varint(count as u64);
    }

    fn signed(&mut self, value: impl Into<i64>) {
        let value = value.into();
        self.varint(((value << 1) ^ (value >> 63)) as u64);
    }

    fn optional(&mut self, value: Option<u32>) {
        self.varint(value.map_or(0, |value| u64::from(value) + 1));
    }

    fn blob(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.extend_from_slice(bytes);
    }

    fn u24(&mut self, value: u32) {
        self.extend_from_slice(&value.to_le_bytes()[..3]);
    }
}

/// The bytes not yet read.
pub(crate) struct Cursor<'a>(pub(crate) &'a [u8]);

impl<'a> Cursor<'a> {
    pub(crate) fn take(&mut self, length: usize) -> Decoded<&'a [u8]> {
        self.0.split_off(..length).ok_or(CUT_SHORT)
    }

    pub(crate) fn rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.0)
    }

    pub(crate) fn byte(&mut self) -> Decoded<u8> {
        self.0.split_off_first().copied().ok_or(CUT_SHORT)
    }

    pub(crate) fn varint(&mut self) -> Decoded<u64> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(TOO_LARGE)
    }

    pub(crate) fn u32(&mut self) -> Decoded<u32> {
        self.varint()?.try_into().map_err(|_| TOO_LARGE)
    }

    pub(crate) fn count(&mut self) -> Decoded<usize> {
        Ok(self.u32()? as usize)
    }

    pub(crate) fn signed(&mut self) -> Decoded<i64> {
        let value = self.varint()?;
        Ok((value >> 1) as i64 ^ -((value & 1) as i64))
    }

    pub(crate) fn i32(&mut self) -> Decoded<i32> {
        self.signed()?.try_into().map_err(|_| TOO_LARGE)
    }

    pub(crate) fn optional(&mut self) -> Decoded<Option<u32>> {
        let value = self.varint()?.checked_sub(1);
        value.map(u32::try_from).transpose().map_err(|_| TOO_LARGE)
    }

    pub(crate) fn blob(&mut self) -> Decoded<&'a [u8]> {
        let length = self.count()?;
        self.take(length)
    }

    pub(crate) fn u24(&mut self) -> Decoded<u32> {
        Ok(u32::from_le_bytes([
            self.byte()?,
            self.byte()?,
            self.byte()?,
            0,
        ]))
    }

    /// Reads a count and that many items. Each item takes a byte or more, which bounds the result.
    pub(crate) fn list<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Decoded<T>,
    ) -> Decoded<Vec<T>> {
        let mut items = Vec::new();
        for _ in 0..self.count()? {
            items.push(item(self)?);
        }
        Ok(items)
    }
}
