//! The description of a game: its scripts, value types and levels.

use super::{
    basic_player::BasicPlayer,
    context::NetContext,
    hooks::{self, Lend},
    net_script::NetScript,
    registration::add_scripts,
    rpc::{Rpc, Rpcs},
};
use crate::{
    api::{Bindings, IntoBindings, components},
    assets::asset_path,
    schema::Catalog,
};
use fyrox::{
    core::reflect::Reflect, gui::inspector::editors::PropertyEditorDefinitionContainer,
    script::constructor::ScriptConstructorContainer,
};
use serde::{Serialize, de::DeserializeOwned};
use std::{collections::BTreeMap, fmt, sync::Arc};

/// One of the game's own commands for a server's console.
#[derive(Clone)]
pub(crate) struct Command {
    pub(crate) usage: String,
    pub(crate) help: String,
    pub(crate) run: fn(&str, &mut NetContext) -> Result<String, String>,
}

/// What the library needs to know about a game. Every peer must build the same one.
#[derive(Clone)]
#[must_use]
pub struct Game {
    catalog: Arc<Catalog>,
    /// One for each of the catalog's calls.
    rpcs: Vec<Rpc>,
    /// One of each for each of the catalog's scripts.
    lenders: Vec<Lend>,
    constructors: Vec<fn(&ScriptConstructorContainer, &str)>,
    bindings: Bindings,
    commands: Vec<Command>,
    /// By the level's name.
    previews: BTreeMap<String, Preview>,
    /// By the action's name.
    labels: BTreeMap<String, String>,
    lobby: Option<String>,
}

/// How the stock menu shows a level.
#[derive(Clone)]
pub(crate) struct Preview {
    pub(crate) picture: String,
    pub(crate) description: String,
}

