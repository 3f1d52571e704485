//! Typed messages from one object to another, on the server.

use super::NetContext;
use crate::{api::NetId, script::situation::Situation};
use fyrox::plugin::error::{GameError, GameResult};
use std::any::{TypeId, type_name};

/// Runs a handler of the script at this index of the context's node. `None` if that script is running.
pub(in crate::script) type MessageHandler<M> =
    Box<dyn Fn(&mut NetContext, usize, &M) -> Option<GameResult> + Send + Sync>;

impl NetContext<'_> {
    /// *Server.* Gives a message, such as damage, to each script of an object that has an
    /// [`on_message`](crate::Rpcs::on_message) handler for its type, at once. In the handler,
    /// [`sender`](Self::sender) is the player who controls this object. Returns whether any script
    /// took it, so `None` or an object that does not care is no error.
    pub fn send<M: 'static>(
        &mut self,
        target: impl Into<Option<NetId>>,
        message: M,
    ) -> Result<bool, GameError> {
        let Some(target) = target.into().filter(|_| self.may_command("send")) else {
            return Ok(false);
        };
        let Some(schema) = self
            .stage
            .sim
            .objects
            .living(target)
            .map(|object| object.schema().clone())
        else {
            return Ok(false);
        };
        let (catalog, sender) = (
            self.stage.sim.catalog.clone(),
            self.controller().or(self.owner()),
        );
        let mut taken = false;
        for place in &schema.scripts {
            let of_type = catalog.messages.iter().filter(|kind| {
                (kind.script, kind.message) == (place.kind_index, TypeId::of::<M>())
            });
            for handler in
                of_type.filter_map(|kind| kind.handler.downcast_ref::<MessageHandler<M>>())
            {
                let Some(node) = self
                    .stage
                    .sim
                    .objects
                    .get(target)
                    .map(|object| object.nodes()[place.node])
                else {
                    continue;
                };
                if self.is_running((node, place.index)) {
                    let (message, script) = (type_name::<M>(), place.kind.name);
                    return Err(GameError::str(format!(
                        "cannot send `{message}` to a {script} whose own callback is running; call its method instead"
                    )));
                }
                let mut ctx = NetContext {
                    situation: Situation::Server { sender },
                    ..self.about(target, node)
                };
                taken |= handler(&mut ctx, place.index, &message)
                    .transpose()?
                    .is_some();
            }
        }
        Ok(taken)
    }
}
