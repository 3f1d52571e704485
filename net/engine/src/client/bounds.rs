//! The objects around the local player, as moving balls, for cheap guesses about what may touch.

use crate::{
    api::NetId,
    sim::{Group, Mode, Object, Sim},
};
use fyrox::{
    core::algebra::Vector3,
    graph::SceneGraph,
    scene::{graph::Graph, mesh::Mesh},
};

/// The most objects that are looked at between two scans.
const SHORTLIST: usize = 64;
/// Things that are closer than this can touch soon, by speeding up or turning. In metres.
const MARGIN_METRES: f32 = 3.0;

/// An object as it probably is in the player's present.
#[derive(Clone, Copy)]
pub(super) struct Ball {
    pub(super) id: NetId,
    pub(super) centre: Vector3<f32>,
    pub(super) velocity: Vector3<f32>,
    pub(super) radius: f32,
}

impl Ball {
    pub(super) fn of(sim: &Sim, graph: &Graph, id: NetId) -> Option<Self> {
        let object = sim.objects.living(id)?;
        let (position, velocity) = (object.pose(graph).position, object.velocity(graph).linear);
        let age = if object.is_interpolated() {
            lag_seconds(sim)
        } else {
            0.0
        };
        let radius = object.schema().bodies.radius();
        Some(Self {
            id,
            centre: position + velocity * age,
            velocity,
            radius: radius.unwrap_or_else(|| mesh_radius(object, graph, position)),
        })
    }

    /// In metres; negative if they overlap.
    pub(super) fn gap(&self, other: &Self) -> f32 {
        (self.centre - other.centre).norm() - self.radius - other.radius
    }

    /// How fast the gap shrinks, in metres per second; zero if it grows.
    pub(super) fn closing_speed(&self, other: &Self) -> f32 {
        let way = (other.centre - self.centre).try_normalize(f32::EPSILON);
        way.map_or(0.0, |way| {
            way.dot(&(self.velocity - other.velocity)).max(0.0)
        })
    }

    /// Whether it goes along behind the other, at its level and at half its speed or more.
    pub(super) fn trails(&self, other: &Self) -> bool {
        let way = other.centre - self.centre;
        way.dot(&other.velocity) > 0.0
            && self.velocity.dot(&other.velocity) > other.velocity.norm_squared() / 2.0
            && way.y.abs() < self.radius.min(other.radius) / 2.0
    }

    /// The largest gap from which the two could touch within this many seconds.
    pub(super) fn reach(&self, other: &Self, seconds: f32) -> f32 {
        MARGIN_METRES + (self.velocity - other.velocity).norm() * seconds
    }
}

/// From the time of interpolated objects to the present.
pub(super) fn lag_seconds(sim: &Sim) -> f32 {
    let ticks = f64::from(sim.clock.tick().0) - sim.clock.view_time();
    (ticks as f32 * sim.clock.tick_seconds()).clamp(0.0, 1.0)
}

/// A collider that is not a primitive is made from a mesh, or is about as large as one.
fn mesh_radius(object: &Object, graph: &Graph, centre: Vector3<f32>) -> f32 {
    let nodes = object.nodes().iter();
    let meshes = nodes.filter_map(|node| graph.try_get_node(*node).ok());
    meshes
        .filter(|node| node.cast::<Mesh>().is_some())
        .map(|mesh| mesh.world_bounding_box())
        .filter(|bounds| bounds.is_valid())
        .map(|bounds| (bounds.center() - centre).norm() + bounds.half_extents().norm())
        .fold(0.0, f32::max)
}

/// The local player's objects that are simulated here and go about touching things. Shots do not count.
pub(super) fn own(sim: &Sim, graph: &Graph) -> Vec<Ball> {
    let counts = |object: &Object| {
        let schema = object.schema();
        let is_prop = schema.bodies.is_solid() && !schema.is_extrapolated();
        object.mode() != Mode::Remote && (schema.takes_input() || is_prop)
    };
    let player = sim.local.player().into_iter();
    player
        .flat_map(|player| sim.objects.controlled_by(player))
        .filter(|id| sim.objects.get(*id).is_some_and(counts))
        .filter_map(|id| Ball::of(sim, graph, id))
        .collect()
}

/// The objects that are nearest to any of `own`, those included. It looks at every one that can be
/// touched, so it is not for each tick.
pub(super) fn shortlist(sim: &Sim, graph: &Graph, own: &[Ball]) -> Vec<NetId> {
    if own.is_empty() {
        return Vec::new();
    }
    let mut gaps = Vec::new();
    for &id in sim.objects.group(Group::Touchable) {
        if let Some(ball) = Ball::of(sim, graph, id) {
            let gap = own
                .iter()
                .map(|own| own.gap(&ball))
                .fold(f32::MAX, f32::min);
            gaps.push((gap, id));
        }
    }
    if gaps.len() > SHORTLIST {
        gaps.select_nth_unstable_by(SHORTLIST, |a, b| a.0.total_cmp(&b.0));
        gaps.truncate(SHORTLIST);
    }
    gaps.into_iter().map(|(_, id)| id).collect()
}
