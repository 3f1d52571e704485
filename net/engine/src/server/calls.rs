//! What players ask of the server, and whether they may.

use super::ServerSide;
use crate::{
    DisconnectReason, NetId, PlayerId, To,
    hooks::Question,
    protocol::{Down, Up},
    rpc::{Outcome, RpcKind},
    world::Stage,
};
use fyrox_naia_core::{pack, session::Message};

impl ServerSide {
    pub(super) fn read_message(&mut self, stage: &mut Stage, player: PlayerId, message: Message) {
        if !self.seats.contains_key(&player) {
            return;
        }
        let id = message.object.map_or(NetId::NONE, |id| NetId(id.0));
        match pack::decode(&message.bytes, &stage.world.limits) {
            Ok(Up::Loaded(level_number)) => self.confirm_load(stage, player, level_number),
            Ok(Up::Standby { port, fingerprint }) => self.enlist(player, port, fingerprint),
            Ok(Up::State(state)) => self.queue_owner_state(stage.world, player, id, state),
            Ok(call) => self.handle_call(stage, Some(player), false, id, call),
            Err(error) => self.core.disconnect(
                player.core(),
                DisconnectReason::Malformed(error.to_string()),
            ),
        }
    }

    /// `trusted` is for calls that the server's own simulation makes.
    pub(super) fn handle_call(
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
            && stage.all_agree(id, Question::GrantOwnership(player))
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
