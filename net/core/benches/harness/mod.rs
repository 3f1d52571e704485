//! What the benchmarks share: a server that replicates poses, and checks that they arrive.

#![allow(dead_code, reason = "each benchmark uses a part")]

pub(crate) mod motion;
#[path = "../../tests/session/rig.rs"]
pub(crate) mod rig;

use cpu_time::ThreadTime;
use fyrox_naia_core::session::ServerConfig;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::state::{Interest, LaneKind, Layout, ObjectInfo, quantise};
use fyrox_naia_core::{NetId, PlayerId, Tick};
use motion::Pose;
use rig::{Rig, lanes_of};
use std::collections::VecDeque;
use std::time::Duration;

const METRES: f32 = 0.001;
const DEGREES: f32 = 0.2;
/// Ticks of poses kept for checking; more than any one-way delay used.
const KEPT_TICKS: usize = 30;

pub(crate) fn print(name: &str, value: f64, unit: &str) {
    println!(r#"{{"name": "{name}", "value": {value:.3}, "unit": "{unit}"}}"#);
}

/// The CPU time that this thread spends in `work`, which other processes do not add to.
pub(crate) fn timed(work: impl FnOnce()) -> Duration {
    let start = ThreadTime::now();
    work();
    start.elapsed()
}

pub(crate) fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}

/// Round trips from 20 to 200 ms, so that clients do not all have one baseline.
pub(crate) fn varied_links(clients: usize, loss_percent: f32) -> impl Iterator<Item = Conditions> {
    let clients = clients as u64;
    (0..clients).map(move |client| {
        rig::link(20 + client * 180 / clients, 0, loss_percent).with_seed(client)
    })
}

pub(crate) struct Bench {
    pub(crate) rig: Rig,
    lanes: Vec<[i32; 7]>,
    past: VecDeque<(Tick, Vec<Pose>)>,
}

impl Bench {
    /// Returns once every client has every object. The budget is raised to hold nothing back.
    pub(crate) fn new(
        send_rate: u32,
        links: impl IntoIterator<Item = Conditions>,
        poses: &[Pose],
    ) -> Self {
        let rig = Rig::new(ServerConfig {
            send_rate,
            budget_bytes_per_s: 64 << 20,
            ..ServerConfig::default()
        });
        let mut bench = Self {
            rig,
            lanes: vec![[0; 7]; poses.len()],
            past: VecDeque::new(),
        };
        bench.capture(poses);
        let lanes = [
            lanes_of(LaneKind::Smooth, 3),
            lanes_of(LaneKind::Rotation, 4),
        ]
        .concat();
        let server = &mut bench.rig.server;
        let layout = server.add_layout(Layout {
            body: None,
            lanes,
            slots: Vec::new(),
        });
        for (id, lanes) in (0..).zip(&bench.lanes) {
            server
                .spawn(
                    NetId(id),
                    layout,
                    ObjectInfo::default(),
                    Interest::Everyone,
                    lanes,
                    Vec::new(),
                )
                .unwrap();
        }
        (0..)
            .zip(links)
            .for_each(|(id, link)| bench.rig.connect(PlayerId(id), link));
        bench.rig.until(|rig| {
            rig.players
                .iter()
                .all(|player| player.events.len() > poses.len())
        });
        bench
            .rig
            .players
            .iter_mut()
            .for_each(|player| player.events = Vec::new());
        bench
    }

    fn capture(&mut self, poses: &[Pose]) {
        for (lanes, pose) in self.lanes.iter_mut().zip(poses) {
            let [x, y, z] = pose
                .position
                .map(|axis| quantise::scalar(axis, METRES).unwrap());
            let [i, j, k, w] =
                quantise::rotation(pose.rotation, DEGREES, *lanes.last_chunk().unwrap()).unwrap();
            *lanes = [x, y, z, i, j, k, w];
        }
    }

    /// Runs one tick. Returns the server's time for it: reading packets, finding what changed,
    /// encoding, naia, and handing datagrams to the in-memory socket.
    pub(crate) fn step(&mut self, poses: &[Pose]) -> Duration {
        self.capture(poses);
        let rig = &mut self.rig;
        let time = timed(|| {
            rig.begin_frame();
            while rig.server.next_tick(rig.now).is_some() {
                (0..)
                    .zip(&self.lanes)
                    .for_each(|(id, lanes)| rig.server.set_lanes(NetId(id), lanes));
                rig.server.end_tick(rig.now);
            }
        });
        rig.run_clients();
        self.past.truncate(KEPT_TICKS - 1);
        self.past.push_front((rig.server.tick(), poses.to_vec()));
        time
    }

    /// Checks every client's newest state of every object. Returns the share of the states of
    /// [`checked_tick`](Self::checked_tick) that arrived, which should be a tick with an update.
    ///
    /// # Panics
    /// If a state is further off than the precision, or the server left an object out of an update.
    pub(crate) fn check(&self) -> f64 {
        let mut arrived = 0;
        for player in &self.rig.players {
            assert_eq!(
                self.rig.server.stats(player.id).unwrap().updates_deferred,
                0,
                "an object was skipped"
            );
            for index in 0..self.lanes.len() {
                let track = player.client.track(NetId(index as u32)).unwrap();
                let (tick, lanes) = track.newest();
                // What is older than the ticks kept must have rested since.
                let age = (self.rig.server.tick().since(tick) as usize).min(self.past.len() - 1);
                assert!(
                    matches(lanes, &self.past[age].1[index]),
                    "object {index} is wrong at tick {tick}"
                );
                arrived += u32::from(track.around(self.checked_tick().0.into()).ticks == 0.0);
            }
        }
        f64::from(arrived) / (self.lanes.len() * self.rig.players.len()) as f64
    }

    pub(crate) fn checked_tick(&self) -> Tick {
        self.past.back().unwrap().0
    }
}

fn matches(lanes: &[i32], pose: &Pose) -> bool {
    let dot = |a: [f32; 4], b: [f32; 4]| {
        (0..4)
            .map(|part| f64::from(a[part]) * f64::from(b[part]))
            .sum::<f64>()
    };
    let (ours, theirs) = (
        pose.rotation,
        quantise::unrotation(*lanes.last_chunk().unwrap(), DEGREES),
    );
    let cosine = dot(ours, theirs).abs() / (dot(ours, ours) * dot(theirs, theirs)).sqrt();
    let is_near =
        |(&lane, axis): (&i32, f32)| (quantise::unscalar(lane, METRES) - axis).abs() <= METRES;
    lanes.iter().zip(pose.position).all(is_near)
        && cosine >= (f64::from(DEGREES).to_radians() / 2.0).cos()
}
