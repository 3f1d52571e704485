//! Which nodes of a scene count.

use crate::api::NetworkIdentity;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

/// An object's nodes, depth first, without those of objects placed inside it.
pub(crate) fn object_nodes(graph: &Graph, root: Handle<Node>) -> Vec<Handle<Node>> {
    let (mut nodes, mut stack) = (Vec::new(), vec![root]);
    while let Some(handle) = stack.pop() {
        if let Ok(node) = graph.try_get_node(handle)
            && (handle == root || !node.has_script::<NetworkIdentity>())
        {
            nodes.push(handle);
            stack.extend(node.children().iter().rev());
        }
    }
    nodes
}

/// The nodes that are enabled, with all of their ancestors, depth first.
pub(crate) fn active_nodes(graph: &Graph, root: Handle<Node>) -> Vec<Handle<Node>> {
    let (mut nodes, mut stack) = (Vec::new(), vec![root]);
    while let Some(handle) = stack.pop() {
        if let Some(node) = graph
            .try_get_node(handle)
            .ok()
            .filter(|node| node.is_enabled())
        {
            nodes.push(handle);
            stack.extend(node.children().iter().rev());
        }
    }
    nodes
}
