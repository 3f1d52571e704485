//! Reads the fuzzer's input as a script of changes to a real conversation.
//!
//! Random bytes would fail at the first check. Changing honest traffic reaches every state of
//! both ends, and needs no seed corpus.

/// Edits, each `[packets to skip, operation, position: u16, length, bytes]`.
pub struct Script {
    bytes: std::vec::IntoIter<u8>,
    skip: u8,
    /// Honest packets, for replays.
    seen: Vec<Vec<u8>>,
}

impl Script {
    pub fn new(bytes: &[u8]) -> Self {
        let mut script = Self {
            bytes: Vec::from(bytes).into_iter(),
            skip: 0,
            seen: Vec::new(),
        };
        script.skip = script.byte() % 32;
        script
    }

    pub fn is_done(&self) -> bool {
        self.bytes.len() == 0
    }

    fn byte(&mut self) -> u8 {
        self.bytes.next().unwrap_or(0)
    }

    /// What arrives in place of `packet`.
    pub fn apply(&mut self, mut packet: Vec<u8>) -> Vec<Vec<u8>> {
        self.seen.push(packet.clone());
        let mut arriving = Vec::new();
        while self.skip == 0 && !self.is_done() {
            let operation = self.byte();
            let position = usize::from(u16::from_le_bytes([self.byte(), self.byte()]));
            let length = self.byte().into();
            let bytes: Vec<u8> = self.bytes.by_ref().take(length).collect();
            let at = position % (packet.len() + 1);
            self.skip = self.byte() % 16;
            match operation % 6 {
                0 => (packet[at..].iter_mut().zip(bytes)).for_each(|(byte, mask)| *byte ^= mask),
                1 => drop(packet.splice(at.., bytes)),
                2 => drop(packet.splice(at..at, bytes)),
                3 => arriving.push(bytes),
                4 => arriving.push(self.seen[position % self.seen.len()].clone()),
                _ => return arriving,
            }
        }
        self.skip = self.skip.saturating_sub(1);
        arriving.push(packet);
        arriving
    }
}
