//! Carrying a character by as much as the ground under it has moved, however that was moved.

use super::surroundings::{Placement, Surroundings, body_velocity, point_velocity};
use crate::{
    api::{NetId, Pose, walk},
    character::slide,
    physics::{body, queries::collider_pose},
    protocol::ColliderId,
    schema::{CharacterState, Ride},
    sim::{Mode, Object, Sim, Stage, collider_handle, collider_id},
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    graph::SceneGraph,
    scene::{graph::Graph, node::Node, rigidbody::RigidBodyType},
};
use fyrox_naia_core::Tick;
use rapier3d::math::Vec3;

/// A platform that moves further in one tick, in metres, has been put elsewhere without its riders.
const MAX_CARRY: f32 = 3.0;

/// Where a platform was at the end of a tick.
#[derive(Clone, Copy)]
pub(super) struct Sighting {
    collider: Handle<Node>,
    pose: Pose,
    tick: Tick,
    teleports: i32,
    /// Where its rider was, if that is placed by its owner's claims.
    rider: Option<Pose>,
}

impl Sighting {
    fn new(sim: &Sim, graph: &Graph, collider: Handle<Node>, tick: Tick) -> Self {
        Self {
            collider,
            pose: collider_pose(graph, collider),
            tick,
            teleports: object_of(sim, graph, collider).map_or(0, Object::teleports),
            rider: None,
        }
    }
}

fn platform_of(sim: &Sim, graph: &Graph, id: NetId) -> Option<Handle<Node>> {
    let platform = sim.objects.get(id)?.walker()?.state.platform?;
    collider_handle(&sim.objects, graph, platform)
}

fn object_of<'a>(sim: &'a Sim, graph: &Graph, node: Handle<Node>) -> Option<&'a Object> {
    sim.objects.get(sim.objects.at_node(graph, node)?)
}

fn is_remote(sim: &Sim, graph: &Graph, collider: Handle<Node>) -> bool {
    object_of(sim, graph, collider).is_none_or(|object| object.mode() == Mode::Remote)
}

/// Whether it is a client's own, which no correction moves along with its platform.
fn is_owned_here(sim: &Sim, object: &Object) -> bool {
    object.mode() == Mode::Authority && !sim.local.is_server()
}

/// A character's platform, and the heading with which that is drawn.
pub(crate) fn drawn_deck(sim: &Sim, graph: &Graph, id: NetId) -> Option<(walk::Deck, f32)> {
    let body = graph
        .try_get_node(platform_of(sim, graph, id)?)
        .ok()?
        .parent();
    let deck = match sim.objects.get(id)?.walker()?.state.platform? {
        ColliderId::Object(id, node) => (id, node),
        ColliderId::Scenery(index) => (NetId::NONE, index as usize),
    };
    Some((
        deck,
        walk::heading(sim.smoothing.drawn_pose(graph, body).rotation),
    ))
}

/// Notes where a character's platform starts the tick. A correction may just have moved one that is
/// simulated here, together with its riders. Any other moves between ticks, and that must carry them.
pub(super) fn note_start(stage: &mut Stage, id: NetId) {
    let (sim, graph) = (&mut *stage.sim, &stage.scene.graph);
    let (Some(collider), Some(object)) = (platform_of(sim, graph, id), sim.objects.get(id)) else {
        return;
    };
    let now = Sighting::new(sim, graph, collider, sim.clock.tick() - 1);
    let (remote, owned) = (is_remote(sim, graph, collider), is_owned_here(sim, object));
    let holds =
        |last: Sighting| last.collider == collider && (owned || (remote && last.tick == now.tick));
    if let Some(walker) = sim.objects.get_mut(id).and_then(Object::walker_mut)
        && !walker.sighting.is_some_and(holds)
    {
        walker.sighting = Some(now);
    }
}

/// An owner has been handed its character as of a past tick. `then` gives the pose that a body of
/// the platform had at that tick, and the next carry makes up for the way since.
pub(crate) fn board_in_past(
    stage: &mut Stage,
    id: NetId,
    then: impl FnOnce(&Sim, &Graph, Handle<Node>) -> Option<Pose>,
) {
    let (sim, graph) = (&mut *stage.sim, &stage.scene.graph);
    let sighting = platform_of(sim, graph, id).and_then(|collider| {
        let body = graph[collider].parent();
        let mut sighting = Sighting::new(sim, graph, collider, sim.clock.tick());
        sighting.pose =
            then(sim, graph, body)? * Pose::world(graph, body).inverse() * sighting.pose;
        Some(sighting)
    });
    if let Some(walker) = sim.objects.get_mut(id).and_then(Object::walker_mut) {
        walker.sighting = sighting;
    }
}

/// On the server, takes a character along with its platform in a tick for which its owner has said nothing.
pub(super) fn carry_unclaimed(stage: &mut Stage, id: NetId) {
    let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
    let Some(object) = sim.objects.get(id) else {
        return;
    };
    let platform = platform_of(sim, graph, id).filter(|_| !object.is_carried());
    let mut now = platform.map(|collider| Sighting::new(sim, graph, collider, sim.clock.tick()));
    let (root, here) = (object.root(), object.pose(graph));
    if let (Some(now), Some(last)) = (now, object.walker().and_then(|it| it.sighting))
        && (last.collider, last.teleports, last.rider) == (now.collider, now.teleports, Some(here))
        && last.pose != now.pose
    {
        let shift = now.pose * last.pose.inverse();
        let turn = walk::look_rotation(walk::heading(shift.rotation), 0.0);
        let carried = Pose::new((shift * here).position, turn * here.rotation);
        let local = carried.relative_to_parent(graph, root);
        sim.physics.place(graph, root, local);
    }
    if let Some(object) = sim.objects.get_mut(id) {
        now.iter_mut()
            .for_each(|now| now.rider = Some(object.pose(graph)));
        if let Some(walker) = object.walker_mut() {
            walker.sighting = now;
        }
    }
}

