//! What players ask of the server, and whether they may.

use super::ServerSide;
use crate::{
    DisconnectReason, NetId, PlayerId, To,
    protocol::{self, Down, Up},
    rpc::{Outcome, RpcKind},
    world::{Call, Stage},
};
use fyrox_naia_core::session::Message;

/// A player's reliable calls from before the level's scripts have heard of that player.
#[derive(Default)]
pub(super) struct EarlyCalls {
    calls: Vec<(NetId, Up)>,
    bytes: usize,
}

impl ServerSide {
    pub(super) fn read_message(&mut self, stage: &mut Stage, player: PlayerId, message: Message) {
        let Some(seat) = self.seats.get_mut(&player) else {
            return;
        };
        let id = message.object.map_or(NetId::NONE, |id| NetId(id.0));
        match protocol::decode(&message.bytes, &stage.world.limits) {
            Ok(Up::Loaded(level_number)) => self.confirm_load(stage, player, level_number),
            Ok(Up::Standby { port, fingerprint }) => self.enlist(player, port, fingerprint),
            Ok(Up::States(states)) => states
                .into_iter()
                .for_each(|state| self.queue_owner_state(stage.world, player, state)),
            Ok(call) if seat.greeted.is_some() => {
                self.handle_call(stage, Some(player), false, id, call)
            }
            Ok(_) if !message.reliable => stage.world.counters.dropped_rpcs += 1,
            Ok(call) => {
                let early = &mut seat.early_calls;
                early.bytes += message.bytes.len() + size_of::<(NetId, Up)>();
                if early.bytes / 2 <= stage.world.limits.message_bytes as usize {
                    early.calls.push((id, call));
                } else {
                    let cause = "too many calls before the level began (message_bytes)".to_owned();
                    self.core
                        .disconnect(player.core(), DisconnectReason::OverLimit(cause));
                }
            }
            Err(error) => self.core.disconnect(
                player.core(),
                DisconnectReason::Malformed(error.to_string()),
            ),
        }
    }

    /// Runs the calls that waited for `on_player_joined`.
    pub(super) fn handle_early_calls(&mut self, stage: &mut Stage, player: PlayerId) {
        let early = self
            .seats
            .get_mut(&player)
            .map(|seat| std::mem::take(&mut seat.early_calls));
        for (id, call) in early.unwrap_or_default().calls {
            self.handle_call(stage, Some(player), false, id, call);
            stage.greet_newborn();
        }
    }

    /// Runs a call that a script made on the server itself. One from an object's simulation is its
    /// controller's, as it would be from an owner with authority; any other is this peer's own.
    pub(super) fn handle_own_call(&mut self, stage: &mut Stage, call: Call) {
        let (sender, trusted) = match call.simulating {
            Some(simulation) => (simulation.controller, true),
            None => (stage.world.you, stage.world.you.is_none()),
        };
        self.handle_call(stage, sender, trusted, call.object, call.message);
    }

    /// `trusted` is for calls that the server's own simulation makes.
    fn handle_call(
        &mut self,
        stage: &mut Stage,
        sender: Option<PlayerId>,
        trusted: bool,
        id: NetId,
        call: Up,
    ) {
        let outer = std::mem::replace(&mut stage.world.sender, sender);
        let handled = match call {
            Up::Call {
                rpc,
                request,
                argument,
            } => Self::run_call(stage, trusted, id, rpc, request, &argument),
            Up::RequestOwnership => self.grant(stage, id),
            Up::ReleaseOwnership => Self::release(stage, id),
            _ => None,
        };
        stage.world.sender = outer;
        stage.world.counters.dropped_rpcs += u64::from(handled.is_none());
    }

    fn run_call(
        stage: &mut Stage,
        trusted: bool,
        id: NetId,
        index: u16,
        request: u32,
        argument: &[u8],
    ) -> Option<()> {
        let (sender, rpc) = (
            stage.world.sender,
            stage.world.game.rpcs.get(usize::from(index))?,
        );
        let entitled = stage
            .world
            .living(id)
            .is_some_and(|object| trusted || rpc.anyone || object.header.trusts(sender));
        let kind = Some(rpc.kind).filter(|kind| *kind != RpcKind::ToClients)?;
        let (answer, handled) = match entitled.then(|| stage.run_rpc(id, index, kind, argument)) {
            Some(Outcome::Done(_)) => return Some(()),
            Some(Outcome::Answer(answer)) => (answer, Some(())),
            Some(Outcome::Undecodable) => (
                Err("the server could not read the request".to_owned()),
                None,
            ),
            None => (Err("only the object's owner may ask this".to_owned()), None),
        };
        let answer = answer.and_then(|bytes| {
            stage
                .world
                .check_size(bytes.len())
                .map(|()| bytes)
                .map_err(|error| error.to_string())
        });
        match sender {
            _ if kind != RpcKind::Request => {}
            Some(player) if !trusted => stage.send_down(
                To::Player(player),
                id,
                true,
                Down::Answer {
                    request,
                    answer: answer.map(Into::into),
                },
            ),
            _ => drop(stage.answer(request, answer.as_deref().map_err(String::as_str))),
        }
        handled
    }

    fn grant(&mut self, stage: &mut Stage, id: NetId) -> Option<()> {
        let (player, tick) = (stage.world.sender?, stage.world.tick);
        let object = stage
            .world
            .living(id)
            .filter(|object| *object.schema.identity.requestable)?;
        let published = self.published.get_mut(&id)?;
        // Of two requests in one tick the first wins, even where scripts let objects be taken.
        if object.header.owner != Some(player)
            && published.granted != Some(tick)
            && stage.grants_ownership(id, player)
        {
            published.granted = Some(tick);
            stage.set_owner(id, Some(player));
        }
        Some(())
    }

    fn release(stage: &mut Stage, id: NetId) -> Option<()> {
        let player = stage.world.sender?;
        stage.world.living(id).filter(|object| {
            *object.schema.identity.requestable && object.header.owner == Some(player)
        })?;
        stage.set_owner(id, None);
        Some(())
    }
}
