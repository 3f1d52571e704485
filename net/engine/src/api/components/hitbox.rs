//! Shapes that only casts meet.

use fyrox::{
    core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    script::ScriptTrait,
};

/// Makes a 3D or 2D collider a hitbox, which casts meet and nothing collides with. Put the collider
/// under a bone or any other node of an object that is not a rigid body.
///
/// Casts meet an object's hitboxes in place of its solid colliders, also while it is attached.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a21")]
#[visit(optional)]
#[non_exhaustive]
pub struct Hitbox {}

impl ScriptTrait for Hitbox {}
