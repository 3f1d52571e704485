//! Steps Fyrox's physics, and holds every work-around that it needs. `docs/physics.md` lists them.

pub(crate) mod ball_index;
mod ballast;
pub(crate) mod body;
mod bridge;
pub(crate) mod collider_shapes;
mod frame;
mod joints;
pub(crate) mod neighbours;
pub(crate) mod queries;
mod reflected;
mod registry;
mod sleep;
mod stepper;
pub(crate) mod support;
pub(crate) mod sweep;
mod tracked;
pub(crate) mod world_query;

pub(crate) use stepper::Physics;