/// Moves and turns a character with its platform, as far as walls allow.
pub(super) fn carry(stage: &mut Stage, id: NetId) {
    let (sim, graph) = (&*stage.sim, &stage.scene.graph);
    let Some(object) = sim.objects.get(id) else {
        return;
    };
    let (Some(walker), Some(mut placement)) = (object.walker(), Placement::of(object, graph))
    else {
        return;
    };
    let platform = platform_of(sim, graph, id);
    let Some(start) = walker.sighting.filter(|it| Some(it.collider) == platform) else {
        return set_ride(stage, id, None);
    };
    let (end, body) = (
        Sighting::new(sim, graph, start.collider, start.tick),
        graph[start.collider].parent(),
    );
    let deck = object_of(sim, graph, body);
    if end.teleports != start.teleports || deck.is_some_and(Object::is_carried) {
        return set_ride(stage, id, None);
    }
    // What another peer simulates moves on frames or on packets, and an owner's platform is corrected
    // under it, so their motion in one tick is uneven.
    let is_uneven =
        deck.is_some_and(|deck| deck.mode() == Mode::Remote || is_owned_here(sim, object));
    if end.pose == start.pose && !is_remote(sim, graph, body) {
        return set_ride(stage, id, Some(Ride::default()));
    }
    let turn = end.pose.rotation * start.pose.rotation.inverse();
    let arm = Vector3::from(placement.feet) - start.pose.position;
    let motion = end.pose.position - start.pose.position + (turn * arm - arm);
    if !(0.0..if is_uneven { f32::MAX } else { MAX_CARRY }).contains(&motion.norm()) {
        return set_ride(stage, id, None);
    }
    let (radians, seconds) = (walk::heading(turn), sim.clock.tick_seconds());
    let ride = if is_uneven {
        Ride {
            velocity: point_velocity(sim, graph, body, placement.feet + Vec3::from(motion)).into(),
            spin: body_velocity(sim, graph, body).angular.y,
        }
    } else {
        Ride {
            velocity: motion / seconds,
            spin: radians / seconds,
        }
    };
    let motion = Vec3::from(motion);
    if motion.length() < MAX_CARRY {
        let region = placement.capsule.bounds(placement.feet, motion.length());
        let around = Surroundings::for_carrying(stage, id, region, body);
        placement.feet = slide(&around.solids, placement.capsule, placement.feet, motion);
    } else {
        // After a hitch. The platform has not come in a straight line.
        placement.feet += motion;
    }
    placement.heading += radians;
    placement.apply(stage, id);
    set_ride(stage, id, Some(ride));
}

/// A rider keeps its speed over the platform. One who boards or leaves keeps its speed in the world.
fn set_ride(stage: &mut Stage, id: NetId, ride: Option<Ride>) {
    let graph = &mut stage.scene.graph;
    let Some(object) = stage.sim.objects.get_mut(id) else {
        return;
    };
    let mut velocity = object.velocity(graph);
    let Some(state) = object.walker_mut().map(|walker| &mut walker.state) else {
        return;
    };
    let before = std::mem::replace(&mut state.ride, ride);
    // As other peers will have it.
    state.ride = CharacterState::from_lanes(&state.to_lanes()).ride;
    match (before, state.ride) {
        (Some(before), Some(now)) => velocity.linear += now.velocity - before.velocity,
        (None, Some(now)) => velocity.linear.y += now.velocity.y,
        (_, None) => return,
    }
    object.set_node_velocity(graph, 0, velocity);
}

/// The platform that a collider is, unless it is fixed scenery or a character.
fn as_platform(sim: &Sim, graph: &Graph, collider: Handle<Node>) -> Option<ColliderId> {
    let moves = match sim.objects.at_node(graph, collider) {
        Some(id) => sim.objects.get(id)?.walker().is_none(),
        None => body::body_type(&graph[graph[collider].parent()]) != Some(RigidBodyType::Static),
    };
    collider_id(&sim.objects, graph, collider).filter(|_| moves)
}

/// Notes the ground on which a character ends the tick.
pub(super) fn stand_on(stage: &mut Stage, id: NetId, ground: Option<Handle<Node>>) {
    let (sim, graph) = (&mut *stage.sim, &stage.scene.graph);
    let body = |collider: Handle<Node>| graph[collider].parent();
    let stays = platform_of(sim, graph, id).map(body) == ground.map(body);
    let platform = ground.and_then(|ground| as_platform(sim, graph, ground));
    let sighting = platform
        .and(ground)
        .map(|collider| Sighting::new(sim, graph, collider, sim.clock.tick()));
    let Some(walker) = sim.objects.get_mut(id).and_then(Object::walker_mut) else {
        return;
    };
    walker.state.platform = platform;
    walker.state.ride.take_if(|_| !stays || platform.is_none());
    walker.sighting = sighting;
}
