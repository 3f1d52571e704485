//! What a peer has at a rest, as named lines of text.

use crate::{
    api::{NetId, NetworkIdentity, ObjectReport, ObservedRigidBody, ObservedTransform, Pose},
    testkit::Peer,
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle, reflect::prelude::*},
    graph::SceneGraph,
    scene::{
        animation::{AnimationPlayer, absm::AnimationBlendingStateMachine},
        graph::Graph,
        node::Node,
    },
};
use std::collections::BTreeMap;

/// Each line by its name, such as `subject: owner`. Those of single nodes have a `/` in the name.
pub(super) type State = BTreeMap<String, String>;

/// The subject, and each object of the `watched` prefabs.
pub(super) fn read(peer: &mut Peer, subject: NetId, watched: &[String]) -> State {
    let (mut state, report) = (State::new(), peer.report());
    let mut counts = BTreeMap::new();
    for object in &report.objects {
        if object.id == subject {
            read_object(peer, object, "subject", &mut state);
        } else if watched.contains(&object.prefab) {
            let count = counts.entry(&object.prefab).or_insert(0);
            *count += 1;
            let name = format!("{} {count}", object.prefab);
            read_object(peer, object, &name, &mut state);
        }
    }
    let nodes = peer.scene().graph.linear_iter();
    let roots =
        nodes.filter(|node| node.is_globally_enabled() && node.has_script::<NetworkIdentity>());
    let ghosts = roots.count() as i64 - report.objects.len() as i64;
    state.insert("nodes with no object".to_owned(), ghosts.to_string());
    state
}

pub(super) fn print_pose(pose: Pose) -> String {
    let (forward, up) = (pose.forward(), pose.rotation * Vector3::y());
    let [position, forward, up] = [pose.position, forward, up].map(print_vector);
    format!("at {position}, forward {forward}, up {up}")
}

fn print_vector(vector: Vector3<f32>) -> String {
    format!("({:.3}, {:.3}, {:.3})", vector.x, vector.y, vector.z)
}

fn read_object(peer: &mut Peer, object: &ObjectReport, name: &str, state: &mut State) {
    let mut add = |key: &str, value: String| _ = state.insert(format!("{name}: {key}"), value);
    for (path, value) in &object.fields {
        add(path, value.clone());
    }
    peer.with(object.id, |ctx| {
        add("owner", format!("{:?}", ctx.owner()));
        add("controller", format!("{:?}", ctx.controller()));
        add("carrier", format!("{:?}", ctx.carrier()));
        add("pose", print_pose(ctx.pose()));
        add("velocity", print_vector(ctx.velocity()));
        add("spin", print_vector(ctx.spin()));
        let root = ctx.root();
        let graph = &*ctx.graph();
        let Ok(node) = graph.try_get_node(root) else {
            return add("root", "removed".to_owned());
        };
        add("visible", node.global_visibility().to_string());
        for (index, (handle, node)) in graph.traverse_iter(root).enumerate() {
            let lines = read_node(graph, handle).into_iter();
            lines.for_each(|(key, value)| add(&format!("{index} {}/{key}", node.name()), value));
        }
    });
}

/// Poses come from Fyrox, and not from the library, so that they are what is drawn.
fn read_node(graph: &Graph, handle: Handle<Node>) -> Vec<(String, String)> {
    let (node, mut lines) = (&graph[handle], Vec::new());
    if node.has_script::<ObservedTransform>() || node.has_script::<ObservedRigidBody>() {
        let axes = [node.side_vector(), node.up_vector(), node.look_vector()];
        let (position, axes) = (node.global_position(), axes.map(print_vector).join(", "));
        let transform = format!("at {}, axes {axes}", print_vector(position));
        lines.push(("transform".to_owned(), transform));
    }
    if let Some(player) = node.cast::<AnimationPlayer>() {
        for (index, animation) in player.animations().iter().enumerate() {
            let (enabled, speed) = (animation.is_enabled(), animation.speed());
            let mut text = format!("enabled {enabled}, speed {speed:.3}");
            // A loop never rests, and one that was stopped is wherever the moment found it.
            if !animation.is_loop() {
                text += &format!(", at {:.3} s", animation.time_position());
            }
            lines.push((format!("animation {index}"), text));
        }
    }
    if let Some(node) = node.cast::<AnimationBlendingStateMachine>() {
        for (index, layer) in node.machine().layers().iter().enumerate() {
            let state = layer.states().try_borrow(layer.active_state());
            let name = state.map_or("a transition", |state| &state.name);
            let text = format!("in {name}, weight {:.3}", layer.weight());
            lines.push((format!("layer {index}"), text));
        }
        let parameters = node.machine().parameters();
        parameters.resolve_path("parameters", &mut |found| {
            let text = found.map(|list| format!("{list:?}")).unwrap_or_default();
            lines.push(("parameters".to_owned(), text));
        });
    }
    lines
}
