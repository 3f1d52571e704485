//! Nodes, motion, effects and the interface.

use super::NetContext;
use crate::{
    api::{NetError, NetId, Pose, To},
    physics::body::Velocity,
    protocol::{Down, PackedPose, Up},
    script::situation::{Operation, Rule, Situation},
    sim::{motion, picture},
    view::Hud,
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

    /// The root's pose in the world; in [`frame`](crate::NetScript::frame), as it is drawn. A plain root
    /// over dynamic bodies stays behind, so there it is the pose that the root would have if it were
    /// fixed to the first observed body. The velocity and the spin are then that body's.
    pub fn pose(&self) -> Pose {
        self.pose_of(self.id).unwrap_or_default()
    }

    /// As [`pose`](Self::pose), for any object that exists on this peer.
    pub fn pose_of(&self, id: NetId) -> Option<Pose> {
        let sim = &*self.stage.sim;
        Some(motion::drawn_pose(
            sim,
            &self.stage.scene.graph,
            sim.objects.get(id)?,
        ))
    }

    /// Any node's pose in the world. Unlike Fyrox's global transform, it is never a step stale.
    pub fn node_pose(&self, node: Handle<Node>) -> Pose {
        Pose::world(&self.stage.scene.graph, node)
    }

    /// Moves the object, with a cut instead of a glide on every screen. It works on the server, where
    /// it wins over an owner with authority, and wherever the object is simulated.
    pub fn teleport(&mut self, to: impl Into<Pose>) {
        if self.is_beyond_owner() {
            return self.refuse_to_owner("teleport");
        }
        motion::teleport(&mut self.stage, self.id, to.into());
    }

    /// The root body's velocity in metres per second, also where it is not simulated.
    pub fn velocity(&self) -> Vector3<f32> {
        self.velocity_of(self.id).unwrap_or_default()
    }

    /// As [`velocity`](Self::velocity), for any object that exists on this peer.
    pub fn velocity_of(&self, id: NetId) -> Option<Vector3<f32>> {
        Some(
            self.stage
                .sim
                .objects
                .get(id)?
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
        self.change_velocity("set_velocity", |current| current.linear = velocity);
    }

    /// Sets the angular velocity of the root body; a 2D body takes the Z part.
    pub fn set_spin(&mut self, spin: Vector3<f32>) {
        self.change_velocity("set_spin", |current| current.angular = spin);
    }

    fn change_velocity(&mut self, name: &str, change: impl FnOnce(&mut Velocity)) {
        if self.is_beyond_owner() {
            return self.refuse_to_owner(name);
        }
        motion::change_velocity(&mut self.stage, self.id, change);
    }

    /// Plays a cosmetic prefab from the level's list, such as a sound or an explosion, once for each
    /// player who sees this object; a predicting player gets it at once. From a callback for one
    /// player, such as `frame`, it plays for that player alone. It is removed when its root's lifetime
    /// ends, or after 5 s if it has none.
    pub fn effect(
        &mut self,
        prefab: &Option<ModelResource>,
        at: impl Into<Pose>,
    ) -> Result<(), NetError> {
        let (prefab, at) = (self.stage.sim.level.prefab_index(prefab)?, at.into());
        if !at.is_finite() {
            return Err(NetError::Encoding(
                "the pose for an effect is not finite".to_owned(),
            ));
        }
        let (rule, pose) = (self.rule(Operation::Effect), PackedPose::new(at));
        let time = self.stage.sim.clock.seconds_at(self.stage.sim.clock.tick());
        match rule {
            Rule::Ask if self.is_beyond_owner() => {
                self.refuse_to_owner("effect");
                return Ok(());
            }
            Rule::Do => self.send_down(To::All, true, Down::Effect { prefab, pose }),
            Rule::Ask => self.send_up(true, Up::Effect { prefab, pose }),
            Rule::Predict => {
                if !self.stage.sim.effects.expect(time, prefab, at) {
                    return Ok(());
                }
            }
            Rule::Skip if self.situation == Situation::Replay => {
                _ = self.stage.sim.effects.redo(time, prefab, at)
            }
            Rule::Here | Rule::Skip | Rule::Refuse => {}
        }
        if matches!(rule, Rule::Ask | Rule::Predict | Rule::Here) {
            picture::play_effect(&mut self.stage, prefab, at);
        }
        Ok(())
    }

    /// Plays a cosmetic prefab on this peer alone, from callbacks that run on every peer. Returns its
    /// root, or `None` in a replay and on a peer that shows nothing.
    pub fn local_effect(
        &mut self,
        prefab: &Option<ModelResource>,
        at: impl Into<Pose>,
    ) -> Result<Option<Handle<Node>>, NetError> {
        let prefab = self.stage.sim.level.prefab_index(prefab)?;
        if self.is_replaying() {
            return Ok(None);
        }
        Ok(picture::play_effect(&mut self.stage, prefab, at.into()))
    }

    /// The level's first camera.
    pub fn camera(&mut self) -> Option<&mut Camera> {
        self.stage
            .scene
            .graph
            .try_get_node_mut(self.stage.sim.level.camera())
            .ok()?
            .cast_mut()
    }

    /// Hides this peer's cursor and holds it in the window, for mouse look, until this object lets go
    /// or is gone. It is free while a menu is open, a text box has the focus, or the window has not.
    pub fn capture_cursor(&mut self, capture: bool) {
        let orders = &mut self.stage.sim.orders;
        if capture {
            orders.set_cursor_captor(Some(self.id));
        } else if orders.cursor_captor() == Some(self.id) {
            orders.set_cursor_captor(None);
        }
    }

    /// The level's interface.
    pub fn hud(&mut self) -> Hud<'_> {
        let replaying = self.is_replaying();
        let ui = self.stage.hud.as_deref_mut().filter(|_| !replaying);
        Hud::new(ui, &mut self.stage.sim.log)
    }
}
