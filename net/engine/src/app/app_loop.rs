//! The program's life: starting the match that was asked for, watching it, and leaving.

use super::{
    Outcome, asset_errors, assets, check,
    console::Console,
    dormancy::Dormancy,
    frame_limiter::FrameLimiter,
    frame_skipper::FrameSkipper,
    load_bots::LoadBots,
    measurements::Measurements,
    menu::MenuSetup,
    options::{Command, Options},
    output::{self, FyroxLog},
    plugin::NetworkPlugin,
    screens::Screens,
    services::Services,
    stall_log::StallLog,
    stepper::surroundings,
    stop::Stop,
    window,
};
use crate::{
    api::{Role, Settings, Status},
    peer::Network,
};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*, visitor::prelude::*},
    event::{Event, WindowEvent},
    gui::{UserInterface, message::UiMessage},
    plugin::{Plugin, PluginContext, error::GameResult},
};
use fyrox_naia_core::{DisconnectReason, rooms::RoomFilter};
use std::{cell::RefCell, fmt, mem, rc::Rc};
use web_time::Instant;

pub(super) struct AppLoop {
    options: Options,
    plugin: NetworkPlugin,
    fyrox_log: FyroxLog,
    stall_log: StallLog,
    stop: Stop,
    console: Console,
    limiter: FrameLimiter,
    dormancy: Dormancy,
    services: Services,
    measurements: Option<Measurements>,
    /// Until the window opens, and only if it is to have the stock menu.
    menu: Option<MenuSetup>,
    screens: Option<Screens>,
    load_bots: Option<LoadBots>,
    /// The status and role at the last update.
    state: Option<(Status, Option<Role>)>,
    /// The role last played in the present match.
    played_as: Option<Role>,
    /// What `--seconds` counts from.
    began: Option<Instant>,
    outcome: Option<Outcome>,
}

impl AppLoop {
    pub(super) fn new(
        options: Options,
        menu: Option<MenuSetup>,
        plugin: NetworkPlugin,
        fyrox_log: FyroxLog,
    ) -> Outcome<Self> {
        let stop = Stop::watch(&options.operation)?;
        Ok(Self {
            console: Console::open(&options, &stop)?,
            stop,
            limiter: FrameLimiter::new(options.window.fps),
            dormancy: Dormancy::default(),
            services: Services::new(&options)?,
            measurements: options
                .testing
                .report
                .as_deref()
                .map(Measurements::new)
                .transpose()?,
            stall_log: StallLog::default(),
            menu,
            screens: None,
            load_bots: None,
            state: None,
            played_as: None,
            began: options.has_menu().then(Instant::now),
            outcome: None,
            options,
            plugin,
            fyrox_log,
        })
    }

    /// Call it in the game's folder.
    pub(super) fn open_web(&mut self, settings: &mut Settings) -> Outcome {
        self.services.open_web(&self.options, settings)
    }

    pub(super) fn skipper(&self) -> FrameSkipper {
        self.limiter.skipper()
    }

    /// Call it after the last plugin's update, just before Fyrox's own.
    pub(super) fn end_update(&mut self, context: &mut PluginContext) {
        if let Some(network) = self.plugin.network().filter(|_| !self.options.has_window()) {
            self.dormancy.begin(&network, context.scenes);
        }
    }

    /// How the run ended.
    pub(super) fn outcome(&mut self) -> Outcome {
        self.outcome.take().unwrap_or(Ok(()))
    }

    fn start(&mut self, network: &mut Network, context: &mut PluginContext) -> Outcome {
        let Options {
            command,
            play,
            connection,
            testing,
            ..
        } = &self.options;
        network.diagnostics.draw_server_poses = testing.draw_server_poses;
        network.diagnostics.log_mispredictions = testing.log_mispredictions;
        if self.options.has_window() {
            self.screens = Some(Screens::open(
                &self.options,
                self.menu.take(),
                network,
                context,
            )?);
        }
        let level = match (&play.override_scene, &play.game) {
            (Some(scene), _) => assets::scene_name(scene),
            (None, Some(name)) => Ok(name.clone()),
            (None, None) => match network.game().levels().next() {
                Some((name, _)) => Ok(name.to_owned()),
                None => Err("the game has no level; add one with `Game::level`".into()),
            },
        };
        let started = match command {
            Some(Command::Server) => network.serve(&level?, connection.bind).map(drop),
            Some(Command::Host) => network.host(&level?, connection.bind).map(drop),
            // A code that is typed with spaces comes as several words.
            Some(Command::Client { address }) => network.join(&address.join(" ")),
            Some(Command::Quick) => {
                let (level, mut filter) = (level?, RoomFilter::default());
                let is_chosen = play.game.is_some() || play.override_scene.is_some();
                filter.level = is_chosen.then(|| level.clone());
                network.quick_match(&level, filter)
            }
            Some(Command::Watch { recording, seek }) => network.watch(recording).inspect(|()| {
                network
                    .viewer()
                    .into_iter()
                    .for_each(|viewer| viewer.seek(*seek));
            }),
            Some(Command::Bots { address, count }) => {
                network.settings.host_migration = false;
                self.load_bots = Some(LoadBots::new(
                    address,
                    *count,
                    network.settings.limits.clone(),
                ));
                network.join(address)
            }
            None if !self.options.has_menu() => network.play_alone(&level?),
            _ => network.game().catalog().level_path(&level?).map(drop),
        };
        let record =
            |()| (self.options.watching.record.iter()).try_for_each(|path| network.record(path));
        started.and_then(record).map_err(|error| error.to_string())
    }

