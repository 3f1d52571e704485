//! Why an asset did not load.

use fyrox::asset::{
    Resource, TypedResourceData,
    state::{LoadError, ResourceState},
};

/// Why a resource cannot be used, in one line.
pub(crate) fn load_error<T: TypedResourceData>(resource: &Resource<T>) -> Option<String> {
    match &resource.header().state {
        ResourceState::Ok { .. } => None,
        ResourceState::LoadError { error, .. } => Some(describe_failure(error)),
        _ => Some("it is missing".to_owned()),
    }
}

/// The cause, in one line.
pub(crate) fn describe_failure(error: &LoadError) -> String {
    let text = error.to_string();
    // Fyrox keeps no type for the causes that our own `ResourceIo` gives, and prints them with `Debug`.
    let own = text
        .split_once("Custom(\"")
        .and_then(|(_, rest)| rest.strip_suffix("\")"));
    own.unwrap_or(&text)
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}
