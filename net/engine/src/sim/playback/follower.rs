//! Shows clips or a state machine as another peer plays them.
//!
//! Fyrox goes on playing them between the writes, and would fire a signal or take a transition early,
//! and again after the next write. So their signals and conditions are switched off meanwhile, and
//! the written states alone fire the signals and take the transitions.

use super::{
    lanes::{self, Edits, Lane},
    signals::{Counts, PLAYED_SECONDS},
    step::Step,
};
use crate::schema::{ClipState, Part, PartKind, clips_mut, restore_conditions, take_conditions};
use fyrox::scene::{
    animation::{
        Animation,
        absm::{AnimationBlendingStateMachine, LogicNode},
    },
    node::Node,
};
use std::mem;

/// A moment between two states of a part, or a little past the second.
#[derive(Clone, Copy)]
pub(crate) struct Moment<'a> {
    pub(crate) from: &'a [i32],
    pub(crate) to: &'a [i32],
    pub(crate) fraction: f32,
    /// From one state to the other.
    pub(crate) seconds: f32,
}

impl Moment<'_> {
    pub(super) fn show(self, part: &Part, node: &mut Node, counts: &mut Counts) {
        match &part.kind {
            PartKind::Machine(machine) => {
                machine.edit(node, &machine.blend(self.from, self.to, self.fraction))
            }
            PartKind::Animation(animation) => {
                let firsts = (0..animation.first_signal_lane()).step_by(ClipState::LANES);
                for (clip, first) in clips_mut(node).zip(firsts) {
                    self.show_clip(clip, first);
                }
                counts.catch_up(animation, node, self.reached(self.from, self.to));
            }
            _ => {}
        }
    }

    fn reached<T>(self, from: T, to: T) -> T {
        if self.fraction < 1.0 { from } else { to }
    }

    fn show_clip(self, clip: &mut Animation, first_lane: usize) {
        let [from, to] =
            [self.from, self.to].map(|lanes| ClipState::from_lanes(&lanes[first_lane..], clip));
        let now = self.reached(from, to);
        let time = match Step::between(clip, from, to, self.seconds) {
            Step::Played(seconds) if self.fraction < 1.0 => from.time + seconds * self.fraction,
            // The next state is late, and the clip plays on.
            Step::Played(seconds) if to.enabled => to.time + seconds * (self.fraction - 1.0),
            _ => now.time,
        };
        clip.set_time_position(time)
            .set_speed(now.speed)
            .set_enabled(now.enabled);
    }
}

/// What the server has set, and shows in place of the owner's value until the owner has it too.
#[derive(Clone, Copy)]
struct Held {
    value: i32,
    seconds_left: f32,
}

pub(super) struct Follower {
    /// For each clip, which of its observed signals are really enabled.
    signals: Vec<Vec<bool>>,
    conditions: Vec<LogicNode>,
    /// On the server, the owner's newest lanes, and the node's as they were last left.
    claimed: Vec<i32>,
    written: Vec<i32>,
    held: Vec<Option<Held>>,
}

impl Follower {
    /// `lanes` are the node's.
    pub(super) fn begin(part: &Part, node: &mut Node, lanes: Vec<i32>) -> Self {
        let mut signals = Vec::new();
        if let PartKind::Animation(animation) = &part.kind {
            for (clip, observed) in clips_mut(node).zip(animation.signals_by_clip()) {
                let observed = clip.signals_mut().iter_mut().take(observed.len());
                signals.push(
                    observed
                        .map(|signal| mem::take(&mut signal.enabled))
                        .collect(),
                );
            }
        }
        let machine = node.cast_mut::<AnimationBlendingStateMachine>();
        let conditions = machine.map(|node| take_conditions(node.machine_mut()));
        Self {
            signals,
            conditions: conditions.unwrap_or_default(),
            claimed: lanes.clone(),
            held: vec![None; lanes.len()],
            written: lanes,
        }
    }

    /// Gives the node its signals and conditions back.
    pub(super) fn end(self, node: &mut Node) {
        for (clip, flags) in clips_mut(node).zip(self.signals) {
            for (signal, enabled) in clip.signals_mut().iter_mut().zip(flags) {
                signal.enabled |= enabled;
            }
        }
        if let Some(node) = node.cast_mut::<AnimationBlendingStateMachine>() {
            restore_conditions(node.machine_mut(), self.conditions);
        }
    }

    pub(super) fn claim(&mut self, lanes: &[i32]) {
        self.claimed.copy_from_slice(lanes);
    }

    /// Shows the claim, and returns what scripts have changed since the last tick.
    pub(super) fn relay(
        &mut self,
        part: &Part,
        node: &mut Node,
        counts: &mut Counts,
        seconds: f32,
        has_begun: bool,
    ) -> Edits {
        /// Longer than any round trip that is worth playing on.
        const HOLD_SECONDS: f32 = 1.0;
        let edits = self.changes(part, node);
        if !has_begun {
            for (claimed, edit) in self.claimed.iter_mut().zip(&edits) {
                *claimed = edit.unwrap_or(*claimed);
            }
        }
        let mut shown = self.claimed.clone();
        for (lane, held) in self.held.iter_mut().enumerate() {
            // A seek is shown only when the owner reports it, or it would be shown twice.
            if let Some(value) = edits[lane].filter(|_| Lane::of(part, lane) == Lane::Setting) {
                *held = Some(Held {
                    value,
                    seconds_left: HOLD_SECONDS,
                });
            }
            held.take_if(|held| held.value == shown[lane] || held.seconds_left <= 0.0);
            if let Some(held) = held {
                held.seconds_left -= seconds;
                shown[lane] = held.value;
            }
        }
        let moment = Moment {
            from: &shown,
            to: &shown,
            fraction: 1.0,
            seconds: 0.0,
        };
        moment.show(part, node, counts);
        self.written = lanes::read(part, node).unwrap_or(shown);
        edits
    }

    fn changes(&self, part: &Part, node: &Node) -> Edits {
        let mut edits = vec![None; self.written.len()];
        let Some(now) = lanes::read(part, node) else {
            return edits;
        };
        for (lane, edit) in edits.iter_mut().enumerate() {
            if Lane::of(part, lane) == Lane::Setting && now[lane] != self.written[lane] {
                *edit = Some(now[lane]);
            }
        }
        for (lane, step) in lanes::steps(part, node, &self.written, &now, PLAYED_SECONDS) {
            if step.is_jump() {
                edits[lane] = Some(now[lane]);
            }
        }
        edits
    }
}