impl Game {
    /// A game with no scripts or levels of its own yet. Only peers with the same `name` and the same
    /// [`version`](Self::version) can play together.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            catalog: Arc::new(Catalog::new(name.into())),
            rpcs: Vec::new(),
            lenders: Vec::new(),
            constructors: Vec::new(),
            previews: BTreeMap::new(),
            labels: BTreeMap::new(),
            lobby: None,
            bindings: Bindings::default(),
            commands: Vec::new(),
        }
        .script::<BasicPlayer>()
    }

    /// Keeps this build's players and rooms apart from those of other versions. Change it with every
    /// release whose scripts, prefabs or rules differ.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.catalog).version = version.into();
        self
    }

    /// Carries the link that `fyrox-naia-lobby` prints, so that players need only an invite code. It
    /// needs the cargo feature `rooms`. Put commas between the links of several lobbies.
    pub fn lobby(mut self, link: impl Into<String>) -> Self {
        self.lobby = Some(link.into());
        self
    }

    /// Adds a script, under its type's name. Do not also register it with Fyrox.
    pub fn script<T: NetScript>(mut self) -> Self {
        let catalog = Arc::make_mut(&mut self.catalog);
        T::rpcs(&mut Rpcs::new(
            &mut self.rpcs,
            &mut catalog.messages,
            catalog.scripts.len(),
        ));
        catalog.calls = self.rpcs.iter().map(Rpc::call_type).collect();
        catalog.scripts.push(hooks::script_type::<T>());
        self.lenders.push(hooks::lender::<T>());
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
        Arc::make_mut(&mut self.catalog)
            .codecs
            .add_with_collections::<T>();
        self
    }

    /// Adds a level: a scene under `data/` with a [`NetworkManager`](crate::NetworkManager). The
    /// first is the default.
    pub fn level(mut self, name: impl Into<String>, path: impl Into<String>) -> Self {
        Arc::make_mut(&mut self.catalog)
            .levels
            .push((name.into(), asset_path(&path.into())));
        self
    }

    /// Adds an action, which scripts read with [`Controls::held`](crate::Controls::held) and
    /// [`just`](crate::Controls::just). `bindings` is one key or button, or a tuple of them:
    /// `(KeyCode::Space, MouseButton::Left, Pad::South)`. A name given again gains the bindings.
    pub fn action(mut self, name: impl Into<String>, bindings: impl IntoBindings) -> Self {
        self.bindings.declare(name.into(), bindings.into_bindings());
        self
    }

    /// Adds an axis from -1 to 1, which scripts read with [`Controls::value`](crate::Controls::value).
    /// Its two sides are actions, named with a `-` and a `+` after `name`.
    pub fn axis(
        self,
        name: &str,
        negative: impl IntoBindings,
        positive: impl IntoBindings,
    ) -> Self {
        self.action(format!("{name}-"), negative)
            .action(format!("{name}+"), positive)
    }

    /// What the actions are bound to until a player [rebinds](crate::Network::rebind) them.
    pub fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    /// What the stock menu calls an action, in place of its name: `.label("steer-", "Steer right")`.
    pub fn label(mut self, action: &str, label: &str) -> Self {
        self.labels.insert(action.to_owned(), label.to_owned());
        self
    }

    /// Gives a level a picture and a line of description in the stock menu's list. The picture is
    /// an image under `data/`, and is stretched to 17:10; 510 by 300 pixels suit it.
    pub fn preview(mut self, level: &str, picture: &str, description: &str) -> Self {
        let preview = Preview {
            picture: asset_path(picture),
            description: description.to_owned(),
        };
        self.previews.insert(level.to_owned(), preview);
        self
    }

    /// Adds a command to a server's console, or replaces one. The first word of `usage` is its name,
    /// as in `"give ID POINTS"`. `run` gets the rest of the line and a context of no object, and returns
    /// the reply.
    pub fn command(
        mut self,
        usage: impl Into<String>,
        help: impl Into<String>,
        run: fn(&str, &mut NetContext) -> Result<String, String>,
    ) -> Self {
        self.commands.push(Command {
            usage: usage.into(),
            help: help.into(),
            run,
        });
        self
    }

    /// The name given to [`Game::new`].
    pub fn name(&self) -> &str {
        &self.catalog.name
    }

    /// Each level's name and path, in the order added.
    pub fn levels(&self) -> impl Iterator<Item = (&str, &str)> {
        self.catalog
            .levels
            .iter()
            .map(|(name, path)| (name.as_str(), path.as_str()))
    }

    /// Registers the library's scripts and the game's with Fyrox. An `Err` names two that clash.
    pub(crate) fn register(&self, container: &ScriptConstructorContainer) -> Result<(), String> {
        add_scripts(container, || components::register(container))?;
        for (add, kind) in self.constructors.iter().zip(&self.catalog.scripts) {
            add_scripts(container, || add(container, kind.name))?;
        }
        Ok(())
    }

    pub(crate) fn register_property_editors(&self, editors: &PropertyEditorDefinitionContainer) {
        components::register_property_editors(editors);
    }

    pub(crate) fn lobby_link(&self) -> Option<&String> {
        self.lobby.as_ref()
    }

    pub(crate) fn label_of(&self, action: &str) -> Option<&str> {
        self.labels.get(action).map(String::as_str)
    }

    pub(crate) fn preview_of(&self, level: &str) -> Option<&Preview> {
        self.previews.get(level)
    }

    pub(crate) fn previewed_levels(&self) -> impl Iterator<Item = &str> {
        self.previews.keys().map(String::as_str)
    }

    pub(crate) fn catalog(&self) -> &Arc<Catalog> {
        &self.catalog
    }

    pub(crate) fn commands(&self) -> impl DoubleEndedIterator<Item = &Command> {
        self.commands.iter()
    }

    pub(super) fn lender(&self, script: usize) -> Lend {
        self.lenders[script]
    }

    pub(super) fn rpc(&self, call: usize) -> &Rpc {
        &self.rpcs[call]
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game")
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}
