//! The part of the panel that shows the running match.

use super::widgets::{self, Widget};
use crate::{plan::Guest, session::Session};
use fyrox::gui::{
    BuildContext, UserInterface,
    message::UiMessage,
    scroll_viewer::ScrollViewerBuilder,
    text::TextMessage,
    widget::{WidgetBuilder, WidgetMessage},
};
use fyrox_naia::{
    PlayerId,
    live::{Cost, Glimpse, Object, Served},
};
use fyroxed_base::{Editor, Message};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// Each costs the editor a layout whenever its text changes.
const MOST_ROWS: usize = 60;
/// Fixed, so that what is below stays put while objects come and go.
const LIST_HEIGHT: f32 = 220.0;
const PERIOD: Duration = Duration::from_millis(250);
const GUESTS: [(&str, Guest); 3] = [
    ("Add client", Guest::Client),
    ("Add bot", Guest::Bot),
    ("Add spectator", Guest::Spectator),
];

type Instances = [(String, Arc<Glimpse>)];

/// A line of text with something to click.
struct Row {
    whole: Widget,
    text: Widget,
    button: Widget,
    /// The text, and what a click is about: an instance's label or an object's file.
    shown: Option<(String, String)>,
}

/// Rows are reused, since a click on one that is being replaced would be lost.
struct List {
    panel: Widget,
    rows: Vec<Row>,
    /// Makes a row's whole and its button around its text.
    wrap: fn(&mut BuildContext, Widget) -> (Widget, Widget),
}

pub(super) struct Live {
    pub(super) section: Widget,
    adders: [Widget; GUESTS.len()],
    instances: List,
    players: Widget,
    objects: List,
    summary: Widget,
    shown_at: Option<Instant>,
}

impl Live {
    pub(super) fn new(ctx: &mut BuildContext) -> Self {
        let adders =
            GUESTS.map(|(label, _)| widgets::button(ctx, label, "Starts one more instance."));
        let instances = List::new(ctx, "Live instances", |ctx, text| {
            let end = widgets::button(
                ctx,
                "End",
                "Makes this instance leave. A host's successor takes over.",
            );
            (widgets::trailing(ctx, text, end), end)
        });
        let objects = List::new(ctx, "Live objects", |ctx, text| {
            let button = widgets::around(ctx, "Object", text, "Opens its prefab.");
            (button, button)
        });
        let [players, summary] = ["Live players", "Live summary"].map(|name| {
            let text = widgets::paragraph(ctx, "");
            ctx[text].set_name(name);
            text
        });
        let list = ScrollViewerBuilder::new(WidgetBuilder::new().with_height(LIST_HEIGHT));
        let rows = [
            widgets::heading(ctx, "Running match"),
            widgets::row(ctx, adders),
            instances.panel,
            players,
            summary,
            list.with_content(objects.panel).build(ctx).to_base(),
        ];
        let section = widgets::stack(ctx, rows);
        ctx[section].set_visibility(false);
        Self {
            section,
            adders,
            instances,
            players,
            objects,
            summary,
            shown_at: None,
        }
    }

    /// Returns the instance to add, if that is what was clicked.
    pub(super) fn on_ui_message(
        &self,
        message: &UiMessage,
        session: &Session,
        editor: &Editor,
    ) -> Option<Guest> {
        if let Some(label) = self.instances.clicked(message) {
            session.end(label.to_owned());
        }
        if let Some(file) = self.objects.clicked(message) {
            editor.message_sender.send(Message::LoadScene(file.into()));
        }
        let mut adders = self.adders.iter().zip(GUESTS);
        adders.find_map(|(button, (_, guest))| widgets::clicked(message, *button).then_some(guest))
    }

