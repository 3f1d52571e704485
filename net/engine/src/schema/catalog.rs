//! What a game has registered, as data: its scripts, calls, value types and levels.

use super::codec::Codecs;
use crate::{
    api::{Delivery, NetError},
    assets::asset_path,
};
use fyrox::{core::uuid::Uuid, plugin::error::GameResult, script::Script};
use std::{
    any::{Any, TypeId},
    sync::Arc,
};

/// One type of network script.
#[derive(Clone, Copy)]
pub(crate) struct ScriptType {
    pub(crate) name: &'static str,
    pub(crate) uuid: Uuid,
    /// For a script that takes input: describes its type, for comparing builds.
    pub(crate) input: Option<fn() -> String>,
    pub(crate) state_delivery: Delivery,
    pub(crate) write_state: fn(&Script) -> Option<Vec<u8>>,
    pub(crate) read_state: fn(&mut Script, &[u8]) -> GameResult,
    /// Clones the script with all of its fields, and puts such a clone back.
    pub(crate) save: fn(&Script) -> Option<Box<dyn Any>>,
    pub(crate) restore: fn(&mut Script, &dyn Any),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallKind {
    ToServer,
    ToClients,
    Request,
}

/// One declared remote call.
#[derive(Clone, Copy)]
pub(crate) struct CallType {
    /// Among the game's scripts.
    pub(crate) script: usize,
    pub(crate) kind: CallKind,
    pub(crate) argument: TypeId,
    pub(crate) name: &'static str,
    /// Describes its argument and its answer, for comparing builds.
    pub(crate) shape: fn() -> String,
    pub(crate) reliable: bool,
    pub(crate) anyone: bool,
    pub(crate) at_once: bool,
}

/// One handler of messages between objects.
#[derive(Clone)]
pub(crate) struct MessageType {
    /// Among the game's scripts.
    pub(crate) script: usize,
    pub(crate) message: TypeId,
    /// Its type is known to the part that runs scripts.
    pub(crate) handler: Arc<dyn Any + Send + Sync>,
}

/// It does not change once the game is built.
#[derive(Clone)]
pub(crate) struct Catalog {
    pub(crate) name: String,
    pub(crate) version: String,
    pub(crate) scripts: Vec<ScriptType>,
    pub(crate) calls: Vec<CallType>,
    pub(crate) messages: Vec<MessageType>,
    pub(crate) codecs: Codecs,
    /// Each one's name and path.
    pub(crate) levels: Vec<(String, String)>,
}

impl Catalog {
    pub(crate) fn new(name: String) -> Self {
        Self {
            name,
            version: String::new(),
            scripts: Vec::new(),
            calls: Vec::new(),
            messages: Vec::new(),
            codecs: Codecs::standard(),
            levels: Vec::new(),
        }
    }

    pub(crate) fn script_index(&self, uuid: Uuid) -> Option<usize> {
        self.scripts.iter().position(|kind| kind.uuid == uuid)
    }

    /// What a call is known by on the wire. `ordinal` tells apart an object's scripts of one type,
    /// and costs nothing for the first.
    pub(crate) fn call_number(&self, call: usize, ordinal: usize) -> u32 {
        (call + ordinal * self.calls.len()) as u32
    }

    /// The call and the ordinal that make up this number.
    pub(crate) fn split_call_number(&self, number: u32) -> Option<(usize, usize)> {
        let (number, count) = (number as usize, self.calls.len());
        Some((number.checked_rem(count)?, number / count))
    }

    pub(crate) fn call(&self, number: u32) -> Option<&CallType> {
        self.calls.get(self.split_call_number(number)?.0)
    }

    /// The path of the level with this name; a scene's own path also names it.
    pub(crate) fn level_path(&self, name: &str) -> Result<String, NetError> {
        if let Some((_, path)) = self.levels.iter().find(|(known, _)| known == name) {
            return Ok(path.clone());
        }
        if name.ends_with(".rgs") {
            return Ok(asset_path(name));
        }
        let known: Vec<_> = self.levels.iter().map(|(name, _)| name.as_str()).collect();
        Err(NetError::UnknownLevel {
            name: name.to_owned(),
            known: known.join(", "),
        })
    }

    /// The name of the level at this path, or the path if it has none.
    pub(crate) fn level_name<'a>(&'a self, path: &'a str) -> &'a str {
        let level = self.levels.iter().find(|(_, known)| known == path);
        level.map_or(path, |(name, _)| name)
    }
}
