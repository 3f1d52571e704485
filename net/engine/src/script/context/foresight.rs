//! Predicting what otherwise only the server does.

use super::NetContext;
use crate::{
    api::NetId,
    script::situation::Situation,
    sim::{Mode, Stage, authority},
};

impl NetContext<'_> {
    /// Runs `act`. In a tick that the local player predicts, its [`attach`](Self::attach),
    /// [`detach`](Self::detach), [`set_controller`](Self::set_controller), [`modify`](Self::modify)
    /// and [`send`](Self::send) also act at once on the objects that this client predicts, and are
    /// undone if the server does otherwise. Anywhere else it changes nothing about `act`.
    ///
    /// Use it for picking up, boarding and opening doors, and not for damage.
    pub fn predict<R>(&mut self, act: impl FnOnce(&mut NetContext) -> R) -> R {
        let foreseeing = matches!(self.situation, Situation::Prediction | Situation::Replay);
        act(&mut NetContext {
            foreseeing,
            ..self.about(self.id, self.node)
        })
    }

    /// Whether to run a command that can be predicted on an object.
    pub(super) fn may_change(&mut self, name: &str, target: NetId) -> bool {
        if !self.foreseeing {
            return self.may_command(name);
        }
        let object = self.stage.sim.objects.living(target);
        object.is_some_and(|object| object.mode() == Mode::Predicted)
    }

    /// Changes what carries or controls this object. `None` if that is not done here.
    pub(super) fn change_ties<R>(
        &mut self,
        name: &str,
        change: impl FnOnce(&mut Stage, NetId) -> R,
    ) -> Option<R> {
        let id = self.id;
        if !self.may_change(name, id) {
            return None;
        }
        Some(if self.foreseeing {
            authority::foresee(&mut self.stage, id, |stage| change(stage, id))
        } else {
            change(&mut self.stage, id)
        })
    }
}
