//! Tanks that push, follow and ram, and soldiers who shove.

use super::{
    field::spawn,
    quantile,
    soldiers::{SOLDIER, enlist, tilt, without_tanks},
    yard::{Link, TANK, put, spot, steer},
};
use fyrox::scene::collider::Collider;
use fyrox_naia::{
    Prediction, Tick,
    prelude::*,
    testkit::{Kit, Peer},
};
use std::{
    collections::BTreeMap,
    f32::consts::{PI, TAU},
};

const CRATE: &str = "data/bumpers/crate.rgs";

/// Whether two objects touch on the server.
fn touch(kit: &mut Kit, a: NetId, b: NetId) -> bool {
    kit[0].with(a, |ctx| {
        let root = ctx.root();
        let (graph, mut touched) = (&*ctx.graph(), Vec::new());
        for collider in graph
            .traverse_iter(root)
            .filter_map(|(_, node)| node.cast::<Collider>())
        {
            let pairs = collider.active_contacts(&graph.physics);
            touched.extend(pairs.flat_map(|pair| [pair.collider1, pair.collider2]));
        }
        touched
            .iter()
            .any(|collider| ctx.object_at(collider.to_base()) == Some(b))
    })
}

/// An object's tick and position, as a peer has simulated them.
fn simulated(kit: &mut Kit, peer: usize, id: NetId) -> (Tick, Vector3<f32>) {
    kit[peer].with(id, |ctx| (ctx.tick(), ctx.pose().position))
}

/// A tank drives at full throttle into one that is parked, or that drives ahead at half throttle.
/// Each of the figures is the worse of the two cases.
pub(crate) fn push(link: Link, on: bool) {
    let mut kit = link.yard(2, on, &[(TANK, Prediction::Controller)]).start();
    let [pusher, pushed] = [1, 2].map(|peer| kit[peer].own("tank"));
    let (mut median, mut most) = (0f32, 0f32);
    for throttle in [0.0, 0.5] {
        let mut errors = Vec::new();
        for trial in 0..5 {
            let start = spot(0.0, 0.0, trial as f32 * 1.3);
            put(&mut kit, pusher, start);
            put(
                &mut kit,
                pushed,
                start * spot(trial as f32 * 0.1, 12.0, 0.0),
            );
            kit.run(2.0);
            kit[1].press(KeyCode::KeyW);
            kit[2].pad(Pad::LeftStickUp, throttle);
            let mut predicted = BTreeMap::new();
            for _ in 0..300 {
                kit.step();
                let (tick, position) = simulated(&mut kit, 1, pusher);
                predicted.entry(tick).or_insert(position);
                let (tick, position) = simulated(&mut kit, 0, pusher);
                if touch(&mut kit, pusher, pushed) {
                    errors.extend(predicted.get(&tick).map(|first| (first - position).norm()));
                }
            }
            kit[1].release(KeyCode::KeyW);
            kit[2].pad(Pad::LeftStickUp, 0.0);
            kit.run(1.0);
        }
        assert!(
            errors.len() > 200,
            "the tanks touched in {} ticks",
            errors.len()
        );
        median = median.max(quantile(errors.clone(), 0.5));
        most = most.max(quantile(errors, 1.0));
    }
    link.print("push_error_p50_m", on, median, "m");
    link.print("push_error_max_m", on, most, "m");
}

/// Eight clients each steer at full throttle for another's tank, and pick the next every 3 s.
pub(crate) fn brawl(link: Link, on: bool) {
    // As the game's bot steers: by twice the bearing, in quarters.
    let as_bots = ram(link, on, |peer, bearing| {
        tilt(peer, Vector3::new((bearing * 8.0).round() / 4.0, 0.0, 1.0));
    });
    link.print("brawl_correction_p99_m", on, as_bots, "m");
    if on {
        let with_keys = ram(link, on, |peer, bearing| {
            peer.press(KeyCode::KeyW);
            steer(peer, (bearing / 0.15) as i32);
        });
        link.print("brawl_keys_correction_p99_m", on, with_keys, "m");
    }
}

