//! A script for a first match, before a game has any of its own.

use super::{context::NetContext, net_script::NetScript};
use crate::api::{Controls, Pose, Walk};
use fyrox::{
    core::{
        algebra::{UnitQuaternion, Vector3},
        reflect::prelude::*,
        type_traits::prelude::*,
        variable::InheritableVariable,
        visitor::prelude::*,
    },
    keyboard::KeyCode,
    plugin::error::GameResult,
    script::ScriptTrait,
};

/// How far the camera looks down, in radians.
const CAMERA_PITCH: f32 = 0.6;

/// Walks a [`Character`](crate::Character) with W, A, S and D, jumps with Space, and follows it with the
/// level's camera. Every game has it, and the editor's **Create > Network > Player** uses it.
#[derive(Visit, Reflect, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a30")]
#[visit(optional)]
#[non_exhaustive]
pub struct BasicPlayer {
    /// How far away the camera is, in metres. Zero leaves the camera alone.
    #[reflect(min_value = 0.0, display_name = "Camera Distance (m)")]
    pub camera_distance: InheritableVariable<f32>,
}

impl Default for BasicPlayer {
    fn default() -> Self {
        Self {
            camera_distance: 10.0.into(),
        }
    }
}

impl ScriptTrait for BasicPlayer {}

impl NetScript for BasicPlayer {
    type Input = Walk;

    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> Walk {
        let left = controls.axis(KeyCode::KeyD, KeyCode::KeyA);
        let forward = controls.axis(KeyCode::KeyS, KeyCode::KeyW);
        Walk::towards(Vector3::new(left, 0.0, forward)).jump(controls.down(KeyCode::Space))
    }

    /// In a small circle, so that it stays on the ground.
    fn bot(&mut self, ctx: &mut NetContext) -> Walk {
        let angle = 2.0 * ctx.tick().0 as f32 * ctx.dt();
        Walk::towards(Vector3::new(angle.sin(), 0.0, angle.cos()))
    }

    fn tick(&mut self, walk: &Walk, ctx: &mut NetContext) -> GameResult {
        ctx.walk(walk);
        Ok(())
    }

    fn frame(&mut self, _: &Controls, ctx: &mut NetContext) -> GameResult {
        if ctx.is_local() && *self.camera_distance > 0.0 {
            let down = UnitQuaternion::new(Vector3::x() * CAMERA_PITCH);
            let head = ctx.pose().position + Vector3::y();
            ctx.place_camera(Pose::new(head, down), *self.camera_distance);
        }
        Ok(())
    }
}
