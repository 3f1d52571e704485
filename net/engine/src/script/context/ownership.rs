//! Ownership, control and attachment.

use super::NetContext;
use crate::{
    api::{Controller, NetError, NetId, PlayerId, Pose, Prediction},
    protocol::{Attachment, Up},
    sim::{Mode, authority, carrying},
};

impl NetContext<'_> {
    /// The player who owns this object.
    pub fn owner(&self) -> Option<PlayerId> {
        self.owner_of(self.id)
    }

    /// The player who owns an object.
    pub fn owner_of(&self, id: NetId) -> Option<PlayerId> {
        self.stage.sim.objects.get(id)?.header().owner
    }

    /// The player whose input this object gets.
    pub fn controller(&self) -> Option<PlayerId> {
        self.object()?.header().controlling_player()
    }

    /// Whether this peer decides the object's state.
    pub fn has_authority(&self) -> bool {
        self.object()
            .is_some_and(|object| object.mode() == Mode::Authority)
    }

    /// *Server.* Gives the object to a player, or takes it back.
    pub fn set_owner(&mut self, owner: impl Into<Option<PlayerId>>) {
        if self.may_command("set_owner") {
            authority::set_owner(&mut self.stage, self.id, owner.into());
        }
    }

    /// *Server.* Chooses whose input the object gets.
    pub fn set_controller(&mut self, controller: Controller) {
        // Under `Prediction::Controller` it would leave the present, from where no rollback fetches it.
        let stays = self
            .object()
            .is_some_and(|object| *object.schema().identity.prediction != Prediction::Controller);
        if self.foreseeing && !stays {
            return;
        }
        self.change_ties("set_controller", |stage, id| {
            authority::edit_header(stage, id, |header| header.set_controller(controller))
        });
    }

    /// Asks for this requestable object for the local player.
    /// [`on_owner_changed`](crate::NetScript::on_owner_changed) follows if it is granted.
    pub fn request_ownership(&mut self) {
        self.send_up(true, Up::RequestOwnership);
    }

    /// Gives this requestable object back to the server, if the local player owns it.
    pub fn release_ownership(&mut self) {
        self.send_up(true, Up::ReleaseOwnership);
    }

    /// *Server.* Fixes this object at `offset` from a node of another: the one with this name, or
    /// the root for `""`. While carried it is not simulated, and its colliders are sensors.
    /// Casts still meet its [hitboxes](crate::Hitbox).
    pub fn attach(
        &mut self,
        carrier: NetId,
        node: &str,
        offset: impl Into<Pose>,
    ) -> Result<(), NetError> {
        let attachment = Attachment {
            carrier,
            node: node.to_owned(),
            offset: offset.into(),
        };
        self.change_ties("attach", |stage, id| {
            carrying::attach(stage, id, attachment)
        })
        .unwrap_or(Ok(()))
    }

    /// *Server.* Lets this object go where it is, at its carrier's velocity.
    pub fn detach(&mut self) {
        self.change_ties("detach", carrying::detach);
    }

    /// The object that carries this one.
    pub fn carrier(&self) -> Option<NetId> {
        Some(self.object()?.header().attachment.as_ref()?.carrier)
    }
}
