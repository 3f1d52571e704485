//! The recent values of one object's lanes, which all clients' baselines point into.

use crate::ids::Tick;
use prefetch_index::prefetch_index;
use std::sync::atomic::{AtomicBool, Ordering};

/// Over a second of constant change at 60 updates a second, counting both send phases'. A client whose
/// baseline is older gets whole values.
const DEPTH: u32 = 64;

/// Names one state of an object. The low bit says which of its two histories, public or private.
pub(super) type Version = u32;

pub(super) struct History {
    /// A ring of rows, each the last tick at which it was true and then the lanes. It grows only
    /// as the object changes.
    rows: Vec<i32>,
    stride: usize,
    version: Version,
    /// A client may have been sent the newest row, so a change needs a new one. The threads that write
    /// packets set it.
    sealed: AtomicBool,
}

impl History {
    pub(super) fn new(lanes: &[i32], private: bool) -> Self {
        let rows = [&[0], lanes].concat();
        Self {
            stride: rows.len(),
            rows,
            version: private.into(),
            sealed: false.into(),
        }
    }

    #[inline]
    fn start(&self, version: Version) -> usize {
        ((version >> 1) % DEPTH) as usize * self.stride
    }

    #[inline]
    pub(super) fn version(&self) -> Version {
        self.version
    }

    #[inline]
    pub(super) fn newest(&self) -> &[i32] {
        &self.rows[self.start(self.version)..][1..self.stride]
    }

    /// The lanes at `version`, and the last tick at which they were true, unless they still are.
    #[inline]
    pub(super) fn get(&self, version: Version) -> Option<(&[i32], Option<Tick>)> {
        if self.version.wrapping_sub(version) >= 2 * DEPTH {
            return None;
        }
        let row = &self.rows[self.start(version)..][..self.stride];
        Some((
            &row[1..],
            (version != self.version).then_some(Tick(row[0] as u32)),
        ))
    }

    /// Starts to bring the row at `version` into the cache.
    #[inline]
    pub(super) fn prefetch(&self, version: Version) {
        prefetch_index(&self.rows, self.start(version));
        prefetch_index(&self.rows, self.start(version) + self.stride - 1);
    }

    /// Returns whether anything changed. `ended` is the last tick that has ended.
    #[inline]
    pub(super) fn set(&mut self, lanes: &[i32], ended: Tick) -> bool {
        if self.newest() == lanes {
            return false;
        }
        if std::mem::take(self.sealed.get_mut()) {
            let start = self.start(self.version);
            self.rows[start] = ended.0 as i32;
            self.version = self.version.wrapping_add(2);
        }
        let start = self.start(self.version);
        if start == self.rows.len() {
            self.rows.resize(start + self.stride, 0);
        }
        self.rows[start + 1..start + self.stride].copy_from_slice(lanes);
        true
    }

    pub(super) fn seal(&self) {
        self.sealed.store(true, Ordering::Relaxed);
    }
}
