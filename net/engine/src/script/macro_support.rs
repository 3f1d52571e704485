//! What the attributes' code refers to. It is not part of the public API.

use crate::api::{Axis, Controls};

pub use serde;

/// Swaps the `#[net(local)]` fields of two scripts. A script offers it as a component, because those
/// fields need not implement `Reflect`.
pub struct LocalFields<T>(pub fn(&mut T, &mut T));

/// A script offers this as a component if Fyrox's own callbacks do nothing in it.
pub struct OnlyTicks;

/// The type of a field of a `#[net_input]`.
#[diagnostic::on_unimplemented(
    message = "a field of a `#[net_input]` is an `Axis` or a `bool`, not `{Self}`"
)]
pub trait FromAction {
    /// The value of the action with this name.
    fn read(controls: &Controls, action: &str) -> Self;
}

impl FromAction for bool {
    fn read(controls: &Controls, action: &str) -> Self {
        controls.held(action)
    }
}

impl FromAction for Axis {
    fn read(controls: &Controls, action: &str) -> Self {
        controls.value(action).into()
    }
}
