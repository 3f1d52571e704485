//! Steps Fyrox's physics, and holds every work-around that it needs. `docs/physics.md` lists them.

mod ballast;
pub(crate) mod body;
mod bridge;
mod frame;
mod joints;
pub(crate) mod queries;
mod reflected;
mod registry;
mod sleep;
mod stepper;
mod tracked;

pub(crate) use stepper::Physics;
