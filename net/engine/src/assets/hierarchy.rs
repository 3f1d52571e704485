//! Whether the nodes of a scene or an interface can be walked. Fyrox follows children by recursion
//! and parents by a loop, so a circle or a very long chain overflows the stack or never ends.

use super::outline::Region;
use std::collections::{BTreeMap, BTreeSet};

/// Fyrox's own walks overflow the stack of a loader's thread before 8,000.
const MAX_DEPTH: usize = 7000;

/// An index into the file's pool of nodes, and a generation.
type Handle = (u32, u32);
/// The nodes that each node leads to.
type Links = BTreeMap<Handle, Vec<Handle>>;

/// An `Err` says what is wrong. A file that has no nodes passes.
pub(super) fn check(file: &Region) -> Result<(), String> {
    let graph = file.descend(&["Scene", "Graph"]);
    let records = match graph {
        Some(graph) => graph.descend(&["Pool", "Records"]),
        None => file.descend(&["Ui", "Nodes", "Records"]),
    };
    let Some(records) = records else {
        return Ok(());
    };
    let (mut children, mut parents) = (Links::new(), Links::new());
    for (index, record) in (0..).zip(records.items()) {
        let node = (pool_index(record).unwrap_or(index), record.generation);
        if let Some(base) = base(record) {
            let listed = base.child("Children").map(Region::items);
            children.insert(
                node,
                listed.unwrap_or_default().iter().map(handle).collect(),
            );
            parents.insert(node, base.child("Parent").map(handle).into_iter().collect());
        }
    }
    if let Some(root) = graph.and_then(|graph| graph.child("Root"))
        && !children.contains_key(&handle(root))
    {
        return Err("its root node does not exist; restore it".to_owned());
    }
    if children
        .values()
        .flatten()
        .any(|child| !children.contains_key(child))
    {
        return Err(
            "one of its nodes has a child that does not exist, as after a bad merge; restore it"
                .into(),
        );
    }
    check_chains(&children)?;
    check_chains(&parents)?;
    let mut listed = BTreeSet::new();
    if !children
        .values()
        .flatten()
        .all(|child| listed.insert(child))
    {
        return Err(
            "one of its nodes is listed as a child twice, as after a bad merge; restore it".into(),
        );
    }
    Ok(())
}

fn handle(region: &Region) -> Handle {
    (region.index, region.generation)
}

/// From a name such as `Item12`.
fn pool_index(record: &Region) -> Option<u32> {
    str::from_utf8(record.name.strip_prefix(b"Item")?)
        .ok()?
        .parse()
        .ok()
}

/// The part that all nodes have. Each type of node keeps it in a different place.
fn base<'r, 'a>(region: &'r Region<'a>) -> Option<&'r Region<'a>> {
    if region.child("Parent").is_some() && region.child("Children").is_some() {
        return Some(region);
    }
    region.items().iter().find_map(base)
}

/// Takes away the nodes that nothing leads to, layer by layer. The layers count the depth, and
/// whatever is left is in a circle or below one.
fn check_chains(links: &Links) -> Result<(), String> {
    let mut arrivals: BTreeMap<Handle, usize> = links.keys().map(|node| (*node, 0)).collect();
    for target in links.values().flatten() {
        arrivals.entry(*target).and_modify(|count| *count += 1);
    }
    let mut layer: Vec<_> = links.keys().filter(|node| arrivals[node] == 0).collect();
    let mut depth = 0;
    while !layer.is_empty() {
        depth += 1;
        if depth > MAX_DEPTH {
            return Err(format!("its nodes are nested more than {MAX_DEPTH} deep"));
        }
        for target in std::mem::take(&mut layer)
            .into_iter()
            .flat_map(|node| &links[node])
        {
            if let Some(count) = arrivals.get_mut(target) {
                *count -= 1;
                if *count == 0 {
                    layer.push(target);
                }
            }
        }
    }
    if arrivals.values().any(|count| *count > 0) {
        return Err(
            "one of its nodes is its own ancestor, as after a bad merge; restore it".into(),
        );
    }
    Ok(())
}
