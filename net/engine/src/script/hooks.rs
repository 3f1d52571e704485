//! A [`NetScript`] with its type erased, so that the library can call any of them.

use super::{context::NetContext, local_fields, net_script::NetScript};
use crate::{
    api::{Change, Claim, Collision, Controls, NetError, Player, PlayerId},
    schema::{ScriptType, shape, short_name},
};
use fyrox::plugin::error::GameResult;
use fyrox_naia_core::pack;
use std::any::{Any, type_name};

/// A callback that only tells the script something.
#[derive(Clone, Copy)]
pub(crate) enum Notice<'a> {
    Frame(&'a Controls),
    Spawned,
    Despawning,
    Changed(&'a Change<'a>),
    Collided(&'a Collision),
    Parted(&'a Collision),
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

pub(super) trait Hooks: Any {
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
}

impl<T: NetScript> Hooks for T {
    fn notify(&mut self, notice: Notice, ctx: &mut NetContext) -> GameResult {
        match notice {
            Notice::Frame(controls) => self.frame(controls, ctx),
            Notice::Spawned => self.on_spawn(ctx),
            Notice::Despawning => self.on_despawn(ctx),
            Notice::Changed(change) => self.on_change(change, ctx),
            Notice::Collided(collision) => self.on_collision(collision, ctx),
            Notice::Parted(collision) => self.on_collision_end(collision, ctx),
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
        Ok(pack::encode_checked(&input)?)
    }

    fn tick(&mut self, input: Option<&[u8]>, ctx: &mut NetContext) -> GameResult {
        let input = input.and_then(|bytes| ctx.decode_input(bytes));
        NetScript::tick(self, &input.unwrap_or_default(), ctx)
    }
}

/// Lends out the script at this index of the context's node, together with a context.
pub(super) type Lend = fn(&mut NetContext, usize, &mut dyn FnMut(&mut dyn Hooks, &mut NetContext));

pub(super) fn lender<T: NetScript>() -> Lend {
    |ctx, index, run| {
        ctx.lend::<T, _>(index, |script, ctx| run(script, ctx));
    }
}

pub(super) fn script_type<T: NetScript>() -> ScriptType {
    ScriptType {
        name: short_name(type_name::<T>()),
        uuid: T::type_uuid(),
        input: (size_of::<T::Input>() > 0).then_some(|| {
            let fields = serde_json::to_string(&T::Input::default()).unwrap_or_default();
            let (name, shape) = (short_name(type_name::<T::Input>()), shape::of::<T::Input>());
            format!("{name} {fields} as {shape}")
        }),
        state_delivery: T::STATE_DELIVERY,
        write_state: |script| script.cast::<T>()?.write_state(),
        read_state: |script, bytes| {
            script
                .cast_mut::<T>()
                .map_or(Ok(()), |script| script.read_state(bytes))
        },
        save: |script| Some(Box::new(script.cast::<T>()?.clone())),
        restore: |script, saved| {
            if let (Some(script), Some(saved)) = (script.cast_mut::<T>(), saved.downcast_ref()) {
                local_fields::restore(script, saved);
            }
        },
    }
}
