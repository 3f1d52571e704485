//! The client's half: a copy of what the server shows it, and its two clocks.

mod clock;
mod inbox;
mod input_clock;
mod inputs;
mod link_times;
mod mirror;
mod mirrored;
mod stall_watch;
mod timeline;
mod track;

pub use inbox::ClientEvent;
pub(crate) use link_times::LinkTimes;
pub use track::{Span, Track};

use super::channel::{Channel, MAX_ITEM};
use super::codec::cursor::Cursor;
use super::codec::event::{self, Event, MESSAGE_OVERHEAD};
use super::codec::record::ChunkHeader;
use super::codec::unreliable::{self, Unreliable};
use super::codec::welcome::Terms;
use super::codec::{Decoded, Fault};
use super::rate::{Bucket, Rates};
use super::{Message, SessionError};
use crate::ids::{NetId, PlayerId, Tick};
use crate::limits::Limits;
use inbox::Inbox;
use input_clock::InputClock;
use inputs::{InputSender, Uplink};
use mirror::Mirror;
use mirrored::Mirrored;
use stall_watch::{Pacing, StallWatch};
use std::collections::VecDeque;
use std::time::Duration;
use timeline::Timeline;

/// How much of each object's past is kept.
const HISTORY: Duration = Duration::from_millis(1250);
/// Unreliable messages that wait for reliable events sent before them.
const MAX_EARLY_MESSAGES: usize = 1024;

/// `Client` documents these methods.
pub(crate) struct Replica {
    pub(crate) rates: Rates,
    pub(crate) ack_only: bool,
    player: PlayerId,
    limits: Limits,

    channel: Channel<()>,
    /// In bytes a second, as the server allows it, and what there is to spend.
    most_rate: f64,
    budget: Bucket,
    mirror: Mirror,
    inbox: Inbox,
    /// The tick of the events being read, and how many have been, wrapping.
    event_tick: Tick,
    events_read: u16,
    early_messages: VecDeque<(u16, Tick, Message)>,
    timeline: Timeline,
    input_clock: InputClock,
    inputs: InputSender,
    stalls: StallWatch,
    link: LinkTimes,
    updated_at: f64,
    sent_at: Duration,
}

impl Replica {
    pub(crate) fn new(terms: Terms, limits: Limits, now: Duration, link: LinkTimes) -> Self {
        let rates = terms.rates;
        let budget = f64::from(terms.upload_bytes_per_s);
        let mut mirror = Mirror::default();
        mirror.keep_ticks = rates.ticks(HISTORY) as u32;
        Self {
            rates,
            ack_only: false,
            player: terms.player,
            channel: Channel::new(
                limits.message_bytes as usize + MESSAGE_OVERHEAD,
                rates.send_period(),
                now,
            ),
            limits,
            most_rate: budget,
            budget: Bucket::new(budget, burst(budget), now),
            mirror,
            inbox: Inbox::default(),
            event_tick: Tick(0),
            events_read: 0,
            early_messages: VecDeque::new(),
            timeline: Timeline::new(rates, rates.ticks(now), link),
            input_clock: InputClock::new(rates, rates.ticks(now), link),
            inputs: InputSender::new(rates, rates.ticks(now)),
            stalls: StallWatch::new(rates, rates.ticks(now), link),
            link,
            updated_at: rates.ticks(now),
            sent_at: now,
        }
    }

