//! The fields that a rollback leaves alone.

use super::macro_support::LocalFields;
use fyrox::{core::reflect::Reflect, script::ScriptTrait};
use std::any::TypeId;

/// Puts a script back as it was saved, but for its local fields.
pub(super) fn restore<T: ScriptTrait + Clone>(script: &mut T, saved: &T) {
    let mut current = std::mem::replace(script, saved.clone());
    let marked = script.query_component_ref(TypeId::of::<LocalFields<T>>());
    if let Some(&LocalFields(swap)) =
        marked.and_then(|marked| marked.downcast_ref::<LocalFields<T>>())
    {
        swap(script, &mut current);
    }
    copy_tagged(&current, script);
}

/// Copies the fields that are tagged `net.local`, also from inside structs.
fn copy_tagged(from: &dyn Reflect, to: &mut dyn Reflect) {
    from.fields_ref(&mut |sources| {
        to.fields_mut(&mut |targets| {
            // An enum's two values may be of different variants.
            for (source, target) in sources
                .iter()
                .zip(targets)
                .filter(|(source, target)| source.name == target.name)
            {
                let (value, target) = (
                    source.value.field_value_as_reflect(),
                    target.value.field_value_as_reflect_mut(),
                );
                if source.tag == "net.local" {
                    value.as_reflect(&mut |value| {
                        drop(value.try_clone_box().map(|copy| target.set(copy)))
                    });
                } else if !value.type_name().starts_with("fyrox_resource::")
                    && !value.type_name().starts_with("core::option::")
                {
                    copy_tagged(value, target);
                }
            }
        });
    });
}
