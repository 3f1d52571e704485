//! Shows, as read-only text, the replicable values that the inspector has no editor for.

use crate::script_list;
use fyrox::{
    core::reflect::{FieldRef, Reflect},
    gui::{
        Thickness, VerticalAlignment,
        formatted_text::WrapMode,
        inspector::{
            InspectorError, PropertyChanged,
            editors::{
                PropertyEditorBuildContext, PropertyEditorDefinition, PropertyEditorInstance,
                PropertyEditorMessageContext, PropertyEditorTranslationContext,
            },
        },
        message::UiMessage,
        text::{TextBuilder, TextMessage},
        widget::WidgetBuilder,
    },
    scene::{base::BaseBuilder, pivot::PivotBuilder},
    script::Script,
};
use fyrox_naia::{Game, NetId, NetRef, PlayerId, Timer, check};
use fyroxed_base::Editor;
use std::any::TypeId;

pub(crate) fn register(game: &Game, editor: &Editor) {
    let editors = &editor.property_editors;
    // These mean something only in a running match.
    for id in [
        TypeId::of::<NetId>(),
        TypeId::of::<PlayerId>(),
        TypeId::of::<NetRef>(),
        TypeId::of::<Timer>(),
    ] {
        editors.insert(ValueText(id));
    }
    for entry in editor
        .engine
        .serialization_context
        .script_constructors
        .map()
        .values_mut()
    {
        let script = (entry.constructor)();
        let replicable = replicable_fields(game, &script);
        script.fields_ref(&mut |fields| {
            for field in fields
                .iter()
                .filter(|field| replicable.iter().any(|name| name == field.name))
            {
                let id = field.value.field_value_as_any_ref().type_id();
                if !editors.definitions().contains_key(&id) {
                    editors.insert(ValueText(id));
                }
            }
        });
    }
}

/// The names of the script's own fields that can be sent, whole or in part.
fn replicable_fields(game: &Game, script: &Script) -> Vec<String> {
    let mut node = PivotBuilder::new(BaseBuilder::new()).build_node();
    script_list::swap(&mut node, &mut vec![script_list::record(script.clone())]);
    let sendable = check::fields(game, &node)
        .into_iter()
        .filter(|field| field.sendable);
    // Fyrox warns of a node that is dropped with scripts on it.
    script_list::swap(&mut node, &mut Vec::new());
    sendable
        .filter_map(|field| field.path.split('.').nth(1).map(str::to_owned))
        .collect()
}

#[derive(Debug)]
struct ValueText(TypeId);

fn describe(field: &FieldRef) -> String {
    let mut text = String::new();
    // This sees through an `InheritableVariable`.
    field
        .value
        .field_value_as_reflect()
        .as_reflect(&mut |value| text = format!("{value:?}"));
    text
}

impl PropertyEditorDefinition for ValueText {
    fn value_type_id(&self) -> TypeId {
        self.0
    }

    fn create_instance(
        &self,
        ctx: PropertyEditorBuildContext,
    ) -> Result<PropertyEditorInstance, InspectorError> {
        let text = TextBuilder::new(WidgetBuilder::new().with_margin(Thickness::uniform(2.0)))
            .with_wrap(WrapMode::Word)
            .with_vertical_text_alignment(VerticalAlignment::Center)
            .with_text(describe(ctx.property_info));
        Ok(PropertyEditorInstance::simple(
            text.build(ctx.build_context),
        ))
    }

    fn create_message(
        &self,
        ctx: PropertyEditorMessageContext,
    ) -> Result<Option<UiMessage>, InspectorError> {
        Ok(Some(UiMessage::for_widget(
            ctx.instance,
            TextMessage::Text(describe(ctx.property_info)),
        )))
    }

    fn translate_message(&self, _: PropertyEditorTranslationContext) -> Option<PropertyChanged> {
        None
    }
}
