//! A number for what a scene file contributes to the simulation, so that peers can tell which of
//! their files differ in more than looks.
//!
//! It covers bodies, colliders, joints, spawn points, identities and the settings of the game's
//! network scripts, each with its place in the scene. Names, the order of nodes, and all other nodes
//! are left out. Values are taken as saved, since arithmetic could round differently elsewhere.

use super::catalog::Catalog;
use crate::api::{Character, NetworkIdentity, SpawnPoint};
use fyrox::{
    asset::untyped::UntypedResource,
    core::{algebra::UnitQuaternion, color::Color, pool::Handle, reflect::prelude::*},
    fxhash::FxHasher64,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{
        collider::Collider,
        dim2,
        graph::Graph,
        joint::Joint,
        mesh::{
            Mesh,
            buffer::{VertexAttributeUsage, VertexReadTrait},
        },
        node::Node,
        pivot::Pivot,
        rigidbody::RigidBody,
        terrain::Terrain,
        transform::Transform,
    },
};
use std::{
    fmt::{self, Debug, Write},
    hash::Hasher,
    iter,
};

/// Makes the digests of one level and its prefabs.
pub(crate) struct Digester<'a> {
    pub(crate) catalog: &'a Catalog,
    /// The prefabs that are network objects, with their files. Any other resource that a script names is cosmetic.
    pub(crate) spawnable: &'a [(ModelResource, String)],
}

impl Digester<'_> {
    /// `nodes` are the scene's enabled nodes.
    pub(crate) fn level(&self, graph: &Graph, nodes: &[Handle<Node>]) -> u64 {
        let mut digest = self.start(graph);
        digest.value(&graph.physics);
        digest.value(&graph.physics2d);
        digest.add(self.prefab(graph, nodes));
        digest.hash.0.finish()
    }

    /// A prefab's own physics settings are never used.
    pub(crate) fn prefab(&self, graph: &Graph, nodes: &[Handle<Node>]) -> u64 {
        let parts = nodes.iter().filter_map(|node| self.node(graph, *node));
        let mut digest = self.start(graph);
        digest.in_any_order(parts.collect());
        digest.hash.0.finish()
    }

    /// `None` for a node that plays no part.
    fn node(&self, graph: &Graph, handle: Handle<Node>) -> Option<u64> {
        let (node, mut digest) = (&graph[handle], self.start(graph));
        let mut matters = is_physical(node);
        if matters {
            digest.follows_geometry = node.cast::<Collider>().is_some();
            digest.value(node);
            digest.follows_geometry = false;
        }
        for script in node.scripts() {
            if self.catalog.script_index(script.id()).is_some()
                || script.cast::<NetworkIdentity>().is_some()
                || script.cast::<Character>().is_some()
                || script.cast::<SpawnPoint>().is_some()
            {
                matters = true;
                digest.add(script.id());
                digest.value(script);
            }
        }
        if !matters {
            return None;
        }
        digest.place(handle);
        Some(digest.hash.0.finish())
    }

    fn start<'a>(&'a self, graph: &'a Graph) -> Digest<'a> {
        Digest {
            hash: TextHash::default(),
            graph,
            spawnable: self.spawnable,
            follows_geometry: false,
        }
    }
}

fn is_physical(node: &Node) -> bool {
    node.cast::<RigidBody>().is_some()
        || node.cast::<Collider>().is_some()
        || node.cast::<Joint>().is_some()
        || node.cast::<dim2::rigidbody::RigidBody>().is_some()
        || node.cast::<dim2::collider::Collider>().is_some()
        || node.cast::<dim2::joint::Joint>().is_some()
}

/// Fyrox normalises a rotation whenever it reads one, so saving or exporting a scene can change the
/// last digit. Doing so again and again leads both to the same values, and rounds alike everywhere.
fn settled(rotation: UnitQuaternion<f32>) -> Option<[u32; 4]> {
    let read_again = |it: &UnitQuaternion<f32>| Some(UnitQuaternion::new_normalize(**it));
    let cycle = iter::successors(Some(rotation), read_again).skip(8).take(8);
    cycle
        .map(|it| <[f32; 4]>::from(it.coords).map(f32::to_bits))
        .min()
}

/// Text is the same on every platform, as the bytes in memory are not.
#[derive(Default)]
struct TextHash(FxHasher64);

impl Write for TextHash {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.bytes().for_each(|byte| self.0.write_u8(byte));
        Ok(())
    }
}

struct Digest<'a> {
    hash: TextHash,
    graph: &'a Graph,
    spawnable: &'a [(ModelResource, String)],
    /// Whether a handle names the mesh or the terrain that a collider is made from.
    follows_geometry: bool,
}

