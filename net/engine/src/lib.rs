//! Multiplayer for the [Fyrox](https://fyrox.rs) game engine.
//!
//! In the editor, put a [`NetworkIdentity`] on a prefab's root and an observed component
//! ([`ObservedTransform`], [`ObservedRigidBody`], [`ObservedAnimation`], [`ObservedFields`]) on each
//! part that others should see. Put a [`NetworkManager`] in the level. Then write one
//! [`NetScript`] for the object, which runs on the server, on its owner's machine and on everyone
//! else's:
//!
//! ```
//! use fyrox_naia::prelude::*;
//!
//! #[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
//! #[type_uuid(id = "5b0c6f0e-6a0b-4c58-9d55-0d2f3a1c7e11")]
//! #[visit(optional)]
//! struct Runner {
//!     #[reflect(tag = "net")]
//!     steps: u32,
//! }
//!
//! impl ScriptTrait for Runner {}
//!
//! impl NetScript for Runner {
//!     type Input = f32;
//!
//!     fn input(&mut self, controls: &Controls, _: &mut NetContext) -> f32 {
//!         controls.axis(KeyCode::KeyS, KeyCode::KeyW)
//!     }
//!
//!     fn tick(&mut self, forward: &f32, ctx: &mut NetContext) -> GameResult {
//!         ctx.set_velocity(Vector3::z() * forward.clamp(-1.0, 1.0) * 5.0);
//!         self.steps += 1;
//!         Ok(())
//!     }
//! }
//!
//! let game = Game::new("runners").script::<Runner>().level("track", "data/track.rgs");
//! ```
//!
//! # Guarantees
//!
//! - Clients send intent, and the server decides, unless a prefab gives its owner authority.
//! - An object's first callback sees its pose and fields. Nothing arrives before its spawn or after
//!   its despawn, and its last state always arrives.
//! - What goes through [`NetContext`] happens once, however often prediction replays a tick.
//! - What a player may not see is never sent to that player.

#![warn(missing_docs)]

mod api;
mod app;
mod assets;
pub mod check;
mod client;
mod event_log;

mod peer;
mod physics;
mod protocol;
mod rules;
mod schema;
mod script;
mod server;
mod sim;
mod snapshot;
mod stopwatch;
pub mod testkit;
mod view;

pub use api::{
    Audience, Authority, Binding, Bindings, Cast, Change, Claim, Collision, ControlEvent,
    Controller, Controls, Delivery, Diagnostics, Hit, Interest, IntoBindings, NetError, NetEvent,
    NetId, NetRef, NetworkIdentity, NetworkManager, ObjectReport, ObservedAnimation,
    ObservedFields, ObservedRigidBody, ObservedTransform, OwnerLeaves, Pad, PickedField, Player,
    PlayerId, PlayerReport, Pose, Prediction, Prefab, Report, Role, Settings, Smoothing, Spawn,
    SpawnPoint, Stats, Status, TickTimes, Timer, To, Wheel,
};
pub use app::{Launcher, NetworkPlugin, run};
pub use fyrox_naia_core::{DisconnectReason, Limits, Tick, socket::Conditions};
pub use fyrox_naia_io::quic::{Fingerprint, ServerKey};
pub use peer::{Network, Surroundings};
pub use script::{Game, NetContext, NetScript, Rpc, Rpcs};
pub use view::Hud;

/// What it takes to carry a game over something other than QUIC, such as a relay or Steam.
pub mod transport {
    pub use crate::peer::{Quic, Transport};
    pub use fyrox_naia_core::socket::{
        ClientSocket, MAX_DATAGRAM, PeerId, ServerSocket, SocketError, SocketEvent, Traffic,
    };
}

/// Everything that a typical script needs, Fyrox's derives included.
pub mod prelude {
    pub use crate::{
        Cast, Change, Claim, Collision, Controller, Controls, Game, NetContext, NetId, NetRef,
        NetScript, Pad, Player, PlayerId, Pose, Prefab, Rpcs, Spawn, Timer, To, Wheel,
    };
    pub use fyrox::{
        core::{
            algebra::{UnitQuaternion, Vector2, Vector3},
            color::Color,
            pool::Handle,
            reflect::prelude::*,
            type_traits::prelude::*,
            variable::InheritableVariable,
            visitor::prelude::*,
        },
        event::MouseButton,
        graph::SceneGraph,
        keyboard::KeyCode,
        plugin::error::GameResult,
        scene::node::Node,
        script::ScriptTrait,
    };
}
