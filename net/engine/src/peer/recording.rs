//! A recording that is being made. It outlives connections, roles and matches.

use super::state::State;
use crate::{api::NetError, event_log::EventLog, schema::Catalog};
use fyrox_naia_core::feed::Title;
use fyrox_naia_io::recorder::Recorder;
use std::{
    path::{Path, PathBuf},
    time::Duration,
};

#[derive(Default)]
pub(super) struct Recording(Option<(PathBuf, Recorder)>);

impl Recording {
    pub(super) fn start(path: &Path, game: &Catalog, log: &mut EventLog) -> Result<Self, NetError> {
        let title = Title {
            game: game.name.clone(),
            version: game.version.clone(),
        };
        let name = path.display();
        let (recorder, older) = Recorder::create(path, &title)
            .map_err(|error| NetError::Recording(format!("cannot record to {name}: {error}")))?;
        let older = older.map(|older| format!("; the older recording is now {}", older.display()));
        log.event(format!("recording to {name}{}", older.unwrap_or_default()));
        Ok(Self(Some((path.to_owned(), recorder))))
    }

    pub(super) fn path(&self) -> Option<&Path> {
        Some(&self.0.as_ref()?.0)
    }

    /// Takes the frames that the peer's present role has made, and has it make more.
    pub(super) fn update(&mut self, state: &mut State, log: &mut EventLog, now: Duration) {
        let frames = state.record(self.0.is_some());
        if let Some((path, recorder)) = &mut self.0
            && let Err(cause) = recorder.push(frames, now)
        {
            log_failure(path, &cause, log);
            self.0 = None;
        }
    }

    pub(super) fn stop(&mut self, state: &mut State, log: &mut EventLog) {
        state.record(false);
        if let Some((path, mut recorder)) = self.0.take()
            && let Err(cause) = recorder.finish()
        {
            log_failure(&path, &cause, log);
        }
    }
}

fn log_failure(path: &Path, cause: &str, log: &mut EventLog) {
    log.event(format!(
        "warning: the recording to {} has ended: {cause}",
        path.display()
    ));
}
