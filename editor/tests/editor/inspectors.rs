//! What the inspector shows for each script.

use crate::remote::{TINY, content, shown, with_editor};
use fyrox::{
    core::reflect::Reflect,
    scene::{
        base::{Base, BaseBuilder, ScriptRecord},
        node::Node,
        pivot::PivotBuilder,
    },
    script::Script,
};
use fyroxed_base::scene::commands::graph::AddNodeCommand;

#[test]
fn every_script_has_a_complete_inspector() {
    with_editor(TINY, |editor| {
        editor.open("data/load/marker.rgs");
        let scripts: Vec<_> = editor.ask(|editor| {
            let constructors = &editor.engine.serialization_context.script_constructors;
            let mut known = constructors.map();
            let entries = known.values_mut();
            entries
                .map(|it| (it.name.clone(), (it.constructor)()))
                .collect()
        });
        assert!(scripts.iter().any(|(name, _)| name == "NetworkIdentity"));
        assert!(scripts.iter().any(|(name, _)| name == "Tank"));
        for (name, script) in scripts {
            let mut fields = Vec::new();
            script.fields_ref(&mut |list| {
                fields.extend(
                    list.iter()
                        .map(|it| (it.display_name.to_owned(), it.doc.is_empty())),
                );
            });
            editor.ask(|editor| {
                let mut node = PivotBuilder::new(BaseBuilder::new()).build_node();
                add_script(&mut node, script);
                let command = AddNodeCommand::new(node, content(editor).unwrap().1, true);
                editor.message_sender.do_command(command);
            });
            let expected = fields.clone();
            editor.wait_until(&format!("the inspector shows {name}"), move |editor| {
                let text = shown(editor, "Inspector");
                expected.iter().all(|(field, _)| text.contains(field))
            });
            let text = editor.ask(|editor| shown(editor, "Inspector"));
            let broken = |line: &&str| line.contains("Is Missing") || line.contains("Unable to");
            assert_eq!(text.lines().find(broken), None, "in {name}");
            let untold = fields.iter().find(|(_, lacks_tooltip)| *lacks_tooltip);
            assert_eq!(untold, None, "a field of {name} has no tooltip");
        }
        assert_eq!(editor.complaints(), [""; 0]);
    });
}

fn add_script(node: &mut Node, script: Script) {
    let mut record = ScriptRecord::default();
    *record = Some(script);
    let base: &mut Base = node;
    base.set_field("scripts", Box::new(vec![record]), &mut |set| {
        assert!(set.is_ok())
    });
}
