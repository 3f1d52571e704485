//! An object's observed poses at one time.

use crate::{api::Pose, sim::Object};
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    scene::{graph::Graph, node::Node},
};

#[derive(Clone)]
pub(super) struct Sample {
    /// Local, for each observed pose.
    pub(super) poses: Vec<Pose>,
    pub(super) teleports: i32,
}

impl Sample {
    /// As its nodes stand.
    pub(super) fn of(object: &Object, graph: &Graph) -> Self {
        let nodes = object
            .schema()
            .poses()
            .map(|(part, _)| object.nodes()[part.node]);
        let local = |node| {
            graph
                .try_get_node(node)
                .map(Pose::local)
                .unwrap_or_default()
        };
        Self {
            poses: nodes.map(local).collect(),
            teleports: object.teleports(),
        }
    }

    /// The pose in the world that one of the object's nodes has in this sample.
    pub(super) fn world_pose(
        &self,
        object: &Object,
        graph: &Graph,
        mut handle: Handle<Node>,
    ) -> Pose {
        let mut pose = Pose::default();
        while let Ok(node) = graph.try_get_node(handle) {
            let mut poses = object.schema().poses();
            let observed = poses.position(|(part, _)| object.nodes()[part.node] == handle);
            pose.position
                .component_mul_assign(node.local_transform().scale());
            pose = observed.map_or_else(|| Pose::local(node), |index| self.poses[index]) * pose;
            handle = node.parent();
        }
        pose
    }
}
