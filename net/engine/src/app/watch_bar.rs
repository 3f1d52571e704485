//! A spectator's controls: the bar of `watch.ui`, whose widgets it finds by name, and their keys.

use super::menu::widgets::{Sent, Widgets};
use crate::{api::PlayerId, peer::Network, watch::Viewer};
use fyrox::{
    core::algebra::Vector2,
    graph::SceneGraph,
    gui::{
        UserInterface,
        message::{MouseButton, UiMessage},
        vector_image::{Primitive, VectorImage},
        widget::WidgetMessage,
    },
    keyboard::KeyCode,
};
use std::time::Duration;

const JUMP: Duration = Duration::from_secs(5);
/// A jump to a marker lands this long before it, so that what it marks is seen.
const LEAD_IN: Duration = Duration::from_secs(2);
const SPEEDS: (f32, f32) = (0.125, 8.0);
/// A marker's text is shown within this many pixels of it, and for this long after it.
const MARKER_PIXELS: f32 = 4.0;
const MARKER_TIME: Duration = Duration::from_secs(4);

/// Each button's name, and its key.
const ACTIONS: [(&str, KeyCode); 12] = [
    ("pause", KeyCode::Space),
    ("back", KeyCode::ArrowLeft),
    ("forward", KeyCode::ArrowRight),
    ("step back", KeyCode::Comma),
    ("step", KeyCode::Period),
    ("slower", KeyCode::ArrowDown),
    ("faster", KeyCode::ArrowUp),
    ("last marker", KeyCode::PageUp),
    ("next marker", KeyCode::PageDown),
    ("camera", KeyCode::Tab),
    ("free", KeyCode::KeyF),
    ("hide", KeyCode::KeyH),
];

#[derive(Default)]
pub(super) struct WatchBar {
    sent: Sent,
    is_hidden: bool,
    is_mouse_down: bool,
    /// While the timeline is held: the time that was last sought.
    held: Option<Duration>,
    /// The length and the timeline's size that the markers were drawn for.
    drawn: (Duration, Vector2<f32>),
}

impl WatchBar {
    pub(super) fn update(&mut self, network: &mut Network, ui: &mut UserInterface) {
        let is_shown = network.status().is_in_match() && !network.is_muted() && !self.is_hidden;
        let followed = network.viewer().and_then(|viewer| viewer.followed());
        let name = network
            .players()
            .find(|it| Some(it.id) == followed)
            .map(|it| it.name.clone());
        let viewer = network.viewer().filter(|_| is_shown);
        Widgets::new(ui, &mut self.sent).show("bar", viewer.is_some());
        let Some(viewer) = viewer else {
            return;
        };
        let (pointed, marker) = (pointed_time(viewer, ui), marker_text(viewer, ui));
        if let (Some(held), Some((time, _))) = (&mut self.held, pointed)
            && std::mem::replace(held, time) != time
        {
            viewer.seek(time);
        }
        self.draw_markers(viewer, ui);
        let widgets = &mut Widgets::new(ui, &mut self.sent);
        let hint = match name {
            Some(_) => "Tab: next player   F: free camera   H: hide",
            None => "WASD, Q, E: fly   Right drag: look   Tab: follow   H: hide",
        };
        widgets.text("hint", marker.unwrap_or_else(|| hint.to_owned()));
        widgets.text(
            "camera text",
            name.unwrap_or_else(|| "Free camera".to_owned()),
        );
        widgets.show("timeline", viewer.length().is_some());
        widgets.show("playback", viewer.length().is_some());
        let Some(length) = viewer.length() else {
            return widgets.text("time", "Live");
        };
        let stands = viewer.is_paused() || viewer.position() == length;
        widgets.text("pause text", if stands { "Play" } else { "Pause" });
        widgets.text("speed", format!("{}x", viewer.speed()));
        widgets.text(
            "time",
            format!("{} / {}", clock(viewer.position()), clock(length)),
        );
        widgets
            .hud()
            .progress("played", share(viewer.position(), length));
    }

    pub(super) fn key(&mut self, key: KeyCode, network: &mut Network) {
        if let Some((action, _)) = ACTIONS.iter().find(|(_, it)| *it == key) {
            self.act(action, network);
        }
    }

    /// Its buttons are plain widgets, since a real one would take the focus, and with it Space.
    pub(super) fn message(
        &mut self,
        message: &UiMessage,
        network: &mut Network,
        ui: &UserInterface,
    ) {
        let pressed = ui.try_get_node(message.destination()).map(|it| it.name());
        if let (
            Some(WidgetMessage::MouseDown {
                button: MouseButton::Left,
                ..
            }),
            Ok(name),
        ) = (message.data(), pressed)
        {
            self.act(name, network);
            if let Some(viewer) = network.viewer().filter(|_| name == "timeline") {
                let time = pointed_time(viewer, ui).map(|(time, _)| time);
                time.into_iter().for_each(|time| viewer.seek(time));
                // A quick click is over before its message comes.
                self.held = time.filter(|_| self.is_mouse_down);
            }
        }
    }

