//! Finds a feed's objects in a level that may have been edited since.

use crate::{protocol::Origin, sim::Level};
use fyrox::fxhash::FxHashMap;
use fyrox_naia_core::feed::{Kind, Placed, World};

/// The keys of the level's placed objects, by the mark that this level and the feed have in common.
#[derive(Default)]
pub(super) struct Origins {
    keys: FxHashMap<u64, u32>,
    /// No id is left, so the level has been generated anew.
    goes_by_names: bool,
}

impl Origins {
    pub(super) fn new(level: &Level, world: &World) -> Self {
        let by = |goes_by_names| {
            let entry = |key| Some((mark(level.marks(key)?, goes_by_names), key));
            Self {
                keys: level.placed_keys().into_iter().filter_map(entry).collect(),
                goes_by_names,
            }
        };
        let by_ids = by(false);
        let mut ids = world
            .objects()
            .filter_map(|it| Some(it.placed?.id))
            .peekable();
        let fits = ids.peek().is_none() || ids.any(|id| by_ids.keys.contains_key(&id));
        if fits { by_ids } else { by(true) }
    }

    pub(super) fn find(
        &self,
        level: &Level,
        kind: &Kind,
        placed: Option<Placed>,
    ) -> Option<Origin> {
        Some(match placed {
            Some(placed) => Origin::Placed(*self.keys.get(&mark(placed, self.goes_by_names))?),
            None => Origin::Prefab(level.prefab_at(kind.file.as_ref()?)?),
        })
    }
}

fn mark(placed: Placed, by_name: bool) -> u64 {
    if by_name {
        placed.name.into()
    } else {
        placed.id
    }
}
