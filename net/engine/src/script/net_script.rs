//! The trait that a game's scripts implement.

use super::{context::NetContext, rpc::Rpcs};
use crate::api::{Change, Claim, Collision, Controls, Delivery, Player, PlayerId};
use fyrox::{core::TypeUuidProvider, plugin::error::GameResult, script::ScriptTrait};
use serde::{Serialize, de::DeserializeOwned};

/// The behaviour of a network object, on every role. Register it with
/// [`Game::script`](crate::Game::script), and put it on any node of the object.
///
/// Objects run in the order of their ids. An error from a callback is logged once, and the game goes
/// on. A predicted script is cloned each tick and restored on a rollback, with all of its fields but
/// those that are local.
#[allow(unused_variables)]
pub trait NetScript: ScriptTrait + TypeUuidProvider + Clone + Default {
    /// What its controller wants it to do in one tick; `()` for nothing. The default value is
    /// neutral. It comes from a player, so clamp it. NaN and infinity never arrive.
    type Input: Serialize + DeserializeOwned + Default;

    /// How the bytes of [`write_state`](Self::write_state) travel.
    const STATE_DELIVERY: Delivery = Delivery::ReliableDeltaCompressed;

    /// Declares the script's remote calls.
    fn rpcs(rpcs: &mut Rpcs<Self>) {}

    /// Turns keys into intent: on the controller's machine, once per tick.
    fn input(&mut self, controls: &Controls, ctx: &mut NetContext) -> Self::Input {
        Self::Input::default()
    }

    /// Stands in for [`input`](Self::input) when the player is a bot, and on the server for
    /// [`Controller::Bot`](crate::Controller::Bot) and for a computer player.
    fn bot(&mut self, ctx: &mut NetContext) -> Self::Input {
        Self::Input::default()
    }

    /// One step of the simulation, before physics: on the peer with authority, and also where the
    /// object is predicted, where it may be replayed. Forces must be applied from here.
    fn tick(&mut self, input: &Self::Input, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// Cosmetics, the camera and the interface: on every frame, on every peer but a dedicated server.
    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// The object has appeared on this peer, with its pose and fields in place.
    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// The object is about to leave this peer: it was despawned, or went out of interest.
    fn on_despawn(&mut self, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// An observed field of this script has changed: on every peer that is sent it.
    fn on_change(&mut self, change: &Change, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// The object has begun to touch something: on the server, and where it is predicted.
    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// A contact that [`on_collision`](Self::on_collision) began has ended, also because the other side
    /// has gone. It runs on the same peers.
    fn on_collision_end(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// The object has a new owner, or none: on every peer that sees it.
    fn on_owner_changed(&mut self, previous: Option<PlayerId>, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// On the server, a player asks to join. An `Err` from any script refuses with that reason.
    /// To ask a database first, return [`NetContext::admit_after`].
    fn admit(&mut self, player: &Player, ctx: &mut NetContext) -> Result<(), String> {
        Ok(())
    }

    /// On the server, a player has loaded the level. After a level change, the new level's objects
    /// hear this of every player.
    fn on_player_joined(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// On the server, a player has left for good. That player's objects still exist.
    fn on_player_left(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// On the server, a player asks to own this requestable object. `Some(false)` from any of its
    /// scripts refuses, and otherwise `Some(true)` from any grants. If all give `None`, as they do by
    /// default, it is granted when nobody owns the object.
    fn grant_ownership(&mut self, to: PlayerId, ctx: &mut NetContext) -> Option<bool> {
        None
    }

    /// On the server, checks a state from an owner with authority before anyone sees it. The claimed
    /// values are in place; `false` undoes them, and puts the owner back.
    fn validate(&mut self, claim: &Claim, ctx: &mut NetContext) -> bool {
        true
    }

    /// On the server, under [`Interest::Hook`](crate::Interest::Hook): whether a player is sent the
    /// object. Every script of the object must agree.
    fn visible_to(&mut self, player: PlayerId, ctx: &mut NetContext) -> bool {
        true
    }

    /// This peer has taken over as host. Observed and `net.next_host` fields are restored. The other
    /// fields and the nodes are as they were here, and [`on_spawn`](Self::on_spawn) is not called again.
    fn on_host_migrated(&mut self, ctx: &mut NetContext) -> GameResult {
        Ok(())
    }

    /// The script's own serialisation, for what fields cannot express. A script that uses it must
    /// always return `Some`.
    fn write_state(&self) -> Option<Vec<u8>> {
        None
    }

    /// Takes what [`write_state`](Self::write_state) wrote. The bytes come from the network.
    fn read_state(&mut self, bytes: &[u8]) -> GameResult {
        Ok(())
    }
}
