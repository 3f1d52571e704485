//! The match at one frame of a feed.

use super::{
    ChatLine, Event, FeedError, Frame, Header, Kind, Pause, Player, Setting, Spawn, lanes,
};
use crate::state::Value;
use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

/// About the memory that a world may take, whatever its frames say.
const MAX_BYTES: usize = 256 * 1024 * 1024;
/// What an object, a part, a player or a value takes besides its contents, rounded up.
const OVERHEAD_BYTES: usize = 256;
const VALUE_BYTES: usize = size_of::<Value>();
const KEPT_LINES: usize = 32;
const MAX_TICK_RATE: u32 = 240;
/// Over thirty years.
const MAX_START_MICROS: u64 = 1 << 50;

/// One object of a [`World`].
#[derive(Clone, Debug, PartialEq)]
pub struct Entry(Spawn);

/// The match at one frame of a feed.
#[derive(Clone, Debug, Default)]
pub struct World {
    /// `None` before the first frame.
    setting: Option<Setting>,
    tick: u32,
    pause: Pause,
    /// Each with its numbers of lanes and slots.
    kinds: Vec<(Kind, [usize; 2])>,
    objects: BTreeMap<u32, Entry>,
    /// Those whose lanes changed in the last frame.
    moved: Vec<u32>,
    players: BTreeMap<u32, Player>,
    chat: VecDeque<ChatLine>,
    bytes: usize,
}

impl std::ops::Deref for Entry {
    type Target = Spawn;

    fn deref(&self) -> &Spawn {
        &self.0
    }
}

impl Entry {
    /// Its next lanes, if they change as they last did.
    pub(super) fn expected(&self) -> impl Iterator<Item = i32> {
        let steps = self.steps.iter().copied().chain(std::iter::repeat(0));
        let lanes = self.lanes.iter().zip(steps);
        lanes.map(|(lane, step)| lane.wrapping_add(step))
    }

    fn move_to(&mut self, lanes: Vec<i32>) {
        let Spawn {
            lanes: old, steps, ..
        } = &mut self.0;
        steps.clear();
        steps.extend(
            lanes
                .iter()
                .zip(&*old)
                .map(|(new, old)| new.wrapping_sub(*old)),
        );
        *old = lanes;
    }

    fn bytes(&self) -> usize {
        let slots: usize = self.slots.iter().map(value_bytes).sum();
        OVERHEAD_BYTES + 2 * size_of_val(&self.lanes[..]) + slots + header_bytes(&self.header)
    }
}

impl World {
    /// What holds since the last cut. `None` before the first frame.
    pub fn setting(&self) -> Option<&Setting> {
        self.setting.as_ref()
    }

    /// The server's tick of the last frame.
    pub fn tick(&self) -> u32 {
        self.tick
    }

    /// The time of the last frame.
    pub fn time(&self) -> Option<Duration> {
        Some(self.setting()?.time_of(self.tick))
    }

    /// The time that the next frame is at.
    pub fn time_of(&self, next: &Frame) -> Duration {
        let setting = next.setting.as_deref().or(self.setting());
        setting.map_or(Duration::ZERO, |setting| setting.time_of(next.tick))
    }

    /// How play has stood still.
    pub fn pause(&self) -> Pause {
        self.pause
    }

    /// A kind, by its number.
    pub fn kind(&self, number: u32) -> Option<&Kind> {
        Some(&self.kinds.get(number as usize)?.0)
    }

    /// An object, by its id.
    pub fn object(&self, id: u32) -> Option<&Entry> {
        self.objects.get(&id)
    }

    /// In the order of their ids.
    pub fn objects(&self) -> impl Iterator<Item = &Entry> {
        self.objects.values()
    }

    /// The objects whose lanes changed in the last frame.
    pub fn moved(&self) -> &[u32] {
        &self.moved
    }

    /// In the order of their ids.
    pub fn players(&self) -> impl ExactSizeIterator<Item = &Player> {
        self.players.values()
    }

    /// The last lines, oldest first.
    pub fn chat(&self) -> impl Iterator<Item = &ChatLine> {
        self.chat.iter()
    }

    /// The objects that the next frame moves, and their lanes then.
    pub fn foresee(&self, next: &Frame) -> Result<Vec<(u32, Vec<i32>)>, FeedError> {
        lanes::read(&next.lanes, |id| self.object(id))
    }

    /// Plays a frame. After an error, the world is good for nothing.
    pub fn apply(&mut self, frame: &Frame) -> Result<(), FeedError> {
        self.change(frame)?;
        self.despawn(frame);
        Ok(())
    }

