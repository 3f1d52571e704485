//! Tags that were meant to send a field, and do not.

use super::fields::{Field, fields};
use crate::{
    schema::{Mistake, short_name},
    script::Game,
};
use fyrox::{
    core::{pool::Handle, reflect::Reflect},
    fxhash::FxHashSet,
    scene::{graph::Graph, node::Node},
};

const TAGS: [&str; 4] = ["net", "net.owner", "net.next_host", "net.local"];

/// Each type of script is looked at once, on the first of `nodes` that has it.
pub(super) fn unheeded(game: &Game, graph: &Graph, nodes: &[Handle<Node>]) -> Vec<Mistake> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    for &handle in nodes {
        let node = &graph[handle];
        for script in node.scripts().filter(|script| seen.insert(script.id())) {
            let mut tagged = Vec::new();
            list_tags(script, short_name(Reflect::type_name(script)), &mut tagged);
            let fields = fields(game, node);
            let problems = tagged
                .iter()
                .filter_map(|(path, tag)| problem(path, tag, &fields));
            found.extend(problems.map(|problem| Mistake::new(graph, handle, problem)));
        }
    }
    found
}

fn problem(path: &str, tag: &str, fields: &[Field]) -> Option<String> {
    if !TAGS.contains(&tag) {
        return Some(format!(
            "field `{path}` has the unknown tag {tag:?}; use one of {TAGS:?}"
        ));
    }
    let holds_it = |field: &&Field| path.starts_with(&format!("{}.", field.path));
    let whole = &fields.iter().find(holds_it)?.path;
    Some(format!(
        "the tag of `{path}` is ignored, since `{whole}` can only be sent whole; move the field out of it, or remove the tag"
    ))
}

/// The path and the tag of each field whose tag looks like one of ours.
fn list_tags(holder: &dyn Reflect, path: &str, tagged: &mut Vec<(String, String)>) {
    holder.fields_ref(&mut |fields| {
        for field in fields {
            let path = format!("{path}.{}", field.name);
            if field.tag.trim().to_lowercase().starts_with("net") {
                tagged.push((path.clone(), field.tag.to_owned()));
            }
            // Fyrox's types have none of our tags, and looking into a resource would lock it.
            let value = field.value.field_value_as_reflect();
            if !value.type_name().contains("fyrox_") {
                list_tags(value, &path, tagged);
            }
        }
    });
}

/// The numbers of the lines of Rust source that have a field which is both tagged and hidden.
/// Fyrox's derive leaves no trace of a hidden field, so only the source can show one.
pub(crate) fn tags_on_hidden_fields(source: &str) -> Vec<usize> {
    let (mut found, mut attributes) = (Vec::new(), String::new());
    for (index, line) in source.lines().enumerate() {
        let code: String = line
            .split("//")
            .take(1)
            .flat_map(str::split_whitespace)
            .collect();
        if code.starts_with("#[reflect(") {
            attributes += &code;
        }
        if code.is_empty() || (code.starts_with("#[") && code.ends_with(']')) {
            continue;
        }
        let mut options = attributes.split(['(', ',', ')']);
        if attributes.contains("tag=\"net") && options.any(|option| option == "hidden") {
            found.push(index + 1);
        }
        attributes.clear();
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hidden_field_with_a_tag_is_found_however_it_is_written() {
        let source = r#"struct Tank {
            #[reflect(hidden, tag = "net")]
            both: u32,
            #[reflect(tag = "net.owner")] // Was hidden.
            /// Its comment.
            #[visit(skip)]
            #[reflect( hidden )]
            apart: u32,
            #[reflect(hidden)] hidden: u32,
            #[reflect(tag = "net")] tagged: u32,
            #[reflect(tag="net",hidden)] inline: u32,
            // #[reflect(hidden)]
            #[reflect(tag = "net", display_name = "hidden")]
            shown: u32,
        }"#;
        for source in [source.to_owned(), source.replace('\n', "\r\n")] {
            assert_eq!(super::tags_on_hidden_fields(&source), [3, 8, 11]);
        }
    }
}
