//! Draws what stands on a platform relative to it, where the two are drawn at different times.
//!
//! A rider is moved by as much as its platform moves from the rider's time to the platform's own.
//! Nothing is sent for this: after each tick, a ray looks for the floor under the rider, in the
//! platform's space as that was at the rider's time.

use super::{bounds::Ball, obstacles::Obstacles, paths::Paths, slides::Slides};
use crate::{
    api::{NetId, Pose},
    physics::{queries, support},
    sim::{Mode, Object, Sim, Stage, motion},
    view::Offset,
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};
use std::collections::BTreeMap;

/// An object whose lowest point is this near a platform stands on it, in metres.
const STANDING_METRES: f32 = 0.25;
/// A rider that jumps stays one, up to this height and for this long.
const JUMP_METRES: f32 = 3.0;
const JUMP_SECONDS: f32 = 1.5;
/// Drawn times that are closer than this many ticks count as one.
const SAME_TIME: f64 = 0.1;

/// A platform, and the body of it that is stood on.
type Floor = (NetId, Handle<Node>);

#[derive(Default)]
struct Ride {
    floor: Option<Floor>,
    airborne_seconds: f32,
    /// The floor that it was last drawn on, and how that moved its picture, in the world.
    drawn_on: Option<Floor>,
    shift: Pose,
    /// What is left of the difference that its last change of floor made.
    error: Offset,
}

#[derive(Default)]
pub(super) struct Riders(BTreeMap<NetId, Ride>);

/// What the search for floors looks at, right after a step.
pub(super) struct Survey<'a> {
    pub(super) sim: &'a Sim,
    pub(super) graph: &'a Graph,
    pub(super) paths: Paths<'a>,
    pub(super) slides: &'a Slides,
    pub(super) obstacles: &'a Obstacles,
}

/// An object that may ride or be ridden.
struct Solid<'a> {
    ball: Ball,
    object: &'a Object,
    /// The times at which it is drawn and at which physics has it, in ticks.
    drawn: f64,
    stepped: f64,
}

impl Riders {
    /// Finds what each of these objects stands on.
    pub(super) fn find(&mut self, survey: &Survey, ids: &[NetId]) {
        let solids: Vec<_> = ids.iter().filter_map(|id| survey.solid(*id)).collect();
        let seconds = survey.sim.clock.tick_seconds();
        let mut floors = BTreeMap::new();
        for rider in &solids {
            let ride = self.0.get(&rider.ball.id);
            let platforms = solids.iter().filter(|platform| {
                let is_shifted = self.0.contains_key(&platform.ball.id);
                (is_shifted || (rider.drawn - platform.drawn).abs() > SAME_TIME)
                    && survey.may_ride(rider, platform)
            });
            let heights = platforms.filter_map(|platform| survey.height_over(rider, platform));
            let Some((floor, height)) = heights.min_by(|a, b| a.1.total_cmp(&b.1)) else {
                continue;
            };
            if height < STANDING_METRES {
                floors.insert(rider.ball.id, (floor, 0.0));
            } else if let Some(ride) = ride
                && ride.floor == Some(floor)
                && ride.airborne_seconds < JUMP_SECONDS
            {
                floors.insert(rider.ball.id, (floor, ride.airborne_seconds + seconds));
            }
        }
        self.0.retain(|id, ride| {
            ride.floor = None;
            survey.sim.objects.get(*id).is_some()
                && (ride.drawn_on.is_some() || !ride.error.is_zero())
        });
        for (id, (floor, airborne_seconds)) in floors {
            let ride = self.0.entry(id).or_default();
            (ride.floor, ride.airborne_seconds) = (Some(floor), airborne_seconds);
        }
    }

