//! What casts can meet of an object, and roughly where each object is.
//!
//! An object's *poses* are those of its colliders, then of its hitboxes, and last its own. Histories,
//! pictures and sightings all count them so.

use super::{object::Object, stage::Sim};
use crate::{
    api::{NetId, Pose},
    physics::{
        ball_index::{Ball, BallIndex},
        queries,
        sweep::Sweep,
    },
};
use fyrox::{
    core::pool::Handle,
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::cell::RefCell;

/// In metres: how far a script may move an object in a tick, and still have it found in that tick.
const MARGIN: f32 = 1.0;

/// The object's colliders, then its hitboxes.
pub(super) fn nodes(object: &Object) -> impl Iterator<Item = Handle<Node>> {
    let bodies = &object.schema().bodies;
    let colliders = bodies.colliders().iter().map(|collider| &collider.node);
    let all = colliders.chain(bodies.hitboxes());
    all.map(|node| object.nodes()[*node])
}

/// The place of the object's own pose among its poses.
pub(super) fn own_place(object: &Object) -> usize {
    let bodies = &object.schema().bodies;
    bodies.colliders().len() + bodies.hitboxes().len()
}

/// One of the object's poses, as it is simulated now.
pub(super) fn pose(object: &Object, graph: &Graph, place: usize) -> Pose {
    match nodes(object).nth(place) {
        Some(node) => queries::collider_pose(graph, node),
        None => object.pose(graph),
    }
}

/// The pose and the radius of each collider and hitbox, as they are simulated now.
pub(super) fn shapes(object: &Object, graph: &Graph) -> impl Iterator<Item = (Pose, f32)> {
    nodes(object).map(|handle| {
        let node = graph.try_get_node(handle).ok();
        let radius = node.and_then(queries::collider_radius);
        (queries::collider_pose(graph, handle), radius.unwrap_or(0.0))
    })
}

/// For each object, a ball that holds it wherever a cast may look for it. Physics knows where the
/// solid colliders were at its last step, so an object that rests on a client needs no new ball.
#[derive(Default)]
pub(crate) struct Targets {
    /// Searching may rebuild it, and casts take their context by shared reference.
    index: RefCell<BallIndex>,
    /// For each carried object, where its outermost carrier was when it was last placed.
    seats: FxHashMap<NetId, Pose>,
}

impl Targets {
    /// Notes where an object is now, and allows for its travel in this many seconds.
    pub(super) fn locate(&mut self, id: NetId, object: &Object, graph: &Graph, seconds: f32) {
        let mut shapes = shapes(object, graph);
        let Some((first, radius)) = shapes.next() else {
            return;
        };
        let centre = first.position;
        let reaches = shapes.map(|(pose, radius)| (pose.position - centre).norm() + radius);
        let radius = reaches.fold(radius, f32::max);
        let travel = object.velocity(graph).linear.norm() * seconds;
        self.set(id, Ball { centre, radius }, travel);
    }

    pub(super) fn set(&mut self, id: NetId, mut ball: Ball, travel: f32) {
        ball.radius += travel;
        self.index.get_mut().set(id, ball);
    }

    fn forget(&mut self, id: NetId) {
        self.index.get_mut().remove(id);
        self.seats.remove(&id);
    }

    pub(super) fn seat_of(&self, id: NetId) -> Option<Pose> {
        self.seats.get(&id).copied()
    }

    pub(super) fn along(&self, sweep: &Sweep) -> Vec<NetId> {
        self.index.borrow_mut().along(sweep, MARGIN)
    }
}

/// Notes that a carried object has just been placed.
pub(super) fn note_seated(sim: &mut Sim, graph: &Graph, id: NetId) {
    let base = sim.attachments.carriers(id).last();
    if let Some(base) = base.and_then(|base| sim.objects.get(base)) {
        sim.targets.seats.insert(id, base.pose(graph));
    }
}

/// An object is new or has jumped, so casts meet it where it is, whatever a player saw.
pub(super) fn restart(sim: &mut Sim, graph: &Graph, id: NetId) {
    sim.rewind.forget(id);
    sim.sight.forget(id);
    if let Some(object) = sim.objects.get(id) {
        sim.targets
            .locate(id, object, graph, sim.clock.tick_seconds());
    }
}

pub(super) fn forget(sim: &mut Sim, id: NetId) {
    sim.rewind.forget(id);
    sim.sight.forget(id);
    sim.targets.forget(id);
}