    /// Returns whether to go on.
    fn watch(&mut self, network: &mut Network, context: &mut PluginContext) -> Outcome<bool> {
        let status = network.status();
        if status.is_in_match() && self.played_as.is_none() {
            asset_errors::check_loaded(context.resource_manager)?;
            self.began.get_or_insert_with(Instant::now);
            let scripts = &context.serialization_context.script_constructors;
            check::log_file_warnings(scripts, context.resource_manager);
        }
        self.flush_logs(network);
        self.log_changes(network);
        self.console.update(network, &mut surroundings(context));
        if let Some(load_bots) = &mut self.load_bots {
            load_bots.step(network)?;
        }
        let ticks = network.take_tick_times();
        self.services.update(network, &ticks);
        if let Some(measurements) = &mut self.measurements {
            measurements.record(&ticks, network, context.scenes);
        }
        if let Some(screens) = &mut self.screens {
            screens.update(network, context);
            if screens.wants_to_quit() {
                return Ok(false);
            }
        }
        if let Status::Ended(reason) = status
            && !self.options.has_menu()
        {
            return match reason {
                DisconnectReason::Left => Ok(false),
                DisconnectReason::ServerClosed if self.began.is_some() => {
                    output::log(&reason.to_string());
                    Ok(false)
                }
                DisconnectReason::Failed(cause) => {
                    Err(asset_errors::explain(cause, context.resource_manager))
                }
                _ if self.began.is_none() => {
                    let hint = self
                        .options
                        .code_hint(&reason, network.settings.lobby.is_some());
                    Err(format!("{reason}{hint}"))
                }
                _ => Err(reason.to_string()),
            };
        }
        // Players whom the lobby sent now would only see the end.
        if self.stop.is_draining()
            && network.invite_code().is_some()
            && let Some(room) = network.room()
        {
            (room.open, room.visible) = (false, false);
        }
        let played = self.began.map(|began| began.elapsed());
        let time_is_up = played
            .zip(self.options.testing.seconds)
            .is_some_and(|(played, limit)| played >= limit);
        // With no window, nobody could seek back.
        let is_played_out = network.status() == Status::Playing
            && !self.options.has_window()
            && network
                .viewer()
                .is_some_and(|it| it.length() == Some(it.position()));
        let in_round = || {
            network.round_in_progress() && network.players().any(|it| it.connected && !it.computer)
        };
        Ok(!(time_is_up
            || is_played_out
            || self.stop.is_due(in_round)
            || self.services.match_is_over(network)))
    }

    fn flush_logs(&mut self, network: &mut Network) {
        // A failure to start is one line, without Fyrox's own account of it.
        if self.began.is_some() || self.options.operation.verbose {
            self.fyrox_log.flush();
            network
                .take_events()
                .iter()
                .for_each(|event| output::log(event));
            self.stall_log.update(network);
        }
    }

    fn log_changes(&mut self, network: &Network) {
        // A wait for the others is no change: the player is in the match throughout.
        let status = match network.status() {
            Status::Waiting => Status::Playing,
            status => status,
        };
        let state = Some((status.clone(), network.role()));
        if self.state == state {
            return;
        }
        self.state = state;
        match status {
            Status::Playing => {
                let before = mem::replace(&mut self.played_as, network.role());
                if before != self.played_as {
                    self.services.print_addresses(network);
                }
                let level = network.level().unwrap_or_default();
                match (network.local_player(), before) {
                    (None, _) if network.role() == Some(Role::Spectator) => {
                        output::log(&format!("watching {level}"))
                    }
                    (None, _) => {}
                    (Some(player), None) => {
                        output::log(&format!("playing {level} as player {player}"))
                    }
                    (Some(_), Some(_)) => output::log(&format!("playing again in {level}")),
                }
            }
            Status::Offline if self.options.has_menu() => output::log("in the menu"),
            Status::Ended(reason) if self.options.has_menu() => {
                self.played_as = None;
                output::log(&format!("back in the menu: {reason}"));
            }
            _ => {}
        }
    }

