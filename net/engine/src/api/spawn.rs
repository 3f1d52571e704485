//! How an object starts.

use super::{error::NetError, ids::PlayerId, player::Controller, pose::Pose};
use fyrox::core::algebra::Vector3;
use fyrox_naia_core::pack;
use serde::Serialize;

/// How an object starts. Where the rest is not needed, a [`Pose`] or a position will do.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Spawn {
    pub(crate) pose: Pose,
    pub(crate) owner: Option<PlayerId>,
    pub(crate) controller: Controller,
    pub(crate) velocity: Option<Vector3<f32>>,
    pub(crate) spin: Option<Vector3<f32>>,
    data: Option<Result<Vec<u8>, String>>,
}

impl Spawn {
    /// At a pose or position in the world, belonging to the match.
    pub fn at(pose: impl Into<Pose>) -> Self {
        Self {
            pose: pose.into(),
            ..Self::default()
        }
    }

    /// Owned by a player.
    pub fn owner(self, owner: impl Into<Option<PlayerId>>) -> Self {
        Self {
            owner: owner.into(),
            ..self
        }
    }

    /// Controlled by someone other than its owner.
    pub fn controller(self, controller: Controller) -> Self {
        Self { controller, ..self }
    }

    /// With its root body moving, in metres per second.
    pub fn velocity(self, velocity: Vector3<f32>) -> Self {
        Self {
            velocity: Some(velocity),
            ..self
        }
    }

    /// With its root body moving the way that it faces, in metres per second.
    pub fn speed(self, speed: f32) -> Self {
        let velocity = self.pose.forward() * speed;
        self.velocity(velocity)
    }

    /// With its root body turning, in radians per second about each axis.
    pub fn spin(self, spin: Vector3<f32>) -> Self {
        Self {
            spin: Some(spin),
            ..self
        }
    }

    /// With a value that every peer can read from
    /// [`NetContext::spawn_data`](crate::NetContext::spawn_data), late joiners too.
    pub fn data(self, data: &impl Serialize) -> Self {
        Self {
            data: Some(pack::encode_checked(data).map_err(|error| error.to_string())),
            ..self
        }
    }

    pub(crate) fn encoded_data(self, bytes: Vec<u8>) -> Self {
        Self {
            data: Some(Ok(bytes)),
            ..self
        }
    }

    pub(crate) fn take_data(&mut self) -> Result<Vec<u8>, NetError> {
        self.data
            .take()
            .unwrap_or(Ok(Vec::new()))
            .map_err(NetError::Encoding)
    }
}

impl From<Pose> for Spawn {
    fn from(pose: Pose) -> Self {
        Self::at(pose)
    }
}

impl From<Vector3<f32>> for Spawn {
    fn from(position: Vector3<f32>) -> Self {
        Self::at(position)
    }
}
