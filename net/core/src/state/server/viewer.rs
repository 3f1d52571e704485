//! The server's end of one connection: reads its packets, and spends its budget.

use super::chunk::{Baseline, Chunk, Planned};
use super::frame::FrameEncoder;
use super::inputs::InputBuffer;
use super::settings::Settings;
use super::store::{ObjectStore, SendPhase};
use super::visibility::Visibility;
use crate::ids::{PlayerId, Tick};
use crate::state::channel::{Channel, MAX_CHUNK};
use crate::state::codec::event::{self, MESSAGE_OVERHEAD};
use crate::state::codec::record::ChunkHeader;
use crate::state::codec::unreliable::{self, MAX_INPUTS, Unreliable};
use crate::state::codec::{Decoded, Fault};
use crate::state::rate::Bucket;
use crate::state::{MAX_INPUT_BYTES, Message};
use std::sync::Arc;
use std::time::Duration;

/// With less for each update, headers and input reports would leave nothing for events.
pub(crate) const MIN_UPDATE_BYTES: u32 = 256;
/// A budget can always save up for one full datagram.
const MIN_BURST_BYTES: f64 = 1200.0;
/// Seconds of allowance that a client may use at once, as after a stall.
const BURST_SECONDS: f64 = 2.0;

/// What was dropped of clients' traffic, by cause.
#[derive(Clone, Copy, Default)]
pub(crate) struct Dropped {
    pub(crate) over_rate: u64,
    pub(crate) unseen_object: u64,
}

pub(crate) struct Viewer {
    pub(super) visibility: Visibility,
    pub(super) phase: SendPhase,
    pub(crate) channel: Channel<Arc<Chunk>>,
    pub(crate) inputs: InputBuffer,
    /// Records left out of updates for want of budget.
    pub(crate) deferred: u64,
    /// The link has finished its handshake, so packets can be sent.
    pub(crate) connected: bool,
    /// A message should not wait for the next update.
    pub(super) hurry: bool,
    /// Events and state each have half of the budget, and whatever the other leaves.
    event_budget: Bucket,
    state_budget: Bucket,
    messages: Bucket,
    input_messages: Bucket,
    bytes_per_record: f64,
    /// The last update left objects or events out.
    short_of_budget: bool,
}

/// What is shared between clients while a tick is encoded.
#[derive(Default)]
pub(super) struct Scratch {
    pub(super) frames: FrameEncoder,
    plan: Vec<Planned>,
    head: Vec<u8>,
}

impl Viewer {
    pub(super) fn new(
        player: PlayerId,
        viewpoint: Option<[f32; 3]>,
        phase: SendPhase,
        settings: &Settings,
        now: Duration,
    ) -> Self {
        let budget = f64::from(
            settings
                .budget_bytes_per_s
                .max(MIN_UPDATE_BYTES * settings.rates.send),
        );
        let burst = (budget * 1.25 / f64::from(settings.rates.send)).max(MIN_BURST_BYTES);
        let bucket = |per_second: f64| Bucket::new(per_second, per_second * BURST_SECONDS, now);
        let max_unreliable =
            (settings.limits.message_bytes as usize).max(MAX_INPUTS * MAX_INPUT_BYTES);
        Self {
            visibility: Visibility::new(player, viewpoint),
            phase,
            channel: Channel::new(max_unreliable + MESSAGE_OVERHEAD),
            inputs: InputBuffer::default(),
            deferred: 0,
            connected: false,
            hurry: false,
            event_budget: Bucket::new(budget / 2.0, burst, now),
            state_budget: Bucket::new(budget / 2.0, burst, now),
            messages: bucket(settings.limits.rpcs_per_second.into()),
            input_messages: bucket(4.0 * f64::from(settings.rates.tick)),
            bytes_per_record: 8.0,
            short_of_budget: false,
        }
    }

    /// Reads one packet, and returns its messages. `time` is the server's, in ticks.
    pub(super) fn receive(
        &mut self,
        packet: &[u8],
        settings: &Settings,
        dropped: &mut Dropped,
        now: Duration,
        time: f64,
    ) -> Decoded<Vec<Message>> {
        let mut messages = Vec::new();
        let baselines = &mut self.visibility.baselines;
        let Some(incoming) = self
            .channel
            .read(packet, now, |chunk| baselines.acknowledge(&chunk))?
        else {
            return Ok(messages);
        };
        if incoming.chunk.is_some() {
            return Err(Fault::Malformed("a client sent state"));
        }
        self.channel.accept(incoming.sequence);
        self.messages.refill(now);
        self.input_messages.refill(now);
        let limits = &settings.limits;
        while let Some(bytes) = self
            .channel
            .incoming
            .next_event(limits.message_bytes as usize + MESSAGE_OVERHEAD)?
        {
            if !self.messages.take_one(0.0) {
                return Err(Fault::OverLimit("rpcs_per_second"));
            }
            messages.push(event::read_from_client(bytes, limits)?);
        }
        for bytes in &incoming.unreliable {
            // Unreliable messages leave half of the allowance to those that cannot be dropped.
            let allowed = match unreliable::holds_inputs(bytes) {
                true => self.input_messages.take_one(0.0),
                false => self.messages.take_one(self.messages.capacity / 2.0),
            };
            if !allowed {
                dropped.over_rate += 1;
                continue;
            }
            match unreliable::read(bytes, limits)? {
                Unreliable::Inputs(inputs) => self.inputs.receive(&inputs, time),
                Unreliable::Message { message, .. } => messages.push(message),
                Unreliable::Report(_) => return Err(Fault::Malformed("a client sent a report")),
            }
        }
        Ok(messages)
    }

