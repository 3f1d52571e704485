//! The players whom an object with a radius may concern, so that its news need not visit everyone.

use super::grid::distance_squared;
use super::place::Place;
use super::store::ObjectStore;
use super::visibility::Visibility;
use crate::ids::PlayerId;

#[derive(Default)]
pub(super) struct Audience {
    /// In the order of ids. Players without a connection have them too.
    viewpoints: Vec<(PlayerId, [f32; 3])>,
    /// By place, in the order of ids: all who know of the object, and some who no longer do.
    watchers: Vec<Vec<PlayerId>>,
}

impl Audience {
    fn find(&self, player: PlayerId) -> Result<usize, usize> {
        self.viewpoints.binary_search_by_key(&player, |it| it.0)
    }

    pub(super) fn viewpoint(&self, player: PlayerId) -> Option<[f32; 3]> {
        Some(self.viewpoints[self.find(player).ok()?].1)
    }

    pub(super) fn set_viewpoint(&mut self, player: PlayerId, viewpoint: Option<[f32; 3]>) {
        match (self.find(player), viewpoint) {
            (Ok(index), Some(point)) => self.viewpoints[index].1 = point,
            (Ok(index), None) => drop(self.viewpoints.remove(index)),
            (Err(index), Some(point)) => self.viewpoints.insert(index, (player, point)),
            (Err(_), None) => {}
        }
    }

    /// Everyone who knows of the object or may see it, in order; `None` if that may be anyone. Those who
    /// still know of it afterwards must be [added](Self::add) again.
    pub(super) fn take(&mut self, store: &ObjectStore, place: Place) -> Option<Vec<PlayerId>> {
        let object = store.object(place);
        let radius = object.radius()?;
        let watchers = self.watchers.get_mut(place as usize);
        let mut players: Vec<_> = watchers.into_iter().flat_map(|it| it.drain(..)).collect();
        if let Some(position) = object.position.filter(|_| object.alive) {
            let is_near = |it: &&(_, _)| distance_squared(it.1, position) <= radius * radius;
            players.extend(self.viewpoints.iter().filter(is_near).map(|it| it.0));
        }
        players.extend(object.info.owner.into_iter().chain(object.info.controller));
        players.sort();
        players.dedup();
        Some(players)
    }

    pub(super) fn add(&mut self, place: Place, player: PlayerId) {
        if self.watchers.len() <= place as usize {
            self.watchers.resize(place as usize + 1, Vec::new());
        }
        let watchers = &mut self.watchers[place as usize];
        if let Err(index) = watchers.binary_search(&player) {
            watchers.insert(index, player);
        }
    }

    /// Call it after anything that can show a client an object.
    pub(super) fn follow(&mut self, visibility: &mut Visibility) {
        let player = visibility.player;
        (visibility.take_sighted()).for_each(|place| self.add(place, player));
    }
}
