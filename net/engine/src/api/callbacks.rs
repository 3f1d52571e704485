//! The values that callbacks and calls take.

use super::{
    ids::{NetId, PlayerId},
    pose::Pose,
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    scene::node::Node,
};
use std::{
    any::{Any, type_name},
    cell::Cell,
};

/// The players that the server calls. Only those who see the object are reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum To {
    /// Every player, a host's own included.
    All,
    /// The object's owner.
    Owner,
    /// Every player but the object's owner.
    Others,
    /// One player.
    Player(PlayerId),
}

/// An observed field's old and new value.
pub struct Change<'a> {
    pub(crate) field: &'a str,
    pub(crate) old: &'a dyn Any,
    pub(crate) new: &'a dyn Any,
    /// The names of all the script's observed fields.
    pub(crate) observed: &'a [&'a str],
    /// Set when the script asks for a change that can never come.
    pub(crate) mistake: &'a Cell<Option<String>>,
}

impl Change<'_> {
    /// The field's name within its script, such as `health` or `ammo.shells`.
    pub fn field(&self) -> &str {
        self.field
    }

    /// The old and the new value, if this is a change of `field` and that is a `T`. A name
    /// that the script does not observe, or the wrong type for it, is logged as a mistake.
    pub fn of<T: 'static>(&self, field: &str) -> Option<(&T, &T)> {
        if field != self.field {
            if !self.observed.contains(&field) {
                let known = self.observed.join(", ");
                self.mistake.set(Some(format!(
                    "`change.of` names `{field}`, but the script's observed fields are: {known}"
                )));
            }
            return None;
        }
        let values = self.old.downcast_ref().zip(self.new.downcast_ref());
        // A script that passes `self.field()` back is trying types in turn, which is no mistake.
        if values.is_none() && !std::ptr::eq(field, self.field) {
            self.mistake.set(Some(format!(
                "`change.of` asks for `{field}` as a `{}`, which it is not",
                type_name::<T>()
            )));
        }
        values
    }
}

/// The start or the end of a contact, or of an overlap with a sensor.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Collision {
    /// The network object that was touched; `None` for scenery.
    pub other: Option<NetId>,
    /// The collider that was touched.
    pub collider: Handle<Node>,
    /// The velocity of this object's root body before the impact, in metres per second.
    pub velocity: Vector3<f32>,
}

/// A move that an owner with authority claims to have made.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Claim {
    /// The root's last accepted pose.
    pub from: Pose,
    /// The root's claimed pose.
    pub to: Pose,
    /// The server's time between the two, in seconds.
    pub seconds: f32,
}