    pub(super) fn set_mouse_down(&mut self, down: bool) {
        (self.is_mouse_down, self.held) = (down, None);
    }

    fn act(&mut self, action: &str, network: &mut Network) {
        let players: Vec<PlayerId> = network.players().map(|player| player.id).collect();
        let is_free = !network.is_muted();
        let Some(viewer) = network.viewer().filter(|_| is_free) else {
            return;
        };
        let position = viewer.position();
        let marks: Vec<_> = viewer
            .markers()
            .map(|(time, _)| time.saturating_sub(LEAD_IN))
            .collect();
        let mut sought = None;
        match action {
            "pause" if viewer.length() == Some(position) => {
                viewer.set_paused(false);
                sought = Some(Duration::ZERO);
            }
            "pause" => viewer.set_paused(!viewer.is_paused()),
            "back" => sought = Some(position.saturating_sub(JUMP)),
            "forward" => sought = Some(position + JUMP),
            "step back" => viewer.step(-1),
            "step" => viewer.step(1),
            "slower" => viewer.set_speed((viewer.speed() / 2.0).max(SPEEDS.0)),
            "faster" => viewer.set_speed((viewer.speed() * 2.0).min(SPEEDS.1)),
            "last marker" => {
                sought = marks
                    .into_iter()
                    .rfind(|time| *time + LEAD_IN / 2 < position)
            }
            "next marker" => sought = marks.into_iter().find(|time| *time > position),
            "camera" => viewer.follow(players.into_iter().find(|id| Some(*id) > viewer.followed())),
            "free" => viewer.follow(None),
            "hide" => self.is_hidden ^= true,
            _ => {}
        }
        if let Some(time) = sought {
            viewer.seek(time);
        }
    }

    fn draw_markers(&mut self, viewer: &Viewer, ui: &mut UserInterface) {
        let handle = ui.find_handle_by_name_from_root("markers");
        let (Ok(image), Some(length)) = (
            ui.try_get_mut_of_type::<VectorImage>(handle),
            viewer.length(),
        ) else {
            return;
        };
        let size = image.actual_local_size();
        if std::mem::replace(&mut self.drawn, (length, size)) != (length, size) {
            let line = |(time, _)| Primitive::Line {
                begin: Vector2::new(share(time, length) * size.x, 0.0),
                end: Vector2::new(share(time, length) * size.x, size.y),
                thickness: 1.0,
            };
            (image.primitives).set_value_and_mark_modified(viewer.markers().map(line).collect());
            image.invalidate_visual();
        }
    }
}

/// The time that the cursor is level with on the timeline, and how much time a pixel is there.
fn pointed_time(viewer: &Viewer, ui: &UserInterface) -> Option<(Duration, Duration)> {
    let bounds = ui.find_by_name_from_root("timeline")?.1.screen_bounds();
    let (length, width) = (viewer.length()?, bounds.w().max(1.0));
    let share = ((ui.cursor_position().x - bounds.x()) / width).clamp(0.0, 1.0);
    Some((length.mul_f64(share.into()), length.div_f64(width.into())))
}

/// Of the marker under the cursor, or else of one that play has just passed.
fn marker_text(viewer: &Viewer, ui: &UserInterface) -> Option<String> {
    let bounds = ui.find_by_name_from_root("timeline")?.1.screen_bounds();
    let pointed = pointed_time(viewer, ui).filter(|_| bounds.contains(ui.cursor_position()));
    let under = pointed.and_then(|(at, pixel)| {
        let nearest = viewer.markers().min_by_key(|(time, _)| time.abs_diff(at));
        nearest.filter(|(time, _)| time.abs_diff(at) <= pixel.mul_f32(MARKER_PIXELS))
    });
    let is_recent =
        |(time, _): &(Duration, _)| (*time..*time + MARKER_TIME).contains(&viewer.position());
    let (time, text) = under.or_else(|| viewer.markers().rfind(is_recent))?;
    Some(format!("{}  {text}", clock(time)))
}

fn share(time: Duration, length: Duration) -> f32 {
    time.div_duration_f32(length.max(Duration::from_nanos(1)))
}

fn clock(time: Duration) -> String {
    format!("{}:{:02}", time.as_secs() / 60, time.as_secs() % 60)
}
