//! The programs under test. They use only the public API, and print what they hear.

use fyrox::{
    dpi::PhysicalSize,
    engine::{GraphicsContextParams, executor::Executor},
    event::{Event, WindowEvent},
    event_loop::EventLoop,
    keyboard::PhysicalKey,
    plugin::{Plugin, PluginContext},
    window::WindowAttributes,
};
use fyrox_naia::{
    ControlEvent, Game, LanBrowser, Launcher, NetEvent, NetworkPlugin, Pad, clap, prelude::*,
};
use std::{fmt, net::SocketAddr, process::ExitCode, sync::mpsc::Receiver};

/// Not what the program is said to be in --help.
#[derive(clap::Args)]
struct Options {
    /// Whom J joins
    #[arg(long)]
    friend: Option<SocketAddr>,
}

pub(crate) fn run(name: &str) -> ExitCode {
    match name {
        "own menu" => fyrox_naia::run_with_flags(|options: Options| {
            let launcher = Launcher::new(game::game()).without_menu();
            let mut menu = OwnMenu::new(launcher.network_plugin());
            menu.friend = options.friend;
            launcher.plugin(menu)
        }),
        "stock menu" => {
            let launcher = Launcher::new(with_horn()).menu_key(KeyCode::F10);
            let watcher = OwnMenu::new(launcher.network_plugin());
            launcher.plugin(watcher).run()
        }
        "quitter" => {
            let launcher = Launcher::new(game::game());
            let quitter = Quitter(launcher.network_plugin());
            launcher.plugin(quitter).run()
        }
        "own executor" => own_executor(Some(EventLoop::new().unwrap()), "127.0.0.1:0"),
        "own executor on a network" => own_executor(None, "10.0.1.1:0"),
        _ => panic!("no program {name}"),
    }
}

/// Its action is the first, whichever the example games have.
pub(crate) fn with_horn() -> Game {
    let game = Game::new(game::game().name()).action("honk", (KeyCode::KeyH, Pad::North));
    game::board::add(game)
}

fn own_executor(events: Option<EventLoop<()>>, bind: &str) -> ExitCode {
    let window = GraphicsContextParams {
        window_attributes: WindowAttributes::default()
            .with_title("Own")
            .with_inner_size(PhysicalSize::new(200, 150)),
        ..Default::default()
    };
    let has_window = events.is_some();
    let mut executor = Executor::from_params(events, window);
    executor.set_resource_hot_reloading_enabled(false);
    let network = NetworkPlugin::new(game::game());
    let mut menu = OwnMenu::new(network.clone());
    menu.hosts_on = Some(bind.parse().unwrap());
    menu.browser = (!has_window).then(|| LanBrowser::start(game::game().name()).unwrap());
    // `run_in` adds the network's plugin only if it is missing.
    if has_window {
        executor.add_plugin(network.clone());
    }
    executor.add_plugin(menu);
    network.run_in(executor);
    ExitCode::SUCCESS
}

#[derive(Visit, Reflect)]
#[reflect(non_cloneable, hide_all)]
struct OwnMenu {
    #[visit(skip)]
    plugin: NetworkPlugin,
    #[visit(skip)]
    events: Option<Receiver<NetEvent>>,
    #[visit(skip)]
    friend: Option<SocketAddr>,
    #[visit(skip)]
    hosts_on: Option<SocketAddr>,
    #[visit(skip)]
    browser: Option<LanBrowser>,
    #[visit(skip)]
    last_seen: Vec<String>,
}

impl OwnMenu {
    fn new(plugin: NetworkPlugin) -> Self {
        Self {
            plugin,
            events: None,
            friend: None,
            hosts_on: None,
            browser: None,
            last_seen: Vec::new(),
        }
    }

