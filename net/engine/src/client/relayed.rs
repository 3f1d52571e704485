//! The inputs of neighbours, as far as the server has passed them on. The last known one is held.

use crate::{api::NetId, protocol::InputRuns};
use fyrox_naia_core::Tick;
use serde_bytes::ByteBuf;
use std::collections::BTreeMap;

/// The inputs of one object from the tick `from` on.
struct Known {
    from: Tick,
    runs: InputRuns,
}

impl Known {
    fn at(&self, tick: Tick) -> &[ByteBuf] {
        let begun = self
            .runs
            .iter()
            .take_while(|(ahead, _)| self.from + u32::from(*ahead) <= tick);
        let run = begun.last().or(self.runs.first());
        run.map_or(&[], |(_, values)| values)
    }
}

#[derive(Default)]
pub(super) struct Relayed(BTreeMap<NetId, Known>);

impl Relayed {
    pub(super) fn forget(&mut self, id: NetId) {
        self.0.remove(&id);
    }

    /// Takes the inputs that came with the update of the tick `from`. Returns the first tick up to
    /// `last` that they change.
    pub(super) fn receive(
        &mut self,
        id: NetId,
        from: Tick,
        runs: InputRuns,
        last: Tick,
    ) -> Option<Tick> {
        if self.0.get(&id).is_some_and(|known| known.from >= from) {
            return None;
        }
        let new = Known { from, runs };
        let old = self.0.get(&id);
        // Neither changes after its last run, so the ticks beyond need no look.
        let end = last.min(from + u32::from(u8::MAX));
        let mut ticks = (from.0..end.0).map(|tick| Tick(tick) + 1);
        let changed = ticks.find(|tick| old.is_none_or(|old| old.at(*tick) != new.at(*tick)));
        self.0.insert(id, new);
        changed
    }

    /// `None` if nothing has been heard of the object. The input is neutral if nothing has since `oldest`.
    pub(super) fn at(&self, id: NetId, tick: Tick, oldest: Tick) -> Option<&[ByteBuf]> {
        let known = self.0.get(&id)?;
        Some(if known.from < oldest {
            &[]
        } else {
            known.at(tick)
        })
    }
}