    fn finish(&mut self, mut outcome: Outcome, network: &mut Network, context: &mut PluginContext) {
        if let Some(measurements) = &mut self.measurements {
            measurements.take_snapshot(network, context.scenes);
            outcome = outcome.and(measurements.write(self.limiter.frames()));
        }
        self.load_bots = None;
        #[cfg(target_arch = "wasm32")]
        let status = network.status();
        network.shut_down(&mut surroundings(context));
        network.stop_recording();
        // Before the fleet is told, which may then end the process.
        let limit = self.options.operation.task_wait;
        let stopped = network.finish_tasks(limit);
        self.flush_logs(network);
        if stopped > 0 {
            output::log(&format!(
                "warning: tasks not finished after {limit:?} (--task-wait): {stopped}"
            ));
        }
        self.services.stop();
        // In a page the launcher has long returned, and cannot tell how the run ended.
        #[cfg(target_arch = "wasm32")]
        crate::page::end(&match (&outcome, status) {
            (Err(cause), _) => cause.clone(),
            (Ok(()), Status::Ended(DisconnectReason::ServerClosed)) => {
                "the server has closed".into()
            }
            (Ok(()), _) => "you have left the match".into(),
        });
        self.outcome = Some(outcome);
        context.loop_controller.exit();
    }

    /// Runs one action unless the program is already leaving, and leaves if it says not to go on.
    fn attempt(
        &mut self,
        context: &mut PluginContext,
        action: impl FnOnce(&mut Self, &mut Network, &mut PluginContext) -> Outcome<bool>,
    ) {
        let plugin = self.plugin.clone();
        if self.outcome.is_none()
            && let Some(mut network) = plugin.network()
        {
            match action(self, &mut network, context) {
                Ok(true) => {}
                outcome => self.finish(outcome.map(drop), &mut network, context),
            }
        }
    }
}

/// Gives the app loop Fyrox's callbacks. It is the first plugin.
#[derive(Clone, Visit, Reflect)]
pub(super) struct AppLoopPlugin(
    #[visit(skip)]
    #[reflect(hidden)]
    pub(super) Rc<RefCell<AppLoop>>,
);

impl Plugin for AppLoopPlugin {
    fn init(&mut self, _: Option<&str>, mut context: PluginContext) -> GameResult {
        self.0
            .borrow_mut()
            .attempt(&mut context, |app_loop, network, context| {
                app_loop.start(network, context).map(|()| true)
            });
        Ok(())
    }

    fn update(&mut self, context: &mut PluginContext) -> GameResult {
        let app_loop = &mut *self.0.borrow_mut();
        app_loop.dormancy.end(context.scenes);
        if !app_loop.options.has_window() {
            app_loop.limiter.run_update(&app_loop.plugin, context);
        }
        app_loop.attempt(context, AppLoop::watch);
        Ok(())
    }

    fn on_os_event(&mut self, event: &Event<()>, mut context: PluginContext) -> GameResult {
        let app_loop = &mut *self.0.borrow_mut();
        app_loop
            .limiter
            .handle(event, &app_loop.plugin, &mut context);
        app_loop.attempt(&mut context, |app_loop, network, context| match event {
            Event::LoopExiting
            | Event::WindowEvent {
                event: WindowEvent::CloseRequested,
                ..
            } => Ok(false),
            Event::WindowEvent { event, .. } => {
                if let Some(screens) = &mut app_loop.screens {
                    screens.window_event(event, network, context);
                }
                Ok(true)
            }
            _ => Ok(true),
        });
        Ok(())
    }

    fn on_graphics_context_initialized(&mut self, context: PluginContext) -> GameResult {
        let quality = self.0.borrow().options.window.quality();
        window::set_quality(context.graphics_context.as_initialized_mut(), quality);
        Ok(())
    }

    fn on_ui_message(
        &mut self,
        context: &mut PluginContext,
        message: &UiMessage,
        interface: Handle<UserInterface>,
    ) -> GameResult {
        self.0
            .borrow_mut()
            .attempt(context, |app_loop, network, context| {
                if let Some(screens) = &mut app_loop.screens {
                    screens.message(message, interface, network, context);
                }
                Ok(true)
            });
        Ok(())
    }
}

impl fmt::Debug for AppLoopPlugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("AppLoopPlugin")
    }
}
