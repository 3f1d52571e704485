//! One spelling for each asset's path.

/// A path as Fyrox's registry has it on every system: `data/a.rgs` for `./data/a.rgs` or `data\a.rgs`.
/// One that leaves the working directory still does, and so is never in the registry.
pub(crate) fn asset_path(path: &str) -> String {
    let mut parts = Vec::new();
    for (index, part) in path.split(['/', '\\']).enumerate() {
        match part {
            "." => {}
            "" if index > 0 => {}
            ".." if parts.last().is_some_and(|last| !matches!(*last, "" | "..")) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::asset_path;

    #[test]
    fn a_path_outside_the_project_stays_outside() {
        assert_eq!(asset_path("/data/a.rgs"), "/data/a.rgs");
        assert_eq!(asset_path("/../data/a.rgs"), "/../data/a.rgs");
        assert_eq!(asset_path("data/../../../data/a.rgs"), "../../data/a.rgs");
    }
}
