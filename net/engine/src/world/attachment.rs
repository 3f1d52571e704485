//! Objects that carry others. A carried object is placed after its carrier on every tick and frame,
//! and never re-parented, so removing the carrier's nodes cannot take it along.

use super::{Stage, body};
use crate::{NetError, NetId, Pose, Tick, protocol::Attachment};
use fyrox::{core::pool::Handle, graph::SceneGraph, scene::node::Node};

/// A bound on chains, which a hostile server could make endless.
const MAX_DEPTH: usize = 16;
/// A carrier's despawn can be played this long before the detachment that came with it.
const GRACE_SECONDS: f32 = 0.5;

/// A client may see an object and not its carrier. It then has no place for it, and hides it.
#[derive(Default)]
pub(crate) struct Ride {
    last_placed: Option<Tick>,
    /// While it is hidden, the visibility to give back.
    visibility: Option<bool>,
}

impl Ride {
    pub(super) fn reveal(&mut self, root: &mut Node) {
        if let Some(visibility) = self.visibility.take() {
            root.set_visibility(visibility);
        }
    }
}

impl Stage<'_> {
    pub(crate) fn attach(&mut self, id: NetId, attachment: Attachment) -> Result<(), NetError> {
        let refuse = |cause: String| Err(NetError::Attach(cause));
        if self.world.living(attachment.carrier).is_none() {
            return refuse(format!("object {} does not exist", attachment.carrier));
        }
        if self.mount(&attachment).is_none() {
            return refuse(format!(
                "the carrier has no node named `{}`",
                attachment.node
            ));
        }
        if attachment.carrier == id
            || self
                .carriers(attachment.carrier)
                .any(|carrier| carrier == id)
        {
            return refuse("the objects would carry each other".to_owned());
        }
        if !attachment.offset.is_finite() {
            return refuse("the offset is not finite".to_owned());
        }
        self.edit_header(id, |header| header.attachment = Some(attachment));
        self.follow_carrier(id);
        Ok(())
    }

    pub(crate) fn detach(&mut self, id: NetId) {
        if self
            .world
            .objects
            .get(&id)
            .is_some_and(|object| object.is_carried())
        {
            self.follow_carrier(id);
            self.edit_header(id, |header| header.attachment = None);
            // Its lanes jump from where it was picked up to here.
            let root = self.world.objects[&id].root();
            self.teleport(id, Pose::world(&self.scene.graph, root));
        }
    }

    pub(crate) fn detach_all_from(&mut self, carrier: NetId) {
        for id in self.world.select(|object| {
            object
                .header
                .attachment
                .as_ref()
                .is_some_and(|to| to.carrier == carrier)
        }) {
            self.detach(id);
        }
    }

    pub(crate) fn follow_carriers(&mut self) {
        let mut carried = self.world.select(|object| object.is_carried());
        carried.sort_by_cached_key(|id| self.carriers(*id).count());
        for id in carried {
            self.follow_carrier(id);
        }
    }

    pub(crate) fn follow_carrier(&mut self, id: NetId) {
        let placed = self.place_on_carrier(id).is_some();
        let (tick, grace) = (self.world.tick, self.world.ticks_in(GRACE_SECONDS));
        let Some(object) = self.world.objects.get_mut(&id) else {
            return;
        };
        let (root, carried) = (object.root(), object.is_carried());
        let ride = &mut object.ride;
        ride.last_placed = placed
            .then_some(tick)
            .or(ride.last_placed)
            .filter(|_| carried);
        let adrift = carried && ride.last_placed.is_none_or(|last| tick > last + grace);
        let Ok(node) = self.scene.graph.try_get_node_mut(root) else {
            return;
        };
        if adrift {
            ride.visibility
                .get_or_insert_with(|| node.set_visibility(false));
        } else {
            ride.reveal(node);
        }
    }

    fn place_on_carrier(&mut self, id: NetId) -> Option<()> {
        let attachment = self.world.objects.get(&id)?.header.attachment.as_ref()?;
        let (carrier, mount) = (
            self.world
                .objects
                .get(&attachment.carrier)
                .filter(|carrier| carrier.ride.visibility.is_none())?,
            self.mount(attachment)?,
        );
        let graph = &mut self.scene.graph;
        // Smoothing moves a body's visual children, not the body, so the root's is added here.
        let drawn = if mount == carrier.root() {
            carrier.drawn_offset
        } else {
            Pose::default()
        };
        let pose = Pose::world(graph, mount) * drawn * attachment.offset;
        let velocity = body::Velocity {
            linear: carrier.velocity(graph).linear,
            ..Default::default()
        };
        let object = self.world.objects.get_mut(&id)?;
        pose.relative_to_parent(graph, object.root())
            .set_local(graph.try_get_node_mut(object.root()).ok()?);
        if let Some(pose) = object.schema.root_pose() {
            object.motions[pose.motion].velocity = velocity;
        }
        Some(())
    }

    fn carriers(&self, id: NetId) -> impl Iterator<Item = NetId> {
        let carrier_of = |id: &NetId| {
            Some(
                self.world
                    .objects
                    .get(id)?
                    .header
                    .attachment
                    .as_ref()?
                    .carrier,
            )
        };
        std::iter::successors(carrier_of(&id), carrier_of).take(MAX_DEPTH)
    }

    fn mount(&self, attachment: &Attachment) -> Option<Handle<Node>> {
        let named = |handle: &Handle<Node>| {
            attachment.node.is_empty()
                || self
                    .scene
                    .graph
                    .try_get_node(*handle)
                    .is_ok_and(|node| node.name() == attachment.node)
        };
        self.world
            .objects
            .get(&attachment.carrier)?
            .nodes
            .iter()
            .copied()
            .find(named)
    }
}
