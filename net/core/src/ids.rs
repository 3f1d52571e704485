//! Small types for ticks and ids, so that they cannot be mixed up.

use serde::{Deserialize, Serialize};
use std::{fmt, ops};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
        )]
        #[serde(transparent)]
        pub struct $name(pub u32);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

id! {
    /// One fixed step of the match. At 60 Hz, 32 bits last for over two years.
    Tick
}
id! {
    /// A network object: the same on every peer, and never reused in a match.
    NetId
}
id! {
    /// A player: the same on every peer, and kept through rejoining and host migration.
    PlayerId
}

impl Tick {
    /// Ticks from `earlier` to this one; negative if `earlier` is in fact later.
    pub fn since(self, earlier: Tick) -> i64 {
        i64::from(self.0) - i64::from(earlier.0)
    }
}

// Saturating, because a tick may come from the network.
impl ops::Add<u32> for Tick {
    type Output = Tick;

    fn add(self, ticks: u32) -> Tick {
        Tick(self.0.saturating_add(ticks))
    }
}

impl ops::Sub<u32> for Tick {
    type Output = Tick;

    fn sub(self, ticks: u32) -> Tick {
        Tick(self.0.saturating_sub(ticks))
    }
}
