//! A game's async work. It has a thread of its own, so that a task that blocks delays no packet.

use std::{
    io,
    pin::Pin,
    sync::{
        OnceLock,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};
use tokio::{
    runtime::{Builder, Handle},
    task::{AbortHandle, JoinError},
};

const THREAD_NAME: &str = "tasks";

/// What work gave, or the cause of its failure.
pub type Outcome<T> = Result<T, String>;

/// One piece of async work. Once started, it runs to its end even if this is dropped.
pub struct Task<T>(Phase<T>);

enum Phase<T> {
    New(Pin<Box<dyn Future<Output = Outcome<T>> + Send>>),
    Running(Receiver<Outcome<T>>, AbortHandle),
    Ended(Outcome<T>),
}

impl<T: Send + 'static> Task<T> {
    /// Work that has yet to start.
    pub fn new(work: impl Future<Output = Outcome<T>> + Send + 'static) -> Self {
        Self(Phase::New(Box::pin(work)))
    }

    /// Starts it, unless that has been done. Tasks begin to run in the order of these calls.
    pub fn start(&mut self) {
        self.0 = match std::mem::replace(&mut self.0, Phase::Ended(Err(String::new()))) {
            Phase::New(work) => match runtime() {
                Ok(runtime) => {
                    let (sender, outcome) = mpsc::channel();
                    let work = runtime.spawn(work);
                    let abort = work.abort_handle();
                    runtime.spawn(async move {
                        let _ = sender.send(work.await.unwrap_or_else(|error| Err(cause(error))));
                    });
                    Phase::Running(outcome, abort)
                }
                Err(error) => Phase::Ended(Err(format!("its thread cannot start: {error}"))),
            },
            started => started,
        };
    }

    /// Whether it has ended. It does not wait.
    pub fn has_ended(&mut self) -> bool {
        self.wait(Duration::ZERO)
    }

    /// What it gave. If it has not ended, it is stopped at its next `await`, and has failed.
    pub fn end(mut self) -> Outcome<T> {
        self.has_ended();
        match self.0 {
            Phase::Ended(outcome) => return outcome,
            Phase::Running(_, abort) => abort.abort(),
            Phase::New(_) => {}
        }
        Err("it was stopped before it finished".to_owned())
    }

    fn wait(&mut self, time: Duration) -> bool {
        if let Phase::Running(outcome, _) = &self.0 {
            match outcome.recv_timeout(time) {
                Ok(outcome) => self.0 = Phase::Ended(outcome),
                Err(RecvTimeoutError::Timeout) => {}
                Err(error) => self.0 = Phase::Ended(Err(error.to_string())),
            }
        }
        matches!(self.0, Phase::Ended(_))
    }
}

/// Starts those that are new, and waits until all have ended or `limit` has passed. Returns how many
/// have not ended.
pub fn finish_all<'a, T: Send + 'static>(
    tasks: impl Iterator<Item = &'a mut Task<T>>,
    limit: Duration,
) -> usize {
    let mut tasks: Vec<_> = tasks.collect();
    // All first, since one may wait for a later one.
    tasks.iter_mut().for_each(|task| task.start());
    let began = Instant::now();
    tasks.retain_mut(|task| !task.wait(limit.saturating_sub(began.elapsed())));
    tasks.retain_mut(|task| !task.has_ended());
    tasks.len()
}

/// Whether the caller is a task, whose panic is caught.
pub fn is_task_thread() -> bool {
    thread::current().name() == Some(THREAD_NAME)
}

fn runtime() -> Result<&'static Handle, &'static io::Error> {
    static RUNTIME: OnceLock<io::Result<Handle>> = OnceLock::new();
    let started = RUNTIME.get_or_init(|| {
        let runtime = Builder::new_current_thread()
            .enable_all()
            .thread_name(THREAD_NAME)
            .build()?;
        let handle = runtime.handle().clone();
        thread::Builder::new()
            .name(THREAD_NAME.into())
            .spawn(move || runtime.block_on(std::future::pending::<()>()))?;
        Ok(handle)
    });
    started.as_ref()
}

fn cause(error: JoinError) -> String {
    let Ok(panic) = error.try_into_panic() else {
        return "it was cancelled".to_owned();
    };
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let message = formatted.or(panic.downcast_ref::<&str>().copied());
    format!("it panicked: {}", message.unwrap_or("no cause given"))
}
