//! The part of the panel that makes packages.

use super::widgets::{self, Widget};
use crate::{executor::Executor, packaging::Packaging, scenes};
use fyrox::gui::{
    BuildContext, UserInterface, message::UiMessage, text::TextMessage, widget::WidgetMessage,
};
use fyrox_naia_cli::{Order, Target};
use fyroxed_base::Editor;

/// Label, tooltip and target.
const TARGETS: [(&str, &str, Target); 4] = [
    (
        "Desktop",
        "The game, for this machine's system.",
        Target::Desktop,
    ),
    ("Windows", "The game, for Windows.", Target::Windows),
    (
        "Web",
        "A folder that joins a server from a browser.",
        Target::Web,
    ),
    (
        "Server",
        "A dedicated server for this machine's system. With Web, it serves that too.",
        Target::Server,
    ),
];

pub(super) struct Build {
    pub(super) section: Widget,
    ticks: [Widget; TARGETS.len()],
    build: Widget,
    cancel: Widget,
    status: Widget,
    shown: (String, bool),
    order: Order,
    /// Build was pressed, and the editor has yet to save the scenes.
    build_pending: bool,
    packaging: Option<Packaging>,
}

impl Build {
    pub(super) fn new(executor: &Executor, ctx: &mut BuildContext) -> Self {
        let order = Order {
            project: ".".into(),
            targets: vec![Target::Desktop],
            out: None,
            binary: None,
            checker: executor.profile.is_none().then(|| executor.path.clone()),
        };
        let ticks = TARGETS.map(|(label, tooltip, target)| {
            widgets::tick(ctx, label, tooltip, order.targets.contains(&target))
        });
        let tooltip = "Saves the open scenes, and makes optimised packages in dist/.";
        let build = widgets::button(ctx, "Build packages", tooltip);
        let cancel = widgets::button(ctx, "Cancel build", "Keeps the older packages.");
        ctx[cancel].set_enabled(false);
        let status = widgets::paragraph(ctx, "");
        ctx[status].set_name("Build status");
        let rows = [
            widgets::heading(ctx, "Build"),
            widgets::row(ctx, [ticks[0], ticks[1]]),
            widgets::row(ctx, [ticks[2], ticks[3]]),
            widgets::row(ctx, [build, cancel]),
            status,
        ];
        Self {
            section: widgets::stack(ctx, rows),
            ticks,
            build,
            cancel,
            status,
            shown: Default::default(),
            order,
            build_pending: false,
            packaging: None,
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.packaging.is_some()
    }

    pub(super) fn on_ui_message(&mut self, message: &UiMessage, editor: &Editor) {
        for (tick, (.., target)) in self.ticks.into_iter().zip(TARGETS) {
            if let Some(ticked) = widgets::ticked(message, tick) {
                self.order.targets.retain(|other| *other != target);
                self.order.targets.extend(ticked.then_some(target));
            }
        }
        if widgets::clicked(message, self.build) {
            scenes::save_changed(editor);
            self.build_pending = true;
        } else if widgets::clicked(message, self.cancel) {
            self.packaging.iter().for_each(Packaging::cancel);
        }
    }

    pub(super) fn update(&mut self, ui: &UserInterface) {
        if std::mem::take(&mut self.build_pending) {
            if self.order.targets.is_empty() {
                return self.show("Tick what to build for.".to_owned(), false, ui);
            }
            self.packaging = Some(Packaging::start(self.order.clone()));
        }
        if let Some(packaging) = &self.packaging {
            // Read before the status, which must not be older than it.
            let is_over = packaging.is_over();
            self.show(packaging.status(), !is_over, ui);
            self.packaging.take_if(|_| is_over);
        }
    }

    fn show(&mut self, status: String, running: bool, ui: &UserInterface) {
        if (&status, running) != (&self.shown.0, self.shown.1) {
            self.shown = (status.clone(), running);
            ui.send(self.status, TextMessage::Text(status));
            ui.send(self.build, WidgetMessage::Enabled(!running));
            ui.send(self.cancel, WidgetMessage::Enabled(running));
        }
    }
}
