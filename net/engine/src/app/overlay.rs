//! The network overlay on F3.

use crate::{
    api::{NetPath, Stats},
    peer::Network,
    view::Hud,
};
use fyrox::{
    core::algebra::Vector2,
    graph::SceneGraph,
    gui::{
        UserInterface,
        vector_image::{Primitive, VectorImage},
    },
    keyboard::KeyCode,
};
use std::{collections::VecDeque, time::Duration};
use web_time::Instant;

const SAMPLE_PERIOD: Duration = Duration::from_millis(250);
/// Fifteen seconds.
const SAMPLES: usize = 60;
/// Rates are taken over this many periods, so that they can be read.
const RATE_PERIODS: usize = 4;
const LISTED_PREFABS: usize = 5;

/// A line of the overlay, whose widgets are `<name> value` and `<name> graph`.
struct Row {
    name: &'static str,
    unit: &'static str,
    /// The top of the graph is at least this, so that noise looks small.
    range: f32,
    read: fn(&Interval) -> f32,
}

const ROWS: [Row; 7] = [
    Row {
        name: "round trip",
        unit: "ms",
        range: 100.0,
        read: |it| it.to.rtt_ms,
    },
    Row {
        name: "jitter",
        unit: "ms",
        range: 20.0,
        read: |it| it.to.jitter_ms,
    },
    Row {
        name: "loss",
        unit: "%",
        range: 10.0,
        read: |it| it.to.loss_percent,
    },
    Row {
        name: "in",
        unit: "kB/s",
        range: 10.0,
        read: |it| it.rate(|stats| stats.bytes_in) / 1e3,
    },
    Row {
        name: "out",
        unit: "kB/s",
        range: 10.0,
        read: |it| it.rate(|stats| stats.bytes_out) / 1e3,
    },
    Row {
        name: "delay",
        unit: "ms",
        range: 100.0,
        read: |it| it.to.interpolation_delay_ms,
    },
    Row {
        name: "rollbacks",
        unit: "/s",
        range: 10.0,
        read: |it| it.rate(|stats| stats.rollbacks),
    },
];

struct Interval<'a> {
    from: &'a Stats,
    to: &'a Stats,
    seconds: f32,
}

impl Interval<'_> {
    /// Per second. Counters start again with each connection.
    fn rate(&self, counter: impl Fn(&Stats) -> u64) -> f32 {
        counter(self.to).saturating_sub(counter(self.from)) as f32 / self.seconds.max(f32::EPSILON)
    }

    fn busiest_prefabs(&self) -> String {
        let rate = |name| self.rate(|stats| stats.bytes_by_prefab.get(name).copied().unwrap_or(0));
        let mut prefabs: Vec<_> = self
            .to
            .bytes_by_prefab
            .keys()
            .map(|name| (rate(name), name))
            .collect();
        prefabs.retain(|(rate, _)| *rate > 0.0);
        prefabs.sort_by(|a, b| b.0.total_cmp(&a.0));
        let lines = prefabs
            .iter()
            .take(LISTED_PREFABS)
            .map(|(rate, name)| format!("{name}: {rate:.0} B/s"));
        lines.collect::<Vec<_>>().join("\n")
    }
}

pub(super) struct Overlay {
    open: bool,
    stale: bool,
    recent: VecDeque<(Instant, Stats)>,
    samples: VecDeque<[f32; ROWS.len()]>,
    prefabs: String,
}

impl Overlay {
    pub(super) fn new(open: bool) -> Self {
        Self {
            open,
            stale: true,
            recent: VecDeque::new(),
            samples: VecDeque::new(),
            prefabs: String::new(),
        }
    }

    pub(super) fn key(&mut self, key: KeyCode, network: &mut Network) {
        match key {
            KeyCode::F3 => self.open ^= true,
            KeyCode::F4 if self.open => network.diagnostics.draw_server_poses ^= true,
            KeyCode::F5 if self.open => network.diagnostics.log_mispredictions ^= true,
            _ => return,
        }
        self.stale = true;
    }

    pub(super) fn update(&mut self, network: &Network, ui: &mut UserInterface) {
        // It samples while closed too, so that it can be opened to see what has just happened.
        if self
            .recent
            .back()
            .is_none_or(|(taken, _)| taken.elapsed() >= SAMPLE_PERIOD)
        {
            self.sample(network.stats());
            self.stale |= self.open;
        }
        if self.stale {
            self.stale = false;
            self.show(network, ui);
        }
    }

    fn sample(&mut self, stats: Stats) {
        let now = Instant::now();
        if let Some((taken, from)) = self.recent.front() {
            let interval = Interval {
                from,
                to: &stats,
                seconds: (now - *taken).as_secs_f32(),
            };
            self.samples
                .push_back(ROWS.map(|row| (row.read)(&interval)));
            self.samples
                .drain(..self.samples.len().saturating_sub(SAMPLES));
            self.prefabs = interval.busiest_prefabs();
        }
        self.recent.push_back((now, stats));
        self.recent
            .drain(..self.recent.len().saturating_sub(RATE_PERIODS));
    }

    fn show(&self, network: &Network, ui: &mut UserInterface) {
        for (index, row) in ROWS.iter().enumerate() {
            let values: Vec<_> = self.samples.iter().map(|sample| sample[index]).collect();
            let newest = values.last().unwrap_or(&0.0);
            Hud::own(ui).text(
                &format!("{} value", row.name),
                format!("{newest:.1} {}", row.unit),
            );
            let graph = ui.find_handle_by_name_from_root(&format!("{} graph", row.name));
            if let Ok(graph) = ui.try_get_mut_of_type::<VectorImage>(graph) {
                let lines = plot(
                    &values,
                    row.range,
                    Vector2::new(graph.width(), graph.height()),
                );
                graph.primitives.set_value_and_mark_modified(lines);
                graph.invalidate_visual();
            }
        }
        let switch = |label: &str, on: bool| format!("{label}: {}", if on { "on" } else { "off" });
        Hud::own(ui)
            .show("overlay", self.open)
            .text("prefabs", &self.prefabs)
            .text(
                "path",
                self.recent.back().map_or(String::new(), |(_, it)| path(it)),
            )
            .text(
                "poses",
                switch(
                    "F4 draw server poses",
                    network.diagnostics.draw_server_poses,
                ),
            )
            .text(
                "mispredictions",
                switch(
                    "F5 log mispredictions",
                    network.diagnostics.log_mispredictions,
                ),
            );
    }
}

fn path(stats: &Stats) -> String {
    match (stats.path, stats.relayed_players) {
        (None, _) => "path: none".to_owned(),
        (Some(NetPath::Direct), _) => "path: direct".to_owned(),
        (Some(NetPath::Relayed), 0) => "path: relayed".to_owned(),
        (Some(NetPath::Relayed), players) => format!("path: relayed for {players}"),
    }
}

/// The newest value is at the right edge.
fn plot(values: &[f32], range: f32, size: Vector2<f32>) -> Vec<Primitive> {
    let top = values.iter().copied().fold(range, f32::max);
    let point = |index: usize| {
        let across = (SAMPLES - values.len() + index) as f32 / (SAMPLES - 1) as f32;
        Vector2::new(
            across * size.x,
            1.0 + (1.0 - values[index] / top) * (size.y - 2.0),
        )
    };
    let line = |index| Primitive::Line {
        begin: point(index - 1),
        end: point(index),
        thickness: 1.0,
    };
    (1..values.len()).map(line).collect()
}
