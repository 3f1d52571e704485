//! The server's end of one connection: reads its packets, and spends its budget.

use super::budget::Budget;
use super::chunk::{Baseline, Chunk, Planned};
use super::crowd::Crowd;
use super::frame::FrameEncoder;
use super::group::Round;
use super::inputs::InputBuffer;
use super::settings::Settings;
use super::store::SendPhase;
use super::visibility::Visibility;
use crate::ids::PlayerId;
use crate::state::Message;
use crate::state::channel::{Channel, MAX_CHUNK};
use crate::state::codec::event::{self, MESSAGE_OVERHEAD};
use crate::state::codec::inputs::MAX_MESSAGE_BYTES;
use crate::state::codec::record::ChunkHeader;
use crate::state::codec::unreliable::{self, Unreliable};
use crate::state::codec::{Decoded, Fault};
use crate::state::rate::Bucket;
use std::sync::Arc;
use std::time::Duration;

/// Inputs that are in good time are reported on this often, and this often in a world at rest.
const REPORT_PERIOD: Duration = Duration::from_millis(95);
const RESTING_REPORT_PERIOD: Duration = Duration::from_millis(280);
/// For this long after its input has changed, a client hears in every update that nothing else has.
const ATTENTION: Duration = Duration::from_millis(500);
/// What is only shown is of no use once it would wait this many seconds for a slow link.
const STALE_SHOW: f64 = 0.2;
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
    pub(super) crowd: Crowd,
    pub(crate) channel: Channel<Arc<Chunk>>,
    pub(crate) inputs: InputBuffer,
    /// Records left out of updates for want of budget.
    pub(crate) deferred: u64,
    /// The link has finished its handshake, so packets can be sent.
    pub(crate) connected: bool,
    /// A message should not wait for the next update.
    pub(super) hurry: bool,
    budget: Budget,
    messages: Bucket,
    input_messages: Bucket,
    reported_at: Option<Duration>,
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
        let bucket = |per_second: f64| Bucket::new(per_second, per_second * BURST_SECONDS, now);
        let max_unreliable = (settings.limits.message_bytes as usize).max(MAX_MESSAGE_BYTES);
        Self {
            visibility: Visibility::new(player, viewpoint),
            phase,
            crowd: Crowd::new(player),
            channel: Channel::new(
                max_unreliable + MESSAGE_OVERHEAD,
                settings.rates.duration(1.5),
                now,
            ),
            inputs: InputBuffer::default(),
            deferred: 0,
            connected: false,
            hurry: false,
            budget: Budget::new(settings, now),
            messages: bucket(settings.limits.rpcs_per_second.into()),
            input_messages: bucket(4.0 * f64::from(settings.rates.tick)),
            reported_at: None,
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
        let lost = self.channel.missing_before(incoming.sequence);
        self.channel.accept(incoming.sequence, now);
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
                Unreliable::Inputs(inputs) => {
                    self.inputs.receive(inputs, lost, settings.rates, time)?
                }
                Unreliable::Message { message, .. } => messages.push(message),
                Unreliable::Report(_) => return Err(Fault::Malformed("a client sent a report")),
            }
        }
        Ok(messages)
    }

    /// Tops up the budget, and returns how many more bytes of events it could send now.
    pub(super) fn refill(&mut self, now: Duration) -> usize {
        self.channel.drop_stale_unreliable(now);
        let rate = self.channel.rate(self.budget.per_second(), now);
        self.budget.refill(rate, now);
        (self.budget.for_events() as usize).saturating_sub(self.channel.outgoing.unsent_bytes())
    }

    pub(super) fn has_overflowed(&self, settings: &Settings) -> bool {
        self.channel.outgoing.queued_bytes() > settings.limits.queue_bytes.into()
    }

    /// Whether its link is too slow for the events that are waiting already.
    pub(super) fn is_behind(&self) -> bool {
        self.channel.link_rate().is_some() && self.backlog() > STALE_SHOW
    }

    /// In bytes a second: the budget, or what the link carries if that is less.
    pub(crate) fn rate(&self) -> f64 {
        let budget = self.budget.per_second();
        budget.min(self.channel.link_rate().unwrap_or(budget))
    }

    /// The seconds that the waiting events take at their half of the rate.
    pub(crate) fn backlog(&self) -> f64 {
        self.channel.outgoing.unsent_bytes() as f64 / (self.rate() / 2.0)
    }

    pub(crate) fn gets_whole_updates(&self, now: Duration) -> bool {
        let is_cut_short = self.short_of_budget || self.crowd.is_thinned();
        !is_cut_short && !self.channel.is_lossy(now) && self.budget.affords_extra_packets()
    }

    /// Sends what cannot wait for the next update.
    pub(super) fn send_events(&mut self, now: Duration, emit: &mut dyn FnMut(&[u8])) {
        // On a slow link, the headers of a packet of their own would cost more than the wait.
        let is_pressing = self.hurry || self.channel.outgoing.unsent_bytes() > MAX_CHUNK;
        if is_pressing && self.budget.affords_extra_packets() {
            self.send_events_now(now, emit);
        }
    }

    pub(super) fn send_events_now(&mut self, now: Duration, emit: &mut dyn FnMut(&[u8])) {
        self.hurry = false;
        let mut batch = self.channel.batch(now, emit);
        batch.events(self.budget.for_events(), None);
        self.budget.spend_on_events(batch.finish(false));
    }

    /// Queues a report on the inputs, if one is due. Returns whether it did.
    fn report(&mut self, is_lively: bool, round: &Round) -> bool {
        let is_past = |period| self.reported_at.is_none_or(|at| round.now >= at + period);
        // Just after an input, the packet also carries the acknowledgement that QUIC would send alone.
        let is_fresh = (self.inputs).has_come_within(round.settings.rates.send_interval());
        let is_due = match is_lively {
            true => is_past(REPORT_PERIOD),
            false => is_past(RESTING_REPORT_PERIOD * if is_fresh { 1 } else { 2 }),
        };
        if !(is_due || self.inputs.is_tight()) {
            return false;
        }
        let is_crowded = self.crowd.spares_packets(self.channel.loss());
        let Some(report) = self.inputs.take_report(is_crowded) else {
            return false;
        };
        (self.channel).push_urgent(unreliable::report(report), round.now);
        self.reported_at = Some(round.now);
        true
    }

    pub(super) fn send_update(
        &mut self,
        round: &Round,
        scratch: &mut Scratch,
        emit: &mut dyn FnMut(&[u8]),
    ) {
        let Round {
            store,
            settings,
            tick,
            now,
            ..
        } = *round;
        let awaits_acks = self.channel.awaits_acks(self.budget.per_second(), now);
        let unsettled = self.visibility.baselines.count_unsettled();
        if !self.budget.affords_an_update() {
            self.deferred += if awaits_acks { 0 } else { unsettled as u64 };
            return;
        }
        self.hurry = false;
        let is_attentive =
            (tick.since(self.inputs.changed()) as f64) < settings.rates.ticks(ATTENTION);
        let has_flights = self.visibility.flying(store).next().is_some();
        let has_reported = self.report(is_attentive || has_flights || unsettled > 0, round);
        // A client needs to hear that objects in flight, and those that it predicts, are unchanged. A whole
        // frame says so by leaving them out; a partial one has to name them.
        if has_flights && self.short_of_budget {
            for place in Vec::from_iter(self.visibility.flying(store)) {
                self.visibility.baselines.confirm(store, place, tick);
            }
        }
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
        batch.events(self.budget.for_events(), Some(settings.rates.duration(0.5)));
        let event_cost = batch.cost();

        let plan = &mut scratch.plan;
        let is_far = |object: &_| self.crowd.skips(object, *viewpoint);
        let mut whole = baselines.plan(store, tick, batch.stream, is_far, plan);
        self.crowd.measure(store, plan, *viewpoint);
        let affordable = self.budget.affordable_records();
        let is_cut_short = plan.len() > affordable;
        if is_cut_short {
            let left_out = if awaits_acks {
                0
            } else {
                plan.len() - affordable
            };
            self.deferred += left_out as u64;
            baselines.prioritise(store, *player, *viewpoint, affordable, plan);
            whole = false;
        }
        // The sort would allocate even if there were nothing to do.
        if !plan.is_sorted_by_key(|planned| planned.tentative) {
            plan.sort_by_key(|planned| planned.tentative);
        }
        let is_awaited = has_flights || (predicting && (is_attentive || has_reported));
        if !plan.is_empty() || (whole && is_awaited) {
            // Few others would need the same records as a client that has its own choice of them.
            let is_shared = !(is_cut_short || self.crowd.is_thinned());
            let interval = settings.rates.send_interval();
            let frame = (scratch.frames).encode(store, tick, interval, plan, is_shared);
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
        // In a crowd, the next whole frame is never far off.
        let is_partial = is_cut_short || (!whole && !self.crowd.is_thinned());
        self.short_of_budget = is_partial || batch.stream.unsent_bytes() > 0;
        let state_cost = batch.finish(true) - event_cost;
        self.budget.spend_on_events(event_cost);
        self.budget.spend_on_records(state_cost, plan.len());
    }
}
