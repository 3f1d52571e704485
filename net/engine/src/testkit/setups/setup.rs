//! The settings that a scenario is played under, and their text form.

use crate::api::{Authority, Delivery, Prediction, Smoothing};
use std::{fmt, str::FromStr};

/// The machine that the scenario's player is at, once all migrations are over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Machine {
    /// The only one.
    Alone,
    /// A host.
    Host,
    /// A client of a host.
    ClientOfHost,
    /// A client of a dedicated server.
    ClientOfServer,
}

/// How the subject gets into the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The server spawns it.
    Spawned,
    /// It is placed under the level's root.
    Placed,
    /// It is placed under a group that is moved, turned and scaled, with the same pose and size in
    /// the world.
    InGroup,
}

/// What befalls the match at one of the scenario's rests, which the seed picks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum History {
    /// Nothing.
    FromStart,
    /// The second player joins only then.
    JoinedLate,
    /// A client loses its connection, and comes back.
    Rejoined,
    /// The subject leaves the second player's interest, and returns.
    BackInInterest,
    /// The level is loaded again, and the subject outlives that.
    LevelChange,
    /// The host quits or dies.
    OneMigration,
    /// So does the next.
    TwoMigrations,
}

/// The link of each client.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// No delay and no loss.
    Clean,
    /// [`BAD_LINK`](crate::testkit::BAD_LINK).
    Bad,
    /// 256 kbit/s each way, behind a router's queue.
    Slow,
}

/// One combination of settings. It prints as, and is parsed from, words such as
/// `machine=host link=bad seed=7`. A setting that is left out has its first value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Setup {
    /// Where the player is. Unless that is alone, a second player looks on from a client.
    pub machine: Machine,
    /// The subject's prediction.
    pub prediction: Prediction,
    /// The subject's authority.
    pub authority: Authority,
    /// The delivery of all that the subject observes.
    pub delivery: Delivery,
    /// The smoothing of the subject's transforms and bodies.
    pub smoothing: Smoothing,
    /// How the subject gets into the level.
    pub origin: Origin,
    /// What befalls the match.
    pub history: History,
    /// The link of each client.
    pub link: Link,
    /// Frames per second, on every peer.
    pub frame_rate: u32,
    /// Which of the scenario's prefabs the subject is, from zero.
    pub prefab: usize,
    /// Seeds the network, the scripts' random numbers and the details of the history.
    pub seed: u64,
}

/// The index of a value for each setting, the prefab last.
pub(super) type Choices = [usize; SETTINGS];
pub(super) const SETTINGS: usize = WORDS.len() + 1;

/// Declares each setting once: its field, its word, and each value with its word.
macro_rules! settings {
    ($($field:ident $name:literal: $($word:literal => $value:expr),+;)+) => {
        const WORDS: &[(&str, &[&str])] = &[$(($name, &[$($word),+])),+];

        impl Setup {
            pub(super) fn from_choices(choices: Choices, seed: u64) -> Self {
                let [$($field,)+ prefab] = choices;
                Self { $($field: [$($value),+][$field],)+ prefab, seed }
            }

            pub(super) fn choices(&self) -> Choices {
                [$(index_of(&[$($value),+], &self.$field),)+ self.prefab]
            }
        }
    };
}

