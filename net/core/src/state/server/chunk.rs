//! Encoded records, and what they are encoded from.

use super::history::Version;
use super::place::Place;
use crate::ids::Tick;

/// A state that a client is known to have.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Baseline {
    pub(super) tick: Tick,
    pub(super) version: Version,
}

/// One record to write. The bytes of a chunk depend on nothing but its list of these.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Planned {
    pub(super) place: Place,
    pub(super) version: Version,
    pub(super) newer: Baseline,
    pub(super) older: Baseline,
    pub(super) tentative: bool,
}

pub(crate) struct Chunk {
    pub(super) tick: Tick,
    pub(super) bytes: Vec<u8>,
    pub(super) records: usize,
    /// What becomes a baseline when the chunk is acknowledged.
    pub(super) states: Vec<(Place, Version)>,
}
