//! Spawning, despawning and reaching other objects.

use crate::{NetContext, NetError, NetId, NetScript, Pose, Spawn};
use fyrox::{
    core::pool::Handle, graph::SceneGraph, resource::model::ModelResource, scene::node::Node,
};
use fyrox_naia_core::pack;
use serde::de::DeserializeOwned;

impl NetContext<'_> {
    /// *Server.* Spawns a prefab from the level's list.
    ///
    /// In a predicted tick the object also appears at once, if the local player owns it and its
    /// prefab is predicted; it then becomes the server's, or vanishes. The id returned there is a
    /// stand-in.
    pub fn spawn(
        &mut self,
        prefab: &Option<ModelResource>,
        how: impl Into<Spawn>,
    ) -> Result<NetId, NetError> {
        let prefab = self.stage.world.level.prefab_index(prefab)?;
        self.stage.spawn(prefab, how.into())
    }

    /// What was given to [`Spawn::data`], if it is a `T`.
    pub fn spawn_data<T: DeserializeOwned>(&self) -> Option<T> {
        pack::decode(&self.object()?.header.data, &self.stage.world.limits).ok()
    }

    /// *Server.* Despawns this object at the end of the tick; in a predicted tick, hides it until
    /// the server agrees. True only the first time, so that two hits in one tick count once.
    pub fn despawn(&mut self) -> bool {
        self.stage.despawn(self.id)
    }

    /// The first spawn point that is clear of objects that take input, this one aside, or else the
    /// emptiest. Should all be occupied, a pose above one.
    pub fn spawn_point(&self) -> Pose {
        self.stage.free_spawn_point(self.id)
    }

    /// Whether an object exists on this peer.
    pub fn exists(&self, id: NetId) -> bool {
        self.stage.world.living(id).is_some()
    }

    /// The context of another object, if it exists on this peer.
    pub fn other(&mut self, id: NetId) -> Option<NetContext<'_>> {
        let node = self.stage.world.living(id)?.root();
        Some(self.stage.context(id, node))
    }

    /// The object that a node is part of.
    pub fn object_at(&self, node: Handle<Node>) -> Option<NetId> {
        self.stage.object_at(node)
    }

    /// An object's script, to read. `None` for a script whose own callback is running.
    pub fn get<T: NetScript>(&self, id: NetId) -> Option<&T> {
        let (node, index) = self.find_script::<T>(id)?;
        self.stage
            .scene
            .graph
            .try_get_node(node)
            .ok()?
            .script(index)?
            .cast()
    }

    /// Every object with the script `T`, in the order of their ids, but for the running script.
    pub fn all<T: NetScript>(&self) -> impl Iterator<Item = (NetId, &T)> {
        self.stage
            .world
            .objects
            .keys()
            .filter_map(|id| Some((*id, self.get(*id)?)))
    }

    /// *Server.* Changes an object's script, as when dealing damage. `None` if it did not run.
    pub fn modify<T: NetScript, R>(
        &mut self,
        id: NetId,
        change: impl FnOnce(&mut T, &mut NetContext) -> R,
    ) -> Option<R> {
        let (node, index) = self.find_script::<T>(id).filter(|_| self.is_server())?;
        self.stage.context(id, node).lend(index, change)
    }

    pub(crate) fn find_script<T: NetScript>(&self, id: NetId) -> Option<(Handle<Node>, usize)> {
        let world = &self.stage.world;
        let object = world.living(id)?;
        let of_type = object
            .schema
            .scripts
            .iter()
            .filter(|script| script.kind.uuid == T::type_uuid());
        of_type
            .map(|script| (object.nodes[script.node], script.index))
            .find(|place| !world.lent.contains(place))
    }
}