    /// Prints each state as it begins.
    fn look(&mut self, context: &PluginContext) {
        let mut seen = Vec::new();
        for game in self.browser.iter_mut().flat_map(LanBrowser::games) {
            seen.push(format!(
                "found {} playing {} at {}",
                game.name, game.level, game.address
            ));
        }
        let closed = "the overlay is closed".to_owned();
        for ui in context.user_interfaces.iter() {
            match ui.find_by_name_from_root("overlay") {
                Some((_, overlay)) if !overlay.visibility() => seen.push(closed.clone()),
                Some(_) if self.last_seen.contains(&closed) => println!("the overlay has opened"),
                _ => {}
            }
        }
        if let Some(bindings) = self.plugin.network().unwrap().bindings().get("honk") {
            seen.push(format!("honk is {bindings:?}"));
        }
        for line in seen.iter().filter(|line| !self.last_seen.contains(line)) {
            println!("{line}");
        }
        self.last_seen = seen;
    }
}

/// Ends the loop as a Quit button would, and prints what has happened since.
#[derive(Visit, Reflect, Debug)]
#[reflect(non_cloneable, hide_all)]
struct Quitter(#[visit(skip)] NetworkPlugin);

impl Plugin for Quitter {
    fn update(&mut self, context: &mut PluginContext) -> GameResult {
        if self.0.network().unwrap().status() == fyrox_naia::Status::Playing {
            context.loop_controller.exit();
        }
        Ok(())
    }

    fn on_deinit(&mut self, _: PluginContext) -> GameResult {
        println!("{:?}", self.0.network().unwrap().take_events());
        Ok(())
    }
}

impl Plugin for OwnMenu {
    fn init(&mut self, _: Option<&str>, _: PluginContext) -> GameResult {
        let mut network = self.plugin.network().unwrap();
        self.events = Some(network.subscribe());
        if let Some(bind) = self.hosts_on {
            network.settings.name = "Hal".to_owned();
            network.settings.presents = self.browser.is_none();
            println!("hosting on {}", network.host("bumpers", bind)?);
        }
        Ok(())
    }

    fn update(&mut self, context: &mut PluginContext) -> GameResult {
        for event in self.events.iter().flat_map(Receiver::try_iter) {
            match event {
                NetEvent::PlayerJoined(player) => println!("heard that {} joined", player.name),
                NetEvent::PlayerLeft(player) => println!("heard that {} left", player.name),
                event => println!("heard {event:?}"),
            }
        }
        self.look(context);
        Ok(())
    }

    fn on_os_event(&mut self, event: &Event<()>, context: PluginContext) -> GameResult {
        if let Event::AboutToWait = event {
            // It panics if a skipped frame has left the window hidden from this plugin.
            context.graphics_context.as_initialized_ref();
        }
        if let Event::WindowEvent {
            event: WindowEvent::KeyboardInput { event, .. },
            ..
        } = event
            && let Some(part) = pad_part(event.physical_key)
            && let Some(mut network) = self.plugin.network()
        {
            network.control(&ControlEvent::Pad(0, part, event.state.is_pressed().into()));
        }
        if let Event::WindowEvent {
            event: WindowEvent::KeyboardInput { event, .. },
            ..
        } = event
            && event.state.is_pressed()
            && let (Some(friend), Some(mut network)) = (self.friend, self.plugin.network())
        {
            match event.physical_key {
                PhysicalKey::Code(KeyCode::KeyJ) => network.join(&friend.to_string())?,
                PhysicalKey::Code(KeyCode::Escape) => network.leave(),
                _ => {}
            }
        }
        Ok(())
    }
}

/// A test's display has no gamepad, so these keys stand in for one.
fn pad_part(key: PhysicalKey) -> Option<Pad> {
    match key {
        PhysicalKey::Code(KeyCode::F5) => Some(Pad::Start),
        PhysicalKey::Code(KeyCode::F6) => Some(Pad::Down),
        PhysicalKey::Code(KeyCode::F7) => Some(Pad::South),
        _ => None,
    }
}

impl fmt::Debug for OwnMenu {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("OwnMenu")
    }
}
