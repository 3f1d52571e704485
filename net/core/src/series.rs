//! A list of short byte strings that are much alike, such as players' inputs, at the cost of their differences.

use crate::state::codec::bits::{BitReader, BitWriter, unzigzag, zigzag};
use crate::state::codec::inputs::{most_bytes, read_bytes, write_bytes};

/// One string, of at most [`MAX_INPUT_BYTES`](crate::state::MAX_INPUT_BYTES).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// Cheapest if it is near the one before.
    pub key: u32,
    /// Cheapest if it is small.
    pub place: u8,
    /// Cheapest if few differ from the ones before.
    pub bytes: Vec<u8>,
}

/// The bytes for [`unpack`].
pub fn pack(entries: &[Entry]) -> Vec<u8> {
    let most: usize = entries.iter().map(|it| most_bytes(it.bytes.len())).sum();
    let mut buffer = vec![0; most + 2 * BitWriter::SLACK];
    let mut bits = BitWriter::new(&mut buffer);
    bits.golomb(entries.len() as u32);
    let mut before = &Entry::default();
    for entry in entries {
        bits.golomb(zigzag(entry.key.wrapping_sub(before.key) as i32));
        bits.golomb(entry.place.into());
        write_bytes(&mut bits, &entry.bytes, &before.bytes);
        before = entry;
    }
    let length = bits.bits();
    bits.first(length).to_vec()
}

/// `None` if the bytes are malformed, or hold more than `most` entries.
pub fn unpack(bytes: &[u8], most: usize) -> Option<Vec<Entry>> {
    let (mut bits, mut entry) = (BitReader::new(bytes), Entry::default());
    let count = bits.golomb().ok().filter(|count| *count as usize <= most)?;
    let next = |_| {
        entry.key = entry.key.wrapping_add_signed(unzigzag(bits.golomb().ok()?));
        entry.place = bits.golomb().ok()?.try_into().ok()?;
        if bits.flag().ok()? {
            entry.bytes = read_bytes(&mut bits, &entry.bytes).ok()?;
        }
        Some(entry.clone())
    };
    (0..count).map(next).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_list_comes_back_and_no_bytes_panic() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut entry = |_| Entry {
                key: random.u32(..) >> random.u32(..32),
                place: random.u8(..),
                bytes: (0..random.usize(..12)).map(|_| random.u8(..3)).collect(),
            };
            let entries: Vec<_> = (0..5).map(&mut entry).collect();
            let mut bytes = pack(&entries);
            assert_eq!(unpack(&bytes, 4), None);
            assert_eq!(unpack(&bytes, 5), Some(entries));
            let index = random.usize(..bytes.len());
            bytes[index] = random.u8(..);
            assert!(unpack(&bytes, 5).is_none_or(|entries| entries.len() <= 5));
        }
    }

    #[test]
    fn a_changed_byte_costs_little() {
        let entry = |last| Entry {
            bytes: vec![1, 2, 3, 4, 5, 6, 7, 8, 9, last],
            ..Entry::default()
        };
        assert!(pack(&[entry(0), entry(1)]).len() <= pack(&[entry(0)]).len() + 3);
    }
}
