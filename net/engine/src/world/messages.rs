//! Messages about objects: queuing them, and running those that reach a player.

use super::{Simulating, Stage, World};
use crate::{
    NetId, PlayerId, Tick, To,
    protocol::{Down, Up},
    rpc::{Outcome, RpcKind},
};

/// A message that the server sends when the tick is over, after the state that goes with it.
pub(crate) struct Outgoing {
    to: To,
    /// When it was queued.
    owner: Option<PlayerId>,
    pub(crate) object: NetId,
    pub(crate) reliable: bool,
    pub(crate) message: Down,
}

impl Outgoing {
    pub(crate) fn is_for(&self, player: PlayerId) -> bool {
        match self.to {
            To::All => true,
            To::Owner => Some(player) == self.owner,
            To::Others => Some(player) != self.owner,
            To::Player(one) => player == one,
        }
    }
}

/// A script's message for the server.
pub(crate) struct Call {
    pub(crate) object: NetId,
    pub(crate) reliable: bool,
    pub(crate) message: Up,
    pub(crate) simulating: Option<Simulating>,
}

/// A request that waits for its answer.
pub(crate) struct Request {
    pub(crate) object: NetId,
    pub(crate) rpc: u16,
    pub(crate) argument: Vec<u8>,
}

impl World {
    pub(crate) fn open_request(&mut self, request: Request) -> u32 {
        self.next_request = self.next_request.wrapping_add(1);
        self.requests.insert(self.next_request, request);
        self.next_request
    }
}

impl Stage<'_> {
    pub(crate) fn send_down(&mut self, to: To, object: NetId, reliable: bool, message: Down) {
        let owner = self
            .world
            .objects
            .get(&object)
            .and_then(|object| object.header.owner);
        self.world.outbox.push(Outgoing {
            to,
            owner,
            object,
            reliable,
            message,
        });
    }

    pub(crate) fn send_up(&mut self, object: NetId, reliable: bool, message: Up) {
        if !self.world.is_predicting() {
            self.world.calls.push_back(Call {
                object,
                reliable,
                message,
                simulating: self.world.simulating,
            });
        }
    }

    /// Runs a message for the local player, whether it came over the network or from this host.
    pub(crate) fn deliver(&mut self, tick: Tick, id: NetId, message: &Down) {
        match message {
            Down::Call { rpc, argument } => {
                let ran = matches!(
                    self.run_rpc(id, *rpc, RpcKind::ToClients, argument),
                    Outcome::Done(_)
                );
                self.world.counters.dropped_rpcs += u64::from(!ran);
            }
            Down::Answer { request, answer } => {
                self.answer(
                    *request,
                    answer
                        .as_ref()
                        .map(|bytes| bytes.as_slice())
                        .map_err(String::as_str),
                );
            }
            Down::Effect { prefab, pose } => {
                if let Some(pose) = pose.unpack() {
                    self.receive_effect(tick, *prefab, pose)
                }
            }
            _ => {}
        }
    }

    pub(crate) fn answer(&mut self, request: u32, answer: Result<&[u8], &str>) -> Option<()> {
        let request = self.world.requests.remove(&request)?;
        let rpc = self.world.game.rpcs.get(usize::from(request.rpc))?;
        let place = self
            .world
            .objects
            .get(&request.object)?
            .schema
            .script_of_kind(rpc.script)?;
        let handler = rpc.answer_handler.clone()?;
        self.run_script(request.object, place, |script, ctx| {
            handler(script, &request.argument, answer, ctx)
        });
        Some(())
    }

    /// A handler's own error is logged here, and not returned.
    pub(crate) fn run_rpc(
        &mut self,
        id: NetId,
        rpc: u16,
        kind: RpcKind,
        argument: &[u8],
    ) -> Outcome {
        let mut outcome = Outcome::Undecodable;
        let game = self.world.game.clone();
        if let Some(rpc) = game
            .rpcs
            .get(usize::from(rpc))
            .filter(|rpc| rpc.kind == kind)
            && let Some(place) = self
                .world
                .objects
                .get(&id)
                .and_then(|object| object.schema.script_of_kind(rpc.script))
        {
            self.run_script(id, place, |script, ctx| {
                outcome = (rpc.handler)(script, argument, ctx);
                match &mut outcome {
                    Outcome::Done(result) => std::mem::replace(result, Ok(())),
                    _ => Ok(()),
                }
            });
            if matches!(outcome, Outcome::Undecodable) {
                self.world.journal.mistake(format!(
                    "a call of {} could not be read: it holds NaN, or the sender's build differs",
                    rpc.name
                ));
            }
        }
        outcome
    }
}
