//! Scripts' async work, from its start until its result is handed over.

use crate::{
    api::{NetError, NetId, PlayerId},
    event_log::EventLog,
};
use fyrox_naia_io::task::{self, Outcome, Task};
use std::{any::Any, time::Duration};

/// Enough for every player of a full server to be saved at once, several times over.
const MAX_TASKS: usize = 1024;

/// A task's result, or the callback for it. Only `script` knows their types.
pub(crate) type Erased = Box<dyn Any + Send>;

/// The script that wants a task's result.
pub(crate) struct Recipient {
    pub(crate) object: NetId,
    /// Among the object's scripts.
    pub(crate) script: usize,
    pub(crate) callback: Erased,
}

/// A script's `admit`, about one player.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Inquiry {
    pub(crate) player: PlayerId,
    pub(crate) object: NetId,
    pub(crate) script: usize,
}

struct Job {
    task: Task<Erased>,
    recipient: Option<Recipient>,
}

/// Work that an `admit` waits for. It does not count towards [`MAX_TASKS`], or strangers could keep a
/// game from saving; the limit on pending handshakes bounds it, since it stops when its player goes.
struct Check {
    task: Task<Erased>,
    inquiry: Inquiry,
    callback: Erased,
}

/// It outlives a match, as the work does. Both lists are in the order of starting.
#[derive(Default)]
pub(crate) struct Tasks {
    jobs: Vec<Job>,
    checks: Vec<Check>,
    /// The `admit` that is running, until it starts a check.
    inquiry: Option<Inquiry>,
    /// A driver on virtual time starts the work itself.
    paced: bool,
}

impl Tasks {
    pub(crate) fn start(
        &mut self,
        mut task: Task<Erased>,
        recipient: Option<Recipient>,
    ) -> Result<(), NetError> {
        if self.jobs.len() >= MAX_TASKS {
            let cause = format!("{MAX_TASKS} tasks are running already");
            return Err(NetError::OverLimit(cause));
        }
        if !self.paced {
            task.start();
        }
        self.jobs.push(Job { task, recipient });
        Ok(())
    }

    /// The results that scripts are waiting for.
    pub(crate) fn take_results(&mut self) -> Vec<(Recipient, Outcome<Erased>)> {
        let is_due = |job: &mut Job| job.recipient.is_some() && job.task.has_ended();
        let due = self.jobs.extract_if(.., is_due);
        due.filter_map(|job| Some((job.recipient?, job.task.end())))
            .collect()
    }

    /// Lets go of the ended work that nobody waits for. Its failures must not pass unseen.
    pub(crate) fn log_unclaimed(&mut self, log: &mut EventLog) {
        let is_over = |job: &mut Job| job.recipient.is_none() && job.task.has_ended();
        for job in self.jobs.extract_if(.., is_over) {
            log_failure(job.task.end(), log);
        }
    }

    /// Waits for all work, and stops what is left after `limit`. Returns how much that was.
    pub(crate) fn finish(&mut self, limit: Duration, log: &mut EventLog) -> usize {
        task::finish_all(self.jobs.iter_mut().map(|job| &mut job.task), limit);
        let mut stopped = 0;
        for mut job in self.jobs.drain(..) {
            stopped += usize::from(!job.task.has_ended());
            log_failure(job.task.end(), log);
        }
        stopped
    }

    /// From now on, work starts only in [`run_paced`](Self::run_paced).
    pub(crate) fn pace(&mut self) {
        self.paced = true;
    }

    /// Runs all work to its end. Returns whether that came within `limit`.
    pub(crate) fn run_paced(&mut self, limit: Duration) -> bool {
        let jobs = self.jobs.iter_mut().map(|job| &mut job.task);
        let checks = self.checks.iter_mut().map(|check| &mut check.task);
        task::finish_all(jobs.chain(checks), limit) == 0
    }

    pub(crate) fn set_inquiry(&mut self, inquiry: Option<Inquiry>) {
        self.inquiry = inquiry;
    }

    pub(crate) fn take_inquiry(&mut self) -> Option<Inquiry> {
        self.inquiry.take()
    }

    pub(crate) fn start_check(
        &mut self,
        inquiry: Inquiry,
        mut task: Task<Erased>,
        callback: Erased,
    ) {
        if !self.paced {
            task.start();
        }
        self.checks.push(Check {
            task,
            inquiry,
            callback,
        });
    }

    pub(crate) fn has_check(&self, inquiry: Inquiry) -> bool {
        self.checks.iter().any(|check| check.inquiry == inquiry)
    }

    pub(crate) fn count_checks(&self, player: PlayerId) -> usize {
        let about_player = |check: &&Check| check.inquiry.player == player;
        self.checks.iter().filter(about_player).count()
    }

    /// Whether any work about this player has yet to end.
    pub(crate) fn is_checking(&mut self, player: PlayerId) -> bool {
        let is_open = |check: &mut Check| check.inquiry.player == player && !check.task.has_ended();
        self.checks.iter_mut().any(is_open)
    }

    /// Takes the results about a player, and stops the work that has none.
    pub(crate) fn end_checks(&mut self, player: PlayerId) -> Vec<(Recipient, Outcome<Erased>)> {
        self.end_checks_if(|inquiry| inquiry.player == player)
    }

    fn end_checks_if(
        &mut self,
        chosen: impl Fn(Inquiry) -> bool,
    ) -> Vec<(Recipient, Outcome<Erased>)> {
        let mut results = Vec::new();
        for check in self.checks.extract_if(.., |check| chosen(check.inquiry)) {
            let recipient = Recipient {
                object: check.inquiry.object,
                script: check.inquiry.script,
                callback: check.callback,
            };
            results.push((recipient, check.task.end()));
        }
        results
    }

    pub(super) fn rename(&mut self, stand_in: NetId, id: NetId) {
        for recipient in self.jobs.iter_mut().flat_map(|job| &mut job.recipient) {
            if recipient.object == stand_in {
                recipient.object = id;
            }
        }
    }

    /// An object has gone. Its id may come back, on a client, but for a script that started nothing.
    pub(super) fn forget(&mut self, id: NetId) {
        for job in &mut self.jobs {
            job.recipient.take_if(|recipient| recipient.object == id);
        }
        self.end_checks_if(|inquiry| inquiry.object == id);
    }

    /// Every object has gone.
    pub(super) fn forget_all(&mut self) {
        for job in &mut self.jobs {
            job.recipient = None;
        }
        self.end_checks_if(|_| true);
    }
}

/// For a result that no script will see.
pub(crate) fn log_failure(outcome: Outcome<Erased>, log: &mut EventLog) {
    if let Err(cause) = outcome {
        log.mistake(NetError::TaskFailed(cause).to_string());
    }
}
