//! Finds set-up mistakes in levels and prefabs without playing them.

pub use crate::{
    app::check::folder,
    rules::{Field, fields, scene, warnings},
    schema::Mistake,
};