impl Digest<'_> {
    fn add(&mut self, value: impl Debug) {
        // Hashing cannot fail.
        let _ = write!(self.hash, "{value:?};");
    }

    fn in_any_order(&mut self, mut parts: Vec<u64>) {
        parts.sort_unstable();
        parts
            .into_iter()
            .for_each(|part| self.hash.0.write_u64(part));
    }

    /// A group that is not moved changes nothing.
    fn place(&mut self, mut handle: Handle<Node>) {
        let parts = |of: &Transform| (**of.position(), settled(**of.rotation()), **of.scale());
        while let Ok(node) = self.graph.try_get_node(handle) {
            let local = parts(node.local_transform());
            if local != parts(&Transform::identity()) {
                self.add(local);
            }
            handle = node.parent();
        }
    }

    fn value(&mut self, value: &dyn Reflect) {
        if self.special(value) {
            return;
        }
        let mut is_leaf = true;
        value.fields_ref(&mut |fields| {
            // `base` is a node's name, looks and scripts. A field that cannot be set is state.
            for field in fields
                .iter()
                .filter(|field| field.name != "base" && !field.read_only)
            {
                self.add(field.name);
                self.value(field.value.field_value_as_reflect());
            }
            is_leaf = fields.is_empty();
        });
        if is_leaf {
            value.as_reflect(&mut |plain| self.add(plain));
        }
    }

    /// Takes the values that are not just their fields, and says whether this is one.
    fn special(&mut self, value: &dyn Reflect) -> bool {
        let mut taken = false;
        value.as_any(&mut |any| {
            let prefab = match any.downcast_ref::<Option<ModelResource>>() {
                Some(optional) => Some(optional.as_ref()),
                None => any.downcast_ref::<ModelResource>().map(Some),
            };
            if let Some(prefab) = prefab {
                self.add(
                    self.spawnable
                        .iter()
                        .position(|(listed, _)| Some(listed) == prefab),
                );
            }
            taken = prefab.is_some() || any.is::<UntypedResource>() || any.is::<Color>();
        });
        value.as_handle(&mut |handle| {
            if let Some(handle) = handle {
                taken = true;
                self.target(handle.reflect_as_erased().into());
            }
        });
        value.as_array(&mut |array| {
            if let Some(array) = array {
                taken = true;
                let items = (0..array.reflect_len()).filter_map(|index| array.reflect_index(index));
                items.for_each(|item| self.value(item));
            }
        });
        value.as_hash_map(&mut |map| {
            if let Some(map) = map {
                taken = true;
                let entries = (0..map.reflect_len()).filter_map(|index| map.reflect_get_at(index));
                let parts = entries.map(|entry| self.entry(entry)).collect();
                self.in_any_order(parts);
            }
        });
        taken
    }

    fn entry(&self, (key, value): (&dyn Reflect, &dyn Reflect)) -> u64 {
        let mut digest = Digest {
            hash: TextHash::default(),
            ..*self
        };
        digest.value(key);
        digest.value(value);
        digest.hash.0.finish()
    }

    /// A node that a setting names. An empty one marks a place, such as a muzzle, while a mesh or a
    /// sound is there to be seen or heard.
    fn target(&mut self, handle: Handle<Node>) {
        let Ok(node) = self.graph.try_get_node(handle) else {
            return;
        };
        if self.follows_geometry {
            self.geometry(node);
        }
        if self.follows_geometry || is_physical(node) || node.cast::<Pivot>().is_some() {
            self.place(handle);
        }
    }

    fn geometry(&mut self, node: &Node) {
        let hash = &mut self.hash.0;
        for surface in node.cast::<Mesh>().map_or(&[][..], Mesh::surfaces) {
            let data = surface.data_ref().data_ref();
            let Some(data) = data.as_loaded_ref() else {
                continue;
            };
            for vertex in data.vertex_buffer.iter() {
                let position = vertex.read_3_f32(VertexAttributeUsage::Position);
                position
                    .unwrap_or_default()
                    .iter()
                    .for_each(|part| hash.write_u32(part.to_bits()));
            }
            let corners = data.geometry_buffer.iter().flat_map(|triangle| triangle.0);
            corners.for_each(|corner| hash.write_u32(corner));
        }
        for chunk in node.cast::<Terrain>().map_or(&[][..], Terrain::chunks_ref) {
            chunk
                .heightmap_owned()
                .iter()
                .for_each(|height| hash.write_u32(height.to_bits()));
        }
    }
}