    pub(super) fn show(&mut self, instances: &Instances, ui: &mut UserInterface) {
        if ui[self.section].visibility() == instances.is_empty() {
            ui.send(
                self.section,
                WidgetMessage::Visibility(!instances.is_empty()),
            );
        }
        if instances.is_empty() || self.shown_at.is_some_and(|at| at.elapsed() < PERIOD) {
            return;
        }
        self.shown_at = Some(Instant::now());
        let nothing = Served::default();
        let served = served(instances).unwrap_or(&nothing);
        let instance = |(label, glimpse): &(String, Arc<Glimpse>)| {
            (
                format!("{label}: {}", describe(glimpse.cost)),
                label.clone(),
            )
        };
        self.instances.show(instances.iter().map(instance), ui);
        let players = served
            .players
            .iter()
            .map(|(id, name, ping)| format!("{id} {name} ({ping} ms)"));
        let players = format!("Players: {}", players.collect::<Vec<_>>().join(", "));
        ui.send(self.players, TextMessage::Text(players));
        let summary = match served.object_count {
            count @ ..=MOST_ROWS => format!("Objects: {count}"),
            count => format!("Objects: the first {MOST_ROWS} of {count}"),
        };
        ui.send(self.summary, TextMessage::Text(summary));
        let objects = served.objects.iter().take(MOST_ROWS);
        (self.objects).show(
            objects.map(|it| (object_text(it, served, instances), it.file.clone())),
            ui,
        );
    }
}

/// The match as its server has it.
pub(super) fn served(instances: &Instances) -> Option<&Served> {
    instances
        .iter()
        .find_map(|(_, glimpse)| glimpse.served.as_ref())
}

impl List {
    fn new(
        ctx: &mut BuildContext,
        name: &str,
        wrap: fn(&mut BuildContext, Widget) -> (Widget, Widget),
    ) -> Self {
        let panel = widgets::stack(ctx, []);
        ctx[panel].set_name(name);
        Self {
            panel,
            rows: Vec::new(),
            wrap,
        }
    }

    fn show(&mut self, lines: impl Iterator<Item = (String, String)>, ui: &mut UserInterface) {
        let lines: Vec<_> = lines.collect();
        while self.rows.len() < lines.len() {
            let ctx = &mut ui.build_ctx();
            let text = widgets::paragraph(ctx, "");
            let (whole, button) = (self.wrap)(ctx, text);
            ctx.link(whole, self.panel);
            self.rows.push(Row {
                whole,
                text,
                button,
                shown: None,
            });
        }
        let mut lines = lines.into_iter();
        for row in &mut self.rows {
            let line = lines.next();
            if row.shown != line {
                let text = line.as_ref().map(|(text, _)| text.clone());
                ui.send(row.whole, WidgetMessage::Visibility(text.is_some()));
                ui.send(row.text, TextMessage::Text(text.unwrap_or_default()));
                row.shown = line;
            }
        }
    }

    fn clicked(&self, message: &UiMessage) -> Option<&str> {
        let row = self
            .rows
            .iter()
            .find(|row| widgets::clicked(message, row.button))?;
        Some(&row.shown.as_ref()?.1)
    }
}

fn describe(cost: Cost) -> String {
    format!(
        "{} B/s, {} rollbacks",
        cost.bytes_per_second, cost.rollbacks
    )
}

/// Its bytes are those of the client that gets most, and its rollbacks those of all.
fn object_text(object: &Object, served: &Served, instances: &Instances) -> String {
    let mut cost = Cost::default();
    for (_, own) in
        (instances.iter().flat_map(|(_, it)| &it.objects)).filter(|(id, _)| *id == object.id)
    {
        cost.bytes_per_second = cost.bytes_per_second.max(own.bytes_per_second);
        cost.rollbacks += own.rollbacks;
    }
    let name = |owner: PlayerId| Some(served.players.iter().find(|it| it.0 == owner)?.1.as_str());
    let Object {
        id,
        authority,
        prediction,
        ..
    } = object;
    let mut text = format!(
        "{id} {}, owner: {}\n{authority} authority, prediction {prediction}\n{}",
        object.name,
        object.owner.and_then(name).unwrap_or("none"),
        describe(cost),
    );
    for (field, value) in &object.fields {
        text += &format!("\n    {field} = {value}");
    }
    text
}
