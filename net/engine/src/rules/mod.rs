//! How levels, prefabs and scripts must be set up. Breaking a rule is a mistake if something then
//! does not work, and otherwise a warning. A rule that is added must leave working levels accepted.

mod fields;
mod mistakes;
mod rubber_banding;
mod tags;
mod warnings;

pub use fields::{Field, fields};
pub(crate) use mistakes::objects;
pub use mistakes::scene;
pub(crate) use tags::tags_on_hidden_fields;
pub(crate) use warnings::probable_slips;
pub use warnings::warnings;