    /// The first half of [`apply`](Self::apply), after which the objects that go are still there.
    pub fn change(&mut self, frame: &Frame) -> Result<(), FeedError> {
        if let Some(setting) = &frame.setting {
            let is_sane = (1..=MAX_TICK_RATE).contains(&setting.tick_rate)
                && setting.start_micros <= MAX_START_MICROS;
            FeedError::unless(is_sane, "its clock is out of range")?;
            *self = Self {
                setting: Some((**setting).clone()),
                tick: setting.start_tick,
                ..Self::default()
            };
        }
        FeedError::unless(self.setting.is_some(), "it does not begin with a level")?;
        FeedError::unless(frame.tick >= self.tick, "its time goes back")?;
        self.tick = frame.tick;
        self.move_objects(frame)?;
        frame.kinds.iter().for_each(|kind| self.add_kind(kind));
        for spawn in &frame.spawns {
            self.spawn(spawn)?;
        }
        for (id, header) in &frame.headers {
            let old = std::mem::replace(&mut self.entry(*id)?.header, header.clone());
            self.bytes = self.bytes + header_bytes(header) - header_bytes(&old);
        }
        for (id, index, value) in &frame.slots {
            let Some(slot) = self.entry(*id)?.slots.get_mut(*index as usize) else {
                return Err(FeedError::Malformed("an unknown field changes".to_owned()));
            };
            let old = std::mem::replace(slot, value.clone());
            self.bytes = self.bytes + value_bytes(value) - value_bytes(&old);
        }
        frame.events.iter().for_each(|event| self.note(event));
        FeedError::unless(self.bytes <= MAX_BYTES, "its match takes over 256 MiB")
    }

    /// The second half of [`apply`](Self::apply).
    pub fn despawn(&mut self, frame: &Frame) {
        for id in &frame.despawns {
            self.bytes -= self.objects.remove(id).map_or(0, |entry| entry.bytes());
        }
    }

    /// A frame that makes this world from nothing, and after which the next frames play as they do here.
    pub fn key(&self) -> Frame {
        let players = self.players().cloned().map(Event::Player);
        let chat = self.chat().cloned().map(Event::Chat);
        Frame {
            tick: self.tick,
            setting: self.setting.clone().map(Box::new),
            kinds: self.kinds.iter().map(|(kind, _)| kind.clone()).collect(),
            spawns: self.objects().map(|entry| entry.0.clone()).collect(),
            events: players
                .chain(chat)
                .chain([Event::Pause(self.pause)])
                .collect(),
            ..Frame::default()
        }
    }

    fn entry(&mut self, id: u32) -> Result<&mut Spawn, FeedError> {
        let entry = self.objects.get_mut(&id).map(|entry| &mut entry.0);
        entry.ok_or_else(|| FeedError::Malformed("an unknown object changes".to_owned()))
    }

    fn move_objects(&mut self, frame: &Frame) -> Result<(), FeedError> {
        let moves = self.foresee(frame)?;
        for id in self.moved.drain(..) {
            if let Some(entry) = self.objects.get_mut(&id) {
                entry.0.steps.clear();
            }
        }
        for (id, lanes) in moves {
            self.objects
                .entry(id)
                .and_modify(|entry| entry.move_to(lanes));
            self.moved.push(id);
        }
        Ok(())
    }

    fn add_kind(&mut self, kind: &Kind) {
        let parts = kind
            .parts
            .iter()
            .flat_map(|part| [&part.label, &part.shape]);
        let texts = parts
            .chain(&kind.calls)
            .chain(&kind.file)
            .chain([&kind.name]);
        self.bytes += texts
            .map(|text| OVERHEAD_BYTES / 4 + text.len())
            .sum::<usize>();
        self.kinds
            .push((kind.clone(), [kind.lane_count(), kind.slot_count()]));
    }

    fn spawn(&mut self, spawn: &Spawn) -> Result<(), FeedError> {
        let counts = self.kinds.get(spawn.kind as usize).map(|(_, it)| *it);
        let fits = counts == Some([spawn.lanes.len(), spawn.slots.len()])
            && spawn.steps.len() <= spawn.lanes.len()
            && !self.objects.contains_key(&spawn.id);
        FeedError::unless(fits && spawn.id > 0, "an object does not fit its kind")?;
        if !spawn.steps.is_empty() {
            self.moved.push(spawn.id);
        }
        let entry = Entry(spawn.clone());
        self.bytes += entry.bytes();
        self.objects.insert(spawn.id, entry);
        Ok(())
    }

    fn note(&mut self, event: &Event) {
        let bytes = |player: &Player| OVERHEAD_BYTES + player.name.len();
        match event {
            Event::Player(player) => {
                let old = self.players.insert(player.id, player.clone());
                self.bytes = self.bytes + bytes(player) - old.as_ref().map_or(0, bytes);
            }
            Event::Left(id) => self.bytes -= self.players.remove(id).as_ref().map_or(0, bytes),
            Event::Pause(pause) => self.pause = *pause,
            Event::Chat(line) => {
                let bytes = |line: &ChatLine| line.name.len() + line.text.len();
                self.bytes += bytes(self.chat.push_back_mut(line.clone()));
                if self.chat.len() > KEPT_LINES {
                    self.bytes -= self.chat.pop_front().as_ref().map_or(0, bytes);
                }
            }
            Event::Marker(_) | Event::Call(_) | Event::Effect(..) => {}
        }
    }
}

fn header_bytes(header: &Header) -> usize {
    header.data.len() + header.attachment.as_ref().map_or(0, |it| it.node.len())
}

fn value_bytes(value: &Value) -> usize {
    match value {
        Value::Bytes(bytes) => VALUE_BYTES + bytes.len(),
        Value::List(items) => VALUE_BYTES + items.iter().map(value_bytes).sum::<usize>(),
        _ => VALUE_BYTES,
    }
}