/// `drive` is given the radians by which the target is to the left.
fn ram(link: Link, on: bool, drive: fn(&mut Peer, f32)) -> f32 {
    const TANKS: usize = 8;
    let mut kit = link
        .yard(TANKS, on, &[(TANK, Prediction::Controller)])
        .start();
    let tanks: Vec<_> = (1..=TANKS).map(|peer| kit[peer].own("tank")).collect();
    for (index, tank) in tanks.iter().enumerate() {
        let heading = index as f32 * TAU / TANKS as f32;
        put(
            &mut kit,
            *tank,
            spot(0.0, 0.0, heading) * spot(0.0, -20.0, 0.0),
        );
    }
    kit.run(3.0);
    let mut corrections = Vec::new();
    for step in 0..30 * 60 {
        for (index, tank) in tanks.iter().enumerate() {
            let peer = &mut kit[index + 1];
            let target = tanks[(index + 1 + (step / 180 + index) % (TANKS - 1)) % TANKS];
            let way = (peer.pose(*tank).inverse() * peer.pose(target)).position;
            drive(peer, way.x.atan2(way.z));
        }
        step_and_note(&mut kit, &mut corrections);
    }
    quantile(corrections, 0.99)
}

/// Two soldiers walk into each other from 6 m apart, head-on or up to 0.6 m to one side, and keep on.
pub(crate) fn shove(link: Link, on: bool) {
    let yard = link.yard(2, on, &[(SOLDIER, Prediction::Controller)]);
    let mut kit = without_tanks(yard).start();
    let middle = spot(0.0, 0.0, 2.2);
    let soldiers = [1, 2].map(|peer| {
        enlist(
            &mut kit,
            peer,
            peer as f32 * 2.0,
            0.0,
            2.2 + PI * (peer - 1) as f32,
        )
    });
    let (mut corrections, mut nearest) = (vec![0.0], f32::MAX);
    for trial in 0..40 {
        put(&mut kit, soldiers[0], middle * spot(0.0, -3.0, 0.0));
        put(
            &mut kit,
            soldiers[1],
            middle * spot(trial as f32 * 0.015, 3.0, PI),
        );
        kit.run(1.0);
        (1..=2).for_each(|peer| kit[peer].press(KeyCode::KeyW));
        for _ in 0..90 {
            step_and_note(&mut kit, &mut corrections);
            let [a, b] = soldiers.map(|id| kit[0].pose(id).position);
            nearest = nearest.min((a - b).norm());
        }
        (1..=2).for_each(|peer| kit[peer].release(KeyCode::KeyW));
        kit.run(0.4);
    }
    assert!(nearest < 0.75, "the soldiers did not touch");
    link.print(
        "shove_correction_p99_m",
        on,
        quantile(corrections, 0.99),
        "m",
    );
}

/// Steps, and notes by how many metres each client's own object has been corrected.
fn step_and_note(kit: &mut Kit, corrections: &mut Vec<f32>) {
    let before: Vec<_> = kit.peers().map(|it| it.network.stats().rollbacks).collect();
    kit.step();
    for (stats, before) in kit.peers().map(|it| it.network.stats()).zip(before) {
        // A rollback for a neighbour, which leaves one's own object where it was, corrects nothing.
        if stats.rollbacks > before && stats.last_correction_m > 0.001 {
            corrections.push(stats.last_correction_m);
        }
    }
}

/// A tank pushes a crate past a parked one, with a third riding on it as its gunner. The figure is the
/// most by which any of the three screens is off, from half a second after the crate is hit.
pub(crate) fn crate_gap(link: Link, on: bool) {
    let changes = [(TANK, Prediction::Controller), (CRATE, Prediction::Off)];
    let mut kit = link.yard(3, on, &changes).start();
    let [tank, gunner, bystander] = [1, 2, 3].map(|peer| kit[peer].own("tank"));
    let seated = kit[0].with(gunner, |ctx| ctx.attach(tank, "", Vector3::y() * 3.0));
    seated.expect("the tank exists");
    let mut most = 0f32;
    for trial in 0..3 {
        let start = spot(0.0, 0.0, trial as f32 * 2.0);
        put(&mut kit, tank, start);
        put(&mut kit, bystander, start * spot(8.0, 60.0, 0.0));
        let cargo = spawn(
            &mut kit,
            CRATE,
            Spawn::at(start * Pose::from(Vector3::new(0.0, 0.5, 4.5))),
        );
        kit.run(3.0);
        kit[1].press(KeyCode::KeyW);
        kit.run_until(2.0, "the crate is hit", |kit| touch(kit, tank, cargo));
        kit.run(0.5);
        for _ in 0..10 * 60 {
            kit.step();
            let gap = |peer: usize| {
                (kit[peer].pose(tank).inverse() * kit[peer].pose(cargo))
                    .position
                    .z
            };
            assert!(
                (3.0..4.5).contains(&gap(0)),
                "the crate has left the bumper"
            );
            most = (1..=3).fold(most, |most, peer| most.max((gap(peer) - gap(0)).abs()));
        }
        kit[1].release(KeyCode::KeyW);
        kit[0].with(cargo, |ctx| ctx.despawn());
        kit.run(1.0);
    }
    link.print("crate_gap_m", on, most, "m");
}
