//! A player behind a router with a deep queue, who has more to get and to send than the link carries.
//! For tests and a benchmark.

use crate::rig::*;
use fyrox_naia_core::session::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, PlayerId, Tick};
use std::time::Duration;

const OBJECTS: u32 = 700;
const PLAYER: PlayerId = PlayerId(0);
/// In metres: between neighbours, and within which an object is near.
const SPACING: f32 = 10.0;
const NEAR: f32 = 20.0;

/// Weaves about a point of a grid whose middle is the origin, unevenly enough to cost 6 bytes an update.
fn position(id: u32, tick: Tick) -> [f32; 3] {
    let time = tick.0 as f32 / 9.0 + id as f32;
    let point = [id % 27, 13, id / 27].map(|place| (place as f32 - 13.0) * SPACING);
    [0, 1, 2].map(|axis| point[axis] + (time * (1.0 + axis as f32 / 3.0)).sin() * 2.0)
}

/// Times are the worst, and rates the mean in bytes a second. Pairs are up and down.
#[derive(Debug, Default)]
pub(crate) struct Outcome {
    pub(crate) queues: [Duration; 2],
    pub(crate) rates: [f64; 2],
    pub(crate) near_age: Duration,
    pub(crate) upload_age: Duration,
    pub(crate) missed_inputs: u64,
}

pub(crate) struct SlowLink {
    pub(crate) rig: Rig,
    /// Bytes that the player sends unreliably in each tick, as an owner with authority would.
    pub(crate) upload: usize,
}

impl SlowLink {
    pub(crate) fn new(conditions: Conditions) -> Self {
        Self::on(ServerConfig::default(), conditions)
    }

    pub(crate) fn on(config: ServerConfig, conditions: Conditions) -> Self {
        let mut rig = Rig::new(config);
        rig.join(conditions);
        rig.players[0].sends_input = true;
        rig.server.set_viewpoint(PLAYER, Some([0.0; 3]));
        (0..OBJECTS).for_each(|id| rig.spawn(NetId(id), &[0; 3]));
        Self { rig, upload: 0 }
    }

    fn step(&mut self) {
        let rig = &mut self.rig;
        for _ in 0..self.upload.div_ceil(200) {
            let mut bytes = rig.server.tick().0.to_le_bytes().to_vec();
            bytes.resize(200, 0);
            (rig.players[0].client.send(message(None, false, &bytes))).unwrap();
        }
        rig.step(|server, tick| {
            for id in 0..OBJECTS {
                let lanes = position(id, tick).map(|axis| quantise::scalar(axis, 0.001).unwrap());
                server.set_position(NetId(id), position(id, tick));
                server.set_lanes(NetId(id), &lanes);
            }
        });
    }

    pub(crate) fn play(&mut self, seconds: f64) -> Outcome {
        let stats = |rig: &Rig| rig.server.stats(PLAYER).unwrap();
        let (before, mut outcome) = (stats(&self.rig), Outcome::default());
        let received = self.rig.players[0].client.stats().bytes_in;
        let is_near =
            |id: &u32| position(*id, Tick(0)).map(|it| it * it).iter().sum::<f32>() < NEAR * NEAR;
        let near: Vec<_> = (0..OBJECTS).filter(is_near).collect();
        for _ in 0..(seconds * 60.0) as u32 {
            self.step();
            let (now, player) = (self.rig.server.tick(), &self.rig.players[0]);
            let age = |tick: Tick| Duration::from_secs(now.since(tick) as u64) / 60;
            for (worst, queue) in outcome.queues.iter_mut().zip(player.queues.read()) {
                *worst = queue.max(*worst);
            }
            for &id in &near {
                let newest = player.client.track(NetId(id)).map(|it| it.newest().0);
                outcome.near_age = age(newest.unwrap_or_default()).max(outcome.near_age);
            }
            for event in self.rig.events.drain(..) {
                if let ServerEvent::Message { message, .. } = event {
                    let sent = u32::from_le_bytes(*message.bytes.first_chunk().unwrap());
                    outcome.upload_age = age(Tick(sent)).max(outcome.upload_age);
                }
            }
        }
        let after = stats(&self.rig);
        let received = self.rig.players[0].client.stats().bytes_in - received;
        outcome.rates = [after.bytes_in - before.bytes_in, received].map(|it| it as f64 / seconds);
        outcome.missed_inputs = after.inputs_missed - before.inputs_missed;
        outcome
    }

    /// Lifts the link's limit. Returns the seconds until nine tenths of `full`, up and down, get through.
    pub(crate) fn recover(&mut self, conditions: Conditions, full: [f64; 2]) -> f64 {
        const STEP: f64 = 0.1;
        self.rig.players[0].wire.set_conditions(conditions);
        let is_full = |outcome: Outcome| (0..2).all(|way| outcome.rates[way] >= 0.9 * full[way]);
        let steps = (1..100).find(|_| is_full(self.play(STEP)));
        f64::from(steps.unwrap_or(100)) * STEP
    }
}

/// Holds back all packets for 250 ms, and lets them go at once, as a wireless link does that scans.
pub(crate) fn stall(rig: &mut Rig, conditions: Conditions) {
    for frames_left in (1..=15).rev() {
        let mut stalled = conditions;
        stalled.latency += 2 * frames_left * rig.frame;
        rig.players[0].wire.set_conditions(stalled);
        rig.idle(1);
    }
    rig.players[0].wire.set_conditions(conditions);
}

/// The ticks by which the player's input is ahead of the server.
pub(crate) fn lead(rig: &Rig) -> f64 {
    let player = &rig.players[0];
    player.client.tick().since(rig.server.tick()) as f64
        + f64::from(player.client.tick_fraction(player.now))
}
