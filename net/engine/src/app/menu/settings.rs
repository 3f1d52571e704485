//! The page of volume, quality and full screen.

use super::widgets::Widgets;
use crate::app::{
    options::{self, Quality},
    preferences::Preferences,
    window,
};
use fyrox::engine::GraphicsContext;
use std::mem;

const VOLUME_STEP: f32 = 0.1;

pub(super) struct SettingsPage {
    volume: f32,
    quality: Quality,
    /// What the window has yet to be told.
    quality_changed: bool,
    fullscreen_toggled: bool,
}

impl SettingsPage {
    pub(super) fn new(options: &options::Window) -> Self {
        Self {
            volume: options.volume(),
            quality: options.quality(),
            quality_changed: false,
            fullscreen_toggled: false,
        }
    }

    pub(super) fn volume(&self) -> f32 {
        self.volume
    }

    pub(super) fn click(&mut self, button: &str, preferences: &mut Preferences) {
        match button {
            "quieter" | "louder" => {
                let sign = if button == "louder" { 1.0 } else { -1.0 };
                self.volume = (self.volume + sign * VOLUME_STEP).clamp(0.0, 1.0);
                preferences.set_volume(self.volume);
            }
            "quality" => {
                self.quality = match self.quality {
                    Quality::Low => Quality::Medium,
                    Quality::Medium => Quality::High,
                    Quality::High => Quality::Low,
                };
                self.quality_changed = true;
                preferences.set_quality(self.quality);
            }
            "fullscreen" => self.fullscreen_toggled ^= true,
            _ => {}
        }
    }

    pub(super) fn apply(&mut self, graphics: &mut GraphicsContext, widgets: &mut Widgets) {
        if mem::take(&mut self.fullscreen_toggled) {
            window::toggle_fullscreen(graphics);
        }
        let GraphicsContext::Initialized(graphics) = graphics else {
            return;
        };
        if mem::take(&mut self.quality_changed) {
            window::set_quality(graphics, self.quality);
        }
        let fills = graphics.window.fullscreen().is_some();
        widgets.text("fullscreen text", if fills { "On" } else { "Off" });
        widgets.text("quality text", self.quality.label());
        let percent = format!("{:.0}%", self.volume * 100.0);
        widgets.text("volume", format!("Volume {percent}"));
        widgets.text("pause volume", format!("Volume {percent}"));
        widgets.text("volume percent", percent);
    }
}
