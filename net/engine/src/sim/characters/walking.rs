//! One tick of a character's own motion: running its motor, and giving the result to the scene.

use super::{
    platforms, settings,
    surroundings::{Placement, Surroundings},
};
use crate::{
    api::{Character, Facing, NetId, Walk, walk},
    character::{ESCAPE_METRES, Intent, Motor, Outcome, SKIN, Tuning, escape},
    physics::body::{self, Velocity},
    sim::{Mode, Object, Sim, Stage},
};
use fyrox::{core::algebra::Vector3, scene::graph::Graph};
use rapier3d::math::{Rotation, Vec3};

/// A character as it is about to walk.
struct Plan {
    placement: Placement,
    motor: Motor,
    tuning: Tuning,
    intent: Intent,
    /// The velocity of its platform.
    ride: Vec3,
    pitch: f32,
}

pub(super) fn walk(stage: &mut Stage, id: NetId) {
    let object = stage.sim.objects.get(id);
    let Some(mut plan) = object.and_then(|it| Plan::new(stage.sim, &stage.scene.graph, it)) else {
        return;
    };
    let (motor, tuning) = (&mut plan.motor, &plan.tuning);
    let reach = motor.reach(tuning, &plan.intent);
    let region = tuning.standing.bounds(motor.feet, reach);
    let [around, sensors] = Surroundings::for_walking(stage, id, region);
    let outcome = motor.tick(tuning, &plan.intent, &around.solids);
    let outcome = outcome.unwrap_or_else(|_| {
        let region = tuning.standing.bounds(motor.feet, ESCAPE_METRES);
        let [wide, _] = Surroundings::for_walking(stage, id, region);
        // Two owners on one spot both get out at once, and must not go the same way.
        let side = (id.0 % 8) as f32 * std::f32::consts::FRAC_PI_4 * 3.0;
        motor.feet =
            escape(&wide.solids, plan.placement.capsule, motor.feet, side).unwrap_or(motor.feet);
        motor.velocity = Vec3::ZERO;
        Outcome::default()
    });
    for (obstacle, change) in outcome.pushes {
        let node = &mut stage.scene.graph[around.neighbours[obstacle].body];
        let mut velocity = body::velocity(node);
        velocity.linear += Vector3::from(change);
        body::set_velocity(node, velocity);
    }
    let ground = outcome.ground.map(|it| around.neighbours[it].collider);
    platforms::stand_on(stage, id, ground);
    plan.feel(stage, id, [(&around, 2.0 * SKIN), (&sensors, 0.0)]);
    plan.finish(stage, id);
}

impl Plan {
    fn new(sim: &Sim, graph: &Graph, object: &Object) -> Option<Self> {
        let (settings, walker) = (settings(object, graph)?, object.walker()?);
        let (mut placement, state) = (Placement::of(object, graph)?, walker.state);
        let ride = Vec3::from(state.ride.unwrap_or_default().velocity);
        let motor = Motor {
            feet: placement.feet,
            velocity: Vec3::from(object.velocity(graph).linear) - ride,
            gait: state.gait,
        };
        let walk = walker.walk.unwrap_or_default();
        let local = sim.local.player();
        let is_unknown = walker.walk.is_none()
            && object.mode() == Mode::Predicted
            && (object.is_steered_by_another(local) || object.is_neighbour(local));
        let intent = if is_unknown {
            coasting(&motor)
        } else {
            intent(settings, &walk, placement.heading)
        };
        let tuning = tuning(sim, graph, object, settings)?;
        if *settings.facing == Facing::Look {
            placement.heading = walk.yaw.unwrap_or(placement.heading);
        } else if intent.direction != Vec3::ZERO {
            let wanted = intent.direction.x.atan2(intent.direction.z);
            let most = sound(*settings.turn_speed).to_radians() * tuning.tick_seconds;
            placement.heading += walk::wrapped(wanted - placement.heading).clamp(-most, most);
        }
        Some(Self {
            placement,
            motor,
            tuning,
            intent,
            ride,
            pitch: walk.yaw.map_or(state.pitch, |_| walk.pitch),
        })
    }

