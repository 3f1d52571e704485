//! The server's figures in Prometheus's text format.

use std::{fmt, time::Duration};

/// Upper bounds of the tick-time histogram, in seconds. A tick at 60 Hz has 0.0167.
const TICK_BUCKETS: [f64; 9] = [0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.1, 1.0];

/// A server's figures at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Snapshot {
    /// Connected players.
    pub players: u32,
    /// Network objects.
    pub objects: u32,
    /// The round trip of each connected player.
    pub round_trips: Vec<Duration>,
    /// Bytes received since the start.
    pub bytes_in: u64,
    /// Bytes sent since the start.
    pub bytes_out: u64,
    /// Peers turned away or removed since the start, by cause.
    pub refusals: Vec<(&'static str, u64)>,
}

/// Everything that a scrape shows. Its `Display` is the response's body.
#[derive(Clone, Debug, Default)]
pub(super) struct Figures {
    pub(super) snapshot: Snapshot,
    ticks_within: [u64; TICK_BUCKETS.len()],
    ticks: u64,
    tick_seconds: f64,
}

impl Figures {
    pub(super) fn record_tick(&mut self, took: Duration) {
        self.ticks += 1;
        self.tick_seconds += took.as_secs_f64();
        for (count, bound) in self.ticks_within.iter_mut().zip(TICK_BUCKETS) {
            *count += u64::from(took.as_secs_f64() <= bound);
        }
    }
}

/// Writes the two lines that head a metric. Every name begins with `fyrox_naia_`.
pub fn family(f: &mut fmt::Formatter<'_>, name: &str, kind: &str, help: &str) -> fmt::Result {
    writeln!(
        f,
        "# HELP fyrox_naia_{name} {help}\n# TYPE fyrox_naia_{name} {kind}"
    )
}

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let now = &self.snapshot;
        for (name, kind, help, value) in [
            ("players", "gauge", "Connected players.", now.players.into()),
            ("objects", "gauge", "Network objects.", now.objects.into()),
            (
                "received_bytes_total",
                "counter",
                "Bytes received, with all headers.",
                now.bytes_in,
            ),
            (
                "sent_bytes_total",
                "counter",
                "Bytes sent, with all headers.",
                now.bytes_out,
            ),
        ] {
            family(f, name, kind, help)?;
            writeln!(f, "fyrox_naia_{name} {value}")?;
        }

        family(f, "tick_seconds", "histogram", "Time spent on one tick.")?;
        for (bound, count) in TICK_BUCKETS.iter().zip(self.ticks_within) {
            writeln!(
                f,
                "fyrox_naia_tick_seconds_bucket{{le=\"{bound}\"}} {count}"
            )?;
        }
        writeln!(
            f,
            "fyrox_naia_tick_seconds_bucket{{le=\"+Inf\"}} {}",
            self.ticks
        )?;
        writeln!(f, "fyrox_naia_tick_seconds_sum {}", self.tick_seconds)?;
        writeln!(f, "fyrox_naia_tick_seconds_count {}", self.ticks)?;

        family(
            f,
            "round_trip_seconds",
            "gauge",
            "Round trips of the connected players.",
        )?;
        let mut trips = now.round_trips.clone();
        trips.sort();
        for (player, trip) in [
            ("best", trips.first()),
            ("median", trips.get(trips.len() / 2)),
            ("worst", trips.last()),
        ] {
            if let Some(seconds) = trip.map(Duration::as_secs_f64) {
                writeln!(
                    f,
                    "fyrox_naia_round_trip_seconds{{player=\"{player}\"}} {seconds}"
                )?;
            }
        }

        family(
            f,
            "refusals_total",
            "counter",
            "Peers turned away or removed.",
        )?;
        for (cause, count) in &now.refusals {
            writeln!(f, "fyrox_naia_refusals_total{{cause={cause:?}}} {count}")?;
        }
        Ok(())
    }
}
