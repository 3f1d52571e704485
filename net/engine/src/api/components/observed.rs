//! The components that say which parts of an object others see.

use fyrox::{
    core::{
        reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    script::ScriptTrait,
};

/// Metres, for positions; the value's own unit, for fields.
pub(crate) const DEFAULT_PRECISION: f32 = 0.001;
pub(crate) const DEFAULT_DEGREES: f32 = 0.2;
const DEFAULT_EXTRAPOLATION_MS: u32 = 500;

choice! {
    /// How a component's changes travel.
    Delivery = "3c1f7a90-5e62-4b0d-8f37-9a4d2e6c1b05" {
        /// The newest wins, and the last value always arrives.
        #[default]
        Unreliable,
        /// Every state, whole, in order.
        Reliable,
        /// Every change, in order, sending only what changed.
        ReliableDeltaCompressed,
    }
}

choice! {
    /// How an object is shown where it is not simulated.
    Smoothing = "3c1f7a90-5e62-4b0d-8f37-9a4d2e6c1b06" {
        /// Between known states, a little in the past.
        #[default]
        Interpolate,
        /// Carried forward from its velocity, to the time that the local player is in.
        Extrapolate,
    }
}

choice! {
    /// Who is sent a field.
    Audience = "3c1f7a90-5e62-4b0d-8f37-9a4d2e6c1b07" {
        /// Everyone who sees the object.
        #[default]
        Everyone,
        /// Its owner and its controller.
        OwnerOnly,
        /// Only the players who would take over as host.
        NextHost,
    }
}

/// Replicates this node's local transform.
#[derive(Visit, Reflect, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a04")]
#[visit(optional)]
#[non_exhaustive]
pub struct ObservedTransform {
    /// Whether the position is sent.
    pub position: InheritableVariable<bool>,
    /// Whether the rotation is sent.
    pub rotation: InheritableVariable<bool>,
    /// Whether the scale is sent.
    pub scale: InheritableVariable<bool>,
    /// The step of position, in metres, and of scale. Values reach two billion steps from zero.
    #[reflect(
        min_value = 0.000001,
        step = 0.001,
        precision = 6,
        display_name = "Precision (m)"
    )]
    pub precision: InheritableVariable<f32>,
    /// The largest error of the rotation, in degrees.
    #[reflect(
        min_value = 0.001,
        max_value = 45.0,
        display_name = "Rotation Precision (°)"
    )]
    pub rotation_precision: InheritableVariable<f32>,
    /// How it is shown where it is not simulated.
    pub smoothing: InheritableVariable<Smoothing>,
    /// How far it is extrapolated past the newest state, in milliseconds.
    #[reflect(display_name = "Max Extrapolation (ms)")]
    pub max_extrapolation_ms: InheritableVariable<u32>,
    /// How its changes travel.
    pub delivery: InheritableVariable<Delivery>,
}

impl Default for ObservedTransform {
    fn default() -> Self {
        Self {
            position: true.into(),
            rotation: true.into(),
            scale: false.into(),
            precision: DEFAULT_PRECISION.into(),
            rotation_precision: DEFAULT_DEGREES.into(),
            smoothing: Default::default(),
            max_extrapolation_ms: DEFAULT_EXTRAPOLATION_MS.into(),
            delivery: Default::default(),
        }
    }
}

impl ScriptTrait for ObservedTransform {}

/// Replicates this 3D or 2D rigid body's pose and both velocities. The body is kinematic on peers
/// that neither have authority over it nor predict it.
#[derive(Visit, Reflect, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a05")]
#[visit(optional)]
#[non_exhaustive]
pub struct ObservedRigidBody {
    /// The step of position, in metres. Values reach two billion steps from zero.
    #[reflect(
        min_value = 0.000001,
        step = 0.001,
        precision = 6,
        display_name = "Precision (m)"
    )]
    pub precision: InheritableVariable<f32>,
    /// The largest error of the rotation, in degrees.
    #[reflect(
        min_value = 0.001,
        max_value = 45.0,
        display_name = "Rotation Precision (°)"
    )]
    pub rotation_precision: InheritableVariable<f32>,
    /// The step of the velocities, in metres and radians per second.
    #[reflect(
        min_value = 0.000001,
        step = 0.001,
        precision = 6,
        display_name = "Velocity Precision (m/s)"
    )]
    pub velocity_precision: InheritableVariable<f32>,
    /// How it is shown where it is not simulated.
    pub smoothing: InheritableVariable<Smoothing>,
    /// How far it is extrapolated past the newest state, in milliseconds.
    #[reflect(display_name = "Max Extrapolation (ms)")]
    pub max_extrapolation_ms: InheritableVariable<u32>,
    /// How its changes travel.
    pub delivery: InheritableVariable<Delivery>,
}

impl Default for ObservedRigidBody {
    fn default() -> Self {
        Self {
            precision: DEFAULT_PRECISION.into(),
            rotation_precision: DEFAULT_DEGREES.into(),
            velocity_precision: 0.01.into(),
            smoothing: Default::default(),
            max_extrapolation_ms: DEFAULT_EXTRAPOLATION_MS.into(),
            delivery: Default::default(),
        }
    }
}

impl ScriptTrait for ObservedRigidBody {}

/// Replicates this animation player (each clip's time, speed, signals and whether it is enabled) and
/// the object's state machines that drive it (parameters, which hold the blend weights, layer
/// weights, active states and transitions).
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a06")]
#[visit(optional)]
#[non_exhaustive]
pub struct ObservedAnimation {
    /// How its changes travel.
    pub delivery: InheritableVariable<Delivery>,
}

impl ScriptTrait for ObservedAnimation {}

/// Replicates fields of this node's scripts.
///
/// A field can also be tagged in code, with `#[reflect(tag = "net")]`, `"net.owner"` or
/// `"net.next_host"`, and given a precision with `#[reflect(step = 0.01)]`. Tagged fields need this
/// component only to change their delivery.
#[derive(Visit, Reflect, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a07")]
#[visit(optional)]
#[non_exhaustive]
pub struct ObservedFields {
    /// The fields to send, besides those tagged in code.
    pub fields: InheritableVariable<Vec<PickedField>>,
    /// How their changes travel.
    pub delivery: InheritableVariable<Delivery>,
}

impl Default for ObservedFields {
    fn default() -> Self {
        Self {
            fields: Default::default(),
            delivery: Delivery::ReliableDeltaCompressed.into(),
        }
    }
}

impl ScriptTrait for ObservedFields {}

/// One entry of [`ObservedFields`].
#[derive(Visit, Reflect, Debug, Clone, PartialEq, TypeUuidProvider)]
#[type_uuid(id = "3c1f7a90-5e62-4b0d-8f37-9a4d2e6c1b08")]
#[visit(optional)]
#[non_exhaustive]
pub struct PickedField {
    /// The script's type and the field, such as Tank.health or Tank.ammo.shells.
    pub path: String,
    /// The step of the field's fractional numbers. Values reach two billion steps from zero.
    #[reflect(min_value = 0.000001, step = 0.001, precision = 6)]
    pub precision: f32,
    /// Who is sent it.
    pub audience: Audience,
}

impl PickedField {
    /// The field at `path`, for everyone, with a precision of 0.001.
    pub fn new(path: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            precision: DEFAULT_PRECISION,
            audience: Audience::Everyone,
        }
    }
}

impl Default for PickedField {
    fn default() -> Self {
        Self::new("")
    }
}
