//! Creating, removing and handing over objects.

use super::{Mode, Object, Phase, Stage, body, level::silence};
use crate::{
    NetError, NetId, PlayerId, Pose, Prediction, Spawn,
    protocol::{Header, Origin},
    schema::object_nodes,
};
use fyrox::{
    core::algebra::Vector3, graph::SceneGraph, resource::model::ModelResourceExtension,
    scene::rigidbody::RigidBodyType,
};

impl Stage<'_> {
    pub(crate) fn spawn(&mut self, prefab: u16, mut how: Spawn) -> Result<NetId, NetError> {
        let world = &mut *self.world;
        let schema = world.level.spawnable(prefab)?;
        if !world.is_server {
            let foreseeable =
                *schema.identity.prediction != Prediction::Off && how.owner == world.you;
            match world.phase {
                Phase::Prediction if foreseeable => {}
                Phase::Prediction | Phase::Replay => return Ok(NetId::NONE),
                Phase::Live | Phase::Frame => return Err(NetError::NotServer("spawn")),
            }
        }
        if world.objects.len() >= world.limits.objects as usize
            || (world.is_server && world.next_id.is_provisional())
        {
            return Err(NetError::OverLimit(format!(
                "the match already has {} objects",
                world.objects.len()
            )));
        }
        if !how.pose.is_finite() {
            return Err(NetError::Encoding(format!(
                "the pose for a new {} is not finite",
                schema.name
            )));
        }
        let mut header = Header::new(Origin::Prefab(prefab));
        header.owner = how.owner.filter(|owner| world.players.contains_key(owner));
        header.set_controller(how.controller);
        header.data = how.take_data()?;
        header.pose = (!schema.observes_root()).then_some(how.pose);
        world.check_size(header.data.len())?;

        let id = world.next_id;
        world.next_id = NetId(id.0.checked_add(1).unwrap_or(NetId::FIRST_PROVISIONAL.0));
        let root = self.create(id, header).ok_or(NetError::NoPrefab)?.root();
        let node = &mut self.scene.graph[root];
        let preset = body::velocity(node);
        let velocity = body::Velocity {
            linear: how.velocity.unwrap_or(preset.linear),
            angular: how.spin.unwrap_or(preset.angular),
        };
        body::set_velocity(node, velocity);
        self.world
            .physics
            .place(&mut self.scene.graph, root, how.pose);
        self.start(id);
        self.world.newborn.push_back(id);
        Ok(id)
    }

    /// Gives an object its nodes. `None` if the level has nothing of that origin to spare.
    pub(crate) fn create(&mut self, id: NetId, header: Header) -> Option<&mut Object> {
        let world = &mut *self.world;
        let schema = world.level.schema(header.origin)?.clone();
        let (nodes, prefab) = match header.origin {
            Origin::Prefab(index) => {
                let resource = &world.level.prefabs.get(usize::from(index))?.resource;
                let root = resource.instantiate(self.scene);
                (
                    object_nodes(&self.scene.graph, root),
                    Some(resource.resource_uuid()),
                )
            }
            Origin::Placed(key) => world
                .level
                .placed
                .get(&key)
                .map(|placed| (placed.nodes.clone(), placed.prefab))?,
        };
        let (graph, root) = (&mut self.scene.graph, *nodes.first()?);
        if world.roots.contains_key(&root) || world.objects.contains_key(&id) {
            return None;
        }
        graph.try_get_node_mut(root).ok()?.set_enabled(true);
        for handle in &nodes {
            if let Ok(node) = graph.try_get_node_mut(*handle) {
                silence(node, world.presents);
            }
        }
        world.physics.admit(graph, &nodes);
        if let Some(pose) = header.pose {
            world.physics.place(graph, root, pose);
        }
        world.roots.insert(root, id);
        let mut object = Object::new(schema, nodes, header, world.tick);
        object.prefab = prefab;
        Some(world.objects.entry(id).or_insert(object))
    }

    /// Sets a created object going from where its nodes now are.
    pub(crate) fn start(&mut self, id: NetId) {
        if let Some(object) = self.world.objects.get_mut(&id) {
            object.rest_motions(&self.scene.graph);
        }
        self.refresh_mode(id);
    }

    pub(crate) fn despawn(&mut self, id: NetId) -> bool {
        let (is_server, predicting) = (self.world.is_server, self.world.is_predicting());
        let Some(object) = self
            .world
            .objects
            .get_mut(&id)
            .filter(|object| !object.despawned)
        else {
            return false;
        };
        if is_server {
            object.despawned = true;
            self.world.doomed.push_back(id);
        } else if predicting && object.mode == Mode::Predicted {
            self.set_vanished(id, true);
        } else {
            return false;
        }
        true
    }

    /// Hides a predicted object whose despawn is foreseen, or brings it back.
    pub(crate) fn set_vanished(&mut self, id: NetId, vanished: bool) {
        if let Some(object) = self
            .world
            .objects
            .get_mut(&id)
            .filter(|object| object.despawned != vanished)
            && let Ok(root) = self.scene.graph.try_get_node_mut(object.root())
        {
            object.despawned = vanished;
            root.set_enabled(!vanished);
            self.scene
                .graph
                .update_hierarchical_data_for_descendants(object.root());
        }
    }

    /// A placed object's nodes are only disabled: the level's scripts hold handles to them, and on a
    /// client it may come back into interest.
    pub(crate) fn remove(&mut self, id: NetId) {
        let Some(mut object) = self.world.objects.remove(&id) else {
            return;
        };
        let (graph, root) = (&mut self.scene.graph, object.root());
        self.world.roots.remove(&root);
        self.world
            .requests
            .retain(|_, request| request.object != id);
        match (graph.try_get_node_mut(root), object.header.origin) {
            (Ok(node), Origin::Placed(_)) => {
                object.ride.reveal(node);
                node.set_enabled(false);
                graph.update_hierarchical_data_for_descendants(root);
            }
            (Ok(_), Origin::Prefab(_)) => graph.remove_node(root),
            (Err(_), _) => {}
        }
    }

    pub(crate) fn edit_header(&mut self, id: NetId, edit: impl FnOnce(&mut Header)) {
        let Some(object) = self.world.objects.get_mut(&id) else {
            return;
        };
        let before = object.header.clone();
        let driven: Vec<_> = object
            .schema
            .poses()
            .map(|(part, _)| object.is_driven(part.node))
            .collect();
        edit(&mut object.header);
        if object.header == before {
            return;
        }
        object.changed_header = true;
        if object.header.owner != before.owner {
            object.adopted = false;
            object.epoch += u32::from(self.world.is_server);
        }
        let let_go = before.attachment.is_some() && !object.is_carried();
        self.update_bodies(id, &driven);
        if let_go {
            self.follow_carrier(id);
        }
    }

    pub(crate) fn set_owner(&mut self, id: NetId, owner: Option<PlayerId>) {
        let owner = owner.filter(|owner| self.world.players.contains_key(owner));
        self.edit_header(id, |header| header.owner = owner);
    }

    pub(crate) fn refresh_mode(&mut self, id: NetId) {
        let Some(object) = self.world.objects.get(&id) else {
            return;
        };
        let driven: Vec<_> = object
            .schema
            .poses()
            .map(|(part, _)| object.mode == Mode::Remote && object.is_driven(part.node))
            .collect();
        self.update_bodies(id, &driven);
    }

    /// Works out the object's mode, and hands each body to physics or takes it away, velocity included.
    fn update_bodies(&mut self, id: NetId, was_driven: &[bool]) {
        let (is_server, you) = (self.world.is_server, self.world.you);
        let Some(object) = self.world.objects.get_mut(&id) else {
            return;
        };
        let (schema, header) = (object.schema.clone(), &object.header);
        let owner_decides = header.owner_decides(&schema.identity);
        object.mode = match () {
            _ if id.is_provisional() => Mode::Predicted,
            _ if owner_decides && header.owner == you && (is_server || object.adopted) => {
                Mode::Authority
            }
            _ if owner_decides => Mode::Remote,
            _ if is_server => Mode::Authority,
            _ if object.is_simulated_by(you) => Mode::Predicted,
            _ => Mode::Remote,
        };
        let graph = &mut self.scene.graph;
        for (part, pose) in schema.poses() {
            let body_type = schema
                .bodies
                .iter()
                .find(|(node, _)| *node == part.node)
                .map(|(_, body_type)| *body_type);
            let (Some(simulated), Ok(node)) =
                (body_type, graph.try_get_node_mut(object.nodes[part.node]))
            else {
                continue;
            };
            let driven = object.is_driven(part.node);
            self.world
                .physics
                .set_driven(object.nodes[part.node], driven);
            let motion = &mut object.motions[pose.motion];
            match (was_driven[pose.motion], driven) {
                (false, true) => motion.velocity = body::velocity(node),
                (true, false) => body::set_velocity(node, motion.velocity),
                _ => {}
            }
            body::set_body_type(
                node,
                if driven {
                    RigidBodyType::KinematicPositionBased
                } else {
                    simulated
                },
            );
            if object.mode == Mode::Predicted {
                body::set_can_sleep(node, false);
            }
        }
        for (index, sensor) in &schema.colliders {
            if let Ok(node) = graph.try_get_node_mut(object.nodes[*index])
                && body::is_sensor(node) != Some(*sensor || object.is_carried())
            {
                body::set_sensor(node, *sensor || object.is_carried());
            }
        }
    }

    pub(crate) fn teleport(&mut self, id: NetId, to: Pose) {
        let is_server = self.world.is_server;
        let Some(object) = self
            .world
            .objects
            .get_mut(&id)
            .filter(|object| is_server || object.mode != Mode::Remote)
        else {
            return;
        };
        if !to.is_finite() {
            return self.world.journal.mistake(format!(
                "{}: cannot teleport to a pose that is not finite",
                object.schema.name
            ));
        }
        let (graph, root) = (&mut self.scene.graph, object.root());
        let local = to.relative_to_parent(graph, root);
        self.world.physics.place(graph, root, local);
        if let Ok(node) = graph.try_get_node_mut(root) {
            body::wake(node);
        }
        object.cuts = object.cuts.wrapping_add(1);
        object.trail = Default::default();
        // States that the owner sent before hearing of this must not undo it.
        object.epoch += u32::from(object.mode == Mode::Remote);
        if !object.schema.observes_root() {
            self.edit_header(id, |header| header.pose = Some(local));
        }
    }

    pub(crate) fn free_spawn_point(&self, except: NetId) -> Pose {
        // Well clear of a tank, whose diagonal is 7 m.
        const CLEARANCE_METRES: f32 = 8.0;
        let graph = &self.scene.graph;
        let taken: Vec<Vector3<f32>> = (self.world.objects.iter())
            .filter(|(id, object)| {
                **id != except && !object.despawned && object.schema.takes_input()
            })
            .map(|(_, object)| Pose::world(graph, object.root()).position)
            .collect();
        let room = |pose: &Pose| {
            taken
                .iter()
                .map(|other| (other - pose.position).norm())
                .fold(f32::MAX, f32::min)
        };
        let points = self
            .world
            .level
            .spawn_points
            .iter()
            .map(|point| Pose::world(graph, *point));
        let enough = *self.world.level.manager.spawn_clearance;
        // Reversed, because `max_by` takes the last of equals.
        let best = points
            .rev()
            .map(|pose| (room(&pose).min(enough), pose))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let mut pose = best.map(|(_, pose)| pose).unwrap_or_default();
        let clearance = self.world.level.spawn_spacing.min(CLEARANCE_METRES);
        while room(&pose) < clearance {
            pose.position.y += clearance;
        }
        pose
    }
}
