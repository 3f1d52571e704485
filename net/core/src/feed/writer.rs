//! Turns a match's state into frames.

use super::{Event, FeedError, Frame, Header, Kind, Setting, Spawn, World, lanes};
use crate::state::Value;
use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
    time::Duration,
};

/// Turns a match's state into frames. It begins with a [`cut`](Self::cut).
#[derive(Default)]
pub struct Writer {
    /// As the frames so far have left it.
    world: World,
    /// The time of the last frame, which outlives a cut.
    time: Option<Duration>,
    kinds: HashMap<Kind, u32>,
    frame: Frame,
    /// Where in `rows` each object that has moved has its lanes.
    moves: BTreeMap<u32, Range<usize>>,
    rows: Vec<i32>,
}

impl Writer {
    /// The match as of the last frame; empty after a cut.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Starts afresh. Every kind, object and player must be given again.
    pub fn cut(&mut self, level: &str, tick_rate: u32, seed: u64) {
        *self = Self {
            time: self.time,
            ..Self::default()
        };
        self.frame.setting = Some(Box::new(Setting {
            level: level.to_owned(),
            tick_rate,
            seed,
            ..Setting::default()
        }));
    }

    /// The number of a kind, which is added if it is new.
    pub fn kind(&mut self, kind: Kind) -> u32 {
        let next = self.kinds.len() as u32;
        *self.kinds.entry(kind).or_insert_with_key(|kind| {
            self.frame.kinds.push(kind.clone());
            next
        })
    }

    /// Adds an object that the [`world`](Self::world) does not have.
    pub fn spawn(&mut self, spawn: Spawn) {
        self.frame.spawns.push(spawn);
    }

    /// Gives the state of an object that the world has, at most once in a frame.
    pub fn update<'a>(
        &mut self,
        id: u32,
        header: Header,
        lanes: impl Iterator<Item = i32>,
        slots: impl Iterator<Item = &'a Value>,
    ) {
        let Some(entry) = self.world.object(id) else {
            return;
        };
        if entry.header != header {
            self.frame.headers.push((id, header));
        }
        let start = self.rows.len();
        self.rows.extend(lanes);
        if self.rows[start..] != entry.lanes {
            self.moves.insert(id, start..self.rows.len());
        }
        for (index, (value, old)) in (0..).zip(slots.zip(&entry.slots)) {
            if value != old {
                self.frame.slots.push((id, index, value.clone()));
            }
        }
    }

    /// Removes an object at the end of this frame.
    pub fn despawn(&mut self, id: u32) {
        self.frame.despawns.push(id);
    }

    /// Adds an event to this frame.
    pub fn event(&mut self, event: Event) {
        self.frame.events.push(event);
    }

    /// Ends the frame, at a tick that is not before the last one's. An error is final.
    pub fn finish(&mut self, tick: u32) -> Result<Frame, FeedError> {
        let mut frame = std::mem::take(&mut self.frame);
        frame.tick = tick.max(self.world.tick());
        if let Some(setting) = &mut frame.setting {
            setting.start_after(self.time, tick);
        }
        let mut before = 0;
        for (id, row) in std::mem::take(&mut self.moves) {
            if let Some(entry) = self.world.object(id) {
                lanes::write(&mut frame.lanes, id - before, entry, &self.rows[row]);
                before = id;
            }
        }
        self.rows.clear();
        self.world.apply(&frame)?;
        self.time = self.world.time();
        Ok(frame)
    }
}
