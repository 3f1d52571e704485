//! Calling an object's scripts.

use super::{Phase, Stage};
use crate::{
    Change, Controls, NetContext, NetId, PlayerId,
    hooks::{Hooks, Notice, Question},
    schema::ScriptPlace,
};
use fyrox::{graph::SceneGraph, plugin::error::GameResult};
use serde_bytes::ByteBuf;

impl Stage<'_> {
    /// Runs one script, and logs its error.
    pub(crate) fn run_script(
        &mut self,
        id: NetId,
        place: ScriptPlace,
        mut run: impl FnMut(&mut dyn Hooks, &mut NetContext) -> GameResult,
    ) {
        let Some(node) = self
            .world
            .objects
            .get(&id)
            .map(|object| object.nodes[place.node])
        else {
            return;
        };
        let mut result = Ok(());
        (place.kind.lend)(
            &mut self.context(id, node),
            place.index,
            &mut |script, ctx| result = run(script, ctx),
        );
        if let (Err(error), Some(object)) = (result, self.world.objects.get(&id)) {
            self.world.journal.mistake(format!(
                "{}: script {}: {}",
                object.schema.name, place.kind.name, error.kind
            ));
        }
    }

    pub(crate) fn run_scripts(
        &mut self,
        id: NetId,
        mut run: impl FnMut(&ScriptPlace, &mut dyn Hooks, &mut NetContext) -> GameResult,
    ) {
        let Some(schema) = self
            .world
            .objects
            .get(&id)
            .map(|object| object.schema.clone())
        else {
            return;
        };
        for place in &schema.scripts {
            self.run_script(id, *place, |script, ctx| run(place, script, ctx));
        }
    }

    pub(crate) fn notify(&mut self, id: NetId, notice: Notice) {
        self.run_scripts(id, |_, script, ctx| script.notify(notice, ctx));
    }

    /// Tells every object from `first` on that has scripts.
    pub(crate) fn notify_all(&mut self, first: NetId, notice: Notice) {
        for id in self
            .world
            .select(|object| !object.schema.scripts.is_empty())
        {
            if id >= first && self.world.living(id).is_some() {
                self.notify(id, notice);
            }
        }
    }

    pub(crate) fn all_agree(&mut self, id: NetId, question: Question) -> bool {
        let mut agreed = true;
        self.run_scripts(id, |_, script, ctx| {
            agreed = agreed && script.ask(question, ctx);
            Ok(())
        });
        agreed
    }

    pub(crate) fn grants_ownership(&mut self, id: NetId, to: PlayerId) -> bool {
        let mut verdict = None;
        self.run_scripts(id, |_, script, ctx| {
            if verdict != Some(false) {
                verdict = script.grant_ownership(to, ctx).or(verdict);
            }
            Ok(())
        });
        verdict.unwrap_or_else(|| {
            self.world
                .living(id)
                .is_some_and(|object| object.header.owner.is_none())
        })
    }

    /// One value for each script that takes input. With no controls, the bot plays.
    pub(crate) fn sample_input(&mut self, id: NetId, controls: Option<&Controls>) -> Vec<ByteBuf> {
        let mut inputs = Vec::new();
        self.run_scripts(id, |place, script, ctx| {
            if place.kind.input.is_some() {
                let input = inputs.push_mut(ByteBuf::new());
                *input = script.sample(controls, ctx)?.into();
            }
            Ok(())
        });
        inputs
    }

    pub(crate) fn sample_local_inputs(
        &mut self,
        controls: &mut Controls,
    ) -> crate::protocol::Inputs {
        let (you, bot) = (self.world.you, self.world.bot);
        let own = self.world.select(|object| {
            you.is_some()
                && object.header.controlling_player() == you
                && object.schema.takes_input()
        });
        let inputs = own
            .into_iter()
            .map(|id| (id, self.sample_input(id, (!bot).then_some(controls))))
            .collect();
        controls.consume();
        inputs
    }

    /// Runs `on_spawn` for the objects spawned so far, and for those that it spawns.
    pub(crate) fn greet_newborn(&mut self) {
        while let Some(id) = self.world.newborn.pop_front() {
            self.notice_changes(id, false);
            self.in_phase(Phase::Live, |stage| stage.notify(id, Notice::Spawned));
        }
    }

    /// Finds what has changed since scripts last heard, and tells them if `aloud`. Every role finds
    /// changes this way, which keeps the callbacks and their order the same on all of them.
    pub(crate) fn notice_changes(&mut self, id: NetId, aloud: bool) {
        let Some(object) = self
            .world
            .objects
            .get_mut(&id)
            .filter(|object| object.may_have_news())
        else {
            return;
        };
        let (schema, owner) = (object.schema.clone(), object.header.owner);
        let previous = std::mem::replace(&mut object.known_owner, owner);
        if aloud && previous != owner {
            self.notify(id, Notice::OwnerChanged(previous));
        }
        for (part, field) in schema.fields() {
            let Some(object) = self.world.objects.get_mut(&id) else {
                return;
            };
            let Ok(node) = self.scene.graph.try_get_node(object.nodes[part.node]) else {
                continue;
            };
            let watch = &mut object.watches[field.watch];
            let Some(new) = field.changed(node, watch.as_ref()) else {
                continue;
            };
            let holder = schema
                .scripts
                .iter()
                .find(|script| (script.node, script.index) == (part.node, field.script));
            if let (true, Some(old), Some(place)) = (aloud, watch.take(), holder) {
                let change = Change {
                    field: &field.name,
                    old: old.value(),
                    new: new.value(),
                };
                self.run_script(id, *place, |script, ctx| {
                    script.notify(Notice::Changed(&change), ctx)
                });
            }
            if let Some(object) = self.world.objects.get_mut(&id) {
                object.watches[field.watch] = Some(new);
            }
        }
    }
}
