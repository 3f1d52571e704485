//! What scripts say that they have observed.

use crate::{
    api::{
        Collision, NetId, NetworkIdentity, ObservedRigidBody, ObservedTransform, PlayerId, Pose,
        Prediction, Smoothing,
    },
    script::{NetContext, NetScript},
};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, type_traits::prelude::*, visitor::prelude::*},
    graph::SceneGraph,
    plugin::error::GameResult,
    scene::node::Node,
    script::ScriptTrait,
};
use std::cell::RefCell;

thread_local! {
    /// `Some` while a scenario is played. Not in the scripts, which are restored and despawned.
    static NOTES: RefCell<Option<Vec<Note>>> = const { RefCell::new(None) };
}

/// The callback that a [`note`] is made in. It tells the check which peers must make the note.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Callback {
    /// `input`: the player's machine.
    Input,
    /// `tick`, `bot`, or the answer to a request from `tick`: the one peer with authority.
    Tick,
    /// `frame`: every player's machine.
    Frame,
    /// `on_spawn`: every peer.
    Spawn,
    /// `on_despawn`: every peer.
    Despawn,
    /// `on_change`: every peer.
    Change,
    /// `on_owner_changed`: every peer.
    OwnerChanged,
    /// `on_collision` or `on_collision_end`: the server.
    Collision,
    /// The handler of a message, of a call or a request to the server, or `grant_ownership`: the server.
    Server,
    /// The handler of a call to all clients: every player's machine.
    Clients,
    /// The handler of a call to the scenario's player, or of an answer: the player's machine.
    Player,
}

/// Records that a script has observed something, together with its fields that are tagged `net`.
/// Outside a scenario it does nothing, so it can stay in a game's code.
///
/// Print ids and fractional numbers with `{:?}`, so that the check knows them for what they are.
pub fn note(script: &impl NetScript, ctx: &mut NetContext, callback: Callback, what: &str) {
    if NOTES.with_borrow(Option::is_some) {
        let script_name = Some(Reflect::type_name(script));
        record(ctx, callback, what, script_name, net_fields(script));
    }
}

#[derive(Clone, Debug)]
pub(super) struct Note {
    /// The player of the peer that made it, which no other peer has.
    pub(super) peer: Option<PlayerId>,
    pub(super) on_server: bool,
    pub(super) has_authority: bool,
    /// The peer is a client that does not interpolate the object.
    pub(super) in_present: bool,
    pub(super) id: NetId,
    pub(super) node: Handle<Node>,
    /// The name of the object's root, or "subject".
    pub(super) object: String,
    /// The script's type; `None` for the [`Witness`].
    pub(super) script: Option<&'static str>,
    pub(super) callback: Callback,
    pub(super) what: String,
    pub(super) fields: String,
    /// In play alone, the fields at the end of the tick of an `on_spawn`.
    pub(super) first_values: Option<String>,
    pub(super) pose: Pose,
}

fn record(
    ctx: &mut NetContext,
    callback: Callback,
    what: &str,
    script: Option<&'static str>,
    fields: String,
) {
    let root = ctx.root();
    let object = ctx.graph().try_get_node(root).map(|root| root.name_owned());
    let note = Note {
        peer: ctx.local_player(),
        on_server: ctx.is_server(),
        has_authority: ctx.has_authority(),
        in_present: is_in_present(ctx),
        id: ctx.id(),
        node: ctx.node(),
        object: object.unwrap_or_default(),
        script,
        callback,
        what: what.to_owned(),
        fields,
        first_values: None,
        pose: ctx.pose(),
    };
    NOTES.with_borrow_mut(|notes| {
        if let Some(notes) = notes {
            notes.push(note);
        }
    });
}

fn is_in_present(ctx: &mut NetContext) -> bool {
    let (root, is_local) = (ctx.root(), ctx.is_local());
    if ctx.is_server() || ctx.graph().try_get_node(root).is_err() {
        return false;
    }
    let is_ahead = |node: &Node| {
        let identity = node.try_get_script::<NetworkIdentity>();
        let prediction = identity.map(|identity| *identity.prediction);
        let body = node.try_get_script::<ObservedRigidBody>();
        let transform = node.try_get_script::<ObservedTransform>();
        matches!(prediction, Some(Prediction::Everyone | Prediction::Nearby))
            || (is_local && prediction == Some(Prediction::Controller))
            || body.is_some_and(|body| *body.smoothing == Smoothing::Extrapolate)
            || transform.is_some_and(|transform| *transform.smoothing == Smoothing::Extrapolate)
    };
    ctx.has_authority()
        || ctx
            .graph()
            .traverse_iter(root)
            .any(|(_, node)| is_ahead(node))
}

/// Collects this thread's notes for as long as it lives.
pub(super) struct Recorder(());

impl Recorder {
    pub(super) fn start() -> Self {
        NOTES.set(Some(Vec::new()));
        Self(())
    }

    pub(super) fn take(&self) -> Vec<Note> {
        NOTES.replace(Some(Vec::new())).unwrap_or_default()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        NOTES.set(None);
    }
}

fn net_fields(script: &dyn Reflect) -> String {
    let mut text = String::new();
    script.fields_ref(&mut |fields| {
        for field in fields.iter().filter(|field| field.tag == "net") {
            // This leaves out an `InheritableVariable`'s flags.
            let value = field.value.field_value_as_reflect();
            value.as_reflect(&mut |value| text += &format!("{}: {value:?}; ", field.name));
        }
    });
    text
}

/// The fields of one of a node's scripts, or of all of them, as a [`Note`] has them.
pub(super) fn fields_on(node: &Node, script: Option<&str>) -> String {
    let scripts = node.scripts();
    let chosen =
        scripts.filter(|known| script.is_none_or(|name| Reflect::type_name(*known) == name));
    chosen.map(|script| net_fields(script)).collect()
}

/// Added to the subject's root. It notes the subject's life, so that a game's scripts need not, and
/// can hide the subject from a player.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "7d1b6a52-90c4-4e3f-8b27-5f0a3c9e4d61")]
#[visit(optional)]
pub(super) struct Witness {
    pub(super) hidden_from: Option<PlayerId>,
}

fn witness(ctx: &mut NetContext, callback: Callback, what: &str) -> GameResult {
    let node = ctx.node();
    let fields = fields_on(ctx.graph().try_get_node(node)?, None);
    record(ctx, callback, what, None, fields);
    Ok(())
}

fn witness_contact(ctx: &mut NetContext, verb: &str, collision: &Collision) -> GameResult {
    let collider = ctx.graph().try_get_node(collision.collider);
    let name = collider.map_or("what has gone", |node| node.name());
    let what = format!("{verb} {name}");
    witness(ctx, Callback::Collision, &what)
}

impl ScriptTrait for Witness {}

impl NetScript for Witness {
    type Input = ();

    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        witness(ctx, Callback::Spawn, "appears")
    }

    fn on_despawn(&mut self, ctx: &mut NetContext) -> GameResult {
        witness(ctx, Callback::Despawn, "goes")
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        witness_contact(ctx, "touches", collision)
    }

    fn on_collision_end(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        witness_contact(ctx, "parts from", collision)
    }

    fn on_owner_changed(&mut self, previous: Option<PlayerId>, ctx: &mut NetContext) -> GameResult {
        let what = format!("passes from {previous:?} to {:?}", ctx.owner());
        witness(ctx, Callback::OwnerChanged, &what)
    }

    fn visible_to(&mut self, player: PlayerId, _: &mut NetContext) -> bool {
        self.hidden_from != Some(player)
    }
}
