//! Finds what a cast meets.
//!
//! The index of objects and the physics world each name what lies roughly in the way. Each primitive
//! collider among that is then tested at the pose that the shooter's [`Vantage`] gives, so nothing in
//! the scene has to move. Only physics can test a mesh, which is therefore taken where it is.

use super::{object::Object, stage::Sim, targets, vantage::Vantage};
use crate::{
    api::{Cast, Hit, NetId, Pose},
    physics::{
        queries::{self, Target},
        sweep::{Impact, Sweep},
        world_query,
    },
};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// In metres. A client also states where it drew what it missed by this little, which might be in the
/// way on the server.
const NEAR_MISS: f32 = 1.0;

/// Everything that the cast meets, nearest first. `predicting` says that this is a client's first run
/// of a tick, which the server will run too.
pub(crate) fn hits(
    sim: &Sim,
    graph: &Graph,
    cast: &Cast,
    shooter: NetId,
    predicting: bool,
) -> Vec<Hit> {
    let vantage = Vantage::new(sim, graph, cast, shooter, predicting);
    let shift = vantage.shift_of_start();
    let Some(sweep) = Sweep::new(cast, shift) else {
        return Vec::new();
    };
    let mut search = Search::new(graph, cast, &sweep);
    let is_wanted = |id: NetId| id != shooter && !cast.ignored_objects.contains(&id);
    let mut ids = sim.targets.along(&sweep);
    ids.extend(vantage.sighted());
    for collider in world_query::colliders_along(graph, &sweep) {
        match sim.objects.at_node(graph, collider) {
            None => search.meet_scenery(collider),
            Some(id) if is_wanted(id) => {
                ids.push(id);
                if sim
                    .objects
                    .living(id)
                    .is_some_and(|it| !search.uses_hitboxes(it))
                {
                    search.meet_if_mesh(collider);
                }
            }
            Some(_) => {}
        }
    }
    ids.sort_unstable();
    ids.dedup();
    let mut nearest = Vec::new();
    for id in ids.into_iter().filter(|id| is_wanted(*id)) {
        if let Some(object) = sim.objects.living(id) {
            nearest.extend(search.meet_object(&vantage, id, object).map(|it| (it, id)));
        }
    }
    nearest.sort_by(|(a, _), (b, _)| a.order(b));
    for (approach, id) in nearest {
        vantage.note_sighting(id, approach.place);
    }
    let origin = (shift * cast.start).position;
    let hit = |(collider, impact): (Handle<Node>, Impact)| Hit {
        object: sim.objects.at_node(graph, collider),
        collider,
        distance: impact.distance,
        point: origin + sweep.direction() * impact.distance,
        normal: impact.normal,
    };
    search.finish().into_iter().map(hit).collect()
}

/// In metres, to the first collider that is part of no object.
pub(super) fn distance_to_scenery(sim: &Sim, graph: &Graph, cast: &Cast) -> Option<f32> {
    let sweep = Sweep::new(cast, Pose::default())?;
    let mut search = Search::new(graph, cast, &sweep);
    for collider in world_query::colliders_along(graph, &sweep) {
        if sim.objects.at_node(graph, collider).is_none() {
            search.meet_scenery(collider);
        }
    }
    search.finish().first().map(|(_, impact)| impact.distance)
}

/// How near a cast came to one of an object's shapes.
struct Approach {
    place: usize,
    missed: bool,
    /// Along the cast to a hit, or else beside it.
    metres: f32,
}

impl Approach {
    /// Hits first, and the nearer first.
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        (self.missed.cmp(&other.missed)).then(self.metres.total_cmp(&other.metres))
    }
}

struct Search<'a> {
    graph: &'a Graph,
    cast: &'a Cast,
    sweep: &'a Sweep,
    impacts: Vec<(Handle<Node>, Impact)>,
    meshes: Vec<Handle<Node>>,
}

impl<'a> Search<'a> {
    fn new(graph: &'a Graph, cast: &'a Cast, sweep: &'a Sweep) -> Self {
        Self {
            graph,
            cast,
            sweep,
            impacts: Vec::new(),
            meshes: Vec::new(),
        }
    }

    fn uses_hitboxes(&self, object: &Object) -> bool {
        self.cast.meets_hitboxes && !object.schema().bodies.hitboxes().is_empty()
    }

    /// The collider, unless the cast's dimension, layers or ignored nodes rule it out.
    fn target(&self, collider: Handle<Node>) -> Option<Target> {
        let target = Target::of(self.graph, collider, self.cast.is_2d)?;
        let layers = self.cast.layers;
        if layers.is_some_and(|mask| mask & target.groups.memberships.0 == 0) {
            return None;
        }
        let mut handle = collider;
        while let Ok(node) = self.graph.try_get_node(handle) {
            if self.cast.ignored_nodes.contains(&handle) {
                return None;
            }
            handle = node.parent();
        }
        Some(target)
    }

    fn meet_scenery(&mut self, collider: Handle<Node>) {
        let Some(target) = self.target(collider).filter(|target| !target.is_sensor) else {
            return;
        };
        // As Fyrox's own rays do, a ray passes through scenery that can collide with nothing.
        let is_inert = target.groups.memberships.0 == 0 || target.groups.filter.0 == 0;
        if is_inert && self.cast.shape.is_none() {
            return;
        }
        let Some(shape) = target.shape else {
            return self.meshes.push(collider);
        };
        let pose = queries::collider_pose(self.graph, collider);
        if let Some(impact) = self.sweep.impact(&shape, pose) {
            self.impacts.push((collider, impact));
        }
    }

    fn meet_if_mesh(&mut self, collider: Handle<Node>) {
        let target = self.target(collider);
        if target.is_some_and(|target| !target.is_sensor && target.shape.is_none()) {
            self.meshes.push(collider);
        }
    }

    /// Tests the object's primitives. Returns the one that was hit first, or else nearly hit.
    fn meet_object(&mut self, vantage: &Vantage, id: NetId, object: &Object) -> Option<Approach> {
        let solids = object.schema().bodies.colliders().len();
        let uses_hitboxes = self.uses_hitboxes(object);
        let correction = vantage.correction(id, object);
        let mut approaches = Vec::new();
        for (place, collider) in targets::nodes(object).enumerate() {
            if (place >= solids) != uses_hitboxes {
                continue;
            }
            let target = self.target(collider);
            let target = target.filter(|target| uses_hitboxes || !target.is_sensor);
            let Some(shape) = target.and_then(|target| target.shape) else {
                continue;
            };
            let pose = correction.apply(place, vantage.pose(id, object, place));
            let (missed, metres) = match self.sweep.impact(&shape, pose) {
                Some(impact) => {
                    self.impacts.push((collider, impact));
                    (false, impact.distance)
                }
                None => (true, self.sweep.gap_to(&shape, pose)),
            };
            if !missed || metres < NEAR_MISS {
                approaches.push(Approach {
                    place,
                    missed,
                    metres,
                });
            }
        }
        approaches.into_iter().min_by(Approach::order)
    }

    /// Nearest first. Of those as near, scenery comes first, and objects in the order of their ids.
    fn finish(mut self) -> Vec<(Handle<Node>, Impact)> {
        let mut impacts = world_query::impacts(self.graph, self.sweep, &self.meshes);
        impacts.append(&mut self.impacts);
        impacts.sort_by(|(_, a), (_, b)| a.distance.total_cmp(&b.distance));
        impacts
    }
}
