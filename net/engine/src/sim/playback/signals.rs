//! Counts how often each signal has fired, and fires as many on the peers that follow.
//!
//! Times alone would not do: after a gap, nothing tells how many laps a loop has made, or whether a
//! clip was played or moved.

use super::step::Step;
use crate::schema::{AnimationPart, ClipState, clips, clips_mut};
use fyrox::scene::{
    animation::{Animation, prelude::AnimationEvent},
    node::Node,
};

/// The most that Fyrox plays between two ticks, at a low frame rate.
pub(super) const PLAYED_SECONDS: f32 = 0.1;
/// After a long silence, a signal fires at most this often at once.
const MAX_REPEATS: i32 = 8;

/// Queues a signal's event, as Fyrox does in playing past it.
pub(super) fn fire(clip: &mut Animation, signal: usize) {
    // Fyrox, too, keeps to the capacity only in reverse.
    let full = clip.speed() < 0.0 && clip.events_ref().len() >= clip.get_max_event_capacity();
    if let Some(signal) = clip.signals().get(signal).filter(|_| !full) {
        let (signal_id, name) = (signal.id, signal.name.clone());
        clip.events_mut()
            .push_back(AnimationEvent { signal_id, name });
    }
}

#[derive(Default)]
pub(super) struct Counts {
    /// As in the lanes. Empty until they are known.
    counts: Vec<i32>,
    /// Each clip at the last count.
    clips: Vec<ClipState>,
}

impl Counts {
    /// Goes on from the clips as they are, and from these counts if any are given.
    pub(super) fn restart(&mut self, node: &Node, counts: Option<&[i32]>) {
        self.clips = clips(node).map(ClipState::of).collect();
        if let Some(counts) = counts {
            self.counts = counts.to_vec();
        }
    }

    /// Counts the signals that the clips have played past.
    pub(super) fn count(&mut self, part: &AnimationPart, node: &Node) {
        self.counts.resize(part.signal_count(), 0);
        if self.clips.is_empty() {
            self.restart(node, None);
        }
        for ((clip, before), lanes) in clips(node).zip(&mut self.clips).zip(part.signals_by_clip())
        {
            let now = ClipState::of(clip);
            for signal in
                Step::between(clip, *before, now, PLAYED_SECONDS).signals_passed(clip, before.time)
            {
                if let Some(count) = self.counts[lanes.clone()].get_mut(signal) {
                    *count = count.wrapping_add(1);
                }
            }
            *before = now;
        }
    }

    pub(super) fn read(&self, counts: &mut [i32]) {
        if counts.len() == self.counts.len() {
            counts.copy_from_slice(&self.counts);
        }
    }

    /// Fires what another peer has counted since the last call, up to the state in these lanes.
    pub(super) fn catch_up(&mut self, part: &AnimationPart, node: &mut Node, lanes: &[i32]) {
        let (states, counts) = lanes.split_at(part.first_signal_lane());
        if self.counts == counts {
            return;
        }
        let before = std::mem::replace(&mut self.counts, counts.to_vec());
        if before.is_empty() {
            return;
        }
        let states = states.chunks_exact(ClipState::LANES);
        for ((clip, state), signals) in clips_mut(node).zip(states).zip(part.signals_by_clip()) {
            let state = ClipState::from_lanes(state, clip);
            let mut due = Vec::new();
            for (signal, lane) in signals.enumerate() {
                let repeats = counts[lane].wrapping_sub(before[lane]).min(MAX_REPEATS);
                due.extend(
                    (0..repeats).map(|laps| (laps, seconds_since(clip, state, signal), signal)),
                );
            }
            // The oldest first.
            due.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
            for (_, _, signal) in due {
                fire(clip, signal);
            }
        }
    }
}

/// How much of a clip has played since it last passed a signal.
fn seconds_since(clip: &Animation, state: ClipState, signal: usize) -> f32 {
    /// The state's time may have been rounded to just short of the signal.
    const ROUNDING_SECONDS: f32 = 0.001;
    let time = clip.signals().get(signal).map_or(0.0, |signal| signal.time);
    let seconds = (state.time - time) * state.speed.signum() + ROUNDING_SECONDS;
    if seconds < 0.0 {
        seconds + clip.length()
    } else {
        seconds
    }
}
