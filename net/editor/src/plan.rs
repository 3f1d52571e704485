//! Turns the panel's options into one command line for each instance of the game.

use fyrox::core::algebra::Vector2;
use std::path::Path;

/// A window is as wide as the screen allows, within these pixels.
const MAX_WIDTH: u32 = 480;
const MIN_WIDTH: u32 = 160;
/// Pixels left around each window for its frame and title bar.
const DECORATION: Vector2<u32> = Vector2::new(8, 40);
/// Longer than a game's own, since all instances compile their shaders at once, on one machine.
const TIMEOUT_SECONDS: &str = "60";

#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub(crate) dedicated: bool,
    pub(crate) clients: u32,
    /// How many of the clients play by themselves.
    pub(crate) bots: u32,
    pub(crate) hide_bots: bool,
    pub(crate) latency_ms: u32,
    pub(crate) jitter_ms: u32,
    pub(crate) loss_percent: u32,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            dedicated: false,
            clients: 1,
            bots: 0,
            hide_bots: false,
            latency_ms: 0,
            jitter_ms: 0,
            loss_percent: 0,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Instance {
    /// Its window's title, its player's name and the label of its log lines.
    pub(crate) label: String,
    pub(crate) flags: Vec<String>,
}

impl Instance {
    fn new(label: String) -> Self {
        // Its input closes when the editor ends, even if the editor is killed.
        let flags = [
            "--bind",
            "127.0.0.1:0",
            "--no-announce",
            "--exit-with-stdin",
            "--name",
            &label,
            "--timeout",
            TIMEOUT_SECONDS,
        ];
        Self {
            flags: flags.map(String::from).into(),
            label,
        }
    }

    fn set(&mut self, flag: &str, value: impl ToString) {
        self.flags.extend([flag.to_owned(), value.to_string()]);
    }

    fn has_window(&self) -> bool {
        !self
            .flags
            .iter()
            .any(|flag| flag == "server" || flag == "--headless")
    }
}

#[derive(Debug)]
pub(crate) struct Plan {
    pub(crate) server: Instance,
    /// These still lack `client ADDR`, since the server picks its port.
    pub(crate) clients: Vec<Instance>,
}

impl Plan {
    /// `origin` and `size` are the screen's, in pixels.
    pub(crate) fn new(
        options: &Options,
        level: &Path,
        origin: Vector2<i32>,
        size: Vector2<u32>,
    ) -> Self {
        let role = if options.dedicated { "Server" } else { "Host" };
        let mut server = Instance::new(role.to_owned());
        server.flags.push(role.to_lowercase());
        server.set(
            "--override-scene",
            level.to_string_lossy().replace('\\', "/"),
        );
        let mut clients: Vec<_> = (1..=options.clients)
            .map(|number| client(options, number))
            .collect();

        let everyone = std::iter::once(&mut server).chain(&mut clients);
        let windowed: Vec<_> = everyone.filter(|instance| instance.has_window()).collect();
        let (window, columns) = tile(windowed.len() as u32, size);
        for (index, instance) in (0..).zip(windowed) {
            let cell = Vector2::new(index % columns, index / columns);
            let position = origin + cell.component_mul(&(window + DECORATION)).cast::<i32>();
            instance.set("--title", instance.label.clone());
            instance.set("--window", format!("{}x{}", window.x, window.y));
            // A screen to the left of the main one has a negative origin, which would read as a flag.
            instance
                .flags
                .push(format!("--position={},{}", position.x, position.y));
            instance.set("--quality", "low");
            if index > 0 {
                instance.set("--volume", 0);
            }
        }
        Self { server, clients }
    }
}

fn client(options: &Options, number: u32) -> Instance {
    let is_bot = number + options.bots > options.clients;
    let mut client = Instance::new(format!(
        "Client {number}{}",
        if is_bot { " (bot)" } else { "" }
    ));
    client.set("--latency", options.latency_ms);
    client.set("--jitter", options.jitter_ms);
    client.set("--loss", options.loss_percent);
    if is_bot {
        client.flags.push("--bot".into());
        client
            .flags
            .extend(options.hide_bots.then(|| "--headless".into()));
    }
    client
}

/// The largest 4:3 window of which `count` fit on the screen, and how many go in a row.
fn tile(count: u32, screen: Vector2<u32>) -> (Vector2<u32>, u32) {
    let width_with = |columns: u32| {
        let across = (screen.x / columns).saturating_sub(DECORATION.x);
        let down = (screen.y / count.div_ceil(columns).max(1)).saturating_sub(DECORATION.y);
        across.min(down * 4 / 3).min(MAX_WIDTH)
    };
    let columns = (1..=count)
        .max_by_key(|columns| width_with(*columns))
        .unwrap_or(1);
    let width = width_with(columns).max(MIN_WIDTH);
    (Vector2::new(width, width * 3 / 4), columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(options: Options) -> Vec<String> {
        let plan = Plan::new(
            &options,
            Path::new("data/a.rgs"),
            Vector2::zeros(),
            Vector2::new(1000, 900),
        );
        std::iter::once(plan.server)
            .chain(plan.clients)
            .map(|instance| instance.flags.join(" "))
            .collect()
    }

    #[test]
    fn a_host_and_its_clients_are_tiled_on_loopback() {
        let lines = lines(Options {
            clients: 2,
            bots: 1,
            latency_ms: 150,
            loss_percent: 5,
            ..Options::default()
        });
        assert!(
            lines
                .iter()
                .all(|line| line.starts_with("--bind 127.0.0.1:0 --no-announce --exit-with-stdin"))
        );
        assert!(lines[0].contains(
            "host --override-scene data/a.rgs --title Host --window 480x360 --position=0,0"
        ));
        assert!(lines[1].contains(
            "--latency 150 --jitter 0 --loss 5 --title Client 1 --window 480x360 --position=488,0"
        ));
        assert!(
            lines[2].contains("--bot --title Client 2 (bot) --window 480x360 --position=0,400")
        );
    }

    #[test]
    fn a_server_and_hidden_bots_take_no_tile() {
        let lines = lines(Options {
            dedicated: true,
            clients: 3,
            bots: 2,
            hide_bots: true,
            ..Options::default()
        });
        let tiled: Vec<_> = lines
            .iter()
            .map(|line| line.contains("--position=0,0"))
            .collect();
        assert_eq!(tiled, [false, true, false, false]);
        assert!(lines[0].contains(" server ") && lines[3].ends_with("--bot --headless"));
    }

    #[test]
    fn windows_shrink_to_fit_the_screen() {
        let screen = Vector2::new(1366, 768);
        for count in 1..=17 {
            let (window, columns) = tile(count, screen);
            let used = (window + DECORATION)
                .component_mul(&Vector2::new(columns, count.div_ceil(columns)));
            assert!(
                used.x <= screen.x && used.y <= screen.y,
                "{count} windows take {used:?}"
            );
        }
    }
}
