//! Two inert colliders in each physics world, to keep it clear of a crash in parry 0.26.
//!
//! Its bounding volume tree is corrupted when removals take it from three or more colliders to
//! exactly one in a single step (<https://github.com/dimforge/parry/pull/409>), and a later step
//! panics. Despawns do that in any level without scenery. With these, there are never fewer than two.

use fyrox::scene::{
    base::BaseBuilder,
    collider::{BitMask, ColliderBuilder, InteractionGroups},
    dim2,
    graph::Graph,
    node::Node,
    rigidbody::{RigidBodyBuilder, RigidBodyType},
};
use fyrox::{core::pool::Handle, graph::SceneGraph};

/// Returns the static 3D and 2D bodies that hold them.
pub(super) fn add(graph: &mut Graph) -> [Handle<Node>; 2] {
    let base = || BaseBuilder::new().with_name("NetworkBallast");
    // In no group, so that neither contacts nor queries find them.
    let groups = InteractionGroups::new(BitMask(0), BitMask(0));
    let body = RigidBodyBuilder::new(base())
        .with_body_type(RigidBodyType::Static)
        .build(graph);
    let body_2d = dim2::rigidbody::RigidBodyBuilder::new(base())
        .with_body_type(RigidBodyType::Static)
        .build(graph);
    for _ in 0..2 {
        let collider = ColliderBuilder::new(base())
            .with_sensor(true)
            .with_collision_groups(groups)
            .build(graph);
        graph.link_nodes(collider, body);
        let collider = dim2::collider::ColliderBuilder::new(base())
            .with_sensor(true)
            .with_collision_groups(groups)
            .build(graph);
        graph.link_nodes(collider, body_2d);
    }
    [body.to_base(), body_2d.to_base()]
}
