//! A spectator's side of a match: a feed, live or recorded, played on a scene.

mod camera;
mod fit;
mod live;
mod origins;
mod placing;
mod showing;
mod viewer;

pub use viewer::Viewer;
