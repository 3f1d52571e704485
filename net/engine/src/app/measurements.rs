//! The `--report` file: the network's view, and how the program's time was spent.

use super::{Outcome, files::replace_file};
use crate::{
    api::{Report, Role, TickTimes},
    peer::Network,
};
use fyrox::scene::SceneContainer;
use serde_json::{Map, Value};
use std::{
    collections::VecDeque,
    path::{self, Path, PathBuf},
    time::Duration,
};
use web_time::Instant;

/// Ten minutes at 60 Hz.
const KEPT_TICKS: usize = 36_000;
/// A client's match can end at any moment, and leaves nothing to report on.
const SNAPSHOT_PERIOD: Duration = Duration::from_millis(250);

type Phase = (&'static str, fn(&TickTimes) -> Duration);

const PHASES: [Phase; 8] = [
    ("tick", TickTimes::total),
    ("receive", |times| times.receive),
    ("scripts", |times| times.scripts),
    ("physics", |times| times.physics),
    ("capture", |times| times.capture),
    ("encode", |times| times.encode),
    ("send", |times| times.send),
    ("rollback", |times| times.rollback),
];

pub(super) struct Measurements {
    path: PathBuf,
    ticks: VecDeque<TickTimes>,
    gaps: VecDeque<Duration>,
    last_tick: Option<Instant>,
    snapshot: Option<(Instant, Report)>,
}

impl Measurements {
    /// Fails now, and not after the match, if the report has nowhere to go.
    pub(super) fn new(path: &Path) -> Outcome<Self> {
        let cannot = |cause: &str| format!("cannot write the report {}: {cause}", path.display());
        let path = path::absolute(path).map_err(|error| cannot(&error.to_string()))?;
        if path.is_dir() {
            return Err(cannot("it is a folder"));
        }
        if !path.parent().is_some_and(Path::is_dir) {
            return Err(cannot("its folder does not exist"));
        }
        Ok(Self {
            path,
            ticks: VecDeque::new(),
            gaps: VecDeque::new(),
            last_tick: None,
            snapshot: None,
        })
    }

    pub(super) fn record(
        &mut self,
        ticks: &[TickTimes],
        network: &Network,
        scenes: &SceneContainer,
    ) {
        if ticks.is_empty() {
            return;
        }
        let now = Instant::now();
        self.gaps
            .extend(self.last_tick.replace(now).map(|last| now - last));
        self.gaps
            .drain(..self.gaps.len().saturating_sub(KEPT_TICKS));
        self.ticks.extend(ticks);
        self.ticks
            .drain(..self.ticks.len().saturating_sub(KEPT_TICKS));
        // A player at a window may leave through the menu.
        let may_end_unasked = matches!(network.role(), Some(Role::Client | Role::Spectator))
            || network.settings.presents;
        if may_end_unasked
            && self
                .snapshot
                .as_ref()
                .is_none_or(|(taken, _)| now - *taken > SNAPSHOT_PERIOD)
        {
            self.take_snapshot(network, scenes);
        }
    }

    pub(super) fn take_snapshot(&mut self, network: &Network, scenes: &SceneContainer) {
        if let Some(report) = network.report(scenes) {
            self.snapshot = Some((Instant::now(), report));
        }
    }

    /// Writes the last snapshot.
    pub(super) fn write(&self, frames: u64) -> Outcome {
        let cannot =
            |cause: String| format!("cannot write the report {}: {cause}", self.path.display());
        let (_, report) = self
            .snapshot
            .as_ref()
            .ok_or_else(|| cannot("no match was played".into()))?;
        let mut json = serde_json::to_value(report).map_err(|error| cannot(error.to_string()))?;
        if let Some(Value::Object(stats)) = json.get_mut("stats") {
            for (name, phase) in PHASES {
                summarise(stats, name, self.ticks.iter().map(phase).collect());
            }
            summarise(stats, "tick_gap", self.gaps.iter().copied().collect());
            stats.insert("ticks_measured".into(), self.ticks.len().into());
            stats.insert("frames".into(), frames.into());
        }
        replace_file(&self.path, &format!("{json:#}\n")).map_err(|error| cannot(error.to_string()))
    }
}

fn summarise(stats: &mut Map<String, Value>, name: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    let mean = times
        .iter()
        .sum::<Duration>()
        .checked_div(times.len() as u32);
    let p99 = times
        .get((times.len() * 99).div_ceil(100).saturating_sub(1))
        .copied();
    for (figure, time) in [("mean", mean), ("p99", p99), ("max", times.last().copied())] {
        let milliseconds = time.unwrap_or_default().as_nanos() as f64 / 1e6;
        stats.insert(format!("{name}_{figure}_ms"), milliseconds.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summary_has_mean_p99_and_max() {
        let mut stats = Map::new();
        summarise(
            &mut stats,
            "x",
            (1..=200).rev().map(Duration::from_millis).collect(),
        );
        assert_eq!(
            [&stats["x_mean_ms"], &stats["x_p99_ms"], &stats["x_max_ms"]],
            [100.5, 198.0, 200.0]
        );
    }
}
