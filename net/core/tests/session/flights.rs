//! A body in free flight is sent as its start alone.

use crate::rig::*;
use fyrox_naia_core::session::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, PlayerId, Tick};
use std::collections::BTreeMap;

const ID: NetId = NetId(900);
/// Millimetres, and centimetres a second, at 60 ticks a second.
const BODY: Body = Body {
    flies: true,
    position: 0,
    velocity: 3,
    stride: 1.0 / 6.0,
};
const FALL: [f64; 3] = [0.0, -16.35, 0.0];

/// In steps of its lanes.
struct Ball {
    position: [f64; 3],
    velocity: [f64; 3],
    /// The share of its speed that the air takes in a tick.
    drag: f64,
    may_fly: bool,
    flier: Flier,
    truth: BTreeMap<Tick, Vec<i32>>,
}

impl Ball {
    fn new(drag: f64) -> Self {
        Self {
            position: [100.3, 2000.6, -50.5],
            velocity: [3000.4, 1200.2, -777.7],
            drag,
            may_fly: true,
            flier: Flier::default(),
            truth: BTreeMap::new(),
        }
    }

    /// It loses half of its speed in each bounce, and in the end lies still.
    fn step(&mut self) {
        if self.velocity == [0.0; 3] {
            return;
        }
        for (axis, fall) in FALL.into_iter().enumerate() {
            self.position[axis] += (self.velocity[axis] + fall / 2.0) * f64::from(BODY.stride);
            self.velocity[axis] = (self.velocity[axis] + fall) * (1.0 - self.drag);
        }
        if self.position[1] < 0.0 {
            let share = if self.velocity[1] < -100.0 { 0.5 } else { 0.0 };
            self.velocity = self.velocity.map(|speed| speed * share);
            (self.position[1], self.velocity[1]) = (0.0, -self.velocity[1]);
        }
    }

    fn tick(&mut self, server: &mut Server, tick: Tick) {
        self.step();
        let values = self.position.iter().chain(&self.velocity);
        let lanes: Vec<_> = values.map(|it| it.round() as i32).collect();
        let launch = (self.may_fly && self.velocity != [0.0; 3]).then_some(Launch {
            velocity: self.velocity,
            fall: FALL,
        });
        let sent = self.flier.lanes(&BODY, tick, &lanes, launch);
        if self.truth.is_empty() {
            let layout = server.add_layout(Layout {
                lanes: lanes_of(LaneKind::Smooth, sent.len()),
                slots: Vec::new(),
                body: Some(BODY),
            });
            let info = ObjectInfo::default();
            (server.spawn(ID, layout, info, Interest::Everyone, sent, Vec::new())).unwrap();
        }
        server.set_lanes(ID, sent);
        self.truth.insert(tick, lanes);
    }

    #[track_caller]
    fn check(&self, tick: Tick, seen: &[i32]) {
        let real = &self.truth[&tick];
        let is_close = real.iter().zip(seen).all(|(a, b)| a.abs_diff(*b) <= 1);
        assert!(is_close && seen.len() == 6, "{seen:?} for {real:?}");
    }

    /// Runs some ticks, and returns the most by which a player's newest state was old.
    fn play(&mut self, rig: &mut Rig, ticks: u32, others: impl Fn(&mut Server, Tick)) -> i64 {
        let mut oldest = 0;
        for _ in 0..ticks {
            rig.run(1, |server, tick| {
                self.tick(server, tick);
                others(server, tick);
            });
            for track in rig.players.iter().filter_map(|it| it.client.track(ID)) {
                let (tick, seen) = track.newest();
                self.check(tick, seen);
                if self.flier.is_flying() {
                    oldest = rig.server.tick().since(tick).max(oldest);
                }
            }
        }
        oldest
    }
}

#[test]
fn a_flight_costs_no_state_and_is_known_in_every_update() {
    let (mut rig, mut ball) = (Rig::with_player(Conditions::CLEAN), Ball::new(0.0));
    assert_eq!(ball.play(&mut rig, 140, |_, _| {}), 1);
    assert_eq!(rig.players[0].client.bytes_of(ID), 0);
    let span =
        (rig.players[0].client.track(ID).unwrap()).around(f64::from(rig.server.tick().0) - 9.5);
    assert_eq!(span.ticks, 2.0);
}

#[test]
fn bounces_and_drag_are_seen_on_every_link_and_the_rest_is_exact() {
    on_every_link(|conditions| {
        for drag in [0.0, 0.000_01, 0.01] {
            let (mut rig, mut ball) = (Rig::with_player(conditions), Ball::new(drag));
            assert!(ball.play(&mut rig, 600, |_, _| {}) < 20);
            let last = ball.truth.values().last().unwrap();
            assert_eq!((rig.players[0].lanes(ID).unwrap(), last[4]), (&last[..], 0));
            let track = rig.players[0].client.track(ID).unwrap();
            assert!(track.at_rest_since().is_some());
        }
    });
}

