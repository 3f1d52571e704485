//! Finding the floor under an object, in 3D and 2D, by the world as it was after the last step.

use super::body;
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    graph::SceneGraph,
    scene::{
        dim2,
        graph::{Graph, physics::RayCastOptions},
        node::Node,
    },
};

/// The nearest solid collider along a ray that `counts`, and its distance. `like` is any body or
/// collider of the world to ask, and `way` is the ray's direction times its length.
pub(crate) fn first_solid(
    graph: &Graph,
    like: Handle<Node>,
    origin: Vector3<f32>,
    way: Vector3<f32>,
    counts: impl Fn(Handle<Node>) -> bool,
) -> Option<(Handle<Node>, f32)> {
    if !(origin.norm_squared() + way.norm_squared()).is_finite() {
        return None;
    }
    let like = graph.try_get_node(like).ok()?;
    let mut hits: Vec<(Handle<Node>, f32)> = Vec::new();
    if body::is_2d(like) || like.cast::<dim2::collider::Collider>().is_some() {
        let mut found: Vec<dim2::physics::Intersection> = Vec::new();
        let options = dim2::physics::RayCastOptions {
            ray_origin: origin.xy().into(),
            ray_direction: way.xy(),
            max_len: way.xy().norm(),
            groups: Default::default(),
            sort_results: false,
        };
        graph.physics2d.cast_ray(options, &mut found);
        hits.extend(found.iter().map(|hit| (hit.collider.to_base(), hit.toi)));
    } else {
        let mut found = Vec::new();
        let options = RayCastOptions {
            ray_origin: origin.into(),
            ray_direction: way,
            max_len: way.norm(),
            groups: Default::default(),
            sort_results: false,
        };
        graph.physics.cast_ray(options, &mut found);
        hits.extend(found.iter().map(|hit| (hit.collider.to_base(), hit.toi)));
    }
    hits.retain(|(collider, _)| {
        let node = graph.try_get_node(*collider).ok();
        node.and_then(body::is_sensor) == Some(false) && counts(*collider)
    });
    hits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))
}
