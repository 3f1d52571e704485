//! Reads an object's components into a schema, and finds its set-up mistakes on the way.

use super::{
    Schema,
    animation::AnimationPart,
    bodies::Bodies,
    body_lanes::BodyLanes,
    catalog::Catalog,
    character::{self, CharacterPart, CharacterState},
    field::{FieldPart, list_fields},
    machine::MachinePart,
    mistake::Mistake,
    motion::{PosePart, VelocityPart},
    part::{Part, PartKind, ScriptPlace},
};
use crate::{
    api::{
        Audience, Authority, Character, Delivery, Hitbox, NetworkIdentity, ObservedAnimation,
        ObservedFields, ObservedRigidBody, ObservedTransform, Prediction, Smoothing,
        components::DEFAULT_PRECISION,
    },
    physics::{body, queries},
};
use fyrox::{
    core::pool::Handle,
    scene::{
        animation::{AnimationPlayer, absm::AnimationBlendingStateMachine},
        graph::Graph,
        node::Node,
        rigidbody::RigidBodyType,
    },
};
use fyrox_naia_core::state::{self, Lane, LaneKind, Layout, Slot};

/// Whatever is mistaken is left out, and the rest of the object works.
pub(crate) fn build(
    catalog: &Catalog,
    graph: &Graph,
    nodes: &[Handle<Node>],
    name: String,
) -> (Schema, Vec<Mistake>) {
    let identity = nodes
        .first()
        .and_then(|root| graph[*root].try_get_script::<NetworkIdentity>());
    let schema = Schema {
        name,
        identity: identity.cloned().unwrap_or_default(),
        scripts: Vec::new(),
        parts: Vec::new(),
        bodies: Bodies::default(),
        layout: Layout::default(),
        node_count: nodes.len(),
        lane_count: 0,
        slot_count: 0,
        stamp_lanes: Vec::new(),
        body_lanes: None,
        description: Vec::new(),
    };
    let mut builder = Builder {
        catalog,
        graph,
        nodes,
        schema,
        kinds: Vec::new(),
        mistakes: Vec::new(),
    };
    builder.describe_identity();
    for index in 0..nodes.len() {
        builder.add_scripts(index);
        builder.add_motion(index);
        builder.add_character(index);
        builder.add_animation(index);
        builder.add_fields(index);
        builder.check_hitbox(index);
    }
    builder.add_bodies();
    builder.lay_out();
    builder.schema.body_lanes = BodyLanes::find(&builder.schema);
    (builder.schema, builder.mistakes)
}

struct Builder<'a> {
    catalog: &'a Catalog,
    graph: &'a Graph,
    nodes: &'a [Handle<Node>],
    schema: Schema,
    /// Each part's lanes.
    kinds: Vec<Vec<LaneKind>>,
    mistakes: Vec<Mistake>,
}

