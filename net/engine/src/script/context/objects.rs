//! Spawning, despawning and reaching other objects.

use super::NetContext;
use crate::{
    api::{NetError, NetId, NetRef, Pose, Prediction, Spawn},
    protocol::{AskedSpawn, Up, encode},
    script::situation::{Operation, Rule},
    sim::{Mode, lifecycle, motion},
};
use fyrox::{core::pool::Handle, resource::model::ModelResource, scene::node::Node};
use fyrox_naia_core::pack;
use serde::de::DeserializeOwned;

impl NetContext<'_> {
    /// *Server.* Spawns a prefab from the level's list.
    ///
    /// In a predicted tick the object also appears at once, if the local player owns it and its
    /// prefab is predicted; it then becomes the server's, or vanishes. The id returned there is a
    /// stand-in. An owner with authority asks the server, if the prefab has
    /// [`owners_may_spawn`](crate::NetworkIdentity::owners_may_spawn), and gets [`NetId::NONE`].
    pub fn spawn(
        &mut self,
        prefab: &Option<ModelResource>,
        how: impl Into<Spawn>,
    ) -> Result<NetId, NetError> {
        let (level, how) = (&self.stage.sim.level, how.into());
        let prefab = level.prefab_index(prefab)?;
        let is_predicted = *level.spawnable(prefab)?.identity.prediction != Prediction::Off;
        match self.rule(Operation::Spawn) {
            Rule::Do => lifecycle::spawn(&mut self.stage, prefab, how),
            Rule::Predict if is_predicted && how.owner == self.local_player() => {
                lifecycle::spawn(&mut self.stage, prefab, how)
            }
            Rule::Ask => self.ask_for_spawn(prefab, how).map(|()| NetId::NONE),
            Rule::Refuse => Err(NetError::NotServer("spawn")),
            Rule::Predict | Rule::Here | Rule::Skip => Ok(NetId::NONE),
        }
    }

    fn ask_for_spawn(&mut self, prefab: u16, mut how: Spawn) -> Result<(), NetError> {
        let schema = self.stage.sim.level.spawnable(prefab)?;
        if self.is_beyond_owner() || !*schema.identity.owners_may_spawn {
            return Err(NetError::OwnerMayNotSpawn(schema.name.clone()));
        }
        if how.owner.is_some() && how.owner != self.local_player() {
            return Err(NetError::NotServer("spawn an object for another player"));
        }
        let motion = how.velocity.unwrap_or_default().norm_squared()
            + how.spin.unwrap_or_default().norm_squared();
        if !how.pose.is_finite() || !motion.is_finite() {
            return Err(NetError::Encoding(format!(
                "the pose or velocity for a new {} is not finite",
                schema.name
            )));
        }
        let asked = AskedSpawn {
            prefab,
            data: how.take_data()?,
            pose: how.pose,
            owned: how.owner.is_some(),
            controller: how.controller,
            velocity: how.velocity.map(Into::into),
            spin: how.spin.map(Into::into),
        };
        let message = Up::Spawn(Box::new(asked));
        self.stage.sim.local.check_size(encode(&message).len())?;
        self.send_up(true, message);
        Ok(())
    }

    /// What was given to [`Spawn::data`], if it is a `T`.
    pub fn spawn_data<T: DeserializeOwned>(&self) -> Option<T> {
        pack::decode(&self.object()?.header().data, self.limits()).ok()
    }

    /// *Server.* Despawns this object at the end of the tick; in a predicted tick or that of an owner
    /// with authority, hides it until the server agrees. True only the first time, so that two hits
    /// in one tick count once.
    pub fn despawn(&mut self) -> bool {
        match self.rule(Operation::Despawn) {
            Rule::Ask if self.is_beyond_owner() => {
                self.refuse_to_owner("despawn");
                false
            }
            Rule::Do | Rule::Ask if self.is_server() => lifecycle::despawn(self.stage.sim, self.id),
            Rule::Ask => {
                let first = lifecycle::set_vanished(&mut self.stage, self.id, true);
                if first {
                    self.send_up(true, Up::Despawn);
                }
                first
            }
            Rule::Predict
                if self
                    .object()
                    .is_some_and(|object| object.mode() == Mode::Predicted) =>
            {
                lifecycle::set_vanished(&mut self.stage, self.id, true)
            }
            _ => false,
        }
    }

    /// The first spawn point that is clear of objects that take input, this one aside, or else the
    /// emptiest. Should all be occupied, a pose above one.
    pub fn spawn_point(&self) -> Pose {
        motion::free_spawn_point(self.stage.sim, &self.stage.scene.graph, self.id)
    }

    /// Whether an object exists on this peer.
    pub fn exists(&self, id: NetId) -> bool {
        self.stage.sim.objects.living(id).is_some()
    }

    /// The context of another object, if it exists on this peer.
    pub fn other(&mut self, id: NetId) -> Option<NetContext<'_>> {
        let node = self.stage.sim.objects.living(id)?.root();
        Some(self.about(id, node))
    }

    /// The object that a node is part of.
    pub fn object_at(&self, node: Handle<Node>) -> Option<NetId> {
        self.stage
            .sim
            .objects
            .at_node(&self.stage.scene.graph, node)
    }
}

impl NetRef {
    /// The object, if it exists on this peer now.
    pub fn get(self, ctx: &NetContext) -> Option<NetId> {
        Some(NetId(self.0)).filter(|id| ctx.exists(*id))
    }
}
