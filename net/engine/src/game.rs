//! The description of a game: its scripts, value types and levels.

use crate::{NetError, NetScript, Rpc, Rpcs, components, hooks::ScriptKind, schema::Codecs};
use fyrox::{
    core::{reflect::Reflect, uuid::Uuid},
    gui::inspector::editors::PropertyEditorDefinitionContainer,
    script::constructor::ScriptConstructorContainer,
};
use serde::{Serialize, de::DeserializeOwned};
use std::{fmt, marker::PhantomData};

/// What the library needs to know about a game. Every peer must build the same one.
#[derive(Clone)]
#[must_use]
pub struct Game {
    pub(crate) name: String,
    pub(crate) scripts: Vec<ScriptKind>,
    pub(crate) rpcs: Vec<Rpc>,
    pub(crate) codecs: Codecs,
    levels: Vec<(String, String)>,
    constructors: Vec<fn(&ScriptConstructorContainer, &str)>,
}

impl Game {
    /// A game with no scripts or levels yet. Only peers with the same `name` can play together, so
    /// put a version in it when the rules change in a way that scripts and prefabs do not show.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            scripts: Vec::new(),
            rpcs: Vec::new(),
            codecs: Codecs::standard(),
            levels: Vec::new(),
            constructors: Vec::new(),
        }
    }

    /// Adds a script, under its type's name. Do not also register it with Fyrox.
    pub fn script<T: NetScript>(mut self) -> Self {
        T::rpcs(&mut Rpcs {
            table: &mut self.rpcs,
            script: self.scripts.len(),
            marker: PhantomData,
        });
        self.scripts.push(ScriptKind::of::<T>());
        self.constructors.push(|container, name| {
            container.add::<T>(name);
        });
        self
    }

    /// Lets fields of type `T`, `Option<T>` and `Vec<T>` be observed.
    ///
    /// Numbers, `bool`, `String`, vectors, quaternions, colours, the library's ids and timers, and
    /// structs of those need no such call. Enums and maps do, as does a struct inside a collection.
    pub fn value<T>(mut self) -> Self
    where
        T: Serialize + DeserializeOwned + Reflect + Clone + PartialEq,
    {
        self.codecs.add_with_collections::<T>();
        self
    }

    /// Adds a level: a scene under `data/` with a [`NetworkManager`](crate::NetworkManager). The
    /// first is the default.
    pub fn level(mut self, name: impl Into<String>, path: impl Into<String>) -> Self {
        self.levels.push((name.into(), path.into()));
        self
    }

    /// The name given to [`Game::new`].
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Each level's name and path, in the order added.
    pub fn levels(&self) -> impl Iterator<Item = (&str, &str)> {
        self.levels
            .iter()
            .map(|(name, path)| (name.as_str(), path.as_str()))
    }

    /// Registers the library's scripts and the game's with Fyrox.
    pub(crate) fn register(&self, container: &ScriptConstructorContainer) {
        components::register(container);
        for (add, kind) in self.constructors.iter().zip(&self.scripts) {
            add(container, kind.name);
        }
    }

    pub(crate) fn register_property_editors(&self, editors: &PropertyEditorDefinitionContainer) {
        components::register_property_editors(editors);
    }

    /// The path of the level with this name; a scene's own path also names it.
    pub(crate) fn level_path(&self, name: &str) -> Result<String, NetError> {
        match self.levels().find(|(known, _)| *known == name) {
            Some((_, path)) => Ok(path.to_owned()),
            None if name.ends_with(".rgs") => Ok(name.to_owned()),
            None => Err(NetError::UnknownLevel {
                name: name.to_owned(),
                known: self
                    .levels()
                    .map(|(name, _)| name)
                    .collect::<Vec<_>>()
                    .join(", "),
            }),
        }
    }

    pub(crate) fn script_index(&self, uuid: Uuid) -> Option<usize> {
        self.scripts.iter().position(|kind| kind.uuid == uuid)
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
