//! A whole program from a [`Game`].

#[cfg(not(target_arch = "wasm32"))]
use super::panics;
use super::{
    Outcome,
    app_loop::{AppLoop, AppLoopPlugin},
    assets, check,
    closer::Closer,
    config,
    menu::MenuSetup,
    options::{self, Command, Options},
    output::{self, FyroxLog},
    own_flags,
    plugin::NetworkPlugin,
    preferences::Preferences,
    settings, system, window,
};
use crate::{
    assets::guard_for_play,
    script::{Game, add_scripts},
};
use clap::{Args, CommandFactory};
use fyrox::{
    engine::executor::Executor, keyboard::KeyCode, plugin::Plugin,
    script::constructor::ScriptConstructorContainer,
};
use std::{cell::RefCell, path::PathBuf, process::ExitCode, rc::Rc};

const BAD_USAGE: u8 = 2;

/// Runs `game` as the command line says: as a server, a host or a client, or from a menu.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     fyrox_naia::run(fyrox_naia::Game::new("runners").level("track", "data/track.rgs"))
/// }
/// ```
pub fn run(game: Game) -> ExitCode {
    Launcher::new(game).run()
}

/// As [`Launcher::run`], with flags of the game's own, which `--help` lists too. `launcher` gets
/// their values, and so can choose the game's plugins and levels by them.
pub fn run_with_flags<F: Args>(launcher: impl FnOnce(F) -> Launcher) -> ExitCode {
    run_command_line(own_flags::command::<F>(), |flags| {
        F::from_arg_matches(flags).map(launcher)
    })
}

fn run_command_line(
    command: Outcome<clap::Command>,
    launcher: impl FnOnce(&clap::ArgMatches) -> Result<Launcher, clap::Error>,
) -> ExitCode {
    let arguments = system::arguments();
    let ready = match command.map(|command| command.try_get_matches_from(arguments)) {
        Ok(Ok(flags)) => config::options(&flags).and_then(|options| {
            let launcher = launcher(&flags).map_err(|error| options::one_line(&error))?;
            Ok((launcher, options))
        }),
        Ok(Err(error)) if error.use_stderr() => Err(options::one_line(&error)),
        Ok(Err(help)) => {
            let _ = help.print();
            return ExitCode::SUCCESS;
        }
        Err(cause) => Err(cause),
    };
    let (cause, code) = match ready.map(|(launcher, options)| launcher.launch(options)) {
        Ok(Ok(())) => (None, ExitCode::SUCCESS),
        Ok(Err(cause)) => (Some(cause), ExitCode::FAILURE),
        Err(cause) => (Some(cause), ExitCode::from(BAD_USAGE)),
    };
    if let Some(cause) = &cause {
        output::log(&format!("error: {cause}"));
    }
    output::flush();
    if let Some(cause) = &cause {
        system::show_failure(cause);
    }
    code
}

type AddPlugin = Box<dyn FnOnce(&mut Executor)>;

/// [`run`], for a project that has Fyrox plugins of its own.
///
/// It owns the process: the command line, the working directory, Fyrox's log, the panic hook and
/// Ctrl-C.
#[must_use]
pub struct Launcher {
    network: NetworkPlugin,
    plugins: Vec<AddPlugin>,
    project_folder: Option<PathBuf>,
    has_stock_menu: bool,
    menu_key: KeyCode,
}

impl Launcher {
    /// A launcher for this game.
    pub fn new(game: Game) -> Self {
        Self {
            network: NetworkPlugin::new(game),
            plugins: Vec::new(),
            project_folder: None,
            has_stock_menu: true,
            menu_key: KeyCode::Escape,
        }
    }

    /// Adds a plugin, which runs after the network's. It should load no level: the network does.
    pub fn plugin(mut self, plugin: impl Plugin + 'static) -> Self {
        self.plugins
            .push(Box::new(move |executor| executor.add_plugin(plugin)));
        self
    }

    /// The launcher's own network plugin, for another plugin to keep.
    pub fn network_plugin(&self) -> NetworkPlugin {
        self.network.clone()
    }

    /// Where to look for `data/` if it is neither in the working directory nor beside the program.
    pub fn project_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.project_folder = Some(folder.into());
        self
    }

    /// Leaves out the stock menu, with its notices and its remembered choices. With no command, the
    /// program then stays offline until one of its plugins hosts or joins.
    pub fn without_menu(mut self) -> Self {
        self.has_stock_menu = false;
        self
    }

    /// Opens the stock menu in a match with this key, which leaves Escape to the game.
    pub fn menu_key(mut self, key: KeyCode) -> Self {
        self.menu_key = key;
        self
    }

    /// Runs until the player leaves. A failure is one line on the standard error, and exit code 1,
    /// or 2 for a bad command line.
    pub fn run(self) -> ExitCode {
        run_command_line(Ok(Options::command()), |_| Ok(self))
    }

    fn launch(self, mut options: Options) -> Outcome {
        let game = self.network.game();
        let fyrox_log = FyroxLog::open(options.operation.verbose);
        #[cfg(not(target_arch = "wasm32"))]
        panics::catch(options.operation.verbose);
        if let Some(Command::Check) = options.command {
            assets::enter_folder(game, self.project_folder.as_deref())?;
            return check::run(game);
        }
        if self.has_stock_menu && options.has_menu() && options.play.headless {
            return Err("--headless needs a command: server, host, client or watch".into());
        }
        // Here a clash of UUIDs is an error; in the plugin it can only be a panic.
        game.register(&ScriptConstructorContainer::new())?;
        let menu = self.has_stock_menu.then(|| {
            let preferences = Preferences::for_run(&options, game.name());
            preferences.complete(&mut options);
            MenuSetup {
                key: self.menu_key,
                preferences,
                started_in: std::env::current_dir().unwrap_or_default(),
            }
        });
        let mut settings = settings::from_options(&options, game)?;
        options.make_paths_absolute();
        if let Some(scene) = &mut options.play.override_scene
            && let Ok(found) = scene.canonicalize()
        {
            *scene = found;
        }
        let window = window::parameters(&options.window, game.name());
        let has_window = options.has_window();
        let mut app_loop = AppLoop::new(options, menu, self.network.clone(), fyrox_log)?;
        assets::enter_folder(game, self.project_folder.as_deref())?;
        app_loop.open_web(&mut settings)?;

        let display = has_window.then(window::open_display).transpose()?;
        #[cfg(windows)]
        if let Some(display) = &display {
            super::nudger::start(display.create_proxy());
        }
        let mut executor = Executor::from_params(display, window);
        executor.set_resource_hot_reloading_enabled(false);
        executor.set_throttle_threshold(f32::MAX);
        #[cfg(not(target_arch = "wasm32"))]
        panics::watch(&executor.resource_manager);
        let skipper = app_loop.skipper();
        let app_loop = Rc::new(RefCell::new(app_loop));
        executor.add_plugin(AppLoopPlugin(app_loop.clone()));
        executor.add_plugin(self.network.clone());
        guard_for_play(&executor);
        if let Some(mut network) = self.network.network() {
            network.settings = settings;
        }
        let context = executor.serialization_context.clone();
        for add in self.plugins {
            add_scripts(&context.script_constructors, || add(&mut executor))?;
        }
        executor.add_plugin(Closer(self.network.clone(), Some(app_loop.clone())));
        executor.add_plugin(skipper);
        executor.run();
        app_loop.borrow_mut().outcome()
    }
}
