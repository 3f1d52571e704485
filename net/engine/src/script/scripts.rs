//! Calling an object's scripts.

use super::{
    context::NetContext,
    game::Game,
    hooks::{Hooks, Notice, Question},
    rpc::Outcome,
    situation::Situation,
};
use crate::{
    api::{Change, Controls, NetId, PlayerId},
    protocol::{Down, Inputs},
    schema::{CallKind, FieldPart, Part, PartKind, Schema, ScriptPlace, Watch},
    sim::{Group, Letter, Stage, authority, picture},
};
use fyrox::{graph::SceneGraph, plugin::error::GameResult};
use fyrox_naia_core::Tick;
use serde_bytes::ByteBuf;
use std::{cell::Cell, sync::Arc};

pub(super) const ON_SERVER: Situation = Situation::Server { sender: None };
/// A bound on messages that answer each other.
const MAX_REPLIES: usize = 16;

/// The way into a game's code. Each part that calls scripts has a clone.
#[derive(Clone)]
pub(crate) struct Scripts {
    game: Arc<Game>,
}

impl Scripts {
    pub(crate) fn new(game: Game) -> Self {
        Self {
            game: Arc::new(game),
        }
    }

    pub(crate) fn game(&self) -> &Game {
        &self.game
    }

    /// Runs one script, and logs its error.
    pub(super) fn run(
        &self,
        stage: &mut Stage,
        id: NetId,
        place: &ScriptPlace,
        situation: Situation,
        mut run: impl FnMut(&mut dyn Hooks, &mut NetContext) -> GameResult,
    ) {
        let Some(object) = stage.sim.objects.get(id) else {
            return;
        };
        let (node, mut result) = (object.nodes()[place.node], Ok(()));
        let mut ctx = NetContext::new(stage.reborrow(), id, node, situation);
        self.game.lender(place.kind_index)(&mut ctx, place.index, &mut |script, ctx| {
            result = run(script, ctx)
        });
        if let (Err(error), Some(object)) = (result, stage.sim.objects.get(id)) {
            let (prefab, script) = (&object.schema().name, place.kind.name);
            stage
                .sim
                .log
                .mistake(format!("{prefab}: script {script}: {}", error.kind));
        }
    }

    fn run_each(
        &self,
        stage: &mut Stage,
        id: NetId,
        situation: Situation,
        mut run: impl FnMut(&ScriptPlace, &mut dyn Hooks, &mut NetContext) -> GameResult,
    ) {
        let Some(schema) = stage
            .sim
            .objects
            .get(id)
            .map(|object| object.schema().clone())
        else {
            return;
        };
        for place in &schema.scripts {
            self.run(stage, id, place, situation, |script, ctx| {
                run(place, script, ctx)
            });
        }
    }

    pub(crate) fn notify(
        &self,
        stage: &mut Stage,
        id: NetId,
        situation: Situation,
        notice: Notice,
    ) {
        self.run_each(stage, id, situation, |_, script, ctx| {
            script.notify(notice, ctx)
        });
    }

    /// Tells every living object whose id is `first` or later.
    pub(crate) fn notify_all(
        &self,
        stage: &mut Stage,
        first: NetId,
        situation: Situation,
        notice: Notice,
    ) {
        let ids: Vec<_> = stage
            .sim
            .objects
            .group(Group::Scripted)
            .range(first..)
            .copied()
            .collect();
        for id in ids {
            if stage.sim.objects.living(id).is_some() {
                self.notify(stage, id, situation, notice);
            }
        }
        self.announce_spawns(stage);
    }

    pub(crate) fn all_agree(&self, stage: &mut Stage, id: NetId, question: Question) -> bool {
        let mut agreed = true;
        self.run_each(stage, id, ON_SERVER, |_, script, ctx| {
            agreed = agreed && script.ask(question, ctx);
            Ok(())
        });
        agreed
    }

    pub(crate) fn grants_ownership(&self, stage: &mut Stage, id: NetId, to: PlayerId) -> bool {
        let mut verdict = None;
        self.run_each(
            stage,
            id,
            Situation::Server { sender: Some(to) },
            |_, script, ctx| {
                if verdict != Some(false) {
                    verdict = script.grant_ownership(to, ctx).or(verdict);
                }
                Ok(())
            },
        );
        let object = stage.sim.objects.living(id);
        verdict.unwrap_or_else(|| object.is_some_and(|object| object.header().owner.is_none()))
    }

    /// One value for each script that takes input. With no controls, the bot plays.
    pub(crate) fn sample_input(
        &self,
        stage: &mut Stage,
        id: NetId,
        controls: Option<&Controls>,
    ) -> Vec<ByteBuf> {
        let object = stage.sim.objects.get(id);
        let controller = object.and_then(|object| object.header().controlling_player());
        let is_players = controller.is_some() && controller == stage.sim.local.player();
        let situation = if is_players {
            Situation::Local
        } else {
            ON_SERVER
        };
        let mut inputs = Vec::new();
        self.run_each(stage, id, situation, |place, script, ctx| {
            if place.kind.input.is_some() {
                // Pushed first, so that a value that cannot be sent does not shift the others.
                let input = inputs.push_mut(ByteBuf::new());
                *input = script.sample(controls, ctx)?.into();
            }
            Ok(())
        });
        inputs
    }

