//! A game's actions, each with its bindings.

use super::binding::Binding;
use crate::api::error::NetError;
use indexmap::IndexMap;
use serde::{Serialize, Serializer};

/// What each action is bound to, in the order declared. The axis `drive` is two actions, `drive-`
/// and `drive+`.
///
/// It serialises as a map such as `fire = ["Space", "PadSouth"]`. To load that, give each entry to
/// [`Network::rebind`](crate::Network::rebind).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bindings {
    actions: IndexMap<String, Vec<Binding>>,
}

impl Bindings {
    /// Each action's name and bindings.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[Binding])> {
        self.actions
            .iter()
            .map(|(name, bindings)| (name.as_str(), bindings.as_slice()))
    }

    /// One action's bindings.
    pub fn get(&self, action: &str) -> Option<&[Binding]> {
        self.actions.get(action).map(Vec::as_slice)
    }

    /// Adds an action, or more bindings to one.
    pub(crate) fn declare(&mut self, action: String, bindings: Vec<Binding>) {
        let bound = self.actions.entry(action).or_default();
        for binding in bindings {
            if !bound.contains(&binding) {
                bound.push(binding);
            }
        }
    }

    pub(crate) fn rebind(&mut self, action: &str, bindings: Vec<Binding>) -> Result<(), NetError> {
        let Some(bound) = self.actions.get_mut(action) else {
            return Err(self.unknown(action));
        };
        bound.clear();
        self.declare(action.to_owned(), bindings);
        Ok(())
    }

    /// The bindings that count against a name and for it. Only an axis has any against.
    pub(super) fn sides(&self, name: &str) -> Option<[&[Binding]; 2]> {
        if let Some(bindings) = self.get(name) {
            return Some([&[], bindings]);
        }
        let side = |sign: char| {
            self.iter()
                .find(|(action, _)| action.strip_suffix(sign) == Some(name))
        };
        Some([side('-')?.1, side('+')?.1])
    }

    pub(super) fn unknown(&self, action: &str) -> NetError {
        let known: Vec<_> = self.actions.keys().map(String::as_str).collect();
        NetError::UnknownAction {
            name: action.to_owned(),
            known: known.join(", "),
        }
    }
}

impl Serialize for Bindings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}
