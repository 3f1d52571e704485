//! The panel's building blocks. A control is named after its label.

use fyrox::{
    core::pool::Handle,
    gui::{
        BuildContext, Thickness, UiNode, VerticalAlignment,
        button::{ButtonBuilder, ButtonMessage},
        check_box::{CheckBoxBuilder, CheckBoxMessage},
        formatted_text::WrapMode,
        grid::{Column, GridBuilder, Row},
        message::UiMessage,
        numeric::NumericUpDownBuilder,
        stack_panel::StackPanelBuilder,
        style::{Style, resource::StyleResourceExt},
        text::TextBuilder,
        utils::make_simple_tooltip,
        widget::WidgetBuilder,
    },
};

pub(super) type Widget = Handle<UiNode>;

const ROW_HEIGHT: f32 = 22.0;

fn spaced() -> WidgetBuilder {
    WidgetBuilder::new().with_margin(Thickness {
        left: 4.0,
        top: 1.0,
        right: 4.0,
        bottom: 1.0,
    })
}

fn control(ctx: &mut BuildContext, label: &str, tooltip: &str) -> WidgetBuilder {
    spaced()
        .with_name(label)
        .with_tooltip(make_simple_tooltip(ctx, tooltip))
}

fn caption(ctx: &mut BuildContext, label: &str) -> Widget {
    TextBuilder::new(spaced())
        .with_text(label)
        .with_vertical_text_alignment(VerticalAlignment::Center)
        .build(ctx)
        .to_base()
}

pub(super) fn heading(ctx: &mut BuildContext, title: &str) -> Widget {
    let margin = Thickness {
        left: 4.0,
        top: 8.0,
        right: 4.0,
        bottom: 3.0,
    };
    let widget = WidgetBuilder::new()
        .with_margin(margin)
        .with_foreground(ctx.style.property(Style::BRUSH_BRIGHT_BLUE));
    TextBuilder::new(widget)
        .with_text(title)
        .build(ctx)
        .to_base()
}

pub(super) fn paragraph(ctx: &mut BuildContext, text: &str) -> Widget {
    TextBuilder::new(spaced())
        .with_wrap(WrapMode::Word)
        .with_text(text)
        .build(ctx)
        .to_base()
}

pub(super) fn button(ctx: &mut BuildContext, label: &str, tooltip: &str) -> Widget {
    ButtonBuilder::new(control(ctx, label, tooltip).with_height(ROW_HEIGHT))
        .with_text(label)
        .build(ctx)
        .to_base()
}

/// A button that is as tall as its wrapped text.
pub(super) fn link(ctx: &mut BuildContext, text: &str, tooltip: &str) -> Widget {
    let content = paragraph(ctx, text);
    around(ctx, text, content, tooltip)
}

/// A button that is as tall as its content.
pub(super) fn around(ctx: &mut BuildContext, name: &str, content: Widget, tooltip: &str) -> Widget {
    ButtonBuilder::new(control(ctx, name, tooltip))
        .with_content(content)
        .build(ctx)
        .to_base()
}

pub(super) fn tick(ctx: &mut BuildContext, label: &str, tooltip: &str, ticked: bool) -> Widget {
    let content = caption(ctx, label);
    CheckBoxBuilder::new(control(ctx, label, tooltip))
        .checked(Some(ticked))
        .with_content(content)
        .build(ctx)
        .to_base()
}

/// A labelled row, and the number box in it.
pub(super) fn number(
    ctx: &mut BuildContext,
    label: &str,
    tooltip: &str,
    value: u32,
    max: u32,
) -> (Widget, Widget) {
    let input =
        NumericUpDownBuilder::<u32>::new(control(ctx, label, tooltip).with_height(ROW_HEIGHT))
            .with_value(value)
            .with_max_value(max)
            .with_precision(0)
            .build(ctx)
            .to_base();
    let label = caption(ctx, label);
    (row(ctx, [label, input]), input)
}

/// Equal columns.
pub(super) fn row<const N: usize>(ctx: &mut BuildContext, cells: [Widget; N]) -> Widget {
    for (column, cell) in cells.into_iter().enumerate() {
        ctx[cell].set_column(column);
    }
    let grid = GridBuilder::new(WidgetBuilder::new().with_children(cells));
    grid.add_row(Row::auto())
        .add_columns(vec![Column::stretch(); N])
        .build(ctx)
        .to_base()
}

/// A row that ends in a small button.
pub(super) fn trailing(ctx: &mut BuildContext, text: Widget, button: Widget) -> Widget {
    ctx[button].set_column(1);
    let grid = GridBuilder::new(WidgetBuilder::new().with_children([text, button]));
    grid.add_row(Row::auto())
        .add_columns(vec![Column::stretch(), Column::strict(56.0)])
        .build(ctx)
        .to_base()
}

pub(super) fn stack(ctx: &mut BuildContext, children: impl IntoIterator<Item = Widget>) -> Widget {
    StackPanelBuilder::new(WidgetBuilder::new().with_children(children))
        .build(ctx)
        .to_base()
}

pub(super) fn clicked(message: &UiMessage, button: Widget) -> bool {
    matches!(message.data_from(button), Some(ButtonMessage::Click))
}

pub(super) fn ticked(message: &UiMessage, tick: Widget) -> Option<bool> {
    message
        .data_from(tick)
        .and_then(|CheckBoxMessage::Check(state)| *state)
}