impl<'a> Builder<'a> {
    fn node(&self, index: usize) -> &'a Node {
        &self.graph[self.nodes[index]]
    }

    fn mistake(&mut self, index: usize, message: String) {
        self.mistakes
            .push(Mistake::new(self.graph, self.nodes[index], message));
    }

    fn describe_identity(&mut self) {
        let identity = &self.schema.identity;
        let (authority, prediction) = (*identity.authority, *identity.prediction);
        self.schema.description.push(format!(
            "{authority:?} authority, prediction {prediction:?}"
        ));
    }

    /// `shape` says what both ends must agree on, and must not hold a node's name.
    fn add(
        &mut self,
        node: usize,
        label: &str,
        shape: String,
        travel: (Audience, Delivery),
        kind: PartKind,
    ) {
        let (audience, delivery) = travel;
        self.schema
            .description
            .push(format!("{shape} for {audience:?}, {delivery:?}"));
        self.kinds.push(match &kind {
            PartKind::Pose(pose) => pose.lane_kinds(),
            PartKind::Velocity(_) => vec![LaneKind::Smooth; VelocityPart::LANES],
            PartKind::Animation(animation) => animation.lane_kinds(),
            PartKind::Machine(machine) => machine.lane_kinds(),
            PartKind::Character(_) => CharacterState::lane_kinds(),
            PartKind::Field(field) => field.lane_kinds(),
            PartKind::Custom(_) => Vec::new(),
            PartKind::Switches => vec![LaneKind::Discrete; self.schema.bodies.switch_lanes()],
        });
        let label = label.to_owned();
        self.schema.parts.push(Part {
            index: self.schema.parts.len(),
            node,
            label,
            shape,
            audience,
            delivery,
            kind,
            lanes: 0..0,
            slot: None,
            follows_carrier: false,
        });
    }

    fn precision(&mut self, index: usize, what: &str, value: f32, default: f32) -> f32 {
        if value.is_normal() && value > 0.0 {
            return value;
        }
        self.mistake(
            index,
            format!("the precision of {what} is {value}; set it above zero"),
        );
        default
    }

    fn add_scripts(&mut self, node: usize) {
        for index in 0..self.node(node).script_count() {
            let Some(script) = self.node(node).script(index) else {
                continue;
            };
            let Some(kind_index) = self.catalog.script_index(script.id()) else {
                continue;
            };
            let kind = self.catalog.scripts[kind_index];
            let earlier = self
                .schema
                .scripts
                .iter()
                .filter(|place| place.kind_index == kind_index);
            let place = ScriptPlace {
                node,
                index,
                kind_index,
                ordinal: earlier.count(),
                kind,
            };
            self.schema.scripts.push(place);
            self.schema
                .description
                .push(format!("script {}", kind.name));
            if (kind.write_state)(script).is_some() {
                let label = format!("{}'s own state", kind.name);
                self.add(
                    node,
                    &label,
                    label.clone(),
                    (Audience::Everyone, kind.state_delivery),
                    PartKind::Custom(place),
                );
            }
        }
    }

    fn add_motion(&mut self, index: usize) {
        let node = self.node(index);
        let body_type = body::body_type(node);
        let mut observed_body = node.try_get_script::<ObservedRigidBody>();
        if observed_body.is_some() && body_type.is_none() {
            self.mistake(
                index,
                "it has an ObservedRigidBody but is not a rigid body; use an ObservedTransform"
                    .into(),
            );
            observed_body = None;
        }
        let transform = match (observed_body, node.try_get_script::<ObservedTransform>()) {
            (None, None) => return,
            (None, Some(transform)) => transform.clone(),
            (Some(body), transform) => {
                if transform.is_some() {
                    self.mistake(
                        index,
                        "it has an ObservedRigidBody and an ObservedTransform; remove one".into(),
                    );
                }
                body.as_transform()
            }
        };
        let defaults = ObservedRigidBody::default();
        let extrapolates = *transform.smoothing == Smoothing::Extrapolate;
        let motion = self.schema.poses().count();
        let pose = PosePart {
            motion,
            position: *transform.position,
            rotation: *transform.rotation,
            scale: *transform.scale,
            precision: self.precision(
                index,
                "its position",
                *transform.precision,
                *defaults.precision,
            ),
            degrees: self.precision(
                index,
                "its rotation",
                *transform.rotation_precision,
                *defaults.rotation_precision,
            ),
            extrapolation_seconds: extrapolates
                .then_some(*transform.max_extrapolation_ms as f32 / 1000.0),
        };
        let observed = [
            ("position", pose.position),
            ("rotation", pose.rotation),
            ("scale", pose.scale),
        ];
        let observed: Vec<_> = observed
            .into_iter()
            .filter_map(|(name, on)| on.then_some(name))
            .collect();
        let shape = format!(
            "{} to {} m and {} degrees",
            observed.join(", "),
            pose.precision,
            pose.degrees
        );
        let delivery = *transform.delivery;
        self.add(
            index,
            &format!("{}'s pose", node.name()),
            shape,
            (Audience::Everyone, delivery),
            PartKind::Pose(pose),
        );

        let Some(body_type) = body_type else { return };

        if observed_body.is_none() && body_type != RigidBodyType::Dynamic {
            return;
        }
        // Whoever may come to simulate a body needs its velocity, even if only its transform is observed.
        let identity = &self.schema.identity;
        let audience = match (*identity.prediction, *identity.authority) {
            _ if observed_body.is_some() || extrapolates => Audience::Everyone,
            (Prediction::Everyone | Prediction::Nearby, _) => Audience::Everyone,
            (Prediction::Controller, _) | (_, Authority::Owner) => Audience::OwnerOnly,
            (Prediction::Off, Authority::Server) => Audience::NextHost,
        };
        let asked = *observed_body.unwrap_or(&defaults).velocity_precision;
        let precision = self.precision(index, "its velocity", asked, *defaults.velocity_precision);
        let velocity = PartKind::Velocity(VelocityPart { motion, precision });
        let label = format!("{}'s velocity", node.name());
        self.add(
            index,
            &label,
            format!("velocity to {precision} m/s"),
            (audience, delivery),
            velocity,
        );
    }

    fn add_character(&mut self, index: usize) {
        let node = self.node(index);
        let Some(settings) = node.try_get_script::<Character>() else {
            return;
        };
        if index != 0 {
            let problem = "it has a Character but is not its object's root; move the NetworkIdentity here, or the Character there";
            return self.mistake(index, problem.into());
        }
        for problem in character::bad_settings(settings) {
            self.mistake(index, problem);
        }
        let part = CharacterPart::new(self.graph, self.nodes, settings);
        match (part, node.try_get_script::<ObservedRigidBody>()) {
            (Err(problem), _) => self.mistake(index, problem),
            (_, None) => self.mistake(
                index,
                "it has a Character but no ObservedRigidBody; add one".into(),
            ),
            (Ok(part), Some(body)) => {
                // With its pose, so that both are of one tick.
                let travel = (Audience::Everyone, *body.delivery);
                let (label, shape) = ("its Character", "character".to_owned());
                self.add(index, label, shape, travel, PartKind::Character(part));
            }
        }
    }

    fn add_animation(&mut self, index: usize) {
        let node = self.node(index);
        let Some(observed) = node.try_get_script::<ObservedAnimation>() else {
            return;
        };
        let Some(player) = node.cast::<AnimationPlayer>() else {
            return self.mistake(
                index,
                "it has an ObservedAnimation but is not an animation player; move it to one".into(),
            );
        };
        let travel = (Audience::Everyone, *observed.delivery);
        let signals: Vec<_> = player
            .animations()
            .iter()
            .map(|clip| clip.signals().len())
            .collect();
        let shape = format!("{} animations with {signals:?} signals", signals.len());
        self.add(
            index,
            &format!("{}'s animations", node.name()),
            shape,
            travel,
            PartKind::Animation(AnimationPart::of(player)),
        );
        for other in 0..self.nodes.len() {
            if let Some(machine) = self.node(other).cast::<AnimationBlendingStateMachine>()
                && machine.animation_player().to_base() == self.nodes[index]
            {
                let part = MachinePart::of(machine);
                let shape = format!(
                    "state machine of {:?} and {} layers",
                    part.parameters,
                    machine.machine().layers().len()
                );
                self.add(
                    other,
                    &format!("{}'s parameters", machine.name()),
                    shape,
                    travel,
                    PartKind::Machine(part),
                );
            }
        }
    }

    fn add_fields(&mut self, index: usize) {
        let node = self.node(index);
        if !node.has_scripts_assigned() {
            return;
        }
        let found = list_fields(&self.catalog.codecs, node);
        let observed = node
            .try_get_script::<ObservedFields>()
            .cloned()
            .unwrap_or_default();
        let covers = |picked: &str, path: &str| {
            picked.contains('.')
                && path
                    .strip_prefix(picked)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        for picked in observed.fields.iter().filter(|picked| {
            !found
                .iter()
                .any(|field| covers(picked.path.trim(), &field.path))
        }) {
            let path = &picked.path;
            self.mistake(index, format!("its scripts have no field `{path}`; pick it again in ObservedFields, or remove it"));
        }
        for field in &found {
            let picked = observed
                .fields
                .iter()
                .find(|picked| covers(picked.path.trim(), &field.path));
            let Some(audience) = picked.map(|picked| picked.audience).or(field.tag) else {
                continue;
            };
            let asked = picked
                .map(|picked| picked.precision)
                .or(field.step)
                .unwrap_or(DEFAULT_PRECISION);
            let (path, type_name) = (&field.path, field.type_name);
            let precision = self.precision(index, &format!("`{path}`"), asked, DEFAULT_PRECISION);
            match FieldPart::new(field, precision, self.schema.fields().count()) {
                Some(part) => {
                    let shape = format!("{path}: {} to {precision}", part.shape());
                    self.add(index, path, shape, (audience, *observed.delivery), PartKind::Field(part));
                }
                None => self.mistake(
                    index,
                    format!("field `{path}` cannot be sent; register `{type_name}` with `Game::value`, or stop observing it"),
                ),
            }
        }
    }

    fn check_hitbox(&mut self, index: usize) {
        let node = self.node(index);
        let problem = if !node.has_script::<Hitbox>() {
            return;
        } else if body::is_sensor(node).is_none() {
            "it has a Hitbox but is not a collider; move the Hitbox to one"
        } else if queries::has_body(self.graph, node) {
            "it has a Hitbox but is a rigid body's child, so it collides; put it under a bone or a pivot"
        } else if queries::collider_radius(node).is_none() {
            "its shape cannot be a Hitbox; use a ball, cuboid, capsule, cylinder or cone"
        } else {
            return;
        };
        self.mistake(index, problem.to_owned());
    }

    fn add_bodies(&mut self) {
        let observed: Vec<_> = self.schema.poses().map(|(part, _)| part.node).collect();
        let bodies = Bodies::new(self.graph, self.nodes, &observed);
        for part in &mut self.schema.parts {
            part.follows_carrier = part.is_motion() && bodies.frame().contains(&part.node);
        }
        if !bodies.hitboxes().is_empty() {
            let count = bodies.hitboxes().len();
            self.schema.description.push(format!("{count} hitboxes"));
        }
        let lanes = bodies.switch_lanes();
        self.schema.bodies = bodies;
        if lanes > 0 {
            let shape = format!("body types and sensor flags in {lanes} lanes");
            let travel = (Audience::Everyone, Delivery::Unreliable);
            self.add(
                0,
                "body types and sensor flags",
                shape,
                travel,
                PartKind::Switches,
            );
        }
    }

    /// Gives each part its lanes and slot, with those that the core sends first.
    fn lay_out(&mut self) {
        let Schema {
            parts,
            layout,
            identity,
            stamp_lanes,
            ..
        } = &mut self.schema;
        let mut order: Vec<usize> = (0..parts.len()).collect();
        let in_core_lanes = |part: &Part| {
            part.audience != Audience::NextHost && part.delivery == Delivery::Unreliable
        };
        order.sort_by_key(|index| parts[*index].audience == Audience::NextHost);
        let mut slots = 0;
        for &index in &order {
            let (part, kinds) = (&mut parts[index], &self.kinds[index]);
            let (sent, owner_only) = (
                part.audience != Audience::NextHost,
                part.audience == Audience::OwnerOnly,
            );
            if in_core_lanes(part) && !kinds.is_empty() {
                part.lanes = layout.lanes.len()..layout.lanes.len() + kinds.len();
                layout.lanes.extend(kinds.iter().map(|kind| Lane {
                    kind: *kind,
                    owner_only,
                }));
            } else if (sent && !kinds.is_empty()) || (kinds.is_empty() && part.is_script_data()) {
                part.slot = Some(slots);
                slots += 1;
                layout.slots.extend(sent.then_some(Slot {
                    delivery: part.delivery.into_core(),
                    owner_only,
                }));
            }
        }
        let has_slots = |owner_only| layout.slots.iter().any(|it| it.owner_only == owner_only);
        let (public, private) = (has_slots(false), has_slots(true));
        // Others never hear of an owner-only slot, so its changes must not be in their stamp.
        let stamps = match *identity.prediction {
            Prediction::Off => [false, false],
            Prediction::Controller => [false, public || private],
            Prediction::Everyone => [public || private, false],
            Prediction::Nearby => [public, private],
        };
        for (needed, owner_only) in stamps.into_iter().zip([false, true]) {
            if needed {
                stamp_lanes.push(layout.lanes.len());
                layout.lanes.push(Lane {
                    kind: LaneKind::Discrete,
                    owner_only,
                });
            }
        }
        let mut lanes = layout.lanes.len();
        for (part, kinds) in parts
            .iter_mut()
            .zip(&self.kinds)
            .filter(|(part, _)| !in_core_lanes(part))
        {
            part.lanes = lanes..lanes + kinds.len();
            lanes = part.lanes.end;
        }
        (self.schema.lane_count, self.schema.slot_count) = (lanes, slots);
    }
}

impl Delivery {
    fn into_core(self) -> state::Delivery {
        match self {
            Self::Unreliable => state::Delivery::Unreliable,
            Self::Reliable => state::Delivery::Reliable,
            Self::ReliableDeltaCompressed => state::Delivery::ReliableDelta,
        }
    }
}

impl ObservedRigidBody {
    fn as_transform(&self) -> ObservedTransform {
        ObservedTransform {
            precision: self.precision.clone(),
            rotation_precision: self.rotation_precision.clone(),
            smoothing: self.smoothing.clone(),
            max_extrapolation_ms: self.max_extrapolation_ms.clone(),
            delivery: self.delivery.clone(),
            ..Default::default()
        }
    }
}
