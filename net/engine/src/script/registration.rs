//! Registering scripts with Fyrox, whose own check for a repeated UUID is a bare assertion.

use fyrox::script::constructor::ScriptConstructorContainer;
use std::mem;

/// Runs `add`, which adds scripts to `container`. An `Err` names two that have the same UUID.
pub(crate) fn add_scripts(
    container: &ScriptConstructorContainer,
    add: impl FnOnce(),
) -> Result<(), String> {
    // Set aside, so that the assertion never sees them.
    let earlier = mem::take(&mut *container.map());
    add();
    let mut all = container.map();
    for (uuid, new) in mem::replace(&mut *all, earlier) {
        if let Some(old) = all.get(&uuid) {
            return Err(format!(
                "the scripts `{}` in {} and `{}` in {} have the same UUID; give the copy a new `type_uuid`, or if they are one script, register it once",
                old.name, old.source_path, new.name, new.source_path
            ));
        }
        all.insert(uuid, new);
    }
    Ok(())
}
