//! Reading and changing other scripts.

use super::{NetContext, Running};
use crate::{api::NetId, script::net_script::NetScript, sim::Group};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node, script::ScriptTrait};

impl NetContext<'_> {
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
        let scripted = self.stage.sim.objects.group(Group::Scripted);
        scripted.iter().filter_map(|id| Some((*id, self.get(*id)?)))
    }

    /// *Server.* Changes an object's script, as when dealing damage. `None` if it did not run.
    pub fn modify<T: NetScript, R>(
        &mut self,
        id: NetId,
        change: impl FnOnce(&mut T, &mut NetContext) -> R,
    ) -> Option<R> {
        if !self.may_change("modify", id) {
            return None;
        }
        self.with_script(id, change)
    }

    /// The one script of type `T`, such as the rules of the level, to read. Of several it is the first.
    pub fn single<T: NetScript>(&self) -> Option<&T> {
        self.all().next().map(|(_, script)| script)
    }

    /// *Server.* Changes the [`single`](Self::single) script of its type. `None` if it did not run.
    pub fn modify_single<T: NetScript, R>(
        &mut self,
        change: impl FnOnce(&mut T, &mut NetContext) -> R,
    ) -> Option<R> {
        let (id, _) = self.all::<T>().next()?;
        self.modify(id, change)
    }

    /// *Server.* Changes each of [`all`](Self::all) the scripts of its type.
    pub fn modify_all<T: NetScript>(&mut self, mut change: impl FnMut(&mut T, &mut NetContext)) {
        for id in self.all::<T>().map(|(id, _)| id).collect::<Vec<_>>() {
            self.modify(id, &mut change);
        }
    }

    /// As [`modify`](Self::modify), on any role.
    pub(crate) fn with_script<T: NetScript, R>(
        &mut self,
        id: NetId,
        run: impl FnOnce(&mut T, &mut NetContext) -> R,
    ) -> Option<R> {
        let (node, index) = self.find_script::<T>(id)?;
        self.about(id, node).lend(index, run)
    }

    /// Takes a script out of this context's node, so that it and the scene can be borrowed at once.
    pub(in crate::script) fn lend<T: ScriptTrait + Default, R>(
        &mut self,
        index: usize,
        run: impl FnOnce(&mut T, &mut NetContext) -> R,
    ) -> Option<R> {
        let mut script = std::mem::take(self.script_slot::<T>(index)?);
        let running = Running {
            node: self.node,
            index,
            outer: self.running,
        };
        let mut ctx = NetContext {
            running: Some(&running),
            ..self.about(self.id, self.node)
        };
        let result = run(&mut script, &mut ctx);
        if let Some(slot) = self.script_slot::<T>(index) {
            *slot = script;
        }
        Some(result)
    }

    fn script_slot<T: ScriptTrait>(&mut self, index: usize) -> Option<&mut T> {
        self.stage
            .scene
            .graph
            .try_get_node_mut(self.node)
            .ok()?
            .script_mut(index)?
            .cast_mut()
    }

    /// The node and index of an object's first script of this type that is not running.
    fn find_script<T: NetScript>(&self, id: NetId) -> Option<(Handle<Node>, usize)> {
        let object = self.stage.sim.objects.living(id)?;

        let of_type = object
            .schema()
            .scripts
            .iter()
            .filter(|script| script.kind.uuid == T::type_uuid());
        of_type
            .map(|script| (object.nodes()[script.node], script.index))
            .find(|place| !self.is_running(*place))
    }

    pub(super) fn is_running(&self, place: (Handle<Node>, usize)) -> bool {
        let mut running = std::iter::successors(self.running, |running| running.outer);
        running.any(|running| (running.node, running.index) == place)
    }
}
