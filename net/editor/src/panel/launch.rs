//! The part of the panel that starts and stops a match.

use super::widgets::{self, Widget};
use crate::{
    executor::Executor,
    levels::Levels,
    plan::{Options, Plan},
    scenes,
    session::Session,
};
use fyrox::{
    core::algebra::Vector2,
    engine::GraphicsContext,
    gui::{
        BuildContext, UserInterface, message::UiMessage, numeric::NumericUpDownMessage,
        text::TextMessage, widget::WidgetMessage,
    },
};
use fyroxed_base::Editor;
use std::path::PathBuf;

type Field<T> = fn(&mut Options) -> &mut T;

/// Label, tooltip and option.
const TICKS: [(&str, &str, Field<bool>); 2] = [
    (
        "Dedicated server",
        "A server with no window or player, in place of a host.",
        |o| &mut o.dedicated,
    ),
    (
        "Hide bots",
        "Bots get no window, which saves processor time.",
        |o| &mut o.hide_bots,
    ),
];

/// Label, tooltip, largest value and option.
const NUMBERS: [(&str, &str, u32, Field<u32>); 5] = [
    ("Clients", "How many clients join.", 16, |o| &mut o.clients),
    (
        "Bots",
        "How many of the clients play by themselves.",
        16,
        |o| &mut o.bots,
    ),
    (
        "Latency, ms",
        "Added to each client's round trip.",
        2000,
        |o| &mut o.latency_ms,
    ),
    (
        "Jitter, ms",
        "How much each client's latency varies.",
        1000,
        |o| &mut o.jitter_ms,
    ),
    (
        "Loss, %",
        "The share of each client's packets that is dropped.",
        90,
        |o| &mut o.loss_percent,
    ),
];

pub(super) struct Launch {
    pub(super) section: Widget,
    pub(super) log_section: Widget,
    ticks: [Widget; TICKS.len()],
    numbers: [Widget; NUMBERS.len()],
    start: Widget,
    stop: Widget,
    status: Widget,
    log: Widget,
    shown_status: String,
    options: Options,
    executor: Executor,
    /// Start was pressed, and the editor has yet to save the scenes.
    start_pending: bool,
    session: Option<Session>,
    /// The level that the session plays.
    level: PathBuf,
}

impl Launch {
    pub(super) fn new(executor: Executor, ctx: &mut BuildContext) -> Self {
        let mut options = Options::default();
        let ticks = TICKS.map(|(label, tooltip, field)| {
            widgets::tick(ctx, label, tooltip, *field(&mut options))
        });
        let numbers = NUMBERS.map(|(label, tooltip, max, field)| {
            widgets::number(ctx, label, tooltip, *field(&mut options), max)
        });
        let [clients, bots, latency, jitter, loss] = numbers.map(|(row, _)| row);
        let start = widgets::button(
            ctx,
            "Start",
            "Saves the open scenes, builds the game and plays the open level.",
        );
        let stop = widgets::button(ctx, "Stop", "Ends every instance.");
        ctx[stop].set_enabled(false);
        let (status, log) = (
            widgets::paragraph(ctx, "Stopped"),
            widgets::paragraph(ctx, ""),
        );
        ctx[status].set_name("Network status");
        ctx[log].set_name("Network log");
        let buttons = widgets::row(ctx, [start, stop]);
        let rows = [
            widgets::heading(ctx, "Play"),
            widgets::row(ctx, ticks),
            widgets::row(ctx, [clients, bots]),
            widgets::row(ctx, [latency, jitter]),
            widgets::row(ctx, [loss, buttons]),
            status,
        ];
        let log_heading = widgets::heading(ctx, "Log, newest first");
        Self {
            section: widgets::stack(ctx, rows),
            log_section: widgets::stack(ctx, [log_heading, log]),
            ticks,
            numbers: numbers.map(|(_, input)| input),
            start,
            stop,
            status,
            log,
            shown_status: String::new(),
            options,
            executor,
            start_pending: false,
            session: None,
            level: PathBuf::new(),
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.session.as_ref().is_some_and(Session::is_changing)
    }

    pub(super) fn on_ui_message(&mut self, message: &UiMessage, editor: &Editor) {
        for (tick, (.., field)) in self.ticks.into_iter().zip(TICKS) {
            if let Some(ticked) = widgets::ticked(message, tick) {
                *field(&mut self.options) = ticked;
            }
        }
        for (input, (.., field)) in self.numbers.into_iter().zip(NUMBERS) {
            if let Some(NumericUpDownMessage::Value(value)) = message.data_from(input) {
                *field(&mut self.options) = *value;
            }
        }
        if widgets::clicked(message, self.start) {
            scenes::save_changed(editor);
            self.start_pending = true;
        } else if widgets::clicked(message, self.stop) {
            self.session.iter().for_each(Session::stop);
        }
    }

    pub(super) fn update(&mut self, levels: &Levels, editor: &Editor) {
        let ui = editor.engine.user_interfaces.first();
        if std::mem::take(&mut self.start_pending) {
            self.session = None;
            match levels.to_play(editor) {
                Ok(level) => {
                    let (origin, size) = screen(editor);
                    let plan = Plan::new(&self.options, &level, origin, size);
                    self.session = Some(Session::start(self.executor.clone(), plan));
                    self.level = level;
                }
                Err(advice) => self.show(advice, false, ui),
            }
        }
        if let Some(session) = &self.session {
            // Read before the status, which must not be older than it.
            let is_over = session.is_over();
            if let Some(log) = session.new_log() {
                ui.send(self.log, TextMessage::Text(log));
            }
            let mut status = session.status();
            if !is_over {
                status += &format!(": {}", self.level.display());
            }
            self.show(status, !is_over, ui);
        }
    }

    fn show(&mut self, status: String, running: bool, ui: &UserInterface) {
        if status != self.shown_status || ui[self.stop].enabled() != running {
            self.shown_status.clone_from(&status);
            ui.send(self.status, TextMessage::Text(status));
            ui.send(self.start, WidgetMessage::Enabled(!running));
            ui.send(self.stop, WidgetMessage::Enabled(running));
        }
    }
}

/// The origin and size of the screen that the editor is on, in pixels.
fn screen(editor: &Editor) -> (Vector2<i32>, Vector2<u32>) {
    if let GraphicsContext::Initialized(graphics) = &editor.engine.graphics_context
        && let Some(monitor) = graphics.window.current_monitor()
    {
        let (origin, size) = (monitor.position(), monitor.size());
        return (
            Vector2::new(origin.x, origin.y),
            Vector2::new(size.width, size.height),
        );
    }
    (Vector2::zeros(), Vector2::new(1280, 720))
}
