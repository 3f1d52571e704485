//! Opening the window.

use super::{
    Outcome,
    options::{self, Quality},
};
use fyrox::{
    core::log::Log,
    dpi::{LogicalSize, PhysicalPosition, PhysicalSize, Size},
    engine::{GraphicsContext, GraphicsContextParams, InitializedGraphicsContext},
    event_loop::EventLoop,
    renderer::QualitySettings,
    window::{Fullscreen, WindowAttributes},
};

const USUAL_SIZE: (u32, u32) = (1280, 720);

pub(super) fn parameters(options: &options::Window, game: &str) -> GraphicsContextParams {
    let size: Size = match options.size {
        Some((width, height)) => PhysicalSize::new(width, height).into(),
        // X11 guesses its scaling from the screen's millimetres, and so is given none.
        None if cfg!(target_os = "linux") => PhysicalSize::<u32>::from(USUAL_SIZE).into(),
        None => LogicalSize::<u32>::from(USUAL_SIZE).into(),
    };
    let mut window_attributes = WindowAttributes::default()
        .with_title(options.title.as_deref().unwrap_or(game))
        .with_inner_size(size)
        .with_fullscreen(options.fullscreen.then_some(Fullscreen::Borderless(None)));
    window_attributes.position = options
        .position
        .map(|(x, y)| PhysicalPosition::new(x, y).into());
    GraphicsContextParams {
        window_attributes,
        ..Default::default()
    }
}

pub(super) fn set_quality(graphics: &mut InitializedGraphicsContext, quality: Quality) {
    let settings = match quality {
        Quality::Low => {
            let mut low = QualitySettings::low();
            low.csm_settings.enabled = false;
            low
        }
        Quality::Medium => QualitySettings::medium(),
        Quality::High => QualitySettings::high(),
    };
    Log::verify(graphics.renderer.set_quality_settings(&settings));
}

pub(super) fn toggle_fullscreen(graphics: &GraphicsContext) {
    if let GraphicsContext::Initialized(InitializedGraphicsContext { window, .. }) = graphics {
        let is_windowed = window.fullscreen().is_none();
        window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
    }
}

pub(super) fn open_display() -> Outcome<EventLoop<()>> {
    EventLoop::new().map_err(|error| {
        // Winit's text starts with a place in its own source.
        let error = error.to_string();
        no_window(
            error
                .rsplit(": ")
                .next()
                .unwrap_or(&error)
                .trim_end_matches('.'),
        )
    })
}

pub(super) fn no_window(cause: &str) -> String {
    format!(
        "cannot open a window ({cause}); without one, use `server`, or `host` or `client` with --headless"
    )
}
