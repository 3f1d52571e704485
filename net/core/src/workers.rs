//! Sharing a large match's work between threads.

use crate::socket::lock;
use std::sync::Mutex;

/// Runs `work` on any number of threads at once, at least one, and returns when all have finished.
pub type Workers = fn(work: &(dyn Fn() + Sync));

/// Up to this many clients are one job, since waking a thread would take longer than it saves.
pub(crate) const ONE_JOB: usize = 64;

/// Does each job once. Jobs must share nothing that they change, so that no result depends on the threads.
pub(crate) fn share<J>(
    workers: Workers,
    jobs: impl ExactSizeIterator<Item = J> + Send,
    run: impl Fn(J) + Sync,
) {
    if jobs.len() <= 1 {
        return jobs.for_each(run);
    }
    let jobs = Mutex::new(jobs);
    let next = || lock(&jobs).next();
    workers(&|| std::iter::from_fn(next).for_each(&run));
}
