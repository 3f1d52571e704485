//! Those who have asked to join, and wait while the scripts' async work checks them.
//!
//! They hold no place, or strangers could keep a room full. The room is looked at again when the work
//! has ended.

use super::roster::{Admitted, Roster};
use crate::{api::Player, sim::Stage};
use fyrox_naia_core::{
    DisconnectReason,
    session::{JoinRequest, Server},
};
use std::time::Duration;

/// A client gives up on a server that has not answered in 8 s.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

struct Applicant {
    request: JoinRequest,
    player: Player,
    deadline: Duration,
}

pub(super) struct Applicants {
    waiting: Vec<Applicant>,
    patience: Duration,
}

impl Applicants {
    /// `timeout` is how long a connection may be silent, as one that waits here is.
    pub(super) fn new(timeout: Duration) -> Self {
        Self {
            waiting: Vec::new(),
            patience: LONGEST_WAIT.min(timeout / 2),
        }
    }

    pub(super) fn add(&mut self, request: JoinRequest, player: Player, now: Duration) {
        self.waiting.push(Applicant {
            request,
            player,
            deadline: now + self.patience,
        });
    }

    /// Seats or refuses those whose wait is over, in the order in which they asked.
    pub(super) fn review(
        &mut self,
        core: &Server,
        roster: &mut Roster,
        stage: &mut Stage,
        now: Duration,
    ) -> Vec<(JoinRequest, Result<Admitted, DisconnectReason>)> {
        let mut answers = Vec::new();
        for applicant in std::mem::take(&mut self.waiting) {
            let Applicant {
                request,
                player,
                deadline,
            } = &applicant;
            if !core.is_asking(*request) {
                stage.sim.tasks.end_checks(player.id);
                continue;
            }
            let mut answer = if stage.sim.tasks.is_checking(player.id) {
                Ok(Admitted::NotYet(player.clone()))
            } else {
                roster.consider(stage, player.clone())
            };
            if matches!(answer, Ok(Admitted::NotYet(_))) {
                if now < *deadline {
                    self.waiting.push(applicant);
                    continue;
                }
                stage.sim.tasks.end_checks(player.id);
                stage.sim.log.mistake(format!(
                    "a player was refused, since the work of `admit_after` took more than {:?}",
                    self.patience
                ));
                let reason = "checking you took too long; try again".to_owned();
                answer = Err(DisconnectReason::Refused(reason));
            }
            answers.push((*request, answer));
        }
        answers
    }
}
