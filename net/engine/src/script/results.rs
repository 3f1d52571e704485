//! Giving scripts the results of their async work, and `admit`, which may wait for some.

use super::{
    context::{OnChecked, OnResult, UNDECIDED},
    scripts::{ON_SERVER, Scripts},
};
use crate::{
    api::{NetId, Player},
    schema::ScriptPlace,
    sim::{
        Group, Stage,
        tasks::{Inquiry, Recipient, log_failure},
    },
};
use std::task::Poll;

impl Scripts {
    /// Call it first in a tick, so that no result comes in the tick that started its work.
    pub(crate) fn deliver_results(&self, stage: &mut Stage) {
        for (recipient, outcome) in stage.sim.tasks.take_results() {
            let Some((id, place, callback)) = open::<OnResult>(stage, recipient) else {
                log_failure(outcome, &mut stage.sim.log);
                continue;
            };
            let mut call = Some((callback.run, outcome));
            self.run(stage, id, &place, callback.situation, |script, ctx| {
                call.take()
                    .map_or(Ok(()), |(run, outcome)| run(script, outcome, ctx))
            });
            self.announce_spawns(stage);
        }
    }

    /// The first script's refusal, if any refuses. While it is pending, ask again once the player's
    /// checks have ended. Every script gives its last word in the call that is ready, so that none
    /// agrees to a match that has changed since.
    pub(crate) fn admit(&self, stage: &mut Stage, player: &Player) -> Poll<Result<(), String>> {
        let ended_checks = stage.sim.tasks.count_checks(player.id);
        for id in stage.sim.objects.select(Group::Scripted, |_| true) {
            self.ask_object(stage, id, player)?;
        }
        if stage.sim.tasks.count_checks(player.id) > ended_checks {
            return Poll::Pending;
        }
        for (recipient, outcome) in stage.sim.tasks.end_checks(player.id) {
            let mut verdict = Err(UNDECIDED.to_owned());
            if let Some((id, place, OnChecked(decide))) = open(stage, recipient) {
                let mut call = Some((decide, outcome));
                self.run(stage, id, &place, ON_SERVER, |script, ctx| {
                    if let Some((decide, outcome)) = call.take() {
                        verdict = decide(script, outcome, player, ctx);
                    }
                    Ok(())
                });
            }
            verdict?;
        }
        Poll::Ready(Ok(()))
    }

    /// Runs `admit` for those of an object's scripts that have not started a check.
    fn ask_object(&self, stage: &mut Stage, id: NetId, player: &Player) -> Result<(), String> {
        let Some(schema) = stage.sim.objects.get(id).map(|it| it.schema().clone()) else {
            return Ok(());
        };
        for (script, place) in schema.scripts.iter().enumerate() {
            let inquiry = Inquiry {
                player: player.id,
                object: id,
                script,
            };
            if stage.sim.tasks.has_check(inquiry) {
                continue;
            }
            let mut verdict = Ok(());
            stage.sim.tasks.set_inquiry(Some(inquiry));
            self.run(stage, id, place, ON_SERVER, |script, ctx| {
                verdict = script.admit(player, ctx);
                Ok(())
            });
            stage.sim.tasks.set_inquiry(None);
            verdict?;
        }
        Ok(())
    }
}

/// The recipient's object, script and callback, if that object still lives.
fn open<C: 'static>(stage: &Stage, recipient: Recipient) -> Option<(NetId, ScriptPlace, C)> {
    let object = stage.sim.objects.living(recipient.object)?;
    let place = object.schema().scripts.get(recipient.script)?;
    let callback = recipient.callback.downcast().ok()?;
    Some((recipient.object, *place, *callback))
}
