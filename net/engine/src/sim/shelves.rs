//! Keeps the list of a scene's top nodes short.
//!
//! Fyrox searches that list for each node of a new instance, and shifts it for each that is removed. With
//! many thousands of objects there, spawning or despawning them all takes a time that grows with their square.

use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{base::BaseBuilder, graph::Graph, node::Node, pivot::PivotBuilder},
};

/// Spawned objects stay at the top until it has this many nodes. Each shelf then takes as many.
const CAPACITY: usize = 2048;

/// Pivots at the origin, which hold the objects that the top has no room for.
#[derive(Default)]
pub(crate) struct Shelves(Vec<Handle<Node>>);

impl Shelves {
    /// Takes the root of a new instance.
    pub(super) fn stow(&mut self, graph: &mut Graph, root: Handle<Node>) {
        if graph[graph.get_root()].children().len() <= CAPACITY {
            return;
        }
        let has_room = |node: &Node| node.children().len() < CAPACITY;
        let mut shelves = self.0.iter().copied();
        let roomy = shelves.rfind(|it| graph.try_get_node(*it).is_ok_and(has_room));
        let shelf = roomy.unwrap_or_else(|| {
            let shelf = PivotBuilder::new(BaseBuilder::new().with_name("NetworkObjects"));
            self.0.push(graph.add_node(shelf.build_node()));
            self.0[self.0.len() - 1]
        });
        graph.link_nodes(root, shelf);
    }
}
