//! What a peer's player would read and hear.

use fyrox::{
    gui::text::Text,
    scene::sound::{Sound, Status},
};
use fyrox_naia::{prelude::*, testkit::Kit};

/// The text of a widget of this peer's interface; empty while it is hidden.
pub(crate) fn shown(kit: &Kit, peer: usize, widget: &str) -> String {
    let peer = &kit[peer];
    let ui = &peer.engine.user_interfaces[peer.network.hud()];
    let (_, node) = ui.find_by_name_from_root(widget).expect(widget);
    let text = node.cast::<Text>().expect(widget);
    if node.is_globally_visible() {
        text.text()
    } else {
        String::new()
    }
}

/// Every sound node that has played on each peer.
#[derive(Default)]
pub(crate) struct Heard(Vec<(usize, Handle<Node>, String)>);

impl Heard {
    /// Runs the match, noting the sounds after each step.
    pub(crate) fn listen(&mut self, kit: &mut Kit, seconds: f32) {
        for _ in 0..(seconds * 60.0) as u32 {
            kit.step();
            for peer in 0..kit.len() {
                for (handle, node) in kit[peer].scene().graph.pair_iter() {
                    let playing = node
                        .cast::<Sound>()
                        .is_some_and(|sound| sound.status() == Status::Playing);
                    let entry = (peer, handle, node.name_owned());
                    if playing && node.is_globally_enabled() && !self.0.contains(&entry) {
                        self.0.push(entry);
                    }
                }
            }
        }
    }

    /// The names of what a peer played, sorted.
    pub(crate) fn by(&self, peer: usize) -> Vec<&str> {
        let mut names: Vec<_> = self
            .0
            .iter()
            .filter(|(by, ..)| *by == peer)
            .map(|(.., name)| name.as_str())
            .collect();
        names.sort_unstable();
        names
    }
}
