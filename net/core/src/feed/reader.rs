//! Reads a recording's file, a block at a time.

use super::{
    FeedError, Frame, Title,
    blocks::{FRAMING_BYTES, Head, MAGIC, MAX_BLOCK_BYTES, VERSION, checksum},
    frame,
};
use crate::state::codec::cursor::Cursor;
use flate2::read::DeflateDecoder;
use std::{
    io::{Read, Seek, SeekFrom},
    time::Duration,
};

/// With a key frame every ten seconds, this is over a hundred days.
const MAX_KEYS: usize = 1_000_000;
/// Later ones are not listed.
const MAX_MARKERS: usize = 10_000;
const MARKER_CHARS: usize = 200;

/// A recording's bytes.
pub trait Source: Read + Seek + Send {}

impl<T: Read + Seek + Send> Source for T {}

/// Gives a recording's frames, from any moment on.
pub struct Reader {
    source: Box<dyn Source>,
    title: Title,
    /// The time and the place in the file of the first block, and of each key frame.
    starts: Vec<(Duration, u64)>,
    markers: Vec<(Duration, String)>,
    length: Duration,
    /// The place of the next block, and the end of the last whole one.
    place: u64,
    end: u64,
    /// The frames of the block before `place`, and how many of their bytes have been given.
    frames: Vec<u8>,
    given: usize,
    wants_key: bool,
}

/// Reads no more than the start of a recording.
pub fn title_of(source: &mut dyn Source) -> Result<Title, FeedError> {
    let start = take(source, MAGIC.len() + size_of_val(&VERSION))?;
    let version = start.strip_prefix(MAGIC).and_then(|it| it.try_into().ok());
    match version.map(u32::from_le_bytes) {
        None | Some(0) => Err(FeedError::NotARecording),
        Some(VERSION) => frame::decode(&read_block(source)?.ok_or(FeedError::Empty)?),
        Some(newer) => Err(FeedError::Newer(newer)),
    }
}

impl Reader {
    /// Checks every block. A last one that is cut short is left out.
    pub fn open(mut source: Box<dyn Source>) -> Result<Self, FeedError> {
        let title = title_of(&mut *source)?;
        let first = source.stream_position()?;
        let mut reader = Self {
            source,
            title,
            starts: vec![(Duration::ZERO, first)],
            markers: Vec::new(),
            length: Duration::ZERO,
            place: first,
            end: first,
            frames: Vec::new(),
            given: 0,
            wants_key: true,
        };
        while let Some(block) = read_block(&mut *reader.source)? {
            reader.list(frame::decode(Cursor(&block).blob()?)?)?;
            reader.end += (FRAMING_BYTES + block.len()) as u64;
        }
        if reader.end == first {
            return Err(FeedError::Empty);
        }
        Ok(reader)
    }

    fn list(&mut self, head: Head) -> Result<(), FeedError> {
        let end = Duration::from_micros(head.end_micros);
        FeedError::unless(end >= self.length, "its time goes back")?;
        FeedError::unless(self.starts.len() < MAX_KEYS, "it is too long")?;
        self.length = end;
        self.starts.extend(head.is_key.then_some((end, self.end)));
        for (micros, text) in head.markers.iter().take(MAX_MARKERS - self.markers.len()) {
            let text = text.chars().take(MARKER_CHARS).collect();
            self.markers
                .push((Duration::from_micros(*micros).min(end), text));
        }
        Ok(())
    }

    /// Which game it is of.
    pub fn title(&self) -> &Title {
        &self.title
    }

    /// The time of the last frame.
    pub fn length(&self) -> Duration {
        self.length
    }

    /// The game's markers, in order.
    pub fn markers(&self) -> &[(Duration, String)] {
        &self.markers
    }

    /// Makes the next frame the last one, no later than `time`, that needs none before it.
    pub fn rewind(&mut self, time: Duration) {
        let after = self.starts.partition_point(|(start, _)| *start <= time);
        self.place = self.starts[after.saturating_sub(1)].1;
        (self.given, self.wants_key) = (self.frames.len(), true);
    }

    /// `None` at the end.
    pub fn next_frame(&mut self) -> Result<Option<Frame>, FeedError> {
        while self.given == self.frames.len() {
            if self.place >= self.end {
                return Ok(None);
            }
            self.unpack_block()?;
        }
        let mut rest = Cursor(&self.frames[self.given..]);
        let frame = Frame::decode(rest.blob()?)?;
        self.given = self.frames.len() - rest.0.len();
        Ok(Some(frame))
    }

    fn unpack_block(&mut self) -> Result<(), FeedError> {
        self.source.seek(SeekFrom::Start(self.place))?;
        let block = read_block(&mut *self.source)?.ok_or(FeedError::Damaged(self.place))?;
        self.place += (FRAMING_BYTES + block.len()) as u64;
        let mut rest = Cursor(&block);
        let head: Head = frame::decode(rest.blob()?)?;
        self.frames.clear();
        self.given = 0;
        if std::mem::take(&mut self.wants_key) || !head.is_key {
            let mut inflater = DeflateDecoder::new(rest.0).take(MAX_BLOCK_BYTES as u64 + 1);
            let inflated = inflater.read_to_end(&mut self.frames);
            let fits = inflated.is_ok_and(|bytes| bytes <= MAX_BLOCK_BYTES);
            FeedError::unless(fits, "a block cannot be unpacked")?;
        }
        Ok(())
    }
}

/// Fewer bytes at the end of the file.
fn take(source: &mut dyn Source, count: usize) -> Result<Vec<u8>, FeedError> {
    let mut bytes = Vec::new();
    Read::take(source, count as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// `None` if the file ends within the block.
fn read_block(source: &mut dyn Source) -> Result<Option<Vec<u8>>, FeedError> {
    let damaged = FeedError::Damaged(source.stream_position()?);
    let framing = take(source, FRAMING_BYTES)?;
    let &[length, length_sum, sum] = framing.as_chunks().0 else {
        return Ok(None);
    };
    let count = u32::from_le_bytes(length) as usize;
    if checksum(&length) != length_sum || count > MAX_BLOCK_BYTES {
        return Err(damaged);
    }
    match take(source, count)? {
        block if block.len() < count => Ok(None),
        block if checksum(&block) == sum => Ok(Some(block)),
        _ => Err(damaged),
    }
}
