//! The colours that tell players apart.

use fyrox::{
    core::{color::Color, pool::Handle},
    graph::SceneGraph,
    material::MaterialResourceExtension,
    scene::{graph::Graph, mesh::Mesh, node::Node},
};
use fyrox_naia::PlayerId;

const COLORS: [Color; 8] = [
    Color::opaque(255, 84, 72),
    Color::opaque(72, 156, 255),
    Color::opaque(255, 214, 64),
    Color::opaque(96, 224, 112),
    Color::opaque(204, 120, 255),
    Color::opaque(255, 150, 48),
    Color::opaque(72, 226, 220),
    Color::opaque(255, 140, 196),
];

/// A player's colour, the same on every peer. There are eight, so larger matches repeat them.
pub fn player_color(player: PlayerId) -> Color {
    COLORS[player.0 as usize % COLORS.len()]
}

/// Colours a mesh's first surface. It gets a material of its own, so call this once, not each frame.
pub fn tint(graph: &mut Graph, mesh: Handle<Node>, color: Color) {
    if let Ok(mesh) = graph.try_get_mut_of_type::<Mesh>(mesh)
        && let Some(surface) = mesh.surfaces_mut().first_mut()
        && surface.material().is_ok()
    {
        let material = surface.material().deep_copy_as_embedded();
        material.data_ref().set_property("diffuseColor", color);
        surface.set_material(material);
    }
}
