//! Moving the match to another level. Play stands still from the order until every player has loaded.

use crate::{
    api::{NetId, PlayerId},
    protocol::{Down, LevelOffer},
    sim::Level,
};
use std::time::Duration;

/// How long play waits for a player to load a new level. The others then go on without that player.
const LOAD_PATIENCE: Duration = Duration::from_secs(30);
/// Everyone is sent the list again as it changes, so it must be short in a large match.
const LISTED_AWAITED: usize = 16;

#[derive(Default)]
pub(super) struct LevelChange {
    /// Counts the match's levels.
    number: u32,
    /// The objects from here on belong to this level, and the ones before outlived another.
    first_object: NetId,
    /// The level that a script has asked for, and the one that this peer is loading.
    wanted: Option<String>,
    loading: Option<String>,
    wait_until: Duration,
    /// Whether players whose data files differ must leave.
    same_data: bool,
    awaited: Vec<PlayerId>,
    /// The files that an editor has saved during this level, and during the one before.
    edited: Vec<String>,
    edited_before: Vec<String>,
}

impl LevelChange {
    pub(super) fn new(same_data: bool) -> Self {
        Self {
            same_data,
            ..Self::default()
        }
    }

    pub(super) fn number(&self) -> u32 {
        self.number
    }

    pub(super) fn first_object(&self) -> NetId {
        self.first_object
    }

    /// Asking again for the level that is on its way changes nothing.
    pub(super) fn request(&mut self, path: String) {
        if self.loading.as_ref() != Some(&path) {
            self.wanted = Some(path);
        }
    }

    /// Has the level loaded again, unless another is on its way, since an editor has saved these files.
    pub(super) fn reload(&mut self, level: &str, files: Vec<String>) {
        self.wanted = Some(self.next_level().map_or(level, String::as_str).to_owned());
        self.edited.extend(files);
    }

    /// Whether the next level starts with no object of this one, since their prefabs may have changed.
    pub(super) fn is_reloading(&self) -> bool {
        !self.edited.is_empty()
    }

    pub(super) fn next_level(&self) -> Option<&String> {
        self.wanted.as_ref().or(self.loading.as_ref())
    }

    /// The level that this peer must now load, if any.
    pub(super) fn start_loading(&mut self) -> Option<String> {
        self.loading = self.wanted.take();
        self.loading.clone()
    }

    pub(super) fn abandon_loading(&mut self) {
        self.loading = None;
    }

    /// The level is in place here, and the players have yet to load it.
    pub(super) fn begin(&mut self, first_object: NetId, now: Duration) {
        self.number += 1;
        self.first_object = first_object;
        self.loading = None;
        self.wait_until = now + LOAD_PATIENCE;
        self.awaited.clear();
        self.edited_before = std::mem::take(&mut self.edited);
    }

    /// Whether play must stand still. Once all have loaded, a later joiner does not stop it again.
    pub(super) fn holds_play(&mut self, all_loaded: bool, now: Duration) -> bool {
        if all_loaded {
            self.wait_until = Duration::ZERO;
        }
        self.next_level().is_some() || now < self.wait_until
    }

    pub(super) fn awaited(&self) -> &[PlayerId] {
        &self.awaited
    }

    /// The host loads first, and then the others. Returns whether the list has changed.
    pub(super) fn set_awaited(
        &mut self,
        host: Option<PlayerId>,
        loading: impl Iterator<Item = PlayerId>,
    ) -> bool {
        let awaited: Vec<_> = if self.next_level().is_some() {
            host.into_iter().collect()
        } else {
            loading.take(LISTED_AWAITED).collect()
        };
        let changed = awaited != self.awaited;
        self.awaited = awaited;
        changed
    }

    pub(super) fn offer(&self, level: &Level) -> Down {
        Down::Level(LevelOffer {
            number: self.number,
            path: level.path().to_owned(),
            manifest: level.manifest().clone(),
            digests: level.data().digests(),
            same_data: self.same_data,
            edited: self.edited_before.clone(),
        })
    }
}
