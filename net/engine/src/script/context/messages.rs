//! Typed messages from one object to another, on the server.

use super::NetContext;
use crate::{api::NetId, script::situation::Situation, sim::Letter};
use fyrox::plugin::error::{GameError, GameResult};
use std::{
    any::{Any, TypeId},
    rc::Rc,
};

/// Runs a handler of the script at this index of the context's node.
pub(in crate::script) type MessageHandler =
    Box<dyn Fn(&mut NetContext, usize, &dyn Any) -> Option<GameResult> + Send + Sync>;

impl NetContext<'_> {
    /// *Server.* Gives a message, such as damage, to each script of an object that has an
    /// [`on_message`](crate::Rpcs::on_message) handler for its type. In the handler,
    /// [`sender`](Self::sender) is the player who controls this object. Returns whether any script
    /// has such a handler, so `None` or an object that does not care is no error.
    ///
    /// The handler runs at once. If its script is in a callback, as it is for a reply, or has yet to
    /// hear `on_spawn`, the handler runs right after that.
    pub fn send<M: 'static>(
        &mut self,
        target: impl Into<Option<NetId>>,
        message: M,
    ) -> Result<bool, GameError> {
        let Some(target) = target.into().filter(|id| self.may_change("send", *id)) else {
            return Ok(false);
        };
        let (sim, sender) = (&*self.stage.sim, self.controller().or(self.owner()));
        let Some(object) = sim.objects.living(target) else {
            return Ok(false);
        };
        let message: Rc<dyn Any> = Rc::new(message);
        let mut letters = Vec::new();
        for place in &object.schema().scripts {
            for (handler, kind) in sim.catalog.messages.iter().enumerate() {
                if (kind.script, kind.message) == (place.kind_index, TypeId::of::<M>()) {
                    letters.push(Letter {
                        target,
                        script: (object.nodes()[place.node], place.index),
                        handler,
                        sender,
                        message: message.clone(),
                    });
                }
            }
        }
        let taken = !letters.is_empty();
        for letter in letters {
            if self.is_running(letter.script) || self.stage.sim.objects.is_pending_spawn(target) {
                if !self.foreseeing {
                    self.stage.sim.letters.push(letter);
                }
            } else {
                self.deliver(&letter)?;
            }
        }
        Ok(taken)
    }

    pub(in crate::script) fn deliver(&mut self, letter: &Letter) -> GameResult {
        let catalog = self.stage.sim.catalog.clone();
        let handler = catalog.messages[letter.handler].handler.downcast_ref();
        let (node, index) = letter.script;
        // A predicted handler is replayed, and must know it.
        let situation = if self.foreseeing {
            self.situation
        } else {
            Situation::Server {
                sender: letter.sender,
            }
        };
        let mut ctx = NetContext {
            situation,
            ..self.about(letter.target, node)
        };
        handler
            .and_then(|handler: &MessageHandler| handler(&mut ctx, index, &*letter.message))
            .unwrap_or(Ok(()))
    }
}
