//! A character and what is around it, read from the scene in the terms of its motor.

use crate::{
    api::{NetId, Pose, walk},
    character::{Capsule, Obstacle, Solids, free_motion},
    physics::{
        body::{self, Velocity},
        collider_shapes::is_made_from_nodes,
        neighbours::{self, Neighbour},
    },
    sim::{Object, Sim, Stage},
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    scene::{collider::Collider, graph::Graph, node::Node, rigidbody::RigidBodyType},
};
use rapier3d::{geometry::Aabb, math::Vec3};

/// Where a character is in the world. It is upright there, whatever its parent is.
pub(super) struct Placement {
    pub(super) feet: Vec3,
    /// In radians.
    pub(super) heading: f32,
    pub(super) capsule: Capsule,
    /// From the root to the feet.
    offset: Vec3,
}

impl Placement {
    /// `None` if its pose is not finite.
    pub(super) fn of(object: &Object, graph: &Graph) -> Option<Self> {
        let (part, pose) = (object.schema().character()?, object.pose(graph));
        let offset = Vec3::Y * part.feet;
        pose.is_finite().then_some(Self {
            feet: Vec3::from(pose.position) + offset,
            heading: walk::heading(pose.rotation),
            capsule: part.capsule(object.walker()?.state.gait.crouching),
            offset,
        })
    }

    /// Leaves a character that has not moved alone, since the way into its parent's space rounds.
    pub(super) fn apply(&self, stage: &mut Stage, id: NetId) {
        const LEAST_DEGREES: f32 = 0.001;
        let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
        let Some(object) = sim.objects.get(id) else {
            return;
        };
        let (root, old) = (object.root(), object.pose(graph));
        let position = (self.feet - self.offset).into();
        let new = Pose::new(position, walk::look_rotation(self.heading, 0.0));
        let moved = Vec3::from(old.position) + self.offset != self.feet;
        if new.is_finite() && (moved || old.degrees_to(&new) > LEAST_DEGREES) {
            let local = new.relative_to_parent(graph, root);
            sim.physics.place(graph, root, local);
        }
    }
}

/// Some of the colliders near a character.
pub(super) struct Surroundings {
    pub(super) solids: Solids,
    /// One for each of the solids' obstacles.
    pub(super) neighbours: Vec<Neighbour>,
}

impl Surroundings {
    /// What a character walks among, and the sensors there.
    pub(super) fn for_walking(stage: &mut Stage, id: NetId, region: Aabb) -> [Self; 2] {
        let (solid, sensors) = find(stage, id, region).into_iter().partition(|it| it.solid);
        [solid, sensors].map(|neighbours| Self::new(stage, id, region, neighbours))
    }

    /// What can hold a rider back. Other riders cannot, since they are about to be carried too.
    pub(super) fn for_carrying(
        stage: &mut Stage,
        id: NetId,
        region: Aabb,
        platform: Handle<Node>,
    ) -> Self {
        let mut found = find(stage, id, region);
        found.retain(|it| it.solid && it.body != platform && !is_character(stage, it.body));
        Self::new(stage, id, region, found)
    }

    fn new(stage: &mut Stage, id: NetId, region: Aabb, mut neighbours: Vec<Neighbour>) -> Self {
        let (sim, graph) = (&mut *stage.sim, &stage.scene.graph);
        let walker = sim.objects.get(id).and_then(Object::walker);
        let ride = walker.and_then(|it| it.state.ride).unwrap_or_default();
        let mut solids = Solids::new(region);
        neighbours.retain(|neighbour| {
            let shapes = sim.physics.shapes();
            let Some(shape) = shapes.get(graph, neighbour.collider) else {
                return false;
            };
            let mass = neighbours::loose_mass(graph, shapes, neighbour.body);
            let velocity = point_velocity(sim, graph, neighbour.body, region.center());
            // A platform that is moved by its transform has no velocity, and nor has a wall of it.
            let is_moving = velocity != Vec3::ZERO || mass.is_some();
            let velocity = velocity - Vec3::from(ride.velocity) * f32::from(is_moving);
            solids.add(&shape, neighbour.pose(graph), Obstacle { velocity, mass });
            true
        });
        Self { solids, neighbours }
    }
}

/// The colliders of other things that a character's capsule may meet in a region.
fn find(stage: &Stage, id: NetId, region: Aabb) -> Vec<Neighbour> {
    let (objects, graph) = (&stage.sim.objects, &stage.scene.graph);
    let capsule = objects.get(id).and_then(Object::capsule_node);
    let mut found = neighbours::around(graph, capsule.unwrap_or_default(), region);
    found.retain(|neighbour| objects.at_node(graph, neighbour.body) != Some(id));
    found
}

fn is_character(stage: &Stage, node: Handle<Node>) -> bool {
    let objects = &stage.sim.objects;
    let id = objects.at_node(&stage.scene.graph, node);
    id.and_then(|id| objects.get(id)?.walker()).is_some()
}

/// Also where the body is not simulated.
pub(super) fn body_velocity(sim: &Sim, graph: &Graph, body: Handle<Node>) -> Velocity {
    let observed = sim.objects.at_node(graph, body).and_then(|id| {
        let object = sim.objects.get(id)?;
        let node = object.nodes().iter().position(|node| *node == body)?;
        Some(object.node_velocity(graph, node))
    });
    observed.unwrap_or_else(|| body::velocity(&graph[body]))
}

pub(super) fn point_velocity(sim: &Sim, graph: &Graph, body: Handle<Node>, point: Vec3) -> Vec3 {
    let velocity = body_velocity(sim, graph, body);
    let arm = Vector3::from(point) - Pose::world(graph, body).position;
    (velocity.linear + velocity.angular.cross(&arm)).into()
}

/// How much of a motion from a character's eyes keeps a camera out of the walls.
pub(crate) fn room_for_camera(
    stage: &mut Stage,
    id: NetId,
    eyes: Vector3<f32>,
    motion: Vector3<f32>,
) -> Vector3<f32> {
    /// It keeps the near plane out too.
    const BALL: Capsule = Capsule {
        radius: 0.12,
        height: 0.24,
    };
    let (from, motion) = (Vec3::from(eyes) - Vec3::Y * BALL.radius, Vec3::from(motion));
    let ends = [eyes.into(), Vec3::from(eyes) + motion];
    let region = Aabb::from_points(ends).add_half_extents(Vec3::splat(BALL.height));
    let mut found = find(stage, id, region);
    let graph = &stage.scene.graph;
    // During a frame, a moving body's mesh is where it is drawn, and would give a wrong shape.
    let has_shape = |it: &Neighbour| {
        let shape = graph[it.collider].cast().map(Collider::shape);
        body::body_type(&graph[it.body]) == Some(RigidBodyType::Static)
            || !shape.is_some_and(is_made_from_nodes)
    };
    found.retain(|it| it.solid && has_shape(it) && !is_character(stage, it.body));
    let around = Surroundings::new(stage, id, region, found);
    free_motion(&around.solids, BALL, from, motion).into()
}
