//! What clips and state machines have in common as lanes.

use super::{signals, step::Step};
use crate::schema::{ClipState, Part, PartKind, clips, clips_mut};
use fyrox::scene::node::Node;

/// A new value for some of a part's lanes.
pub(super) type Edits = Vec<Option<i32>>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lane {
    /// A clip's time, which runs by itself.
    Time,
    /// How a layer is getting to its state, which counts only along with that.
    Transition,
    /// How often a signal has fired.
    Count,
    /// It changes only when something sets it.
    Setting,
}

impl Lane {
    pub(super) fn of(part: &Part, lane: usize) -> Self {
        match &part.kind {
            PartKind::Animation(clips) if lane >= clips.first_signal_lane() => Self::Count,
            PartKind::Animation(_) if lane % ClipState::LANES == ClipState::TIME => Self::Time,
            PartKind::Machine(machine) if machine.is_transition_lane(lane) => Self::Transition,
            _ => Self::Setting,
        }
    }
}

/// Leaves the signals' counts alone. `None` if a value is not finite.
pub(super) fn read_into(part: &Part, node: &Node, lanes: &mut [i32]) -> Option<()> {
    match &part.kind {
        PartKind::Animation(clips) => clips.read(node, lanes),
        PartKind::Machine(machine) => machine.read(node, lanes),
        _ => None,
    }
}

pub(super) fn read(part: &Part, node: &Node) -> Option<Vec<i32>> {
    let mut lanes = vec![0; part.lanes.len()];
    read_into(part, node, &mut lanes)?;
    Some(lanes)
}

pub(super) fn edit(part: &Part, node: &mut Node, edits: &[Option<i32>]) {
    match &part.kind {
        PartKind::Animation(clips) => clips.edit(node, edits),
        PartKind::Machine(machine) => machine.edit(node, edits),
        _ => {}
    }
}

/// As [`edit`], and fires the signals that a clip's new time has passed in the last `seconds`.
pub(super) fn edit_and_fire(part: &Part, node: &mut Node, edits: &[Option<i32>], seconds: f32) {
    let before: Vec<_> = clips(node).map(ClipState::of).collect();
    edit(part, node, edits);
    for (clip, from) in clips_mut(node).zip(before) {
        let step = Step::between(clip, from, ClipState::of(clip), seconds);
        for signal in step.signals_passed(clip, from.time) {
            signals::fire(clip, signal);
        }
    }
}

/// How each clip got from one state to another, with the lane of its time.
pub(super) fn steps(
    part: &Part,
    node: &Node,
    from: &[i32],
    to: &[i32],
    seconds: f32,
) -> Vec<(usize, Step)> {
    let PartKind::Animation(animation) = &part.kind else {
        return Vec::new();
    };
    let firsts = (0..animation.first_signal_lane()).step_by(ClipState::LANES);
    let step = |(clip, first): (_, usize)| {
        let [from, to] = [from, to].map(|lanes| ClipState::from_lanes(&lanes[first..], clip));
        (
            first + ClipState::TIME,
            Step::between(clip, from, to, seconds),
        )
    };
    clips(node).zip(firsts).map(step).collect()
}