    /// The local player's input for each object that takes it.
    pub(crate) fn sample_local_inputs(&self, stage: &mut Stage, controls: &mut Controls) -> Inputs {
        let (objects, local) = (&stage.sim.objects, &stage.sim.local);
        let steered = local
            .player()
            .into_iter()
            .flat_map(|player| objects.steered_by(player));
        let steered: Vec<_> = steered.filter(|id| objects.living(*id).is_some()).collect();
        let held = (!local.is_bot()).then_some(&*controls);
        let inputs = steered
            .into_iter()
            .map(|id| (id, self.sample_input(stage, id, held)))
            .collect();
        controls.consume();
        inputs
    }

    /// `inputs` has a value for each script that takes any; those that it lacks are neutral.
    pub(super) fn tick(
        &self,
        stage: &mut Stage,
        id: NetId,
        situation: Situation,
        inputs: &[ByteBuf],
    ) {
        let mut inputs = inputs.iter();
        self.run_each(stage, id, situation, |place, script, ctx| {
            let input = place.kind.input.and_then(|_| inputs.next());
            script.tick(input.map(|input| input.as_slice()), ctx)
        });
    }

    /// Runs `on_spawn` for the objects created so far, and then the messages that have had to wait,
    /// until neither sets off more.
    pub(crate) fn announce_spawns(&self, stage: &mut Stage) {
        for _ in 0..MAX_REPLIES {
            self.run_spawns(stage);
            if stage.sim.letters.is_empty() {
                return;
            }
            for letter in std::mem::take(&mut stage.sim.letters) {
                deliver_letter(stage, &letter);
            }
        }
        self.run_spawns(stage);
        if !std::mem::take(&mut stage.sim.letters).is_empty() {
            stage.sim.log.mistake(
                "`on_message` handlers keep answering each other; break the cycle".to_owned(),
            );
        }
    }

    fn run_spawns(&self, stage: &mut Stage) {
        while let Some(id) = stage.sim.objects.pop_pending_spawn() {
            self.accept_changes(stage, id);
            self.notify(stage, id, Situation::Shared, Notice::Spawned);
            if !stage.sim.local.is_server() && !id.is_provisional() {
                undo_field_changes(stage, id);
            }
        }
    }

    /// Takes an object's owner and fields as known to its scripts, with no callback.
    pub(crate) fn accept_changes(&self, stage: &mut Stage, id: NetId) {
        let Some(object) = stage.sim.objects.get_mut(id) else {
            return;
        };
        object.take_owner_change();
        let schema = object.schema().clone();
        for (part, field) in schema.fields() {
            if let Some(new) = field_change(stage, id, part, field) {
                replace_watch(stage, id, field, Some(new));
            }
        }
    }

    /// Tells an object's scripts what has changed since they last heard. Every role finds changes
    /// this way, which keeps the callbacks and their order the same on all of them.
    pub(crate) fn announce_changes(&self, stage: &mut Stage, id: NetId) {
        let Some(object) = stage.sim.objects.get_mut(id) else {
            return;
        };
        let schema = object.schema().clone();
        if let Some(previous) = object.take_owner_change() {
            self.notify(stage, id, Situation::Shared, Notice::OwnerChanged(previous));
        }
        for (part, field) in schema.fields() {
            let Some(new) = field_change(stage, id, part, field) else {
                continue;
            };
            if let Some(old) = replace_watch(stage, id, field, None) {
                self.announce_change(stage, id, &schema, (part, field), [&old, &new]);
            }
            replace_watch(stage, id, field, Some(new));
        }
    }

    fn announce_change(
        &self,
        stage: &mut Stage,
        id: NetId,
        schema: &Schema,
        (part, field): (&Part, &FieldPart),
        [old, new]: [&Watch; 2],
    ) {
        let holder = (part.node, field.script);
        let Some(place) = schema
            .scripts
            .iter()
            .find(|place| (place.node, place.index) == holder)
        else {
            return;
        };
        let siblings = schema
            .fields()
            .filter(|(part, field)| (part.node, field.script) == holder);
        let observed: Vec<_> = siblings.map(|(_, field)| field.name.as_str()).collect();
        let mistake = Cell::new(None);
        let change = Change {
            field: &field.name,
            old: old.value(),
            new: new.value(),
            observed: &observed,
            mistake: &mistake,
        };
        self.run(stage, id, place, Situation::Shared, |script, ctx| {
            script.notify(Notice::Changed(&change), ctx)
        });
        if let Some(mistake) = mistake.take() {
            stage.sim.log.mistake(format!(
                "{}: script {}: {mistake}",
                schema.name, place.kind.name
            ));
        }
    }

