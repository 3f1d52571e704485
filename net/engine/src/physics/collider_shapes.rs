//! The shapes that rapier has for 3D colliders. Fyrox does not lend them, so they are made again.

use super::frame::Frame;
use fyrox::{
    core::{
        algebra::{Point3, Vector2},
        pool::Handle,
    },
    fxhash::FxHashMap,
    graph::SceneGraph,
    scene::{
        collider::{Collider, ColliderShape, GeometrySource},
        graph::Graph,
        mesh::{
            Mesh,
            buffer::{VertexAttributeUsage, VertexReadTrait},
        },
        node::Node,
        terrain::{Chunk, Terrain},
    },
};
use rapier3d::{
    geometry::{Array2, HeightField, HeightFieldCellStatus, SharedShape},
    math::Vec3,
};

/// Keeps the shapes that are made from meshes and terrains, from when they are first asked for.
#[derive(Default)]
pub(crate) struct ColliderShapes(FxHashMap<Handle<Node>, (ColliderShape, Option<SharedShape>)>);

impl ColliderShapes {
    /// In the collider's own space. A polyhedron is the triangles of its mesh.
    pub(crate) fn get(&mut self, graph: &Graph, handle: Handle<Node>) -> Option<SharedShape> {
        let shape = graph.try_get_node(handle).ok()?.cast::<Collider>()?.shape();
        if !is_made_from_nodes(shape) {
            return make(graph, handle, shape);
        }
        if self.0.get(&handle).is_none_or(|(known, _)| known != shape) {
            self.0.retain(|other, _| graph.is_valid_handle(*other));
            let made = make(graph, handle, shape);
            self.0.insert(handle, (shape.clone(), made));
        }
        self.0[&handle].1.clone()
    }
}

pub(crate) fn is_made_from_nodes(shape: &ColliderShape) -> bool {
    use ColliderShape::{Heightfield, Polyhedron, Trimesh};
    matches!(shape, Trimesh(_) | Polyhedron(_) | Heightfield(_))
}

fn make(graph: &Graph, collider: Handle<Node>, shape: &ColliderShape) -> Option<SharedShape> {
    match shape {
        ColliderShape::Trimesh(mesh) => triangles(graph, collider, &mesh.sources),
        ColliderShape::Polyhedron(solid) => triangles(graph, collider, &[solid.geometry_source]),
        ColliderShape::Heightfield(field) => {
            height_field(graph.try_get_node(field.geometry_source.0).ok()?.cast()?)
        }
        ColliderShape::Segment(line) => {
            Some(SharedShape::segment(line.begin.into(), line.end.into()))
        }
        ColliderShape::Triangle(it) => {
            Some(SharedShape::triangle(it.a.into(), it.b.into(), it.c.into()))
        }
        _ => super::sweep::parry_shape(shape, None),
    }
}

fn triangles(
    graph: &Graph,
    collider: Handle<Node>,
    sources: &[GeometrySource],
) -> Option<SharedShape> {
    let to_collider = graph.isometric_global_transform(collider).try_inverse()?;
    let (mut vertices, mut triangles) = (Vec::<Vec3>::new(), Vec::new());
    for source in sources {
        let Some(mesh) = graph
            .try_get_node(source.0)
            .ok()
            .and_then(Node::cast::<Mesh>)
        else {
            continue;
        };
        let matrix = to_collider * Frame::of(graph, source.0).matrix();
        for surface in mesh.surfaces() {
            let data = surface.data_ref().data_ref();
            let Some(data) = data.as_loaded_ref() else {
                continue;
            };
            let first = vertices.len() as u32;
            for vertex in data.vertex_buffer.iter() {
                let position = vertex.read_3_f32(VertexAttributeUsage::Position).ok()?;
                vertices.push(
                    matrix
                        .transform_point(&Point3::from(position))
                        .coords
                        .into(),
                );
            }
            let is_sound = |index: &u32| {
                let vertex = vertices.get(*index as usize);
                vertex.is_some_and(|vertex| vertex.is_finite())
            };
            let corners = data.geometry_buffer.iter();
            let corners = corners.map(|it| it.0.map(|index| index.saturating_add(first)));
            triangles.extend(corners.filter(|corners| corners.iter().all(is_sound)));
        }
    }
    SharedShape::trimesh(vertices, triangles).ok()
}

/// One grid over all of a terrain's chunks, centred on its collider.
fn height_field(terrain: &Terrain) -> Option<SharedShape> {
    let places = || terrain.chunks_ref().iter().map(Chunk::grid_position);
    let first = places().reduce(|a, b| a.inf(&b))?;
    let chunks = (places().reduce(|a, b| a.sup(&b))? - first).add_scalar(1);
    // A chunk's height map has a margin on each side, and one more point than it has cells.
    let cells = terrain.height_map_size().map(|size| size as i32 - 3);
    if cells.min() < 1 {
        return None;
    }
    let grid = |size: Vector2<i32>| {
        (0..size.x).flat_map(move |x| (0..size.y).map(move |z| Vector2::new(x, z)))
    };
    let all_cells = chunks.component_mul(&cells);
    let mut heights = Array2::zeros(all_cells.y as usize + 1, all_cells.x as usize + 1);
    for chunk in terrain.chunks_ref() {
        let corner = (chunk.grid_position() - first).component_mul(&cells);
        let data = chunk.height_data();
        for point in grid(cells.add_scalar(1)) {
            let at = (corner + point).map(|index| index as usize);
            heights[(at.y, at.x)] = data.get(point)?;
        }
    }
    let size = terrain.chunk_size().component_mul(&chunks.cast());
    let scale = Vec3::from(**terrain.local_transform().scale());
    let mut field = HeightField::new(heights, Vec3::new(size.x, 1.0, size.y) * scale);
    if terrain.holes_enabled() {
        let corner = first.component_mul(&cells);
        let is_hole = |cell: &_| {
            terrain
                .get_hole_mask(corner + cell)
                .is_some_and(|it| it < 128)
        };
        for cell in grid(all_cells).filter(is_hole) {
            let removed = HeightFieldCellStatus::CELL_REMOVED;
            field.set_cell_status(cell.y as usize, cell.x as usize, removed);
        }
    }
    Some(SharedShape::new(field))
}