#[test]
fn a_body_that_keeps_leaving_its_curve_is_not_sent_as_flying() {
    let (mut rig, mut ball) = (Rig::with_player(Conditions::CLEAN), Ball::new(0.0002));
    ball.velocity[1] = 9000.0;
    ball.play(&mut rig, 10, |_, _| {});
    for _ in 0..100 {
        ball.play(&mut rig, 1, |_, _| {});
        assert!(!ball.flier.is_flying());
    }
    ball.drag = 0.0;
    ball.play(&mut rig, 125, |_, _| {});
    assert!(ball.flier.is_flying());
}

#[test]
fn a_slight_drag_does_not_make_flights_cost_more_than_they_save() {
    for drag in [1e-3, 1e-4, 1e-5, 3e-6, 1e-6, 3e-7, 1e-7] {
        let [with, without] = [true, false].map(|may_fly| {
            let (mut rig, mut ball) = (Rig::with_player(link(150, 0, 5.0)), Ball::new(drag));
            (ball.position[1], ball.may_fly) = (1e7, may_fly);
            ball.play(&mut rig, 900, |_, _| {});
            rig.players[0].client.bytes_of(ID) as f32
        });
        assert!(with < without * 1.06, "{with} for {without} at {drag}");
    }
}

#[test]
fn a_late_joiner_gets_it_where_it_is() {
    let (mut rig, mut ball) = (Rig::new(ServerConfig::default()), Ball::new(0.0));
    ball.play(&mut rig, 40, |_, _| {});
    rig.connect(PlayerId(0), link(60, 0, 0.0));
    ball.play(&mut rig, 60, |_, _| {});
    let spawn = rig.players[0].events.iter().find_map(|event| match event {
        ClientEvent::Spawn { tick, lanes, .. } => Some((*tick, lanes)),
        _ => None,
    });
    let (tick, lanes) = spawn.unwrap();
    ball.check(tick, lanes);
}

#[test]
fn it_flies_on_when_no_update_is_whole() {
    let mut rig = Rig::new(ServerConfig {
        budget_bytes_per_s: 10_000,
        ..ServerConfig::default()
    });
    rig.join(link(40, 0, 0.0));
    (0..200).for_each(|id| rig.spawn(NetId(id), &[0; 3]));
    let shake = |server: &mut Server, tick: Tick| {
        let mut random = fastrand::Rng::with_seed(tick.0.into());
        for id in 0..200 {
            server.set_lanes(NetId(id), &[(); 3].map(|()| random.i32(0..9999)));
        }
    };
    rig.run(120, shake);
    assert!(rig.server.stats(PlayerId(0)).unwrap().updates_deferred > 0);
    let oldest = Ball::new(0.0).play(&mut rig, 140, shake);
    assert!((3..30).contains(&oldest), "{oldest}");
}

#[test]
fn a_bodys_velocity_makes_its_position_cheaper_and_a_misfit_does_no_harm() {
    let curving = |tick: Tick| {
        let (sin, cos) = (f64::from(tick.0) / 30.0).sin_cos();
        [
            sin * 5000.0,
            0.0,
            cos * 5000.0,
            cos * 1000.0,
            0.0,
            -sin * 1000.0,
        ]
        .map(|it| it as i32)
    };
    let flies = false;
    let bodies = [
        Body { flies, ..BODY },
        Body {
            flies,
            velocity: 4,
            ..BODY
        },
        BODY,
        Body {
            flies,
            stride: f32::NAN,
            ..BODY
        },
        Body {
            flies,
            stride: f32::MAX,
            ..BODY
        },
    ];
    let [fitting, beyond, too_short, ..] = bodies.map(|body| {
        let mut rig = Rig::with_player(link(100, 0, 0.0));
        let layout = rig.server.add_layout(Layout {
            lanes: lanes_of(LaneKind::Smooth, 6),
            slots: Vec::new(),
            body: Some(body),
        });
        let (info, all) = (ObjectInfo::default(), Interest::Everyone);
        (rig.server.spawn(ID, layout, info, all, &[0; 6], Vec::new())).unwrap();
        rig.run(300, |server, tick| server.set_lanes(ID, &curving(tick)));
        let (tick, seen) = rig.players[0].client.track(ID).unwrap().newest();
        assert_eq!(seen, curving(tick));
        rig.players[0].client.bytes_of(ID)
    });
    assert!(
        beyond == too_short && fitting < beyond * 9 / 10,
        "{fitting} and {beyond}"
    );
}