settings! {
    machine "machine":
        "alone" => Machine::Alone,
        "host" => Machine::Host,
        "client-of-host" => Machine::ClientOfHost,
        "client-of-server" => Machine::ClientOfServer;
    prediction "prediction":
        "off" => Prediction::Off,
        "controller" => Prediction::Controller,
        "everyone" => Prediction::Everyone,
        "nearby" => Prediction::Nearby;
    authority "authority": "server" => Authority::Server, "owner" => Authority::Owner;
    delivery "delivery":
        "delta" => Delivery::ReliableDeltaCompressed,
        "reliable" => Delivery::Reliable,
        "unreliable" => Delivery::Unreliable;
    smoothing "smoothing":
        "interpolate" => Smoothing::Interpolate,
        "extrapolate" => Smoothing::Extrapolate;
    origin "origin":
        "spawned" => Origin::Spawned,
        "placed" => Origin::Placed,
        "in-group" => Origin::InGroup;
    history "history":
        "from-start" => History::FromStart,
        "joined-late" => History::JoinedLate,
        "rejoined" => History::Rejoined,
        "back-in-interest" => History::BackInInterest,
        "level-change" => History::LevelChange,
        "one-migration" => History::OneMigration,
        "two-migrations" => History::TwoMigrations;
    link "link": "clean" => Link::Clean, "bad" => Link::Bad, "slow" => Link::Slow;
    frame_rate "fps": "60" => 60, "30" => 30, "144" => 144;
}

fn index_of<T: PartialEq>(values: &[T], value: &T) -> usize {
    values.iter().position(|known| known == value).unwrap_or(0)
}

impl Setup {
    /// Every set-up that can be played, with seed zero. The first is the plainest play alone.
    pub(super) fn all(prefabs: usize) -> Vec<Self> {
        let mut all = vec![[0; SETTINGS]];
        for setting in 0..SETTINGS {
            let values = WORDS.get(setting).map_or(prefabs, |(_, words)| words.len());
            let vary = |mut choices: Choices| {
                (0..values).map(move |value| {
                    choices[setting] = value;
                    choices
                })
            };
            all = all.into_iter().flat_map(vary).collect();
        }
        let setups = all
            .into_iter()
            .map(|choices| Self::from_choices(choices, 0));
        setups.filter(Self::can_be_played).collect()
    }

    pub(super) fn can_be_played(&self) -> bool {
        match self.machine {
            Machine::Alone => {
                self.link == Link::Clean
                    && matches!(self.history, History::FromStart | History::LevelChange)
            }
            Machine::ClientOfServer => self.migrations() == 0,
            Machine::Host | Machine::ClientOfHost => true,
        }
    }

    pub(super) fn migrations(&self) -> usize {
        match self.history {
            History::OneMigration => 1,
            History::TwoMigrations => 2,
            _ => 0,
        }
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((name, words), choice) in WORDS.iter().zip(self.choices()) {
            write!(f, "{name}={} ", words[choice])?;
        }
        write!(f, "prefab={} seed={}", self.prefab, self.seed)
    }
}

impl FromStr for Setup {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (mut choices, mut seed) = ([0; SETTINGS], 1);
        for word in text.split_whitespace() {
            let (name, value) = word.split_once('=').unwrap_or((word, ""));
            let setting = WORDS.iter().position(|(known, _)| *known == name);
            match (name, setting) {
                ("seed", _) => seed = whole_number(name, value)?,
                ("prefab", _) => choices[SETTINGS - 1] = whole_number(name, value)?,
                (_, Some(setting)) => {
                    let words = WORDS[setting].1;
                    let Some(choice) = words.iter().position(|known| *known == value) else {
                        let words = words.join(", ");
                        return Err(format!("`{name}` is one of {words}, not `{value}`"));
                    };
                    choices[setting] = choice;
                }
                (_, None) => {
                    let names = Vec::from_iter(WORDS.iter().map(|(name, _)| *name)).join(", ");
                    return Err(format!("`{name}` is not one of {names}, prefab, seed"));
                }
            }
        }
        let setup = Self::from_choices(choices, seed);
        if !setup.can_be_played() {
            return Err(format!(
                "`{setup}` cannot be played: play alone has no link and no other player, and a \
                 dedicated server is never replaced"
            ));
        }
        Ok(setup)
    }
}

pub(super) fn whole_number<T: FromStr>(name: &str, value: &str) -> Result<T, String> {
    value
        .parse()
        .map_err(|_| format!("`{name}` is a whole number, not `{value}`"))
}