    /// Reports what is within each gap, since rapier finds no contacts between kinematic and static bodies.
    fn feel(&self, stage: &mut Stage, id: NetId, gaps: [(&Surroundings, f32); 2]) {
        let sim = &mut *stage.sim;
        let Some(own) = sim.objects.get(id).and_then(Object::capsule_node) else {
            return;
        };
        let capsule = self.tuning.capsule(self.motor.gait.crouching);
        let mut pairs = Vec::new();
        for (around, gap) in gaps {
            let touches = around.solids.touches(capsule, self.motor.feet, gap);
            pairs.extend(touches.map(|touch| (own, around.neighbours[touch.obstacle].collider)));
        }
        pairs.dedup();
        sim.contacts.feel(id, pairs);
    }

    fn finish(mut self, stage: &mut Stage, id: NetId) {
        self.placement.feet = self.motor.feet;
        self.placement.apply(stage, id);
        let graph = &mut stage.scene.graph;
        let Some(object) = stage.sim.objects.get_mut(id) else {
            return;
        };
        let Some(mut state) = object.walker().map(|walker| walker.state) else {
            return;
        };
        (state.gait, state.pitch) = (self.motor.gait, self.pitch);
        let mut linear = self.motor.velocity + self.ride;
        // Stepping off a rising lift is no jump.
        if state.gait.grounded && state.ride.is_none() {
            linear.y = 0.0;
        }
        let velocity = Velocity {
            linear: linear.into(),
            ..Velocity::default()
        };
        object.set_node_velocity(graph, 0, velocity);
        object.set_character(graph, state);
    }
}

fn intent(settings: &Character, walk: &Walk, heading: f32) -> Intent {
    // Facing +Z with +Y up, the right is -X.
    let stick = Vec3::new(-walk.right, 0.0, walk.forward).clamp_length_max(1.0);
    let speed = if walk.run {
        *settings.run_speed
    } else {
        *settings.walk_speed
    };
    Intent {
        direction: Rotation::from_rotation_y(walk.yaw.unwrap_or(heading)) * stick,
        speed: sound(speed),
        jump: walk.jump,
        crouch: walk.crouch,
    }
}

/// The best guess at what another player or the server wants is that nothing changes.
fn coasting(motor: &Motor) -> Intent {
    let (direction, speed) = motor.velocity.with_y(0.0).normalize_and_length();
    Intent {
        direction: if speed > 0.0 { direction } else { Vec3::ZERO },
        speed,
        jump: motor.gait.jump_held,
        crouch: motor.gait.crouching,
    }
}

fn tuning(sim: &Sim, graph: &Graph, object: &Object, settings: &Character) -> Option<Tuning> {
    let (part, tick_seconds) = (object.schema().character()?, sim.clock.tick_seconds());
    let ticks = |seconds: f32| (seconds / tick_seconds).round() as u16;
    let max_slope = sound(*settings.max_slope).min(Character::STEEPEST_SLOPE);
    Some(Tuning {
        standing: part.standing,
        crouch_height: part.crouching.height,
        acceleration: sound(*settings.acceleration),
        air_acceleration: sound(*settings.air_acceleration),
        gravity: sound(-body::gravity(graph, &graph[object.root()]).y),
        max_fall_speed: sound(*settings.max_fall_speed),
        jump_height: sound(*settings.jump_height),
        coyote_ticks: ticks(*settings.coyote_seconds),
        buffer_ticks: ticks(*settings.jump_buffer_seconds),
        max_slope_radians: max_slope.to_radians(),
        step_height: sound(*settings.step_height),
        snap_distance: sound(*settings.snap_distance),
        crouch_speed: sound(*settings.crouch_speed),
        mass: sound(*settings.mass),
        push_force: sound(*settings.push_force),
        tick_seconds,
    })
}

/// A file or a script can give a setting any value.
fn sound(value: f32) -> f32 {
    if value.is_nan() {
        0.0
    } else {
        value.clamp(0.0, 1e6)
    }
}
