//! The undoable changes that the panel makes to a node's scripts.

use crate::script_list;
use fyrox::{
    core::{pool::Handle, reflect::Reflect},
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{
        animation::AnimationPlayer, base::ScriptRecord, dim2, graph::Graph, node::Node,
        rigidbody::RigidBody,
    },
    script::{Script, ScriptTrait},
};
use fyrox_naia::{
    NetworkIdentity, NetworkManager, ObservedAnimation, ObservedFields, ObservedRigidBody,
    ObservedTransform, PickedField, Prediction,
};
use fyroxed_base::{
    command::{CommandContext, CommandGroup, CommandTrait},
    scene::commands::GameSceneContext,
};

/// Of the nodes that were made networked at once.
const MOST_TOLD: usize = 3;

/// Gives each node the observed component that fits it, and an identity unless it is part of an
/// object. A body is predicted near players. Empty if they have all that. The text says what
/// it does. An `Err` says why it would be a mistake.
pub(crate) fn make_networked(
    graph: &Graph,
    nodes: &[Handle<Node>],
) -> Result<(CommandGroup, String), String> {
    let mut summary = Vec::new();
    let mut group = CommandGroup::default().with_custom_name("Make Networked");
    for &handle in nodes {
        let Ok(node) = graph.try_get_node(handle) else {
            continue;
        };
        let mut draft = script_list::copy(node);
        let is_body = node.cast::<RigidBody>().is_some()
            || node.cast::<dim2::rigidbody::RigidBody>().is_some();
        let is_object = &mut |above: &Node| {
            above.has_script::<NetworkIdentity>() || nodes.contains(&above.handle())
        };
        if graph.find_up(node.parent(), is_object).is_none() {
            if !node.has_script::<NetworkIdentity>()
                && let Some((_, inner)) =
                    graph.find(handle, &mut |it| it.has_script::<NetworkIdentity>())
            {
                let (outer, inner) = (node.name(), inner.name());
                return Err(format!(
                    "`{outer}` cannot be networked, since it holds the network object `{inner}`."
                ));
            }
            if !node.has_script::<NetworkIdentity>() {
                let mut identity = NetworkIdentity::default();
                if is_body {
                    *identity.prediction = Prediction::Nearby;
                }
                draft.push(script_list::record(Script::new(identity)));
            }
        }
        if node.cast::<AnimationPlayer>().is_some() {
            ensure::<ObservedAnimation>(&mut draft);
        } else if !node.has_script::<ObservedTransform>() {
            if is_body {
                ensure::<ObservedRigidBody>(&mut draft);
            } else {
                ensure::<ObservedTransform>(&mut draft);
            }
        }
        if draft.len() > node.script_count() {
            let added: Vec<_> = (draft[node.script_count()..]
                .iter()
                .filter_map(|it| it.as_ref()))
            .map(describe)
            .collect();
            summary.push(format!(
                "Added {} to `{}`.",
                added.join(" and "),
                node.name()
            ));
            group.push(SetScripts {
                name: "Make Networked",
                node: handle,
                scripts: draft,
            });
        }
    }
    if summary.len() > MOST_TOLD {
        let more = summary.split_off(MOST_TOLD).len();
        summary.push(format!("And so for {more} more."));
    }
    Ok((group, summary.join("\n")))
}

fn describe(script: &Script) -> String {
    let name = script.type_name().rsplit("::").next().unwrap_or_default();
    match script.cast::<NetworkIdentity>().map(|it| *it.prediction) {
        Some(prediction) => format!("{name} (prediction {prediction:?})"),
        None => name.to_owned(),
    }
}

/// Makes a prefab the player's, in a node's `NetworkManager`.
pub(crate) fn set_player_prefab(
    node: &Node,
    handle: Handle<Node>,
    prefab: ModelResource,
) -> SetScripts {
    let mut draft = script_list::copy(node);
    for manager in draft
        .iter_mut()
        .filter_map(|slot| slot.as_mut()?.cast_mut::<NetworkManager>())
    {
        *manager.player_prefab = Some(prefab.clone());
    }
    SetScripts {
        name: "Set Player Prefab",
        node: handle,
        scripts: draft,
    }
}

/// Adds a field to the node's `ObservedFields`, which is added if need be, or takes it out.
pub(crate) fn pick_field(
    node: &Node,
    handle: Handle<Node>,
    path: &str,
    picked: bool,
) -> SetScripts {
    let mut draft = script_list::copy(node);
    if picked {
        ensure::<ObservedFields>(&mut draft);
    }
    let mut observed = draft
        .iter_mut()
        .filter_map(|slot| slot.as_mut()?.cast_mut::<ObservedFields>());
    if !picked {
        observed.for_each(|observed| observed.fields.retain(|field| field.path != path));
    } else if let Some(first) = observed.next() {
        first.fields.push(PickedField::new(path));
    }
    SetScripts {
        name: if picked {
            "Replicate Field"
        } else {
            "Stop Replicating Field"
        },
        node: handle,
        scripts: draft,
    }
}

fn ensure<T: ScriptTrait + Default>(scripts: &mut Vec<ScriptRecord>) {
    if !scripts.iter().any(|slot| {
        slot.as_ref()
            .is_some_and(|script| script.cast::<T>().is_some())
    }) {
        scripts.push(script_list::record(Script::new(T::default())));
    }
}

/// Swaps a node's whole list of scripts, so that undoing leaves no empty slot behind.
#[derive(Debug)]
pub(crate) struct SetScripts {
    name: &'static str,
    node: Handle<Node>,
    scripts: Vec<ScriptRecord>,
}

impl CommandTrait for SetScripts {
    fn name(&mut self, _: &dyn CommandContext) -> String {
        self.name.to_owned()
    }

    fn execute(&mut self, context: &mut dyn CommandContext) {
        if let Ok(node) = context
            .get_mut::<GameSceneContext>()
            .scene
            .graph
            .try_get_node_mut(self.node)
        {
            script_list::swap(node, &mut self.scripts);
        }
    }

    fn revert(&mut self, context: &mut dyn CommandContext) {
        self.execute(context);
    }
}
