//! Packs frames into the blocks of a recording's file.

use super::{Event, FeedError, Frame, MAX_FRAME_BYTES, World, frame};
use crate::state::codec::cursor::Put;
use flate2::{Compression, Crc, write::DeflateEncoder};
use serde::{Deserialize, Serialize};
use std::{io::Write, time::Duration};

/// Its line ends show a copy that was made as text.
pub(super) const MAGIC: &[u8; 12] = b"fyrox-naia\r\n";
pub(super) const VERSION: u32 = 1;
/// A block's length, that length's checksum, and the block's.
pub(super) const FRAMING_BYTES: usize = 12;
/// A block is closed once its frames have this many bytes.
const FULL_BYTES: usize = 1024 * 1024;
/// Of a block's frames, and with room for deflate to grow them, of the block.
pub(super) const MAX_BLOCK_BYTES: usize = MAX_FRAME_BYTES + 2 * FULL_BYTES;
/// A seek plays at most this much from the key frame before it.
const KEY_PERIOD: Duration = Duration::from_secs(10);

/// The first block of a recording.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Title {
    /// The game's name.
    pub game: String,
    /// The game's version.
    pub version: String,
}

/// What a reader needs of a block to draw the timeline and to seek.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Head {
    /// The time of its last frame, rounded up.
    pub(super) end_micros: u64,
    /// It holds only a key frame, which repeats what the blocks before it have made.
    pub(super) is_key: bool,
    pub(super) markers: Vec<(u64, String)>,
}

/// Packs frames into the bytes of a recording.
pub struct Packer {
    world: World,
    last_key: Duration,
    head: Head,
    frames: Vec<u8>,
    packed: Vec<u8>,
}

impl Packer {
    /// Begins a file.
    pub fn new(title: &Title) -> Self {
        let mut packed = [&MAGIC[..], &VERSION.to_le_bytes()].concat();
        put_block(&mut packed, &frame::encode(title));
        Self {
            world: World::default(),
            last_key: Duration::ZERO,
            head: Head::default(),
            frames: Vec::new(),
            packed,
        }
    }

    /// Adds a frame. One with a setting follows on from the last in time, whatever feed it is from.
    pub fn push(&mut self, mut frame: Frame) -> Result<(), FeedError> {
        if let Some(setting) = &mut frame.setting {
            setting.start_after(self.world.time(), frame.tick);
        }
        let time = self.world.time_of(&frame);
        if time >= self.last_key + KEY_PERIOD {
            self.last_key = time;
            self.close_block()?;
            self.head.is_key = true;
            self.frames.blob(&self.world.key().encode()?);
            self.close_block()?;
        }
        self.frames.blob(&frame.encode()?);
        self.world.apply(&frame)?;
        for event in frame.events {
            if let Event::Marker(text) = event {
                self.head.markers.push((micros(time), text));
            }
        }
        if self.frames.len() >= FULL_BYTES {
            self.close_block()?;
        }
        Ok(())
    }

    /// The bytes to add to the file, so that it plays to the last frame.
    pub fn take(&mut self) -> Result<Vec<u8>, FeedError> {
        self.close_block()?;
        Ok(std::mem::take(&mut self.packed))
    }

    fn close_block(&mut self) -> Result<(), FeedError> {
        if !self.frames.is_empty() {
            let mut head = std::mem::take(&mut self.head);
            head.end_micros = micros(self.world.time().unwrap_or_default());
            put_frames(&mut self.packed, &head, &self.frames)?;
            self.frames.clear();
        }
        Ok(())
    }
}

fn micros(time: Duration) -> u64 {
    time.as_nanos().div_ceil(1000) as u64
}

pub(super) fn checksum(bytes: &[u8]) -> [u8; 4] {
    let mut crc = Crc::new();
    crc.update(bytes);
    crc.sum().to_le_bytes()
}

pub(super) fn put_frames(file: &mut Vec<u8>, head: &Head, frames: &[u8]) -> Result<(), FeedError> {
    let mut block = Vec::new();
    block.blob(&frame::encode(head));
    let mut deflater = DeflateEncoder::new(block, Compression::default());
    deflater.write_all(frames)?;
    put_block(file, &deflater.finish()?);
    Ok(())
}

/// The length has its own checksum, or a damaged one would pass for a file that was cut short.
fn put_block(file: &mut Vec<u8>, block: &[u8]) {
    let length = (block.len() as u32).to_le_bytes();
    file.extend([length, checksum(&length), checksum(block)].as_flattened());
    file.extend(block);
}
