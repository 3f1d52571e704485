//! A [`NetScript`] with its type erased, so that the library can call any of them.

use crate::{
    Change, Claim, Collision, Controls, Delivery, NetContext, NetError, NetScript, Player, PlayerId,
};
use fyrox::{core::uuid::Uuid, plugin::error::GameResult, script::Script};
use fyrox_naia_core::pack;
use std::any::Any;

/// A callback that only tells the script something.
#[derive(Clone, Copy)]
pub(crate) enum Notice<'a> {
    Frame(&'a Controls),
    Spawned,
    Despawning,
    Changed(&'a Change<'a>),
    Collided(&'a Collision),
    OwnerChanged(Option<PlayerId>),
    PlayerJoined(&'a Player),
    PlayerLeft(&'a Player),
    HostMigrated,
}

/// A callback that every script of an object must agree to.
#[derive(Clone, Copy)]
pub(crate) enum Question<'a> {
    Validate(&'a Claim),
    VisibleTo(PlayerId),
}

pub(crate) trait Hooks: Any + Send {
    fn notify(&mut self, notice: Notice, ctx: &mut NetContext) -> GameResult;
    fn ask(&mut self, question: Question, ctx: &mut NetContext) -> bool;
    fn grant_ownership(&mut self, to: PlayerId, ctx: &mut NetContext) -> Option<bool>;
    fn admit(&mut self, player: &Player, ctx: &mut NetContext) -> Result<(), String>;
    /// With no controls, the bot plays.
    fn sample(
        &mut self,
        controls: Option<&Controls>,
        ctx: &mut NetContext,
    ) -> Result<Vec<u8>, NetError>;
    fn tick(&mut self, input: Option<&[u8]>, ctx: &mut NetContext) -> GameResult;
    fn write_state(&self) -> Option<Vec<u8>>;
    fn read_state(&mut self, bytes: &[u8]) -> GameResult;
    fn save(&self) -> Box<dyn Hooks>;
    fn restore(&mut self, saved: &dyn Hooks);
}

impl<T: NetScript> Hooks for T {
    fn notify(&mut self, notice: Notice, ctx: &mut NetContext) -> GameResult {
        match notice {
            Notice::Frame(controls) => self.frame(controls, ctx),
            Notice::Spawned => self.on_spawn(ctx),
            Notice::Despawning => self.on_despawn(ctx),
            Notice::Changed(change) => self.on_change(change, ctx),
            Notice::Collided(collision) => self.on_collision(collision, ctx),
            Notice::OwnerChanged(previous) => self.on_owner_changed(previous, ctx),
            Notice::PlayerJoined(player) => self.on_player_joined(player, ctx),
            Notice::PlayerLeft(player) => self.on_player_left(player, ctx),
            Notice::HostMigrated => self.on_host_migrated(ctx),
        }
    }

    fn ask(&mut self, question: Question, ctx: &mut NetContext) -> bool {
        match question {
            Question::Validate(claim) => self.validate(claim, ctx),
            Question::VisibleTo(player) => self.visible_to(player, ctx),
        }
    }

    fn grant_ownership(&mut self, to: PlayerId, ctx: &mut NetContext) -> Option<bool> {
        NetScript::grant_ownership(self, to, ctx)
    }

    fn admit(&mut self, player: &Player, ctx: &mut NetContext) -> Result<(), String> {
        NetScript::admit(self, player, ctx)
    }

    fn sample(
        &mut self,
        controls: Option<&Controls>,
        ctx: &mut NetContext,
    ) -> Result<Vec<u8>, NetError> {
        let input = match controls {
            Some(controls) => self.input(controls, ctx),
            None => self.bot(ctx),
        };
        Ok(pack::encode(&input)?)
    }

    fn tick(&mut self, input: Option<&[u8]>, ctx: &mut NetContext) -> GameResult {
        let world = &mut *ctx.stage.world;
        let decoded = input.map(|bytes| pack::decode(bytes, &world.limits));
        world.counters.dropped_inputs += u64::from(matches!(decoded, Some(Err(_))));
        NetScript::tick(self, &decoded.and_then(Result::ok).unwrap_or_default(), ctx)
    }

    fn write_state(&self) -> Option<Vec<u8>> {
        NetScript::write_state(self)
    }

    fn read_state(&mut self, bytes: &[u8]) -> GameResult {
        NetScript::read_state(self, bytes)
    }

    fn save(&self) -> Box<dyn Hooks> {
        Box::new(self.clone())
    }

    fn restore(&mut self, saved: &dyn Hooks) {
        if let Some(saved) = (saved as &dyn Any).downcast_ref::<T>() {
            self.clone_from(saved);
        }
    }
}

pub(crate) type Visitor<'a> = &'a mut dyn FnMut(&mut dyn Hooks, &mut NetContext);

/// One registered script type.
#[derive(Clone, Copy)]
pub(crate) struct ScriptKind {
    pub(crate) name: &'static str,
    pub(crate) uuid: Uuid,
    /// For a script that takes input: describes its type, for comparing builds.
    pub(crate) input: Option<fn() -> String>,
    pub(crate) state_delivery: Delivery,
    pub(crate) cast: fn(&Script) -> Option<&dyn Hooks>,
    pub(crate) cast_mut: fn(&mut Script) -> Option<&mut dyn Hooks>,
    /// Lends out the script at this index of the context's node, together with the context.
    pub(crate) lend: fn(&mut NetContext, usize, Visitor),
}

impl ScriptKind {
    pub(crate) fn of<T: NetScript>() -> Self {
        Self {
            name: short_name(std::any::type_name::<T>()),
            uuid: T::type_uuid(),
            input: (size_of::<T::Input>() > 0).then_some(|| {
                let fields = serde_json::to_string(&T::Input::default()).unwrap_or_default();
                format!("{} {fields}", short_name(std::any::type_name::<T::Input>()))
            }),
            state_delivery: T::STATE_DELIVERY,
            cast: |script| script.cast::<T>().map(|script| script as _),
            cast_mut: |script| script.cast_mut::<T>().map(|script| script as _),
            lend: |ctx, index, visit| {
                ctx.lend::<T, _>(index, |script, ctx| visit(script, ctx));
            },
        }
    }
}

/// A type's name without modules or parameters, so that moving it does not break compatibility.
pub(crate) fn short_name(type_name: &str) -> &str {
    let outer = type_name.split(['<', ',', ';']).next().unwrap_or(type_name);
    outer.rsplit("::").next().unwrap_or(outer)
}
