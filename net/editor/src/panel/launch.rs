//! The part of the panel that starts and stops a match.

use super::widgets::{self, Widget};
use crate::{
    docking,
    executor::Executor,
    levels::Levels,
    options::Options,
    plan::{Area, Guest, Guests, Plan, RECORDING},
    scenes,
    session::Session,
};
use fyrox::gui::{
    BuildContext, UserInterface, message::UiMessage, numeric::NumericUpDownMessage,
    text::TextMessage, widget::WidgetMessage,
};
use fyroxed_base::Editor;
use std::path::{Path, PathBuf};

type Field<T> = fn(&mut Options) -> &mut T;

/// Label, tooltip and option.
const TICKS: [(&str, &str, Field<bool>); 3] = [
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
    (
        "Record",
        "The server records the match into recordings/. Older recordings are kept.",
        |o| &mut o.record,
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
        "Added to each client's round trip, at once.",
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

#[derive(Clone, Copy)]
enum Wish {
    Start,
    Watch,
}

pub(super) struct Launch {
    pub(super) section: Widget,
    pub(super) log_section: Widget,
    ticks: [Widget; TICKS.len()],
    numbers: [Widget; NUMBERS.len()],
    start: Widget,
    stop: Widget,
    watch: Widget,
    /// Says which level Start will play.
    outlook: Widget,
    status: Widget,
    log: Widget,
    shown_status: String,
    options: Options,
    executor: Executor,
    /// A button was pressed, and the editor has yet to save the scenes.
    wish: Option<Wish>,
    session: Option<Session>,
    guests: Option<Guests>,
    /// The level that the session plays.
    level: PathBuf,
}

impl Launch {
    pub(super) fn new(executor: Executor, ctx: &mut BuildContext) -> Self {
        let mut options = Options::load();
        for (.., max, field) in NUMBERS {
            *field(&mut options) = max.min(*field(&mut options));
        }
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
        let watch = widgets::button(ctx, "Watch", "Plays what Start last recorded.");
        ctx[watch].set_enabled(Path::new(RECORDING).is_file());
        let outlook = widgets::paragraph(ctx, "");
        ctx[outlook].set_name("Level to play");
        let (status, log) = (
            widgets::paragraph(ctx, "Stopped"),
            widgets::paragraph(ctx, ""),
        );
        ctx[status].set_name("Network status");
        ctx[log].set_name("Network log");
        let [dedicated, hide_bots, record] = ticks;
        let rows = [
            widgets::heading(ctx, "Play"),
            widgets::row(ctx, [dedicated, hide_bots]),
            widgets::row(ctx, [clients, bots]),
            widgets::row(ctx, [latency, jitter]),
            widgets::row(ctx, [loss, record]),
            widgets::row(ctx, [start, stop, watch]),
            outlook,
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
            watch,
            outlook,
            status,
            log,
            shown_status: String::new(),
            options,
            executor,
            wish: None,
            session: None,
            guests: None,
            level: PathBuf::new(),
        }
    }

    /// While its processes run.
    pub(super) fn session(&self) -> Option<&Session> {
        self.session.as_ref().filter(|session| !session.is_over())
    }

    pub(super) fn add(&mut self, kind: Guest) {
        if let (Some(session), Some(guests)) = (&self.session, &mut self.guests) {
            session.add(guests.next(&self.options, kind));
        }
    }

    pub(super) fn show_outlook(&self, levels: &Levels, editor: &Editor) {
        let text = levels
            .to_play(editor)
            .map(|it| format!("Start plays {}.", it.display()));
        let text = TextMessage::Text(text.unwrap_or_else(|advice| advice));
        editor
            .engine
            .user_interfaces
            .first()
            .send(self.outlook, text);
    }

    pub(super) fn save_options(&self) {
        self.options.save();
    }

    pub(super) fn on_ui_message(&mut self, message: &UiMessage, editor: &Editor) {
        let before = self.options.clone();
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
        if self.options != before {
            self.options.save();
            (self.session.iter()).for_each(|session| session.tell(self.options.conditions()));
        }
        if widgets::clicked(message, self.start) {
            scenes::save_changed(editor);
            self.wish = Some(Wish::Start);
        } else if widgets::clicked(message, self.watch) {
            self.wish = Some(Wish::Watch);
        } else if widgets::clicked(message, self.stop) {
            self.session.iter().for_each(Session::stop);
        }
    }

    fn begin(
        &mut self,
        wish: Wish,
        levels: &Levels,
        editor: &Editor,
        area: Area,
    ) -> Result<(), String> {
        (self.session, self.guests) = (None, None);
        let plan = match wish {
            Wish::Start => {
                self.level = levels.to_play(editor)?;
                let (plan, guests) = Plan::new(&self.options, &self.level, area);
                self.guests = Some(guests);
                plan
            }
            Wish::Watch => {
                self.level = RECORDING.into();
                Plan::watch(area)
            }
        };
        self.session = Some(Session::start(self.executor.clone(), plan));
        Ok(())
    }

    /// `panel` is the window that the game's must not cover.
    pub(super) fn update(&mut self, levels: &Levels, editor: &Editor, panel: Widget) {
        let ui = editor.engine.user_interfaces.first();
        if let Some(wish) = self.wish.take()
            && let Err(advice) = self.begin(wish, levels, editor, docking::free_area(editor, panel))
        {
            self.show(advice, false, ui);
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
            let can_watch = !running && Path::new(RECORDING).is_file();
            ui.send(self.watch, WidgetMessage::Enabled(can_watch));
        }
    }
}
