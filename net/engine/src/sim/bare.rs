//! Objects without their looks, for a dedicated server.
//!
//! A node that is only seen or heard becomes a pivot. It keeps its handle, name, transform, scripts and
//! children, so whatever finds or moves it still does.

use fyrox::{
    asset::untyped::ResourceKind,
    core::{TypeUuidProvider, pool::Handle, uuid::Uuid},
    fxhash::FxHashSet,
    graph::{NodeMapping, SceneGraph},
    resource::model::{Model, ModelResource},
    scene::{
        animation::AnimationPlayer,
        base::{Base, BaseBuilder},
        collider::{Collider, ColliderShape},
        decal::Decal,
        dim2::rectangle::Rectangle,
        graph::Graph,
        light::{directional::DirectionalLight, point::PointLight, spot::SpotLight},
        mesh::Mesh,
        node::Node,
        particle_system::ParticleSystem,
        pivot::PivotBuilder,
        sound::Sound,
        sprite::Sprite,
    },
};

/// Whether a node of this kind is only seen or heard.
pub(crate) fn is_looks(node: &Node) -> bool {
    let kinds = [
        Mesh::type_uuid(),
        Decal::type_uuid(),
        DirectionalLight::type_uuid(),
        ParticleSystem::type_uuid(),
        PointLight::type_uuid(),
        Rectangle::type_uuid(),
        Sound::type_uuid(),
        SpotLight::type_uuid(),
        Sprite::type_uuid(),
    ];
    kinds.contains(&node.id())
}

/// Makes those of `nodes` bare that nothing in the graph needs as they are.
pub(super) fn strip(graph: &mut Graph, nodes: impl IntoIterator<Item = Handle<Node>>) {
    let needed: FxHashSet<_> = graph.linear_iter().flat_map(needs).collect();
    for handle in nodes {
        let node = &mut graph[handle];
        let removes_itself = node.cast::<Sound>().is_some_and(Sound::is_play_once);
        if is_looks(node) && !removes_itself && !needed.contains(&handle) {
            let mut pivot = PivotBuilder::new(BaseBuilder::new()).build_node();
            std::mem::swap::<Base>(node, &mut pivot);
            *node = pivot;
        }
    }
}

/// The meshes that a collider takes its shape from, or the nodes whose properties an animation may set.
fn needs(node: &Node) -> Vec<Handle<Node>> {
    if let Some(player) = node.cast::<AnimationPlayer>() {
        let clips = player.animations().iter();
        let bindings = clips.flat_map(|clip| clip.track_bindings().values());
        return bindings.map(|binding| binding.target()).collect();
    }
    match node.cast::<Collider>().map(Collider::shape) {
        Some(ColliderShape::Trimesh(shape)) => shape.sources.iter().map(|it| it.0).collect(),
        Some(ColliderShape::Polyhedron(shape)) => vec![shape.geometry_source.0],
        _ => Vec::new(),
    }
}

/// A bare copy of a prefab, to instantiate in its place.
pub(super) fn prefab(original: &ModelResource) -> ModelResource {
    let mut scene = original.data_ref().get_scene().clone();
    let nodes: Vec<_> = scene.graph.pair_iter().map(|(handle, _)| handle).collect();
    strip(&mut scene.graph, nodes);
    let model = Model::new(NodeMapping::UseHandles, scene);
    ModelResource::new_ok(Uuid::new_v4(), ResourceKind::Embedded, model)
}
