//! Scenes that name each other. Fyrox finishes a scene only once all that it names has loaded, so
//! such scenes would wait for each other for ever.

use super::outline::Region;
use fyrox::{
    core::{parking_lot::Mutex, reflect::Reflect, uuid::Uuid},
    engine::SerializationContext,
    fxhash::{FxHashMap, FxHashSet},
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// What each scene that was read so far waits for.
pub(super) struct References {
    scripts: Arc<SerializationContext>,
    scenes: Mutex<FxHashMap<Uuid, (PathBuf, FxHashSet<Uuid>)>>,
}

impl References {
    pub(super) fn new(scripts: Arc<SerializationContext>) -> Self {
        Self {
            scripts,
            scenes: Mutex::default(),
        }
    }

    /// Fails for the scene that closes a circle, which ends the others' wait too.
    pub(super) fn add(&self, id: Uuid, path: &Path, file: &Region) -> Result<(), String> {
        let mut named = FxHashSet::default();
        self.collect(file, &mut named);
        // Fyrox does not wait for the scene itself.
        named.remove(&id);

        let mut scenes = self.scenes.lock();
        let (mut unvisited, mut visited) = (Vec::from_iter(named.clone()), named.clone());
        while let Some(next) = unvisited.pop() {
            let Some((other, its_names)) = scenes.get(&next) else {
                continue;
            };
            if its_names.contains(&id) {
                return Err(format!(
                    "it and {} name each other, directly or through other prefabs, so Fyrox can load neither; move one of those fields to a script in the level",
                    other.display()
                ));
            }
            unvisited.extend(its_names.iter().filter(|name| visited.insert(**name)));
        }
        scenes.insert(id, (path.to_owned(), named));
        Ok(())
    }

    /// The prefabs that nodes are instances of, and those in the fields of scripts.
    fn collect(&self, region: &Region, named: &mut FxHashSet<Uuid>) {
        if let Some(data) = region.descend(&["ScriptData", "Data"]) {
            // A field that names nothing is the common case, and needs no script to be made.
            for field in &data.children {
                let mut ids = FxHashSet::default();
                collect_ids(field, &mut ids);
                if !ids.is_subset(named) && self.is_awaited(region.id, field.name) {
                    named.extend(ids);
                }
            }
        } else if region.name == b"Resource" {
            collect_ids(region, named);
        } else {
            for child in &region.children {
                self.collect(child, named);
            }
        }
    }

    /// Fyrox finds what to wait for by reflection, so a hidden field does not count.
    fn is_awaited(&self, script_type: Uuid, saved_name: &[u8]) -> bool {
        let Some(script) = self.scripts.script_constructors.try_create(&script_type) else {
            return false;
        };
        let mut is_awaited = false;
        script.fields_ref(&mut |fields| {
            is_awaited = fields.iter().any(|field| {
                let name = field.name.replace('_', "");
                let kind = field.value.field_value_as_reflect().type_name();
                name.as_bytes().eq_ignore_ascii_case(saved_name) && kind.contains("::Resource<")
            });
        });
        is_awaited
    }
}

fn collect_ids(region: &Region, ids: &mut FxHashSet<Uuid>) {
    if !region.id.is_nil() {
        ids.insert(region.id);
    }
    for child in &region.children {
        collect_ids(child, ids);
    }
}
