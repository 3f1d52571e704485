//! The settings of something that walks.

use fyrox::{
    core::{
        reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    script::ScriptTrait,
};

choice! {
    /// Which way a character's body turns.
    Facing = "3c1f7a90-5e62-4b0d-8f37-9a4d2e6c1b20" {
        /// Where its player looks, at once.
        #[default]
        Look,
        /// Where it walks, at its turn speed.
        Movement,
    }
}

/// Makes an object walk, as its script says with [`NetContext::walk`](crate::NetContext::walk). Put it
/// on a root that is a position-based kinematic body, with an
/// [`ObservedRigidBody`](crate::ObservedRigidBody) and an upright capsule collider.
#[derive(Visit, Reflect, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a20")]
#[visit(optional)]
#[non_exhaustive]
pub struct Character {
    /// In metres per second.
    #[reflect(min_value = 0.0, display_name = "Walk Speed (m/s)")]
    pub walk_speed: InheritableVariable<f32>,
    /// In metres per second.
    #[reflect(min_value = 0.0, display_name = "Run Speed (m/s)")]
    pub run_speed: InheritableVariable<f32>,
    /// In metres per second.
    #[reflect(min_value = 0.0, display_name = "Crouch Speed (m/s)")]
    pub crouch_speed: InheritableVariable<f32>,
    /// How fast it starts, turns and stops on the ground, in metres per second squared.
    #[reflect(min_value = 0.0, display_name = "Acceleration (m/s²)")]
    pub acceleration: InheritableVariable<f32>,
    /// How fast it steers in the air, and skids to a halt after a knock-back.
    #[reflect(min_value = 0.0, display_name = "Air Acceleration (m/s²)")]
    pub air_acceleration: InheritableVariable<f32>,
    /// In metres per second.
    #[reflect(min_value = 0.0, display_name = "Max Fall Speed (m/s)")]
    pub max_fall_speed: InheritableVariable<f32>,
    /// Which way its body turns.
    pub facing: InheritableVariable<Facing>,
    /// In degrees per second, when it faces its movement.
    #[reflect(min_value = 0.0, display_name = "Turn Speed (°/s)")]
    pub turn_speed: InheritableVariable<f32>,
    /// In metres, under the level's gravity times the body's gravity scale.
    #[reflect(min_value = 0.0, display_name = "Jump Height (m)")]
    pub jump_height: InheritableVariable<f32>,
    /// For how long it may still jump after walking off a ledge.
    #[reflect(min_value = 0.0, display_name = "Coyote Time (s)")]
    pub coyote_seconds: InheritableVariable<f32>,
    /// For how long a jump that is pressed in the air waits for the ground.
    #[reflect(min_value = 0.0, display_name = "Jump Buffer (s)")]
    pub jump_buffer_seconds: InheritableVariable<f32>,
    /// The steepest slope that it stands on, in degrees.
    #[reflect(min_value = 0.0, max_value = 85.0, display_name = "Max Slope (°)")]
    pub max_slope: InheritableVariable<f32>,
    /// The highest step that it walks up, in metres.
    #[reflect(min_value = 0.0, display_name = "Step Height (m)")]
    pub step_height: InheritableVariable<f32>,
    /// The deepest drop that it follows without leaving the ground, in metres.
    #[reflect(min_value = 0.0, display_name = "Snap Distance (m)")]
    pub snap_distance: InheritableVariable<f32>,
    /// The height of its capsule while it crouches, in metres. A script cannot change it.
    #[reflect(min_value = 0.0, display_name = "Crouch Height (m)")]
    pub crouch_height: InheritableVariable<f32>,
    /// From the top of its capsule down to its eyes, in metres.
    #[reflect(min_value = 0.0, display_name = "Eyes Below Top (m)")]
    pub eyes_below_top: InheritableVariable<f32>,
    /// In kilograms. A heavier body knocks it aside, and a lighter one bounces off it.
    #[reflect(min_value = 0.0, display_name = "Mass (kg)")]
    pub mass: InheritableVariable<f32>,
    /// The most with which it pushes a dynamic body, in newtons.
    #[reflect(min_value = 0.0, display_name = "Push Force (newtons)")]
    pub push_force: InheritableVariable<f32>,
}

impl Character {
    /// In degrees. Nearer to upright, a walk along the slope would be mostly a climb.
    pub(crate) const STEEPEST_SLOPE: f32 = 85.0;
}

impl Default for Character {
    fn default() -> Self {
        Self {
            walk_speed: 5.0.into(),
            run_speed: 8.0.into(),
            crouch_speed: 2.5.into(),
            acceleration: 50.0.into(),
            air_acceleration: 12.0.into(),
            max_fall_speed: 55.0.into(),
            facing: Default::default(),
            turn_speed: 720.0.into(),
            jump_height: 1.1.into(),
            coyote_seconds: 0.1.into(),
            jump_buffer_seconds: 0.1.into(),
            max_slope: 46.0.into(),
            step_height: 0.35.into(),
            snap_distance: 0.35.into(),
            crouch_height: 1.1.into(),
            eyes_below_top: 0.15.into(),
            mass: 80.0.into(),
            push_force: 600.0.into(),
        }
    }
}

impl ScriptTrait for Character {}
