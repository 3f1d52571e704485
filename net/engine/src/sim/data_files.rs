//! The files that decide how a level plays, so that peers can name those that they have otherwise.

use crate::schema::{Catalog, Digester, active_nodes};
use fyrox::{resource::model::ModelResource, scene::graph::Graph};

/// The level's own file and those of its network prefabs, each with its digest. Two peers whose
/// manifests agree list the same files in the same order.
#[derive(Default)]
pub(crate) struct DataFiles(Vec<(String, u64)>);

impl DataFiles {
    /// `spawnable` are the level's network prefabs, which must have loaded, with their files.
    pub(super) fn new(
        catalog: &Catalog,
        path: &str,
        graph: &Graph,
        spawnable: &[(ModelResource, String)],
    ) -> Self {
        let digester = Digester { catalog, spawnable };
        let level = digester.level(graph, &active_nodes(graph, graph.get_root()));
        let mut files = vec![(path.to_owned(), level)];
        for (prefab, file) in spawnable {
            let model = prefab.data_ref();
            let graph = &model.get_scene().graph;
            let digest = digester.prefab(graph, &active_nodes(graph, graph.get_root()));
            files.push((file.clone(), digest));
        }
        Self(files)
    }

    pub(crate) fn digests(&self) -> Vec<u64> {
        self.0.iter().map(|(_, digest)| *digest).collect()
    }

    /// The places of the files for which another peer has other digests.
    pub(crate) fn differing(&self, theirs: &[u64]) -> Vec<usize> {
        let differs = |place: &usize| theirs.get(*place) != Some(&self.0[*place].1);
        (0..self.0.len()).filter(differs).collect()
    }

    /// The files at these places as text, if there are any. The places may come from the network.
    pub(crate) fn list(&self, places: &[usize]) -> Option<String> {
        let known = places.iter().take(self.0.len());
        let files: Vec<_> = known
            .filter_map(|place| Some(self.0.get(*place)?.0.as_str()))
            .collect();
        (!files.is_empty()).then(|| files.join(", "))
    }
}
