//! The server's values that belong to no object and no level: one of each type.

use crate::event_log::EventLog;
use fyrox_naia_core::{Limits, pack};
use serde::{Serialize, de::DeserializeOwned};
use serde_bytes::ByteBuf;
use std::{
    any::{Any, TypeId, type_name},
    collections::BTreeMap,
};

/// Each value's bytes, by the name of its type.
pub(crate) type SavedState = BTreeMap<String, ByteBuf>;

trait Value: Any + Send {
    fn save(&self) -> (String, ByteBuf);
}

impl<T: Serialize + Send + 'static> Value for T {
    fn save(&self) -> (String, ByteBuf) {
        // No bytes decode as no type, so the next host logs the loss.
        let bytes = pack::encode(self).unwrap_or_default();
        (type_name::<T>().to_owned(), bytes.into())
    }
}

#[derive(Default)]
pub(crate) struct MatchState {
    values: BTreeMap<TypeId, Box<dyn Value>>,
    /// From an earlier host. Only a script's asking for a value tells how to decode it.
    inherited: SavedState,
}

impl MatchState {
    pub(crate) fn get<T>(&mut self, limits: &Limits, log: &mut EventLog) -> &mut T
    where
        T: Serialize + DeserializeOwned + Default + Send + 'static,
    {
        let name = type_name::<T>();
        let first_value = || -> Box<dyn Value> {
            let Some(bytes) = self.inherited.remove(name) else {
                return Box::new(T::default());
            };
            Box::new(
                pack::decode_any_floats::<T>(&bytes, limits).unwrap_or_else(|error| {
                    log.mistake(format!(
                        "the match state {name} was lost with the last host: {error}"
                    ));
                    T::default()
                }),
            )
        };
        let entry = self.values.entry(TypeId::of::<T>());
        let value: &mut dyn Any = &mut **entry.or_insert_with(first_value);
        value.downcast_mut().expect("it is kept under its type")
    }

    pub(crate) fn save(&self) -> SavedState {
        let mut saved = self.inherited.clone();
        saved.extend(self.values.values().map(|value| Value::save(&**value)));
        saved
    }

    pub(crate) fn restore(&mut self, saved: SavedState) {
        (self.values, self.inherited) = (BTreeMap::new(), saved);
    }
}
