//! What the leader has done, for the others to repeat.

use crate::{api::NetId, protocol::Origin};
use serde_bytes::ByteBuf;
use std::collections::VecDeque;

/// About a minute of steps, so that the players do not move in unison.
const KEPT_STEPS: usize = 4000;
/// A prime, which spreads the players over the recording.
const STRIDE: usize = 397;
const KEPT_CALLS: usize = 64;

/// The input of one step, by the kind of object that it was for.
pub(super) type StepInputs = Vec<(Origin, Vec<ByteBuf>)>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Callee {
    /// An object of this kind that the caller controls.
    Own(Origin),
    /// An object that is the same for all, such as a referee.
    Shared(NetId),
}

pub(super) struct Call {
    pub(super) callee: Callee,
    pub(super) handler: u32,
    pub(super) reliable: bool,
    pub(super) bytes: Vec<u8>,
}

#[derive(Default)]
pub(super) struct Recording {
    inputs: VecDeque<StepInputs>,
    /// Steps so far, which is also the number of the next.
    steps: usize,
    /// The last call of each handler, with its step. A newcomer makes these, such as "ready", too.
    calls: VecDeque<(usize, Call)>,
}

impl Recording {
    pub(super) fn push(&mut self, inputs: StepInputs, calls: Vec<Call>) {
        if self.inputs.len() == KEPT_STEPS {
            self.inputs.pop_front();
        }
        self.inputs.push_back(inputs);
        for call in calls {
            self.calls
                .retain(|(_, old)| (old.callee, old.handler) != (call.callee, call.handler));
            if self.calls.len() == KEPT_CALLS {
                self.calls.pop_front();
            }
            self.calls.push_back((self.steps, call));
        }
        self.steps += 1;
    }

    pub(super) fn steps(&self) -> usize {
        self.steps
    }

    /// The step at which the bot with this number starts.
    pub(super) fn start_of(&self, number: u16) -> usize {
        usize::from(number) * STRIDE % self.steps.max(1)
    }

    /// Moves `step` on, in a loop over the recording so far, and gives its input.
    pub(super) fn advance(&self, step: &mut usize) -> Option<&StepInputs> {
        let kept = self.steps - self.inputs.len()..self.steps;
        *step += 1;
        if !kept.contains(step) {
            *step = kept.start;
        }
        self.inputs.get(*step - kept.start)
    }

    pub(super) fn calls_from(&self, first_step: usize) -> impl Iterator<Item = &Call> {
        let later = self
            .calls
            .iter()
            .filter(move |(step, _)| *step >= first_step);
        later.map(|(_, call)| call)
    }
}