    pub(crate) fn receive(&mut self, packet: &[u8], now: Duration) -> Decoded<()> {
        let local = self.rates.ticks(now);
        let Some(incoming) = self.channel.read(packet, now, drop)? else {
            return Ok(());
        };
        self.inbox.count_packet(
            packet.len() - incoming.chunk.map_or(0, <[u8]>::len),
            &self.limits,
        );
        for bytes in &incoming.unreliable {
            match unreliable::read(bytes, &self.limits)? {
                Unreliable::Report(report) => {
                    if let Some(given_at) = self.inputs.reported(report) {
                        self.input_clock.reported(report, given_at, local);
                    }
                }
                Unreliable::Message {
                    tick,
                    after,
                    message,
                } => self.early_messages.push_back((after, tick, message)),
                Unreliable::Inputs(_) => return Err(Fault::Malformed("the server sent inputs")),
            }
        }
        self.release_messages(self.early_messages.len() > MAX_EARLY_MESSAGES);
        while let Some(bytes) = self
            .channel
            .incoming
            .next_event(self.limits.queue_bytes as usize)?
        {
            if !self.ack_only || event::concerns(bytes, self.player)? {
                let mut event = event::read(bytes, &self.limits)?;
                if !self.ack_only {
                    self.mirror.follow(
                        &mut event,
                        bytes.len(),
                        self.event_tick,
                        self.limits.objects,
                        now,
                    )?;
                }
                self.pass_on(event);
            }
            self.inbox.count_event();
            self.events_read = self.events_read.wrapping_add(1);
            self.release_messages(false);
        }
        if let Some(chunk) = incoming.chunk {
            let mut cursor = Cursor(chunk);
            let header = ChunkHeader::read(&mut cursor)?;
            self.timeline.frame_arrived(header.tick, local);
            if !self.ack_only && !self.mirror.read_chunk(header, cursor.0, self.events_read)? {
                return Ok(());
            }
        }
        self.channel.accept(incoming.sequence, now);
        Ok(())
    }

    fn pass_on(&mut self, event: Event) {
        let tick = self.event_tick;
        match event {
            Event::Tick { advance, events } => {
                self.event_tick = Tick(tick.0.wrapping_add(advance));
                self.inbox.begin_tick(events);
            }
            Event::Layout(..) | Event::Lanes(..) => {}
            Event::Spawn {
                id,
                info,
                slots,
                lanes,
                ..
            } => self.inbox.push(ClientEvent::Spawn {
                tick,
                id,
                info,
                lanes,
                slots,
            }),
            Event::Despawn(id) => self.inbox.push(ClientEvent::Despawn { tick, id }),
            Event::Info(id, info) => self.inbox.push(ClientEvent::Info { tick, id, info }),
            Event::Slot { id, index, patch } => self.inbox.push_patch(tick, id, index, patch),
            Event::Message(message) => self.inbox.push(ClientEvent::Message { tick, message }),
        }
    }

    /// Passes on the unreliable messages whose turn among the events has come, or `all` of them.
    fn release_messages(&mut self, all: bool) {
        let is_due = |(after, ..): &mut (u16, Tick, Message)| {
            all || self.events_read.wrapping_sub(*after) as i16 >= 0
        };
        while let Some((_, tick, message)) = self.early_messages.pop_front_if(is_due) {
            if message.object.is_none_or(|id| {
                self.mirror
                    .alive_since(id)
                    .is_some_and(|spawned| spawned <= tick)
            }) {
                self.inbox.push(ClientEvent::Message { tick, message });
            }
        }
    }

    /// Called once all waiting packets have been read.
    pub(crate) fn update(&mut self, now: Duration, link: LinkTimes) {
        let local = self.rates.ticks(now);
        self.release_messages(!self.inbox.is_mid_tick());
        self.mirror.forget_despawned(now);
        self.link = link.steadied(self.link, local - self.updated_at);
        self.updated_at = local;
        let pacing = self.stalls.update(local, self.link);
        self.timeline
            .steer(local, self.link, self.channel.loss(), pacing);
        self.input_clock
            .steer(local, self.link, pacing, self.inputs.crowding());
        if pacing == Pacing::Hold {
            self.inputs.ask_again(local);
        }
    }

    pub(crate) fn poll_event(&mut self) -> Decoded<Option<ClientEvent>> {
        self.inbox.poll(&self.limits)
    }

    pub(crate) fn send(&mut self, message: &Message, now: Duration) -> Result<(), SessionError> {
        SessionError::check_size(message.bytes.len(), self.limits.message_bytes)?;
        if message.reliable {
            self.channel.outgoing.push(&event::message(message));
        } else {
            self.channel
                .push_unreliable(unreliable::message(Tick(0), 0, message), now);
        }
        Ok(())
    }

