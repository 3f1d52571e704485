//! A mistake in how a level or a prefab is set up.

use fyrox::{
    core::pool::Handle,
    scene::{graph::Graph, node::Node},
};
use std::fmt;

/// One thing that is set up wrongly. Its `Display` names the node and the fix.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// Where it is.
    pub node: Handle<Node>,
    /// The node's name, what is wrong, and the fix.
    pub message: String,
}

impl Mistake {
    pub(crate) fn new(graph: &Graph, node: Handle<Node>, problem: String) -> Self {
        Self {
            node,
            message: format!("node `{}`: {problem}", graph[node].name()),
        }
    }
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
