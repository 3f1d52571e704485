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
//! #[net_script("5b0c6f0e-6a0b-4c58-9d55-0d2f3a1c7e11")]
//! struct Runner {
//!     #[net]
//!     steps: u32,
//! }
//!
//! #[net_script]
//! impl NetScript for Runner {
//!     fn input(&mut self, controls: &Controls, _: &mut NetContext) -> Axis {
//!         controls.axis(KeyCode::KeyS, KeyCode::KeyW).into()
//!     }
//!
//!     fn tick(&mut self, &forward: &Axis, ctx: &mut NetContext) {
//!         ctx.set_velocity(Vector3::z() * *forward * 5.0);
//!         self.steps += 1;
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
//! - What a player may not see is never sent to that player, unless that player is a host's successor.

#![warn(missing_docs)]
// Fyrox asks for an `Arc` of types that it makes `Send` only where there are threads.
#![cfg_attr(target_arch = "wasm32", expect(clippy::arc_with_non_send_sync))]

mod api;
mod app;
mod assets;
mod character;
pub mod check;
mod client;
mod event_log;
mod feed;
#[cfg(target_arch = "wasm32")]
mod page;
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
mod watch;

pub use api::{
    Audience, Authority, Axis, Binding, Bindings, Cast, Change, Chat, ChatLine, Claim, Collision,
    ControlEvent, Controller, Controls, Delivery, Diagnostics, Hit, Hitbox, Interest, IntoBindings,
    NetError, NetEvent, NetId, NetPath, NetRef, NetworkIdentity, NetworkManager, ObjectReport,
    ObservedAnimation, ObservedFields, ObservedRigidBody, ObservedTransform, OwnerLeaves, Pad,
    PickedField, Player, PlayerId, PlayerReport, Pose, Prediction, Prefab, Report, Role, Settings,
    Smoothing, Spawn, SpawnPoint, Stats, Status, TaskResult, TickTimes, Timer, To, Wheel,
};
pub use api::{Character, Facing, Look, Stance, Walk};
pub use app::{Launcher, NetworkPlugin, run, run_with_flags};
/// The parser of [`run_with_flags`].
pub use clap;
pub use fyrox_naia_core::rooms::{InviteCode, Room, RoomError, RoomFilter, RoomSettings};
pub use fyrox_naia_core::{DisconnectReason, Limits, Tick, socket::Conditions};
pub use fyrox_naia_io::lan::{Browser as LanBrowser, DiscoveryError, LanGame};
pub use fyrox_naia_io::quic::{Fingerprint, ServerKey};
pub use peer::{Network, RoomBrowser, Surroundings};
pub use script::{BasicPlayer, Game, NetContext, NetScript, Rpc, Rpcs};
pub use view::Hud;
pub use watch::Viewer;

#[doc(hidden)]
pub use {api::live, script::macro_support};

/// Makes a struct a network script, and shortens its `impl NetScript`. It needs the [`prelude`].
///
/// On the struct it takes the script's UUID, and stands for Fyrox's derives and an empty `ScriptTrait`.
/// Add `#[own_default]` to write `Default` yourself. A field may be marked:
///
/// | Marker | The field is |
/// |---|---|
/// | `#[net]` | sent to everyone who sees the object |
/// | `#[net(owner)]` | sent to its owner and its controller |
/// | `#[net(next_host)]` | sent only to a host's successors |
/// | `#[net(local)]` | this machine's own, of any type, and never rolled back |
/// | `#[net(step = 0.01)]` | sent to this precision |
///
/// A marked field is saved and set in the inspector only if it is an `InheritableVariable` or a `Prefab`.
///
/// On the `impl`, it works out `Input` from the callbacks, lets `tick` leave out its input, and lets a
/// callback that cannot fail leave out its result. A method with `#[on_server]`, `#[on_clients]` or
/// `#[on_message]` is declared as that [handler](Rpcs), with options such as `#[on_server(allow_anyone)]`.
///
/// A mistake in a marker does not compile:
///
/// ```compile_fail
/// # use fyrox_naia::prelude::*;
/// #[net_script("5b0c6f0e-6a0b-4c58-9d55-0d2f3a1c7e12")]
/// struct Gun {
///     #[net(ownr)]
///     shells: u32,
/// }
/// ```
pub use fyrox_naia_macros::net_script;

/// Makes a struct of [`Axis`] and `bool` fields an input. `controls.into()` fills each field from the
/// game's action of the same name.
pub use fyrox_naia_macros::net_input;

/// Lets a struct or an enum travel: as a call's argument, as spawn data, or, once it is given to
/// [`Game::value`], in an observed field. It derives `Debug`, `Clone`, `PartialEq`, `Reflect` and serde's traits.
pub use fyrox_naia_macros::net_value;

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
        Axis, Cast, Change, Claim, Collision, Controller, Controls, Game, NetContext, NetId,
        NetRef, NetScript, Pad, Player, PlayerId, Pose, Prefab, Rpcs, Spawn, TaskResult, Timer, To,
        Wheel, net_input, net_script, net_value,
    };
    pub use crate::{Look, Walk};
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

/// Compiles the manual's examples.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/scripting.md")]
mod scripting_page {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/casts.md")]
mod casts_page {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/prediction.md")]
mod prediction_page {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/own-program.md")]
mod own_program_page {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/backend.md")]
mod backend_page {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/input.md")]
mod input_page {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/characters.md")]
mod characters_page {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/rooms.md")]
mod rooms_page {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/watching.md")]
mod watching_page {}
