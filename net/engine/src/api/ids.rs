//! Ids, references and timers, in forms that a script can keep in a field and observe.

use fyrox::core::{reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*};
use serde::{Deserialize, Serialize};
use std::fmt;

// The core's ids cannot implement Fyrox's traits, so the engine has twins of them.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident, $uuid:literal) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize,
            Deserialize, Visit, Reflect,
        )]
        #[serde(transparent)]
        pub struct $name(pub u32);

        impl TypeUuidProvider for $name {
            fn type_uuid() -> Uuid {
                uuid!($uuid)
            }
        }

        impl $name {
            pub(crate) fn core(self) -> fyrox_naia_core::$name {
                fyrox_naia_core::$name(self.0)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

id! {
    /// A network object: the same on every peer, and never reused in a match.
    NetId, "0f6d1c52-3b7e-4a8d-9c41-6e2a5d7b8f01"
}
id! {
    /// A player: the same on every peer, and kept through rejoining and host migration.
    PlayerId, "0f6d1c52-3b7e-4a8d-9c41-6e2a5d7b8f02"
}

impl NetId {
    /// No object has this id. A spawn that a client cannot foresee returns it.
    pub const NONE: Self = Self(0);
    pub(crate) const FIRST: Self = Self(1);

    /// Ids from here up are a client's own, for predicted spawns that the server has yet to confirm.
    pub(crate) const FIRST_PROVISIONAL: Self = Self(0xf000_0000);

    pub(crate) fn is_provisional(self) -> bool {
        self >= Self::FIRST_PROVISIONAL
    }
}

/// A reference to a network object. It reads as empty while that object is gone or unseen.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    Visit,
    Reflect,
    TypeUuidProvider,
)]
#[type_uuid(id = "0f6d1c52-3b7e-4a8d-9c41-6e2a5d7b8f03")]
#[serde(transparent)]
pub struct NetRef(#[reflect(hidden)] pub(crate) u32);

impl NetRef {
    /// Refers to nothing.
    pub const NONE: Self = Self(NetId::NONE.0);
}

impl From<NetId> for NetRef {
    fn from(id: NetId) -> Self {
        Self(id.0)
    }
}

/// A moment on the match's tick clock, from [`NetContext::timer`](crate::NetContext::timer). It is
/// safe to replay, and costs nothing on the wire while it runs. The default timer has already finished.
#[derive(Clone, Copy, Default, Serialize, Deserialize, Visit, Reflect, TypeUuidProvider)]
#[type_uuid(id = "0f6d1c52-3b7e-4a8d-9c41-6e2a5d7b8f04")]
#[serde(transparent)]
pub struct Timer(
    /// The tick at which it finishes.
    #[reflect(hidden)]
    pub(crate) u32,
    /// Whether its object is in this peer's present, so that a script that is shown in the past must
    /// still read it by the present tick.
    #[serde(skip)]
    #[visit(skip)]
    #[reflect(hidden)]
    pub(crate) bool,
);

impl PartialEq for Timer {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl Eq for Timer {}

impl fmt::Debug for Timer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Timer").field(&self.0).finish()
    }
}
