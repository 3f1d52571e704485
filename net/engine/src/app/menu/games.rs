//! The list of games, as cards with pictures.

use super::widgets::{self, Widgets, capitalised};
use crate::script::Game;
use fyrox::{
    core::futures::executor::block_on,
    core::log::Log,
    gui::{UserInterface, image::ImageMessage},
    resource::texture::{CompressionOptions, Texture, TextureImportOptions, TextureResource},
};

struct Card {
    level: String,
    description: String,
    picture: Option<TextureResource>,
}

pub(super) struct Games {
    cards: Vec<Card>,
    chosen: usize,
    /// How many cards the page has room for.
    places: usize,
    /// The first card in view, once the pictures are in place.
    first_shown: Option<usize>,
}

impl Games {
    /// `wanted` may be the path of a level that has no name.
    pub(super) fn new(game: &Game, wanted: Option<&str>, ui: &UserInterface) -> Self {
        let mut levels: Vec<_> = game.levels().map(|(name, _)| name).collect();
        levels.extend(wanted.filter(|wanted| !levels.contains(wanted)));
        for level in game
            .previewed_levels()
            .filter(|level| !levels.contains(level))
        {
            Log::warn(format!(
                "`Game::preview` names `{level}`, which is not a level"
            ));
        }
        let card = |level: &&str| {
            let preview = game.preview_of(level);
            Card {
                level: (*level).to_owned(),
                description: preview.map_or("", |it| &it.description).to_owned(),
                picture: preview.and_then(|it| load_picture(&it.picture)),
            }
        };
        Self {
            cards: levels.iter().map(card).collect(),
            chosen: levels
                .iter()
                .position(|it| Some(*it) == wanted)
                .unwrap_or(0),
            places: widgets::count(ui, "game").max(1),
            first_shown: None,
        }
    }

    pub(super) fn level(&self) -> &str {
        self.cards.get(self.chosen).map_or("", |card| &card.level)
    }

    pub(super) fn step(&mut self, by: isize) {
        let next = (self.chosen as isize + by).checked_rem_euclid(self.cards.len() as isize);
        self.chosen = next.unwrap_or(0) as usize;
    }

    pub(super) fn click(&mut self, button: &str) {
        let first = self.first_in_view();
        if button == "game" {
            self.step(1);
        } else if button == "more games" {
            let next = first + self.places;
            self.chosen = if next < self.cards.len() { next } else { 0 };
        } else if let Some(place) = widgets::index(button, "game")
            && place < self.cards.len() - first
        {
            self.chosen = first + place;
        }
    }

    pub(super) fn show(&mut self, widgets: &mut Widgets) {
        let first = self.first_in_view();
        let has_turned = self.first_shown.replace(first) != Some(first);
        for place in 0..self.places {
            let (card, name) = (self.cards.get(first + place), format!("game {place}"));
            let picture = card.and_then(|card| card.picture.clone());
            widgets.label(&name, card.map(|card| capitalised(&card.level)));
            widgets.show(&format!("{name} chosen"), first + place == self.chosen);
            widgets.show(&format!("{name} picture"), picture.is_some());
            if has_turned {
                widgets
                    .hud()
                    .send(&format!("{name} picture"), ImageMessage::Texture(picture));
            }
        }
        let chosen = self.cards.get(self.chosen);
        widgets.show("more games", self.cards.len() > self.places);
        widgets.text("description", chosen.map_or("", |card| &card.description));
        widgets.text("game text", format!("Game: {}", self.level()));
    }

    fn first_in_view(&self) -> usize {
        self.chosen - self.chosen % self.places
    }
}

/// Not through the resource manager, where a file that fails to load stops the game.
fn load_picture(path: &str) -> Option<TextureResource> {
    let options =
        TextureImportOptions::default().with_compression(CompressionOptions::NoCompression);
    let bytes = block_on(crate::assets::files().load_file(path.as_ref()))
        .map_err(|error| error.to_string());
    let decode = |bytes: Vec<u8>| {
        Texture::load_from_memory(&bytes, options).map_err(|error| error.to_string())
    };
    match bytes.and_then(decode) {
        Ok(texture) => Some(TextureResource::new_embedded(texture)),
        Err(cause) => {
            Log::warn(format!("cannot load the picture {path}: {cause}"));
            None
        }
    }
}
