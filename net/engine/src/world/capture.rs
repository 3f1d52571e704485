//! Between an object's nodes and its quantised state.

use super::{Stage, body};
use crate::{
    NetId, Pose,
    schema::{Part, PartKind, PosePart, lanes_to_value},
};
use fyrox::{graph::SceneGraph, scene::node::Node};
use fyrox_naia_core::state::Value;

use super::Object;

/// A script's own bytes go as a list of pieces this long, so that a delta sends only some.
const CUSTOM_PIECE_BYTES: usize = 64;

impl Stage<'_> {
    /// Reads every observed value into the object's state, and notes what changed.
    pub(crate) fn capture(&mut self, id: NetId) {
        let Some(object) = self.world.objects.get_mut(&id) else {
            return;
        };
        for message in object.capture(&self.scene.graph) {
            self.world.journal.mistake(message);
        }
    }

    /// Writes the chosen parts of the object's state to its nodes, exactly.
    pub(crate) fn apply(&mut self, id: NetId, chosen: impl Fn(&Part) -> bool) {
        let Some(object) = self.world.objects.get_mut(&id) else {
            return;
        };
        let schema = object.schema.clone();
        for part in schema.parts.iter().filter(|part| chosen(part)) {
            let (graph, handle) = (&mut self.scene.graph, object.nodes[part.node]);
            let Ok(node) = graph.try_get_node_mut(handle) else {
                continue;
            };
            let lanes = &object.state.lanes[part.lanes.clone()];
            let written = match &part.kind {
                PartKind::Pose(pose) => {
                    object.cuts = PosePart::cuts(lanes);
                    pose.write_scale(node, lanes, lanes, 1.0);
                    let pose = pose.pose(lanes, Pose::local(node));
                    self.world.physics.place(graph, handle, pose);
                    Ok(())
                }
                PartKind::Velocity(velocity) => {
                    object.motions[velocity.motion].velocity = velocity.velocity(lanes);
                    if !object.is_driven(part.node) {
                        body::set_velocity(node, velocity.velocity(lanes));
                    }
                    Ok(())
                }
                PartKind::Animation(animation) => {
                    animation.write(node, lanes, lanes, 1.0);
                    Ok(())
                }
                PartKind::Machine(machine) => {
                    machine.write(node, lanes, lanes, 1.0);
                    Ok(())
                }
                PartKind::Field(_) | PartKind::Custom(_) => object.write_script_data(part, node),
            };
            if let Err(cause) = written {
                self.world.journal.mistake(format!(
                    "{}: cannot read {} from the network: {cause}",
                    schema.name, part.label
                ));
            }
        }
    }
}

impl Object {
    /// Returns a mistake for each value that cannot be sent. Its last good value stands.
    pub(crate) fn capture(&mut self, graph: &fyrox::scene::graph::Graph) -> Vec<String> {
        let mut mistakes = Vec::new();
        for index in 0..self.schema.parts.len() {
            let handle = self.nodes[self.schema.parts[index].node];
            if let Ok(node) = graph.try_get_node(handle)
                && self.capture_part(index, node).is_none()
            {
                mistakes.push(format!(
                    "{}: node `{}`: {} is NaN or out of range, and is not sent; fix the value, or make its precision coarser",
                    self.schema.name,
                    node.name(),
                    self.schema.parts[index].label,
                ));
            }
        }
        mistakes
    }

    fn capture_part(&mut self, index: usize, node: &Node) -> Option<()> {
        let part = &self.schema.parts[index];
        if part.lanes.is_empty() {
            let Some(slot) = part.slot else {
                return Some(());
            };
            let value = &mut self.state.slots[slot];
            self.changed_slots[slot] |= match &part.kind {
                PartKind::Field(field) => {
                    field.read_value(node, self.watches[field.watch].as_ref(), value)?
                }
                PartKind::Custom(place) => {
                    let bytes = (place.kind.cast)(node.script(place.index)?)?
                        .write_state()
                        .unwrap_or_default();
                    let pieces = bytes
                        .chunks(CUSTOM_PIECE_BYTES)
                        .map(|piece| Value::Bytes(piece.to_vec()));
                    std::mem::replace(value, Value::List(pieces.collect())) != *value
                }
                _ => false,
            };
            return Some(());
        }

        let driven = self.is_driven(part.node);
        let lanes = &mut self.state.lanes[part.lanes.clone()];
        let before = fyrox::core::arrayvec::ArrayVec::<i32, 16>::try_from(&*lanes).ok();
        let long_before = before.is_none().then(|| lanes.to_vec());
        let read = match &part.kind {
            // A carried root costs nothing on the wire: every peer places it from its carrier.
            PartKind::Pose(_) | PartKind::Velocity(_)
                if part.node == 0 && self.header.attachment.is_some() =>
            {
                Some(())
            }
            PartKind::Pose(pose) => pose.read(node, self.cuts, lanes),
            PartKind::Velocity(velocity) if driven => {
                velocity.read(self.motions[velocity.motion].velocity, lanes)
            }
            PartKind::Velocity(velocity) => velocity.read(body::velocity(node), lanes),
            PartKind::Animation(animation) => animation.read(node, lanes),
            PartKind::Machine(machine) => machine.read(node, lanes),
            PartKind::Field(field) => field.read_lanes(node, lanes),
            PartKind::Custom(_) => Some(()),
        };
        let changed = before.as_deref().or(long_before.as_deref()) != Some(lanes);
        match part.slot {
            Some(slot) if changed || self.state.slots[slot] == Value::Unit => {
                self.state.slots[slot] = lanes_to_value(lanes);
                self.changed_slots[slot] = true;
            }
            Some(_) => {}
            None => self.changed_lanes |= changed,
        }
        read
    }

    pub(crate) fn write_script_data(&self, part: &Part, node: &mut Node) -> Result<(), String> {
        let misfit = || "it is not a value of this type".to_owned();
        match (&part.kind, part.slot.map(|slot| &self.state.slots[slot])) {
            (PartKind::Field(field), Some(value)) if part.lanes.is_empty() => {
                field.write_value(node, value).ok_or_else(misfit)
            }
            (PartKind::Field(field), _) => field
                .write_lanes(node, &self.state.lanes[part.lanes.clone()])
                .ok_or_else(misfit),
            (PartKind::Custom(place), Some(Value::List(pieces))) => {
                let pieces = pieces.iter().map(|piece| {
                    if let Value::Bytes(bytes) = piece {
                        &bytes[..]
                    } else {
                        &[]
                    }
                });
                let script = node
                    .script_mut(place.index)
                    .and_then(place.kind.cast_mut)
                    .ok_or_else(misfit)?;
                script
                    .read_state(&pieces.collect::<Vec<_>>().concat())
                    .map_err(|error| error.kind.to_string())
            }
            _ => Err(misfit()),
        }
    }
}
