//! Making remote calls.

use super::NetContext;
use crate::{
    api::{NetError, PlayerId, To},
    protocol::{Down, Up},
    schema::{CallKind, ScriptPlace},
    script::situation::{Operation, Rule, Situation},
    sim::{Caller, Request, ServerCall},
};
use fyrox_naia_core::pack;
use serde::Serialize;
use std::any::{TypeId, type_name};

struct Prepared {
    number: u32,
    reliable: bool,
    argument: Vec<u8>,
}

impl NetContext<'_> {
    /// *Server.* Runs this object's [`on_clients`](crate::Rpcs::on_clients) handler for `A` on
    /// players' machines.
    pub fn call<A: Serialize + 'static>(&mut self, to: To, argument: A) -> Result<(), NetError> {
        let Prepared {
            number,
            reliable,
            argument,
        } = self.prepare(CallKind::ToClients, &argument)?;
        if self.may_command("call") {
            self.send_down(to, reliable, Down::Call { number, argument });
        }
        Ok(())
    }

    /// Runs this object's [`on_server`](crate::Rpcs::on_server) handler for `A` on the server. In a
    /// predicted tick it does nothing, since the server's own tick makes the call.
    pub fn call_server<A: Serialize + 'static>(&mut self, argument: A) -> Result<(), NetError> {
        let Prepared {
            number,
            reliable,
            argument,
        } = self.prepare(CallKind::ToServer, &argument)?;
        self.send_up(
            reliable,
            Up::Call {
                number,
                request: 0,
                argument,
            },
        );
        Ok(())
    }

    /// Puts this object's [`request`](crate::Rpcs::request) for `A` to the server.
    pub fn request<A: Serialize + 'static>(&mut self, argument: A) -> Result<(), NetError> {
        let Prepared {
            number, argument, ..
        } = self.prepare(CallKind::Request, &argument)?;
        if self.rule(Operation::CallServer) == Rule::Ask {
            let request = Request {
                object: self.id,
                number,
                argument: argument.clone(),
            };
            let request = self.stage.sim.calls.open_request(request);
            self.send_up(
                true,
                Up::Call {
                    number,
                    request,
                    argument,
                },
            );
        }
        Ok(())
    }

    /// In a handler on the server, the player who made the call, or whose object sent the message. It
    /// cannot be forged.
    pub fn sender(&self) -> Option<PlayerId> {
        match self.situation {
            Situation::Server { sender } => sender,
            _ if self.foreseeing => self.local_player(),
            _ => None,
        }
    }

    pub(super) fn send_down(&mut self, to: To, reliable: bool, message: Down) {
        let owner = self.owner();
        self.stage
            .sim
            .outbox
            .push(to, self.id, owner, reliable, message);
    }

    pub(super) fn send_up(&mut self, reliable: bool, message: Up) {
        if self.rule(Operation::CallServer) != Rule::Ask {
            return;
        }
        let caller = match (self.situation, self.local_player()) {
            (Situation::ServerTick { controller }, _) => Caller::Server(controller),
            (_, Some(player)) => Caller::Player(player),
            (_, None) => Caller::Server(None),
        };
        self.stage.sim.calls.push(ServerCall {
            object: self.id,
            reliable,
            message,
            caller,
        });
    }

    fn prepare<A: Serialize + 'static>(
        &self,
        kind: CallKind,
        argument: &A,
    ) -> Result<Prepared, NetError> {
        let (place, call) = self
            .handler(kind, TypeId::of::<A>())
            .ok_or(NetError::UnknownRpc(type_name::<A>()))?;
        let sim = &*self.stage.sim;
        let argument = pack::encode_checked(argument)?;
        pack::check_depth(&argument, sim.local.limits())?;
        sim.local.check_size(argument.len())?;
        Ok(Prepared {
            number: sim.catalog.call_number(call, place.ordinal),
            reliable: sim.catalog.calls[call].reliable,
            argument,
        })
    }

    /// This object's script that handles an argument type, with the call's index. The running script
    /// is preferred, then one on the context's node.
    fn handler(&self, kind: CallKind, argument: TypeId) -> Option<(ScriptPlace, usize)> {
        let object = self.object()?;
        let running = self.running.map(|running| (running.node, running.index));
        let handlers = object.schema().handlers(&self.stage.sim.catalog);
        let matching =
            handlers.filter(|(_, _, call)| (call.kind, call.argument) == (kind, argument));
        let (place, index, _) = matching.min_by_key(|(place, ..)| {
            let node = object.nodes()[place.node];
            (Some((node, place.index)) != running, node != self.node)
        })?;
        Some((*place, index))
    }
}
