//! The fields that could be observed.

use crate::{schema, script::Game};
use fyrox::scene::node::Node;

/// A field of one of a node's scripts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// As [`PickedField::path`](crate::PickedField::path) takes it.
    pub path: String,
    /// Its Rust type.
    pub type_name: String,
    /// Whether a tag in the code already observes it.
    pub tagged: bool,
    /// Whether its type can be sent.
    pub sendable: bool,
}

/// The fields of a node's scripts, with structs opened up.
pub fn fields(game: &Game, node: &Node) -> Vec<Field> {
    let found = schema::list_fields(&game.catalog().codecs, node).into_iter();
    let field = |found: schema::Found| Field {
        type_name: found.type_name.to_owned(),
        tagged: found.tag.is_some(),
        sendable: found.codec.is_some(),
        path: found.path,
    };
    found.map(field).collect()
}
