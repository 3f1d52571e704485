//! How the server's tables name an object.

/// An index into the store's objects, and into each client's tables. Reused after a despawn.
pub(super) type Place = u32;
