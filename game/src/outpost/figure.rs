//! The body that soldiers and raiders share: its animation, its aim and its paint.

use super::{Damage, angles};
use crate::palette::{player_color, tint};
use fyrox::scene::{animation::absm::prelude::*, collider::Collider};
use fyrox_naia::prelude::*;

/// A weaker push than this, in metres per second, does not move a figure.
const LEAST_PUSH: f32 = 3.0;

/// The clips, in the order in which the state machine's `stance` parameter picks them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Posture {
    Stand,
    Run,
    Crouch,
    Sneak,
    Jump,
    Sit,
    Down,
}

impl Posture {
    pub(super) fn on_foot(ctx: &NetContext) -> Self {
        let Some(stance) = ctx.stance().filter(|_| ctx.carrier().is_none()) else {
            return Self::Stand;
        };
        match (stance.crouching, stance.velocity.norm() > 0.5) {
            (true, true) => Self::Sneak,
            (true, false) => Self::Crouch,
            _ if !stance.grounded => Self::Jump,
            (false, true) => Self::Run,
            (false, false) => Self::Stand,
        }
    }
}

/// Names the parts of a body. They are observed, so the hitboxes are the same on every peer.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a04")]
pub struct Figure {
    /// The state machine that moves the hips and the legs.
    pub machine: InheritableVariable<Handle<Node>>,
    /// Turns left and right.
    pub waist: InheritableVariable<Handle<Node>>,
    /// Turns up and down.
    pub arms: InheritableVariable<Handle<Node>>,
    /// The head's hitbox.
    pub head: InheritableVariable<Handle<Node>>,
    /// The character's collider.
    pub capsule: InheritableVariable<Handle<Node>>,
    /// Meshes whose first surface takes the owner's colour.
    pub painted: InheritableVariable<Vec<Handle<Node>>>,
}

#[net_script]
impl NetScript for Figure {
    fn on_spawn(&mut self, ctx: &mut NetContext) {
        if let Some(owner) = ctx.owner().filter(|_| ctx.is_client()) {
            for mesh in self.painted.iter() {
                tint(ctx.graph(), *mesh, player_color(owner));
            }
        }
    }
}

impl Figure {
    /// Poses this object's figure, with its gun along `aim` in the world, or else straight ahead.
    pub(super) fn pose(
        posture: Posture,
        aim: Option<Vector3<f32>>,
        ctx: &mut NetContext,
    ) -> GameResult {
        let Some(it) = ctx.get::<Self>(ctx.id()) else {
            return Ok(());
        };
        let (machine, waist, arms, capsule) = (*it.machine, *it.waist, *it.arms, *it.capsule);
        let (yaw, pitch) = match aim {
            Some(aim) if ctx.carrier().is_some() => angles(ctx.pose().rotation.inverse() * aim),
            // On foot, the character turns the whole body.
            Some(aim) => (0.0, angles(aim).1),
            None if posture == Posture::Down => (0.0, -1.4),
            None => (0.0, 0.0),
        };
        let (is_solid, graph) = (
            posture != Posture::Down && ctx.carrier().is_none(),
            ctx.graph(),
        );
        for (node, turn) in [(waist, Vector3::y() * yaw), (arms, Vector3::x() * -pitch)] {
            let (node, rotation) = (graph.try_get_node_mut(node)?, UnitQuaternion::new(turn));
            if **node.local_transform().rotation() != rotation {
                node.local_transform_mut().set_rotation(rotation);
            }
        }
        let machine = graph.try_get_mut_of_type::<AnimationBlendingStateMachine>(machine)?;
        let stance = Parameter::Index(posture as u32);
        machine.machine_mut().set_parameter("stance", stance);
        // The fallen are in nobody's way.
        let capsule = graph.try_get_mut_of_type::<Collider>(capsule)?;
        if posture == Posture::Down && !capsule.is_sensor() {
            capsule.set_is_sensor(true);
        } else if is_solid && capsule.is_sensor() {
            capsule.set_is_sensor(false);
        }
        Ok(())
    }

    /// Knocks this object's character back, if the damage is a heavy blow.
    pub(super) fn flinch(damage: &Damage, ctx: &mut NetContext) {
        if damage.push.norm() >= LEAST_PUSH && ctx.carrier().is_none() {
            ctx.knock_back(damage.push, 0.4);
        }
    }
}