    /// Runs a message for the local player, whether it came over the network or from this host.
    pub(crate) fn deliver(&self, stage: &mut Stage, tick: Tick, id: NetId, message: &Down) {
        match message {
            Down::Call { number, argument } => {
                let outcome = self.run_call(
                    stage,
                    id,
                    *number,
                    CallKind::ToClients,
                    argument,
                    Situation::Local,
                );
                stage.sim.counters.dropped_rpcs +=
                    u64::from(matches!(outcome, Outcome::Undecodable));
            }
            Down::Answer { request, answer } => {
                let answer = answer
                    .as_ref()
                    .map(|bytes| bytes.as_slice())
                    .map_err(String::as_str);
                self.answer(stage, *request, answer, Situation::Local);
            }
            Down::Effect { prefab, pose } => {
                let time = stage.sim.clock.seconds_at(tick);
                if let Some(pose) = pose.unpack()
                    && !stage.sim.effects.take_expected(time, *prefab, pose)
                {
                    picture::play_effect(stage, *prefab, pose);
                }
            }
            _ => {}
        }
    }

    /// Gives a request's answer to the script that asked, if that still exists.
    pub(crate) fn answer(
        &self,
        stage: &mut Stage,
        request: u32,
        answer: Result<&[u8], &str>,
        situation: Situation,
    ) {
        let Some(request) = stage.sim.calls.close_request(request) else {
            return;
        };
        if let Some((place, call)) = handler(stage, request.object, request.number) {
            let rpc = self.game.rpc(call);
            self.run(stage, request.object, &place, situation, |script, ctx| {
                rpc.run_answer(script, &request.argument, answer, ctx)
            });
        }
    }

    /// A handler's own error is logged here, and not returned.
    pub(crate) fn run_call(
        &self,
        stage: &mut Stage,
        id: NetId,
        number: u32,
        kind: CallKind,
        argument: &[u8],
        situation: Situation,
    ) -> Outcome {
        let found = handler(stage, id, number).map(|(place, call)| (place, self.game.rpc(call)));
        let Some((place, rpc)) = found.filter(|(_, rpc)| rpc.call_type().kind == kind) else {
            return Outcome::Undecodable;
        };
        let mut outcome = Outcome::Done(Ok(()));
        self.run(stage, id, &place, situation, |script, ctx| {
            match rpc.run(script, argument, ctx) {
                Outcome::Done(result) => result,
                other => {
                    outcome = other;
                    Ok(())
                }
            }
        });
        if matches!(outcome, Outcome::Undecodable) {
            let name = rpc.call_type().name;
            stage.sim.log.mistake(format!(
                "a call of {name} could not be read: it holds NaN, or the sender's build differs"
            ));
        }
        outcome
    }
}

fn deliver_letter(stage: &mut Stage, letter: &Letter) {
    let Some(object) = stage.sim.objects.living(letter.target) else {
        return;
    };
    let schema = object.schema().clone();
    let mut ctx = NetContext::new(stage.reborrow(), letter.target, letter.script.0, ON_SERVER);
    if let Err(error) = ctx.deliver(letter) {
        stage
            .sim
            .log
            .mistake(format!("{}: `on_message`: {}", schema.name, error.kind));
    }
}

fn handler(stage: &Stage, id: NetId, number: u32) -> Option<(ScriptPlace, usize)> {
    stage
        .sim
        .objects
        .get(id)?
        .schema()
        .handler(&stage.sim.catalog, number)
}

fn field_change(stage: &Stage, id: NetId, part: &Part, field: &FieldPart) -> Option<Watch> {
    let object = stage.sim.objects.get(id)?;
    let node = stage
        .scene
        .graph
        .try_get_node(object.nodes()[part.node])
        .ok()?;
    object.observed().field_change(field, node)
}

fn replace_watch(
    stage: &mut Stage,
    id: NetId,
    field: &FieldPart,
    watch: Option<Watch>,
) -> Option<Watch> {
    stage
        .sim
        .objects
        .get_mut(id)?
        .observed_mut()
        .replace_watch(field, watch)
}

/// A first value that `on_spawn` gives a field has had its effect on the server, perhaps long ago.
/// On a client it must not replace the value that came from there.
fn undo_field_changes(stage: &mut Stage, id: NetId) {
    let Some(object) = stage.sim.objects.get(id) else {
        return;
    };
    let mut undone = Vec::new();
    for part in object
        .schema()
        .parts
        .iter()
        .filter(|part| object.takes(part, stage.sim.local.player()))
    {
        let changed = match &part.kind {
            PartKind::Field(field) => field_change(stage, id, part, field).is_some(),
            _ => part.is_script_data(),
        };
        if changed {
            undone.push(part.index);
        }
    }
    authority::write_state(stage, id, |part| undone.contains(&part.index));
}
