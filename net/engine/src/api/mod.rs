//! The plain values and components that a game sees. Nothing here knows of a running match.

mod axis;
mod callbacks;
mod cast;
pub(crate) mod components;
mod error;
mod event;
mod ids;
mod input;
pub mod live;
mod player;
mod pose;
mod report;
mod settings;
mod spawn;
mod status;
pub(crate) mod walk;

pub use axis::Axis;
pub use callbacks::{Change, Claim, Collision, To};
pub(crate) use cast::Mount;
pub use cast::{Cast, Hit};
pub use components::{
    Audience, Authority, Chat, ChatLine, Delivery, Hitbox, Interest, NetworkIdentity,
    NetworkManager, ObservedAnimation, ObservedFields, ObservedRigidBody, ObservedTransform,
    OwnerLeaves, PickedField, Prediction, Prefab, Smoothing, SpawnPoint,
};
pub use components::{Character, Facing};
pub use error::{NetError, TaskResult};
pub use event::NetEvent;
pub use ids::{NetId, NetRef, PlayerId, Timer};
pub use input::{Binding, Bindings, ControlEvent, Controls, IntoBindings, Pad, Wheel};
pub use player::{Controller, Player};
pub use pose::Pose;
pub use report::{
    Diagnostics, NetPath, ObjectReport, PlayerReport, Report, Role, Stats, TickTimes,
};
pub use settings::Settings;
pub use spawn::Spawn;
pub use status::Status;
pub use walk::{Look, Stance, Walk};

pub(crate) use player::plain_text;
pub(crate) use settings::MAX_PAYLOAD_BYTES;