    /// Call it with the platforms and the riders drawn at their own times.
    pub(super) fn draw(&mut self, stage: &mut Stage, paths: Paths, slides: &Slides) {
        // A platform that rides another is shifted before its own riders.
        let platform_of = |id: &NetId| Some(self.0.get(id)?.floor?.0);
        let mut ids: Vec<_> = self.0.keys().copied().collect();
        let most = ids.len();
        ids.sort_by_cached_key(|id| {
            std::iter::successors(Some(*id), platform_of)
                .take(most)
                .count()
        });
        for id in ids {
            let (sim, graph) = (&*stage.sim, &stage.scene.graph);
            let object = sim.objects.get(id).filter(|object| !object.is_carried());
            let (Some(object), Some(ride)) = (object, self.0.get_mut(&id)) else {
                self.0.remove(&id);
                continue;
            };
            let shift = ride.floor.and_then(|(platform, body)| {
                let then = paths.sample(sim, graph, platform, slides.drawn_time(id, object))?;
                let then = then.world_pose(sim.objects.get(platform)?, graph, body);
                Some(sim.smoothing.drawn_pose(graph, body) * then.inverse())
            });
            let (floor, shift) = (shift.and(ride.floor), shift.unwrap_or_default());
            let own = motion::drawn_pose(sim, graph, object);
            if ride.drawn_on != floor {
                ride.error.absorb(&(ride.shift * own), &(shift * own));
            }
            (ride.drawn_on, ride.shift) = (floor, shift);
            ride.error.fade(sim.clock.frame_seconds());
            let drawn = ride.error.applied_to(shift * own);
            motion::shift_picture(stage, id, drawn * own.inverse());
        }
    }
}

impl<'a> Survey<'a> {
    fn solid(&self, id: NetId) -> Option<Solid<'a>> {
        let object = self.sim.objects.living(id)?;
        if !object.schema().bodies.is_solid() || object.is_carried() {
            return None;
        }
        let in_present = !object.is_interpolated() || self.obstacles.is_foreseen(id) == Some(true);
        Some(Solid {
            ball: Ball::of(self.sim, self.graph, id)?,
            object,
            drawn: self.slides.drawn_time(id, object),
            stepped: if in_present {
                self.sim.clock.tick().0.into()
            } else {
                self.sim.clock.view_time()
            },
        })
    }

    fn may_ride(&self, rider: &Solid, platform: &Solid) -> bool {
        // A simulated rider that meets its platform where that is shown is on it already.
        let is_met_as_shown = rider.object.mode() != Mode::Remote
            && self.obstacles.is_foreseen(platform.ball.id) == Some(false);
        rider.ball.id != platform.ball.id
            && !is_met_as_shown
            && rider.ball.gap(&platform.ball) < JUMP_METRES
    }

    /// The platform's body under the rider, and the height of the rider's lowest point over it.
    fn height_over(&self, rider: &Solid, platform: &Solid) -> Option<(Floor, f32)> {
        let (graph, id) = (self.graph, platform.ball.id);
        let then = self.paths.sample(self.sim, graph, id, rider.stepped)?;
        let mut start = rider.object.pose(graph).position;
        start.y = lowest_point(graph, rider)? + STANDING_METRES;
        let body_of = |collider| {
            graph
                .try_get_node(collider)
                .map(|it| it.parent())
                .unwrap_or_default()
        };
        let mut bodies: Vec<_> = colliders(platform.object).map(body_of).collect();
        bodies.dedup();
        let heights = bodies.into_iter().filter_map(|body| {
            let to_step =
                Pose::world(graph, body) * then.world_pose(platform.object, graph, body).inverse();
            let origin = (to_step * Pose::from(start)).position;
            let down = to_step.rotation * Vector3::y() * -JUMP_METRES;
            let (_, distance) =
                support::first_solid(graph, body, origin, down, |it| body_of(it) == body)?;
            // From inside, as from beside a wall that has moved, a ray hits at once.
            (distance > 0.0).then_some(((id, body), distance - STANDING_METRES))
        });
        heights.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

fn colliders(object: &Object) -> impl Iterator<Item = Handle<Node>> {
    let colliders = object.schema().bodies.colliders().iter();
    colliders.map(|collider| object.nodes()[collider.node])
}

/// The height in the world of the lowest underside among an object's solid colliders.
fn lowest_point(graph: &Graph, solid: &Solid) -> Option<f32> {
    /// Fyrox's ray can miss a capsule along its very axis.
    const ASIDE: Vector3<f32> = Vector3::new(0.003, 0.0, 0.0);
    let up = Vector3::y() * (2.0 * solid.ball.radius + STANDING_METRES);
    let undersides = colliders(solid.object).filter_map(|collider| {
        let below = queries::collider_pose(graph, collider).position + ASIDE - up;
        let (_, distance) = support::first_solid(graph, collider, below, up, |it| it == collider)?;
        Some(below.y + distance)
    });
    undersides.min_by(f32::total_cmp)
}
