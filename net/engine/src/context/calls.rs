//! Making remote calls.

use crate::{
    NetContext, NetError, PlayerId, To,
    protocol::{Down, Up},
    rpc::RpcKind,
    world::Request,
};
use fyrox_naia_core::pack;
use serde::Serialize;
use std::any::{TypeId, type_name};

struct Prepared {
    rpc: u16,
    reliable: bool,
    argument: Vec<u8>,
}

impl NetContext<'_> {
    /// *Server.* Runs this object's [`on_clients`](crate::Rpcs::on_clients) handler for `A` on
    /// players' machines.
    pub fn call<A: Serialize + 'static>(&mut self, to: To, argument: A) -> Result<(), NetError> {
        let Prepared {
            rpc,
            reliable,
            argument,
        } = self.prepare(RpcKind::ToClients, &argument)?;
        if self.is_server() {
            self.stage
                .send_down(to, self.id, reliable, Down::Call { rpc, argument });
        }
        Ok(())
    }

    /// Runs this object's [`on_server`](crate::Rpcs::on_server) handler for `A` on the server. In a
    /// predicted tick it does nothing, since the server's own tick makes the call.
    pub fn call_server<A: Serialize + 'static>(&mut self, argument: A) -> Result<(), NetError> {
        let Prepared {
            rpc,
            reliable,
            argument,
        } = self.prepare(RpcKind::ToServer, &argument)?;
        self.stage.send_up(
            self.id,
            reliable,
            Up::Call {
                rpc,
                request: 0,
                argument,
            },
        );
        Ok(())
    }

    /// Puts this object's [`request`](crate::Rpcs::request) for `A` to the server.
    pub fn request<A: Serialize + 'static>(&mut self, argument: A) -> Result<(), NetError> {
        let Prepared { rpc, argument, .. } = self.prepare(RpcKind::Request, &argument)?;
        if !self.stage.world.is_predicting() {
            let request = self.stage.world.open_request(Request {
                object: self.id,
                rpc,
                argument: argument.clone(),
            });
            self.stage.send_up(
                self.id,
                true,
                Up::Call {
                    rpc,
                    request,
                    argument,
                },
            );
        }
        Ok(())
    }

    /// In a handler on the server, the player who made the call. It cannot be forged.
    pub fn sender(&self) -> Option<PlayerId> {
        self.stage.world.sender
    }

    fn prepare<A: Serialize + 'static>(
        &self,
        kind: RpcKind,
        argument: &A,
    ) -> Result<Prepared, NetError> {
        let world = &self.stage.world;
        let handles = |script| {
            self.object()
                .is_some_and(|object| object.schema.script_of_kind(script).is_some())
        };
        let (index, rpc) = (0..)
            .zip(&world.game.rpcs)
            .find(|(_, rpc)| {
                rpc.kind == kind && rpc.argument == TypeId::of::<A>() && handles(rpc.script)
            })
            .ok_or(NetError::UnknownRpc(type_name::<A>()))?;
        let argument = pack::encode(argument)?;
        world.check_size(argument.len())?;
        Ok(Prepared {
            rpc: index,
            reliable: rpc.reliable,
            argument,
        })
    }
}
