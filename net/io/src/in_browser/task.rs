//! A game's async work in a page, where it runs between frames and nothing can wait for it.

use fyrox_naia_core::socket::lock;
use std::{
    future::poll_fn,
    pin::Pin,
    sync::{Arc, Mutex},
    task::Poll,
    time::Duration,
};

/// What work gave, or the cause of its failure.
pub type Outcome<T> = Result<T, String>;

/// One piece of async work. Once started, it runs to its end even if this is dropped.
pub struct Task<T> {
    /// Until it starts.
    work: Option<Pin<Box<dyn Future<Output = Outcome<T>> + Send>>>,
    outcome: Arc<Mutex<Option<Outcome<T>>>>,
}

impl<T: Send + 'static> Task<T> {
    /// Work that has yet to start.
    pub fn new(work: impl Future<Output = Outcome<T>> + Send + 'static) -> Self {
        Self {
            work: Some(Box::pin(work)),
            outcome: Arc::default(),
        }
    }

    /// Starts it, unless that has been done.
    pub fn start(&mut self) {
        let Some(mut work) = self.work.take() else {
            return;
        };
        let outcome = self.outcome.clone();
        wasm_bindgen_futures::spawn_local(poll_fn(move |cx| {
            if lock(&outcome).is_some() {
                return Poll::Ready(());
            }
            (work.as_mut().poll(cx)).map(|ended| *lock(&outcome) = Some(ended))
        }));
    }

    /// Whether it has ended.
    pub fn has_ended(&mut self) -> bool {
        lock(&self.outcome).is_some()
    }

    /// What it gave. If it has not ended, it is stopped at its next `await`, and has failed.
    pub fn end(self) -> Outcome<T> {
        let stopped = || Err("it was stopped before it finished".to_owned());
        lock(&self.outcome)
            .replace(stopped())
            .unwrap_or_else(stopped)
    }
}

/// Starts those that are new. Returns how many have not ended.
pub fn finish_all<'a, T: Send + 'static>(
    tasks: impl Iterator<Item = &'a mut Task<T>>,
    _limit: Duration,
) -> usize {
    let ended = tasks.map(|task| {
        task.start();
        task.has_ended()
    });
    ended.filter(|ended| !ended).count()
}