    pub(crate) fn send_input(&mut self, tick: Tick, bytes: &[u8], view_time: f64) {
        self.inputs.push(tick, bytes, view_time, self.updated_at);
    }

    pub(crate) fn flush(&mut self, now: Duration, emit: &mut dyn FnMut(&[u8])) -> Decoded<()> {
        if self.channel.outgoing.queued_bytes() > self.limits.queue_bytes.into() {
            return Err(Fault::OverLimit("queue_bytes"));
        }
        let local = self.rates.ticks(now);
        let uplink = Uplink {
            is_lossy: self.channel.is_lossy(now),
            has_business: self.channel.has_business(),
            rate: self.channel.link_rate(),
        };
        if let Some(message) = self.inputs.take_message(local, uplink) {
            self.stalls.input_sent(local);
            self.channel.push_urgent(message, now);
        }
        // An acknowledgement waits for an input's packet, and however fast the caller's frames
        // are, goes alone at most twice a tick.
        let must_ack =
            !self.inputs.is_flowing(local) && now >= self.sent_at + self.rates.duration(0.5);
        let rate = self.channel.rate(self.most_rate, now);
        self.budget.resize(rate, burst(rate));
        self.budget.refill(now);
        self.channel.drop_stale_unreliable(now);
        let mut batch = self.channel.batch(now, emit);
        batch.events(self.budget.tokens, Some(self.rates.duration(1.5)));
        let cost = batch.finish(must_ack);
        if cost > 0.0 {
            // Inputs go whatever the budget, and must not put it so deep in debt that nothing else does.
            let deepest = self.budget.capacity + MAX_ITEM as f64;
            self.budget.tokens = (self.budget.tokens - cost).max(-deepest);
            self.sent_at = now;
        }
        Ok(())
    }

    pub(crate) fn next_tick(&mut self, now: Duration) -> Option<Tick> {
        let tick = self.input_clock.next_tick(self.rates.ticks(now))?;
        self.inputs.count_tick();
        Some(tick)
    }

    pub(crate) fn tick(&self) -> Tick {
        self.input_clock.tick()
    }

    pub(crate) fn tick_fraction(&self, now: Duration) -> f32 {
        self.input_clock.fraction(self.rates.ticks(now))
    }

    pub(crate) fn until_next_tick(&self, now: Duration) -> Duration {
        self.rates
            .duration(self.input_clock.until_next_tick(self.rates.ticks(now)))
    }

    pub(crate) fn view_time(&self, now: Duration) -> f64 {
        self.timeline.time(self.rates.ticks(now))
    }

    pub(crate) fn interpolation_delay(&self) -> Duration {
        self.rates.duration(self.timeline.delay())
    }

    pub(crate) fn loss(&self) -> f32 {
        self.channel.loss()
    }

    /// See [`InputSender::counts`].
    pub(crate) fn input_counts(&self) -> (u64, u64) {
        self.inputs.counts()
    }

    pub(crate) fn room(&self, reliable: bool) -> usize {
        self.channel.room(reliable)
    }

    pub(crate) fn clock_resyncs(&self) -> u64 {
        self.stalls.resyncs()
    }

    pub(crate) fn track(&self, id: NetId) -> Option<&Track> {
        self.mirror.objects.get(&id).map(Mirrored::track)
    }

    pub(crate) fn tracks(&self) -> impl Iterator<Item = (NetId, &Track)> {
        (self.mirror.objects.iter()).map(|(id, object)| (*id, object.track()))
    }

    pub(crate) fn take_updated(&mut self) -> Vec<NetId> {
        self.mirror.take_updated()
    }

    pub(crate) fn bytes_of(&self, id: NetId) -> u64 {
        self.mirror
            .objects
            .get(&id)
            .map_or(0, |object| object.state_bits / 8)
    }
}

/// The bytes that may be saved up at a rate in bytes a second: a slow frame's worth, or a small packet.
fn burst(rate: f64) -> f64 {
    (rate / 20.0).max(200.0)
}
