//! One press of Build, which runs on a thread of its own.

use fyrox::core::{log::Log, parking_lot::Mutex};
use fyrox_naia_cli::{Monitor, Order, Progress, package};
use std::{
    sync::Arc,
    thread::{self, JoinHandle},
};

#[derive(Default)]
struct State {
    step: String,
    /// How many of how many units cargo has built in this step.
    compiled: Option<(u32, u32)>,
    is_cancelled: bool,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Monitor for Shared {
    fn report(&self, progress: Progress) {
        let mut state = self.0.lock();
        match progress {
            Progress::Step(step) => (state.step, state.compiled) = (step, None),
            Progress::Compiled(done, all) => state.compiled = Some((done, all)),
            Progress::Output(line) => Log::info(format!("[Build] {line}")),
        }
    }

    fn is_cancelled(&self) -> bool {
        self.0.lock().is_cancelled
    }
}

/// Dropping it ends the build, and waits for that.
pub(crate) struct Packaging {
    shared: Shared,
    worker: Option<JoinHandle<()>>,
}

impl Packaging {
    pub(crate) fn start(order: Order) -> Self {
        let shared = Shared::default();
        shared.report(Progress::Step("Reading the project".to_owned()));
        let monitor = shared.clone();
        let worker = thread::spawn(move || {
            let result = match package(&order, &monitor) {
                Ok(made) => {
                    let names = made.iter().filter_map(|path| path.file_name());
                    let names = Vec::from_iter(names.map(|name| name.to_string_lossy()));
                    format!("Made in dist/: {}", names.join(", "))
                }
                Err(_) if monitor.is_cancelled() => "Cancelled".to_owned(),
                Err(cause) => {
                    Log::err(format!("[Build] {cause}"));
                    format!("Failed: {cause}")
                }
            };
            monitor.report(Progress::Step(result));
        });
        Self {
            shared,
            worker: Some(worker),
        }
    }

    pub(crate) fn cancel(&self) {
        self.shared.0.lock().is_cancelled = true;
    }

    pub(crate) fn is_over(&self) -> bool {
        self.worker.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub(crate) fn status(&self) -> String {
        let state = self.shared.0.lock();
        match state.compiled {
            Some((done, all)) => format!("{}: {done} of {all}", state.step),
            None => state.step.clone(),
        }
    }
}

impl Drop for Packaging {
    fn drop(&mut self) {
        self.cancel();
        if let Some(worker) = self.worker.take() {
            let _ = worker.join();
        }
    }
}