    /// Tops up the budget, and returns how many more bytes of events it could send now.
    pub(super) fn refill(&mut self, now: Duration) -> usize {
        self.channel.drop_stale_unreliable(now);
        let (from_events, from_state) =
            (self.event_budget.refill(now), self.state_budget.refill(now));
        self.state_budget.add(from_events);
        self.event_budget.add(from_state);
        (self.event_budget.tokens as usize).saturating_sub(self.channel.outgoing.unsent_bytes())
    }

    /// Sends what cannot wait for the next update.
    pub(super) fn send_events(&mut self, now: Duration, emit: &mut dyn FnMut(&[u8])) {
        if std::mem::take(&mut self.hurry) || self.channel.outgoing.unsent_bytes() > MAX_CHUNK {
            let mut batch = self.channel.batch(now, emit);
            batch.events(self.event_budget.tokens, None);
            self.event_budget.tokens -= batch.finish(false);
        }
    }

    pub(super) fn send_update(
        &mut self,
        store: &ObjectStore,
        tick: Tick,
        settings: &Settings,
        scratch: &mut Scratch,
        now: Duration,
        emit: &mut dyn FnMut(&[u8]),
    ) {
        self.hurry = false;
        if let Some(report) = self.inputs.take_report() {
            self.channel.push_urgent(unreliable::report(report), now);
        }
        // A predicting client needs to hear that its objects are unchanged. A whole frame says so
        // by leaving them out; a partial one has to name them.
        let predicting = self.inputs.current(settings.rates).is_some();
        let Visibility {
            baselines,
            controlled,
            player,
            viewpoint,
            ..
        } = &mut self.visibility;
        if predicting && self.short_of_budget {
            controlled
                .iter()
                .for_each(|&place| baselines.confirm(store, place, tick));
        }
        let mut batch = self.channel.batch(now, emit);
        batch.events(self.event_budget.tokens, Some(settings.rates.duration(0.5)));
        let event_cost = batch.cost();

        let plan = &mut scratch.plan;
        let mut whole = baselines.plan(store, tick, batch.stream, plan);
        let affordable = (self.state_budget.tokens / self.bytes_per_record) as usize;
        if plan.len() > affordable {
            self.deferred += (plan.len() - affordable) as u64;
            baselines.prioritise(store, *player, *viewpoint, affordable, plan);
            whole = false;
        }
        // The sort would allocate even if there were nothing to do.
        if !plan.is_sorted_by_key(|planned| planned.tentative) {
            plan.sort_by_key(|planned| planned.tentative);
        }
        if !plan.is_empty() || (predicting && whole) {
            let frame = scratch
                .frames
                .encode(store, tick, settings.rates.send_interval(), plan);
            whole &= frame.oversized.is_empty();
            // The last chunk is the one that is not full, so it goes first, beside the events.
            let last = frame.chunks.len() - 1;
            for index in std::iter::once(last).chain(0..last) {
                let chunk = &frame.chunks[index];
                let whole_after = (whole && index == last).then_some(batch.stream.events());
                scratch.head.clear();
                ChunkHeader {
                    tick,
                    index: index as u32,
                    whole_after,
                    records: chunk.records,
                }
                .write(&mut scratch.head);
                batch.chunk(&scratch.head, &chunk.bytes, chunk.clone());
            }
            for &place in &frame.oversized {
                let object = store.object(place);
                let history = object.history(object.info.trusts(*player));
                let end = batch
                    .stream
                    .push(&event::lanes(object.id, tick, history.newest()));
                baselines.rebase(
                    place,
                    Baseline {
                        tick,
                        version: history.version(),
                    },
                    end,
                );
            }
        }
        self.short_of_budget = !whole || batch.stream.unsent_bytes() > 0;
        let state_cost = batch.finish(true) - event_cost;
        self.event_budget.tokens -= event_cost;
        self.state_budget.tokens -= state_cost;
        if !plan.is_empty() {
            // Weighted by records, so that the headers of a tiny frame say little about a large one.
            let weight = (plan.len() as f64 / 64.0).min(0.5);
            self.bytes_per_record +=
                (state_cost / plan.len() as f64 - self.bytes_per_record) * weight;
            // Above this no record could be afforded, and so none would correct the estimate.
            self.bytes_per_record = self.bytes_per_record.min(self.state_budget.capacity);
        }
    }
}
