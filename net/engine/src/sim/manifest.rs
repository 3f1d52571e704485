//! What two builds must agree on to play a level together.

use crate::{
    protocol::Manifest,
    schema::{Catalog, Schema},
};
use std::collections::BTreeMap;

/// `prefabs` gives each one's name, and its schema unless it is an effect.
pub(super) fn describe<'a>(
    catalog: &Catalog,
    prefabs: impl Iterator<Item = (&'a str, Option<&'a Schema>)>,
    placed: impl Iterator<Item = (u32, &'a Schema)>,
) -> Manifest {
    let mut manifest = Manifest::new();
    for (index, kind) in catalog.scripts.iter().enumerate() {
        let input = kind.input.map(|describe| format!("input {}", describe()));
        let calls = catalog.calls.iter().filter(|call| call.script == index);
        let calls =
            calls.map(|call| format!("{:?} RPC {} {}", call.kind, call.name, (call.shape)()));
        manifest.push((
            format!("script {}", kind.name),
            input.into_iter().chain(calls).collect(),
        ));
    }
    for (name, schema) in prefabs {
        let description = schema.map(|schema| schema.description.clone());
        manifest.push((format!("prefab {name}"), description.unwrap_or_default()));
    }
    // Grouped by shape, so that ten thousand crates are one entry.
    let mut shapes: BTreeMap<&[String], (usize, u32)> = BTreeMap::new();
    for (key, schema) in placed {
        let (count, checksum) = shapes.entry(&schema.description).or_default();
        (*count, *checksum) = (*count + 1, checksum.wrapping_mul(31).wrapping_add(key));
    }
    for (shape, (count, checksum)) in shapes {
        let description = [shape, &[format!("{count} of them, checksum {checksum}")]].concat();
        manifest.push(("objects placed in the level".to_owned(), description));
    }
    manifest
}

/// The first thing in which the server's manifest of the level at `path` differs from this build's.
pub(super) fn mismatch(path: &str, ours: &Manifest, theirs: &Manifest) -> Option<String> {
    let (what, ours, theirs) = match first_difference(ours, theirs)? {
        (Some(ours), Some(theirs)) if ours.0 == theirs.0 => {
            let (a, b) = first_difference(&ours.1, &theirs.1)?;
            (ours.0.as_str(), a, b)
        }
        (ours, theirs) => (
            path,
            ours.map(|entry| &entry.0),
            theirs.map(|entry| &entry.0),
        ),
    };
    let quoted =
        |text: Option<&String>| text.map_or("nothing".to_owned(), |text| format!("{text:?}"));
    Some(format!(
        "in {what}, this build has {} where the server has {}",
        quoted(ours),
        quoted(theirs)
    ))
}

fn first_difference<'a, T: PartialEq>(
    a: &'a [T],
    b: &'a [T],
) -> Option<(Option<&'a T>, Option<&'a T>)> {
    (0..a.len().max(b.len()))
        .map(|index| (a.get(index), b.get(index)))
        .find(|(a, b)| a != b)
}
