//! The keys that each game shows on its interface.

use fyrox_naia::prelude::*;

/// `Space: fire` for each action and what it does, as this player has bound them.
pub(crate) fn list(controls: &Controls, actions: &[(&str, &str)], separator: &str) -> String {
    let hints = actions
        .iter()
        .map(|(action, does)| format!("{}: {does}", controls.key_name(action)));
    let hints: Vec<_> = hints.chain(["Esc: menu".to_owned()]).collect();
    hints.join(separator)
}
