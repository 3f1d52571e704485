//! Turns the panel's options into one command line for each instance of the game.

use crate::options::Options;
use fyrox::core::algebra::Vector2;
use fyrox_naia::live;
use std::path::Path;

/// A window is as wide as the screen allows, within these pixels.
const MAX_WIDTH: u32 = 480;
const MIN_WIDTH: u32 = 160;
/// Pixels left around each window for its frame and title bar.
const DECORATION: Vector2<u32> = Vector2::new(8, 40);
/// Longer than a game's own, since all instances compile their shaders at once, on one machine.
const TIMEOUT_SECONDS: &str = "60";

/// Where Start records, from the project's folder. The game's menu lists that folder.
pub(crate) const RECORDING: &str = "recordings/editor.rec";
const MOST_SPECTATORS: u32 = 16;

/// What can be added to a running match.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Guest {
    Client,
    Bot,
    Spectator,
}

/// A part of the screen, in pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Area {
    pub(crate) origin: Vector2<i32>,
    pub(crate) size: Vector2<u32>,
}

impl Area {
    /// The largest part of it that is to one side of `other`; all of it, if that has no room for a window.
    pub(crate) fn beside(self, other: Self) -> Self {
        let strip = |(axis, is_after): (usize, bool)| {
            let (start, end) = (
                self.origin[axis],
                self.origin[axis] + self.size[axis] as i32,
            );
            let (start, end) = match is_after {
                true => (start.max(other.origin[axis] + other.size[axis] as i32), end),
                false => (start, end.min(other.origin[axis])),
            };
            let mut strip = self;
            (strip.origin[axis], strip.size[axis]) = (start, (end - start).max(0) as u32);
            strip
        };
        let strips = [(0, false), (0, true), (1, false), (1, true)].map(strip);
        let roomy = strips
            .into_iter()
            .filter(|it| it.size.min() >= MIN_WIDTH + DECORATION.max());
        roomy.max_by_key(|it| it.size.x * it.size.y).unwrap_or(self)
    }
}

/// Hands out places for windows, row by row.
#[derive(Clone, Debug)]
pub(crate) struct Tiles {
    area: Area,
    window: Vector2<u32>,
    columns: u32,
    used: u32,
}

impl Tiles {
    fn new(count: u32, area: Area) -> Self {
        let (window, columns) = tile(count, area.size);
        Self {
            area,
            window,
            columns,
            used: 0,
        }
    }

    /// Once the area is full, windows cover the first ones. Only the first has sound.
    fn place(&mut self, instance: &mut Instance) {
        if !instance.has_window() {
            return;
        }
        let step = self.window + DECORATION;
        let fitting = self
            .area
            .size
            .component_div(&step)
            .sup(&Vector2::new(self.columns, 1));
        let cell = Vector2::new(self.used % fitting.x, self.used / fitting.x % fitting.y);
        let position = self.area.origin + cell.component_mul(&step).cast::<i32>();
        instance.set("--title", instance.label.clone());
        instance.set("--window", format!("{}x{}", self.window.x, self.window.y));
        // A screen to the left of the main one has a negative origin, which would read as a flag.
        (instance.flags).push(format!("--position={},{}", position.x, position.y));
        instance.set("--quality", "low");
        if self.used > 0 {
            instance.set("--volume", 0);
        }
        self.used += 1;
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
            live::FLAG,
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
    /// The server, or what plays a recording.
    pub(crate) first: Instance,
    /// These still lack `client ADDR`, since the server picks its port.
    pub(crate) clients: Vec<Instance>,
}

impl Plan {
    /// Also returns what plans the instances that are added later.
    pub(crate) fn new(options: &Options, level: &Path, area: Area) -> (Self, Guests) {
        let role = if options.dedicated { "Server" } else { "Host" };
        let mut server = Instance::new(role.to_owned());
        server.set("--spectators", MOST_SPECTATORS);
        server.flags.push("--spectators-see-all".into());
        if options.record {
            server.set("--record", RECORDING);
        }
        server.flags.push(role.to_lowercase());
        server.set(
            "--override-scene",
            level.to_string_lossy().replace('\\', "/"),
        );
        let bots = options.bots.min(options.clients);
        let hidden = u32::from(options.dedicated) + if options.hide_bots { bots } else { 0 };
        let mut guests = Guests {
            tiles: Tiles::new(1 + options.clients - hidden, area),
            count: 0,
        };
        guests.tiles.place(&mut server);
        let kind = |index| {
            if index + bots < options.clients {
                Guest::Client
            } else {
                Guest::Bot
            }
        };
        let clients = (0..options.clients)
            .map(|index| guests.next(options, kind(index)))
            .collect();
        (
            Self {
                first: server,
                clients,
            },
            guests,
        )
    }

    /// Plays what Start last recorded.
    pub(crate) fn watch(area: Area) -> Self {
        let mut first = Instance::new("Recording".to_owned());
        first.set("watch", RECORDING);
        let mut tiles = Tiles::new(1, area);
        tiles.window = tiles.window.sup(&(area.size * 3 / 4));
        tiles.place(&mut first);
        Self {
            first,
            clients: Vec::new(),
        }
    }
}

/// Numbers the clients of one match, and places their windows.
pub(crate) struct Guests {
    tiles: Tiles,
    count: u32,
}

impl Guests {
    pub(crate) fn next(&mut self, options: &Options, kind: Guest) -> Instance {
        self.count += 1;
        let (suffix, flag) = match kind {
            Guest::Client => ("", None),
            Guest::Bot => (" (bot)", Some("--bot")),
            Guest::Spectator => (" (spectator)", Some("--spectate")),
        };
        let mut client = Instance::new(format!("Client {}{suffix}", self.count));
        client.set("--latency", options.latency_ms);
        client.set("--jitter", options.jitter_ms);
        client.set("--loss", options.loss_percent);
        let hidden = (kind == Guest::Bot && options.hide_bots).then_some("--headless");
        client
            .flags
            .extend(flag.into_iter().chain(hidden).map(String::from));
        self.tiles.place(&mut client);
        client
    }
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

    fn area(x: i32, y: i32, width: u32, height: u32) -> Area {
        Area {
            origin: Vector2::new(x, y),
            size: Vector2::new(width, height),
        }
    }

    #[test]
    fn windows_keep_clear_of_the_panel_where_there_is_room() {
        let screen = area(-1920, 0, 1920, 1080);
        assert_eq!(
            screen.beside(area(-340, 30, 340, 1050)),
            area(-1920, 0, 1580, 1080)
        );
        assert_eq!(
            screen.beside(area(-1900, 800, 1800, 280)),
            area(-1920, 0, 1920, 800)
        );
        assert_eq!(screen.beside(area(100, 0, 340, 900)), screen);
        assert_eq!(screen.beside(area(-1900, 20, 1800, 1000)), screen);
    }

    fn lines(options: Options) -> Vec<String> {
        let (plan, _) = Plan::new(&options, Path::new("data/a.rgs"), area(0, 0, 1000, 900));
        std::iter::once(plan.first)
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
