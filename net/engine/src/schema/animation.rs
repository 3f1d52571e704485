//! An animation player's clips as lanes.

use fyrox::scene::{
    animation::{Animation, AnimationPlayer},
    node::Node,
};
use fyrox_naia_core::state::{LaneKind, quantise};
use std::ops::Range;

/// Of times in seconds, speeds and weights.
pub(super) const PRECISION: f32 = 0.001;

pub(super) fn number(lane: i32) -> f32 {
    quantise::unscalar(lane, PRECISION)
}

/// Lanes: each clip's time, speed and enabled flag, then how often each signal has fired.
pub(crate) struct AnimationPart {
    /// For each clip, where its signals are among all of them.
    signals: Vec<Range<usize>>,
}

#[derive(Clone, Copy)]
pub(crate) struct ClipState {
    /// In seconds.
    pub(crate) time: f32,
    pub(crate) speed: f32,
    pub(crate) enabled: bool,
}

impl ClipState {
    pub(crate) const LANES: usize = 3;
    pub(crate) const TIME: usize = 0;
    const SPEED: usize = 1;
    pub(crate) const ENABLED: usize = 2;

    pub(crate) fn of(clip: &Animation) -> Self {
        Self {
            time: clip.time_position(),
            speed: clip.speed(),
            enabled: clip.is_enabled(),
        }
    }

    pub(crate) fn from_lanes(lanes: &[i32], clip: &Animation) -> Self {
        Self {
            time: Self::time_in(lanes[Self::TIME], clip),
            speed: number(lanes[Self::SPEED]),
            enabled: lanes[Self::ENABLED] != 0,
        }
    }

    /// A clip that has reached an end must do so on every peer, whichever way its time was rounded.
    fn time_in(lane: i32, clip: &Animation) -> f32 {
        let (time, slice) = (number(lane), clip.time_slice());
        if time > slice.end - PRECISION / 2.0 {
            slice.end
        } else if time < slice.start + PRECISION / 2.0 {
            slice.start
        } else {
            time
        }
    }
}

/// A node's clips, in the order of their lanes. None if it is not an animation player.
pub(crate) fn clips(node: &Node) -> impl Iterator<Item = &Animation> {
    let player = node.cast::<AnimationPlayer>();
    player
        .into_iter()
        .flat_map(|player| player.animations().iter())
}

pub(crate) fn clips_mut(node: &mut Node) -> impl Iterator<Item = &mut Animation> {
    let player = node.cast_mut::<AnimationPlayer>();
    player
        .into_iter()
        .flat_map(|player| player.animations_mut().iter_mut())
}

impl AnimationPart {
    pub(super) fn of(player: &AnimationPlayer) -> Self {
        let (mut signals, mut count) = (Vec::new(), 0);
        for clip in player.animations().iter() {
            signals.push(count..count + clip.signals().len());
            count += clip.signals().len();
        }
        Self { signals }
    }

    pub(super) fn lane_kinds(&self) -> Vec<LaneKind> {
        let mut kinds =
            [LaneKind::Smooth, LaneKind::Discrete, LaneKind::Discrete].repeat(self.signals.len());
        kinds.resize(kinds.len() + self.signal_count(), LaneKind::Discrete);
        kinds
    }

    pub(crate) fn first_signal_lane(&self) -> usize {
        self.signals.len() * ClipState::LANES
    }

    pub(crate) fn signal_count(&self) -> usize {
        self.signals.last().map_or(0, |signals| signals.end)
    }

    pub(crate) fn signals_by_clip(&self) -> impl Iterator<Item = Range<usize>> {
        self.signals.iter().cloned()
    }

    /// Leaves the signals' lanes alone.
    pub(crate) fn read(&self, node: &Node, lanes: &mut [i32]) -> Option<()> {
        let lanes = &mut lanes[..self.first_signal_lane()];
        for (clip, lanes) in clips(node).zip(lanes.chunks_exact_mut(ClipState::LANES)) {
            lanes[ClipState::TIME] = quantise::scalar(clip.time_position(), PRECISION)?;
            lanes[ClipState::SPEED] = quantise::scalar(clip.speed(), PRECISION)?;
            lanes[ClipState::ENABLED] = clip.is_enabled().into();
        }
        Some(())
    }

    /// Writes the lanes that are given, and fires no signal.
    pub(crate) fn edit(&self, node: &mut Node, edits: &[Option<i32>]) {
        let edits = &edits[..self.first_signal_lane()];
        for (clip, edits) in clips_mut(node).zip(edits.chunks_exact(ClipState::LANES)) {
            if let Some(time) = edits[ClipState::TIME] {
                clip.set_time_position(ClipState::time_in(time, clip));
            }
            if let Some(speed) = edits[ClipState::SPEED] {
                clip.set_speed(number(speed));
            }
            if let Some(enabled) = edits[ClipState::ENABLED] {
                clip.set_enabled(enabled != 0);
            }
        }
    }
}
