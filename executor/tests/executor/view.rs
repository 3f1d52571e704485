//! A `--report` file, read as plain JSON, as a user's own test would.

use serde_json::Value;
use std::ops::Deref;

#[derive(Debug)]
pub(crate) struct View(Value);

impl View {
    pub(crate) fn parse(json: &str) -> Self {
        Self(serde_json::from_str(json).unwrap())
    }

    fn list(&self, key: &str) -> impl Iterator<Item = &Value> {
        self[key].as_array().unwrap().iter()
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        let mut names: Vec<_> = self
            .list("players")
            .map(|it| it["name"].as_str().unwrap())
            .collect();
        names.sort_unstable();
        names
    }

    pub(crate) fn player(&self, name: &str) -> &Value {
        let player = self.list("players").find(|player| player["name"] == name);
        &player.unwrap_or_else(|| panic!("no {name} in {self:#?}"))["id"]
    }

    pub(crate) fn tank(&self, name: &str) -> &Value {
        let owner = self.player(name);
        let tank = self
            .list("objects")
            .find(|it| it["prefab"] == "tank" && it["owner"] == *owner);
        tank.unwrap_or_else(|| panic!("no tank of {name} in {self:#?}"))
    }

    /// How far apart the two views have a player's tank, in metres.
    pub(crate) fn distance(&self, other: &Self, name: &str) -> f64 {
        let coordinate = |view: &Self, axis| view.tank(name)["position"][axis].as_f64().unwrap();
        let squares =
            (0..3usize).map(|axis| (coordinate(self, axis) - coordinate(other, axis)).powi(2));
        squares.sum::<f64>().sqrt()
    }

    /// A player's points in Tanks.
    pub(crate) fn points(&self, name: &str) -> u32 {
        let entry = format!("PlayerId({}), points: ", self.player(name));
        let mut scores = self
            .list("objects")
            .filter_map(|it| it["fields"]["Battle.scores"].as_str());
        let (_, rest) = scores
            .find_map(|scores| scores.split_once(&entry))
            .unwrap_or_else(|| panic!("no score of {name} in {self:#?}"));
        rest.split(' ').next().unwrap().parse().unwrap()
    }

    pub(crate) fn tick(&self) -> u64 {
        self["tick"].as_u64().unwrap()
    }

    pub(crate) fn stat(&self, name: &str) -> f64 {
        self["stats"][name]
            .as_f64()
            .unwrap_or_else(|| panic!("no {name} in {}", self["stats"]))
    }
}

impl Deref for View {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.0
    }
}
