//! Nodes, motion, effects and the interface.

use crate::{
    Hud, NetContext, NetError, NetId, Pose,
    world::{Mode, body},
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{Scene, camera::Camera, graph::Graph, node::Node},
};

impl NetContext<'_> {
    /// The level's scene.
    pub fn scene(&mut self) -> &mut Scene {
        self.stage.scene
    }

    /// The level's scene graph.
    pub fn graph(&mut self) -> &mut Graph {
        &mut self.stage.scene.graph
    }

    /// The node that the script is on.
    pub fn node(&self) -> Handle<Node> {
        self.node
    }

    /// The object's root node.
    pub fn root(&self) -> Handle<Node> {
        self.object()
            .map(|object| object.root())
            .unwrap_or_default()
    }

    /// The root's pose in the world; in [`frame`](crate::NetScript::frame), as it is drawn.
    pub fn pose(&self) -> Pose {
        self.pose_of(self.id).unwrap_or_default()
    }

    /// As [`pose`](Self::pose), for any object that exists on this peer.
    pub fn pose_of(&self, id: NetId) -> Option<Pose> {
        let object = self.stage.world.objects.get(&id)?;
        Some(self.node_pose(object.root()) * object.drawn_offset)
    }

    /// Any node's pose in the world. Unlike Fyrox's global transform, it is never a step stale.
    pub fn node_pose(&self, node: Handle<Node>) -> Pose {
        Pose::world(&self.stage.scene.graph, node)
    }

    /// Moves the root, with a cut instead of a glide on every screen. It works on the server, where
    /// it wins over an owner with authority, and wherever the object is simulated.
    pub fn teleport(&mut self, to: impl Into<Pose>) {
        self.stage.teleport(self.id, to.into());
    }

    /// The root body's velocity in metres per second, also where it is not simulated.
    pub fn velocity(&self) -> Vector3<f32> {
        self.velocity_of(self.id).unwrap_or_default()
    }

    /// As [`velocity`](Self::velocity), for any object that exists on this peer.
    pub fn velocity_of(&self, id: NetId) -> Option<Vector3<f32>> {
        Some(
            self.stage
                .world
                .objects
                .get(&id)?
                .velocity(&self.stage.scene.graph)
                .linear,
        )
    }

    /// The root body's angular velocity in radians per second, also where it is not simulated.
    pub fn spin(&self) -> Vector3<f32> {
        self.object()
            .map(|object| object.velocity(&self.stage.scene.graph).angular)
            .unwrap_or_default()
    }

    /// Sets the velocity of the root body, 3D or 2D. On the server it wins over an owner with
    /// authority, who carries on from the server's pose.
    pub fn set_velocity(&mut self, velocity: Vector3<f32>) {
        self.change_velocity(|current| current.linear = velocity);
    }

    /// Sets the angular velocity of the root body; a 2D body takes the Z part.
    pub fn set_spin(&mut self, spin: Vector3<f32>) {
        self.change_velocity(|current| current.angular = spin);
    }

    fn change_velocity(&mut self, change: impl FnOnce(&mut body::Velocity)) {
        let (root, is_server) = (self.root(), self.is_server());
        if let Some(object) = self.stage.world.objects.get_mut(&self.id)
            && is_server
            && object.mode == Mode::Remote
            && let Some(motion) = object.schema.root_pose().map(|pose| pose.motion)
        {
            change(&mut object.motions[motion].velocity);
            // The owner is sent the new state, and states already on their way must not undo it.
            object.epoch += 1;
        } else if let Ok(node) = self.stage.scene.graph.try_get_node_mut(root) {
            let mut velocity = body::velocity(node);
            change(&mut velocity);
            body::set_velocity(node, velocity);
        }
    }

    /// Plays a cosmetic prefab from the level's list, such as a sound or an explosion, once for each
    /// player who sees this object. Call it from code that runs on the server; a predicting player
    /// gets it at once. It is removed when its root's lifetime ends, or after 5 s if it has none.
    pub fn effect(
        &mut self,
        prefab: &Option<ModelResource>,
        at: impl Into<Pose>,
    ) -> Result<(), NetError> {
        let prefab = self.stage.world.level.prefab_index(prefab)?;
        self.stage.share_effect(self.id, prefab, at.into());
        Ok(())
    }

    /// Plays a cosmetic prefab on this peer alone, from callbacks that run on every peer. Returns its
    /// root, or `None` in a replay and on a peer that shows nothing.
    pub fn local_effect(
        &mut self,
        prefab: &Option<ModelResource>,
        at: impl Into<Pose>,
    ) -> Result<Option<Handle<Node>>, NetError> {
        let prefab = self.stage.world.level.prefab_index(prefab)?;
        Ok(self.stage.play_effect(prefab, at.into()))
    }

    /// The level's first camera.
    pub fn camera(&mut self) -> Option<&mut Camera> {
        self.stage
            .scene
            .graph
            .try_get_node_mut(self.stage.world.level.camera)
            .ok()?
            .cast_mut()
    }

    /// The level's interface.
    pub fn hud(&mut self) -> Hud<'_> {
        let replaying = self.is_replaying();
        Hud(self.stage.hud.as_deref_mut().filter(|_| !replaying))
    }
}
