//! Tells the log of stalls, which otherwise show only as input that has no effect.

use super::output;
use crate::peer::Network;
use std::time::Duration;
use web_time::Instant;

/// An overloaded machine stalls all the time, so stalls are summed over this long.
const PERIOD: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct StallLog {
    looked: Option<Instant>,
    time_lost: Duration,
    clock_resyncs: u64,
}

impl StallLog {
    pub(super) fn update(&mut self, network: &Network) {
        if self.looked.is_some_and(|looked| looked.elapsed() < PERIOD) {
            return;
        }
        self.looked = Some(Instant::now());

        // Both start again with each match or connection.
        let time_lost = network
            .server()
            .map_or(Duration::ZERO, |server| server.core().time_lost());
        if time_lost > self.time_lost {
            let seconds = (time_lost - self.time_lost).as_secs_f32();
            output::log(&format!(
                "the server stalled, and the match lost {seconds:.2} s"
            ));
        }
        self.time_lost = time_lost;

        let resyncs = network
            .client()
            .map_or(0, |client| client.core().stats().clock_resyncs);
        if resyncs > self.clock_resyncs {
            output::log("the clock waited for the server, which had stalled or was cut off");
        }
        self.clock_resyncs = resyncs;
    }
}
