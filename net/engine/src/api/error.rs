//! Why a call into the library failed.

use fyrox::plugin::error::GameError;
use fyrox_naia_core::{pack::PackError, socket::SocketError};

/// Why a call into the library failed. In a script, pass it on with `?`: it is logged once, with the
/// names of the prefab and the script.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NetError {
    /// The prefab field is empty.
    #[error("the prefab field is empty; assign a prefab in the inspector")]
    NoPrefab,
    /// The prefab is not in the level's [`NetworkManager`](crate::NetworkManager).
    #[error("prefab `{0}` is not listed; add it to the prefabs of the level's NetworkManager")]
    UnlistedPrefab(String),
    /// The prefab has no [`NetworkIdentity`](crate::NetworkIdentity) on its root.
    #[error("prefab `{0}` cannot be spawned; put a NetworkIdentity on its root node")]
    NoIdentity(String),
    /// Only the server may do this.
    #[error("only the server may {0}; ask it with an RPC")]
    NotServer(&'static str),
    /// The `tick` of an owner with authority spawns a prefab that does not allow that.
    #[error(
        "an owner with authority may not spawn `{0}`; set `Owners may spawn` on its NetworkIdentity, or ask the server with an RPC"
    )]
    OwnerMayNotSpawn(String),
    /// No script of the object declares an RPC with this argument type.
    #[error("no script of this object handles `{0}` that way; declare it in `NetScript::rpcs`")]
    UnknownRpc(&'static str),
    /// The game has no such level.
    #[error("there is no game or level `{name}`; choose one of: {known}")]
    UnknownLevel {
        /// What was asked for.
        name: String,
        /// The names given to [`Game::level`](crate::Game::level).
        known: String,
    },
    /// The game has no such action.
    #[error(
        "there is no action `{name}`; declare it with `Game::action` or `Game::axis`, whose ends are `NAME-` and `NAME+`. The game has: {known}"
    )]
    UnknownAction {
        /// What was asked for.
        name: String,
        /// The names of the game's actions.
        known: String,
    },
    /// The text is not the name of a [`Binding`](crate::Binding).
    #[error(
        "`{0}` is no key or button; names look like W, Space, ArrowUp, MouseLeft, WheelUp and PadSouth"
    )]
    UnknownBinding(String),
    /// The carrier or its node does not exist, or the objects would carry each other.
    #[error("cannot attach: {0}")]
    Attach(String),
    /// One of the [`Limits`](crate::Limits) would be passed.
    #[error("over a limit: {0}")]
    OverLimit(String),
    /// A value could not be serialised.
    #[error("cannot send this value: {0}")]
    Encoding(String),
    /// A task's work gave an error, or panicked.
    #[error("a task failed: {0}")]
    TaskFailed(String),
    /// A task's callback is for a script that the object does not have.
    #[error("this object has no script `{0}` to take the task's result")]
    NoScript(&'static str),
    /// Quick match or a list of rooms was asked for with no lobby.
    #[error("this needs a lobby; give its link with --lobby, `Game::lobby` or `Settings::lobby`")]
    NoLobby,
    /// A recording could not be made or opened.
    #[error("{0}")]
    Recording(String),
    /// A socket could not be opened.
    #[error(transparent)]
    Socket(#[from] SocketError),
}

/// What the work of a [task](crate::NetContext::start_task) gives. `?` turns any error into this one.
pub type TaskResult<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

impl From<PackError> for NetError {
    fn from(error: PackError) -> Self {
        Self::Encoding(error.to_string())
    }
}

impl From<NetError> for GameError {
    fn from(error: NetError) -> Self {
        GameError::str(error.to_string())
    }
}
