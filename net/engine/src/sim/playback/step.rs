//! Tells from two states of a clip what happened in between.

use crate::schema::ClipState;
use fyrox::scene::animation::Animation;

/// Clips run on Fyrox's updates, not on ticks, so one can be this far ahead of its tick, in seconds.
const SLACK_SECONDS: f32 = 0.05;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Step {
    /// By this many seconds of the clip, which are negative in reverse.
    Played(f32),
    /// It was rewound, and may have played a little since.
    Restarted,
    Moved,
}

impl Step {
    /// The states are `seconds` apart.
    pub(super) fn between(clip: &Animation, from: ClipState, to: ClipState, seconds: f32) -> Self {
        let lap = if clip.is_loop() {
            clip.length()
        } else {
            f32::INFINITY
        };
        let distance = |change: f32| if change >= 0.0 { change } else { change + lap };
        let (ahead, behind) = (distance(to.time - from.time), distance(from.time - to.time));
        // How far it can have got at a speed. A clip that is off stays where it is.
        let running = if from.enabled || to.enabled {
            seconds + SLACK_SECONDS
        } else {
            0.0
        };
        let reach = |speed: f32| speed.max(0.0) * running;
        let forwards = ahead <= reach(from.speed.max(to.speed));
        let backwards = behind <= reach(-from.speed.min(to.speed));
        let slice = clip.time_slice();
        let start = if to.speed < 0.0 {
            slice.end
        } else {
            slice.start
        };
        if forwards && !(backwards && behind < ahead) {
            Self::Played(ahead)
        } else if backwards {
            Self::Played(-behind)
        } else if (to.time - start).abs() <= reach(to.speed.abs()) {
            Self::Restarted
        } else {
            Self::Moved
        }
    }

    pub(super) fn is_jump(self) -> bool {
        !matches!(self, Self::Played(_))
    }

    /// The enabled signals that this step passed, on its way from a time to the clip's own.
    pub(super) fn signals_passed(self, clip: &Animation, from: f32) -> Vec<usize> {
        let reversed = match self {
            Self::Played(seconds) if seconds != 0.0 => seconds < 0.0,
            Self::Restarted => clip.speed() < 0.0,
            _ => return Vec::new(),
        };
        // Reverse play is forward play with every time negated.
        let slice = clip.time_slice();
        let (sign, start, end) = if reversed {
            (-1.0, -slice.end, -slice.start)
        } else {
            (1.0, slice.start, slice.end)
        };
        let from = if self == Self::Restarted {
            start
        } else {
            from * sign
        };
        let to = clip.time_position() * sign;
        let mut passed = Vec::new();
        for (index, signal) in clip.signals().iter().enumerate() {
            let within =
                |after: f32, until: f32| after < signal.time * sign && signal.time * sign <= until;
            let is_passed = if to >= from {
                within(from, to)
            } else {
                within(from, end) || within(start, to)
            };
            if signal.enabled && is_passed {
                passed.push(index);
            }
        }
        passed
    }
}
