//! Keeps the client's clocks from running away from a server that has stalled.
//!
//! A stalled server gives up the time that it cannot catch up. The client's clocks never go back, so
//! they must sit out whatever lead they gained meanwhile, and the player has no input for that long.
//! They therefore stop while the server may be stalled, and start again when it is heard from.

use super::link_times::LinkTimes;
use crate::state::rate::Rates;
use std::time::Duration;

/// How much longer than a round trip and two updates an input may go unanswered.
const PATIENCE: Duration = Duration::from_secs(1);
/// A fall of this much in the estimate of the server's time is more than a change of route.
const SETBACK: Duration = Duration::from_millis(200);

/// What the clocks do at one update.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Pacing {
    /// They steer gently to their targets.
    Follow,
    /// They stand still.
    Hold,
    /// After a stall of this client alone, they jump forward to their targets.
    CatchUp,
    /// As `CatchUp`, but what was measured before says nothing about the server's clock now.
    Resync,
}

/// All times are in ticks.
pub(super) struct StallWatch {
    rates: Rates,
    updated_at: f64,
    /// The server's time less the local time.
    offset: f64,
    /// When the first input was sent after the server was last heard.
    asked_at: Option<f64>,
    /// What to do once the server is heard, if the clocks wait for that.
    pending: Option<Pacing>,
    resyncs: u64,
}

impl StallWatch {
    pub(super) fn new(rates: Rates, local: f64, link: LinkTimes) -> Self {
        Self {
            rates,
            updated_at: local,
            offset: link.server_time - local,
            asked_at: None,
            pending: None,
            resyncs: 0,
        }
    }

    pub(super) fn input_sent(&mut self, local: f64) {
        self.asked_at.get_or_insert(local);
    }

    pub(super) fn update(&mut self, local: f64, link: LinkTimes) -> Pacing {
        // Whatever stopped this process may have stopped the server too.
        if local - self.updated_at > self.rates.longest_step() {
            self.pending.get_or_insert(Pacing::CatchUp);
        }
        self.updated_at = local;

        let offset = link.server_time - local;
        let was_set_back = self.offset - offset > self.rates.ticks(SETBACK);
        self.offset = offset;
        if link.is_fresh {
            self.asked_at = None;
        }
        let answer_due = link.round_trip + 2.0 * f64::from(self.rates.send_interval());
        let patience = answer_due + self.rates.ticks(PATIENCE);
        let is_unanswered = self.asked_at.is_some_and(|at| local - at > patience);
        if (was_set_back || is_unanswered) && self.pending != Some(Pacing::Resync) {
            self.pending = Some(Pacing::Resync);
            self.resyncs += 1;
        }

        match self.pending {
            None => Pacing::Follow,
            Some(_) if !link.is_fresh => Pacing::Hold,
            Some(pacing) => {
                self.pending = None;
                pacing
            }
        }
    }

    pub(super) fn resyncs(&self) -> u64 {
        self.resyncs
    }
}
