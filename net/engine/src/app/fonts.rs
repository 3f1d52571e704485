//! Letters that an interface's font lacks, from the system's fonts.
//!
//! A Chinese font takes a second and a hundred megabytes to load, so one is looked for only when a
//! text needs it, and on another thread. Until then the letter is drawn as a box.

use fontdb::{Database, FaceInfo, Stretch, Style, Weight};
use fyrox::{
    graph::SceneGraph,
    gui::{
        UiContainer, UiNode,
        font::{Font, FontResource, FontStyles},
        formatted_text::FormattedText,
        text::Text,
        text_box::TextBox,
    },
};
use std::{
    cell::RefCell,
    collections::BTreeSet,
    thread::{self, JoinHandle},
    time::Duration,
};
use web_time::Instant;

const SCAN_PERIOD: Duration = Duration::from_millis(100);
/// Other players choose the letters, and so must not be able to fill the memory with fonts.
const MAX_FONTS: usize = 6;
/// The side of a texture of glyphs, in pixels.
const PAGE_SIZE: usize = 1024;

#[derive(Default)]
pub(super) struct Fonts {
    scanned: Option<Instant>,
    /// Each letter is looked for once.
    sought: BTreeSet<char>,
    search: Option<JoinHandle<Vec<Font>>>,
    found: Vec<FontResource>,
}

impl Fonts {
    pub(super) fn update(&mut self, interfaces: &UiContainer) {
        if self.scanned.is_some_and(|at| at.elapsed() < SCAN_PERIOD) {
            return;
        }
        self.scanned = Some(Instant::now());
        if let Some(search) = self.search.take_if(|search| search.is_finished()) {
            let fonts = search.join().unwrap_or_default();
            self.found
                .extend(fonts.into_iter().map(FontResource::new_embedded));
        }

        let widgets = || interfaces.iter().flat_map(|ui| ui.linear_iter());
        let (mut wanted, mut has_new_letters) = (BTreeSet::new(), false);
        for text in widgets().filter_map(text_of) {
            let text = text.borrow();
            for &letter in text.get_raw_text().iter().filter(|it| !it.is_ascii()) {
                let font = text.get_font();
                if !font.is_ok() || draws(&font, letter) {
                    continue;
                }
                if let Some(found) = self.found.iter().find(|found| draws(found, letter)) {
                    add_fallback(&font, found);
                    has_new_letters = true;
                } else if !self.sought.contains(&letter) {
                    wanted.insert(letter);
                }
            }
        }
        if has_new_letters {
            for widget in widgets().filter(|widget| text_of(widget).is_some()) {
                widget.invalidate_layout();
                widget.invalidate_visual();
            }
        }

        let room = MAX_FONTS.saturating_sub(self.found.len());
        // A page can read none of the system's fonts.
        let can_search = room > 0 && cfg!(not(target_arch = "wasm32"));
        if self.search.is_none() && !wanted.is_empty() && can_search {
            self.sought.extend(&wanted);
            self.search = Some(thread::spawn(move || search_system(wanted, room)));
        }
    }
}

fn text_of(widget: &UiNode) -> Option<&RefCell<FormattedText>> {
    match widget.cast::<Text>() {
        Some(text) => Some(&text.formatted_text),
        None => Some(&widget.cast::<TextBox>()?.formatted_text),
    }
}

fn has_own(font: &Font, letter: char) -> bool {
    font.inner.as_ref().is_some_and(|it| it.has_glyph(letter))
}

fn draws(font: &FontResource, letter: char) -> bool {
    let fallbacks = font.data_ref().fallbacks.clone();
    let fonts = fallbacks.iter().flatten().chain([font]);
    fonts
        .filter(|font| font.is_ok())
        .any(|font| has_own(&font.data_ref(), letter))
}

fn add_fallback(font: &FontResource, fallback: &FontResource) {
    let font = &mut *font.data_ref();
    font.fallbacks.push(Some(fallback.clone()));
    // Fyrox remembers the box that it drew for each missing letter.
    if let Some(own) = &font.inner {
        for atlas in font.atlases.values_mut() {
            atlas.char_map.retain(|letter, _| own.has_glyph(*letter));
        }
    }
}

/// Up to `most` fonts that between them have as many of the letters as can be found.
fn search_system(mut letters: BTreeSet<char>, most: usize) -> Vec<Font> {
    let mut database = Database::new();
    database.load_system_fonts();
    // Fyrox reads only the first face of a collection.
    let mut faces: Vec<_> = database.faces().filter(|face| face.index == 0).collect();
    faces.sort_by_key(|face| oddness(face));
    let mut fonts = Vec::new();
    for face in faces {
        if letters.is_empty() || fonts.len() == most {
            break;
        }
        let font = database.with_face_data(face.id, |data, _| load_if_useful(data, &letters));
        if let Some(font) = font.flatten() {
            letters.retain(|letter| !has_own(&font, *letter));
            fonts.push(font);
        }
    }
    fonts
}

/// Plain sans-serif faces sort first, since they look most like the rest of a name.
fn oddness(face: &FaceInfo) -> impl Ord + use<> {
    let is_plain = face.style == Style::Normal && face.stretch == Stretch::Normal;
    (
        !is_plain,
        face.weight.0.abs_diff(Weight::NORMAL.0),
        face.monospaced,
        !face.post_script_name.contains("Sans"),
        face.post_script_name.clone(),
    )
}

fn load_if_useful(data: &[u8], letters: &BTreeSet<char>) -> Option<Font> {
    let face = ttf_parser::Face::parse(data, 0).ok()?;
    // Fyrox draws only outlines, and a font of coloured emoji has none.
    let mut glyphs = letters
        .iter()
        .filter_map(|letter| face.glyph_index(*letter));
    if !glyphs.any(|glyph| face.glyph_bounding_box(glyph).is_some()) {
        return None;
    }
    Font::from_memory(data, PAGE_SIZE, FontStyles::default(), Vec::new()).ok()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use fyrox::{
        core::algebra::Vector2,
        gui::{UserInterface, font::BUILT_IN_FONT, text::TextBuilder, widget::WidgetBuilder},
    };

    /// `./dev setup` installs a font that has all three scripts.
    #[test]
    fn a_name_that_was_drawn_as_boxes_gets_its_letters() {
        // The last is in no font.
        let name = "Жанна Ξένια 小明 \u{10fffd}";
        let font = FontResource::new_embedded(BUILT_IN_FONT.resource().data_ref().clone());
        let mut ui = UserInterface::new(Vector2::new(400.0, 300.0));
        TextBuilder::new(WidgetBuilder::new())
            .with_font(font.clone())
            .with_text(name)
            .build(&mut ui.build_ctx());
        let mut interfaces = UiContainer::new();
        interfaces.add(ui);
        let shape = |letter| font.data_ref().glyph(letter, 20.0).unwrap().bounds;
        let missing = shape('\u{10fffd}');
        assert_eq!(['Ж', 'Ξ', '明'].map(shape), [missing; 3]);

        let mut fonts = Fonts::default();
        while fonts.scanned.is_none() || fonts.search.is_some() {
            thread::sleep(SCAN_PERIOD);
            fonts.update(&interfaces);
        }
        for letter in ['Ж', 'Ξ', '明'] {
            assert_ne!(shape(letter), missing, "{letter}; run ./dev setup");
        }
    }
}
