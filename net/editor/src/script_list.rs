//! A node's list of scripts, which Fyrox gives out only through reflection.

use fyrox::{
    core::reflect::Reflect,
    scene::base::{Base, ScriptRecord},
    script::Script,
};

pub(crate) fn record(script: impl Into<Option<Script>>) -> ScriptRecord {
    let mut record = ScriptRecord::default();
    *record = script.into();
    record
}

pub(crate) fn copy(node: &Base) -> Vec<ScriptRecord> {
    (0..node.script_count())
        .map(|index| record(node.script(index).cloned()))
        .collect()
}

pub(crate) fn swap(node: &mut Base, other: &mut Vec<ScriptRecord>) {
    node.field_mut("scripts", &mut |field| {
        let Some(field) = field else { return };
        field.as_any_mut(&mut |any| {
            if let Some(scripts) = any.downcast_mut() {
                std::mem::swap(scripts, other);
            }
        });
    });
}
