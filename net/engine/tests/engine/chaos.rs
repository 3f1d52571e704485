//! Seeded play in which everything happens at once. The tests run minutes of it, and the soak a day.

use crate::lab::*;
use fyrox_naia::{
    Authority, Conditions, OwnerLeaves, Prediction, Status, prelude::*, testkit::Kit,
};
use std::collections::BTreeMap;

const MOST_PEERS: usize = 4;
const MOST_BRICKS: usize = 6;

#[derive(Default, Debug, PartialEq)]
pub(crate) struct Tally {
    pub(crate) joins: u64,
    pub(crate) leaves: u64,
    pub(crate) migrations: u64,
    pub(crate) level_changes: u64,
    pub(crate) spawns: u64,
    pub(crate) handovers: u64,
    pub(crate) messages: u64,
}

pub(crate) struct Chaos {
    pub(crate) kit: Kit,
    pub(crate) tally: Tally,
    random: fastrand::Rng,
    conditions: Conditions,
    /// The counted calls that each object's owner has made.
    sent: BTreeMap<NetId, u32>,
}

impl Chaos {
    pub(crate) fn new(seed: u64, conditions: Conditions) -> Self {
        let brick = identity(|identity| {
            (
                *identity.authority,
                *identity.requestable,
                *identity.persistent,
            ) = (Authority::Owner, true, true);
            *identity.owner_leaves = OwnerLeaves::ReturnToServer;
        });
        let thing = identity(|identity| *identity.prediction = Prediction::Controller);
        let kit = lab()
            .edit("data/brick.rgs", brick)
            .edit("data/thing.rgs", thing)
            .host()
            .seed(seed)
            .conditions(conditions)
            .clients(2)
            .start();
        Self {
            kit,
            tally: Tally::default(),
            random: fastrand::Rng::with_seed(seed),
            conditions,
            sent: BTreeMap::new(),
        }
    }

    /// Plays for a while, lets the link go quiet, checks that all is well, then upsets the match.
    pub(crate) fn round(&mut self, seconds: u32) {
        for _ in 0..seconds * 4 {
            self.act();
            self.kit.run(0.25);
        }
        self.check();
        self.upset();
    }

    fn act(&mut self) {
        let (server, peer) = (
            self.kit.server().unwrap(),
            self.random.usize(..self.kit.len()),
        );
        let bricks = self.kit[server].objects("brick");
        let brick = self.random.choice(bricks.iter().copied());
        let player = self.kit[peer]
            .network
            .local_player()
            .filter(|_| self.kit[peer].status() == Status::Playing);
        match (self.random.u32(..100), brick) {
            (0..10, _) if bricks.len() < MOST_BRICKS => {
                spawn(
                    &mut self.kit,
                    "brick",
                    at(self.random.f32() * 20.0, 3.0, self.random.f32() * 20.0),
                );
                self.tally.spawns += 1;
            }
            (10..16, Some(brick)) => _ = self.kit[server].with(brick, |ctx| ctx.despawn()),
            (16..24, Some(brick)) => {
                self.kit[server].with(brick, |ctx| {
                    ctx.set_owner(player.filter(|_| self.random.bool()))
                });
                self.tally.handovers += 1;
            }
            (24..30, Some(brick)) if player.is_some() && self.kit[peer].has(brick) => {
                self.kit[peer].with(brick, |ctx| ctx.request_ownership())
            }
            (30..34, Some(brick)) => self.kit[server].with(brick, |ctx| {
                ctx.teleport(Vector3::new(0.0, 2.0, self.random.f32() * 20.0))
            }),
            (34..40, Some(brick)) => self.kit[server].with_script(brick, |probe: &mut Probe, _| {
                probe.text = self.random.u32(..).to_string()
            }),
            (40..60, _) => {
                let key = [KeyCode::KeyW, KeyCode::KeyS][self.random.usize(..2)];
                self.kit[peer].control(fyrox_naia::ControlEvent::Key(key, self.random.bool()));
            }
            (60..98, _) if player.is_some() => self.count(peer),
            (98, _) if self.kit.len() < MOST_PEERS => self.join(),
            (99, _) if peer != server && self.kit.len() > 2 => {
                self.kit[peer].leave();
                self.kit.remove(peer);
                self.tally.leaves += 1;
            }
            _ => {}
        }
    }

    fn join(&mut self) {
        let peer = self.kit.join_with(|_| {});
        self.kit[peer].set_clock_drift(if self.random.bool() { 200.0 } else { -200.0 });
        self.tally.joins += 1;
    }

    fn count(&mut self, peer: usize) {
        let peer = &mut self.kit[peer];
        if let Some(own) = peer
            .objects("thing")
            .into_iter()
            .find(|id| peer.owner(*id) == Some(peer.player()))
        {
            let sent = self.sent.entry(own).or_default();
            peer.with(own, |ctx| ctx.call_server(Count(*sent))).unwrap();
            *sent += 1;
            self.tally.messages += 1;
        }
    }

    fn check(&mut self) {
        self.set_link(Conditions::CLEAN.with_latency_ms(30));
        let kit = &mut self.kit;
        (0..kit.len()).for_each(|peer| kit[peer].control(fyrox_naia::ControlEvent::ReleaseAll));
        kit.run(6.0);
        part_bricks(kit);
        kit.assert_agree();
        assert!(
            kit.peers().all(|peer| peer.status() == Status::Playing),
            "a peer dropped out"
        );
        let server = &kit[kit.server().unwrap()];
        self.sent.retain(|id, _| server.has(*id));
        for (id, sent) in &self.sent {
            let probe = server.script::<Probe>(*id);
            assert_eq!(
                (*probe.number, probe.picked),
                (*sent as i32, *sent),
                "calls were lost, doubled or reordered"
            );
        }
        for peer in kit.peers() {
            let nodes = peer
                .scene()
                .graph
                .linear_iter()
                .filter(|node| node.name() == "Brick")
                .count();
            assert_eq!(nodes, server.objects("brick").len(), "a ghost");
            assert_eq!(peer.network.mistakes().collect::<Vec<_>>(), [""; 0]);
        }
        forget();
    }

    fn set_link(&mut self, conditions: Conditions) {
        (0..self.kit.len()).for_each(|peer| self.kit[peer].set_conditions(conditions));
    }

    /// Calls that are on their way when a level or a host goes have nowhere to arrive, so this
    /// comes right after a check.
    fn upset(&mut self) {
        let server = self.kit.server().unwrap();
        self.set_link(self.conditions);
        match self.random.u32(..3) {
            0 => {
                let level = ["lab", "annex"][self.random.usize(..2)];
                self.kit[server]
                    .with(None, |ctx| ctx.change_level(level))
                    .unwrap();
                self.kit.step();
                self.tally.level_changes += 1;
            }
            1 if self.kit.len() > 2 => {
                if self.random.bool() {
                    self.kit[server].leave();
                }
                self.kit.remove(server);
                self.tally.migrations += 1;
                let players = self.kit.len();
                self.kit
                    .run_until(60.0, "everyone follows the new host", |kit| {
                        kit.peers().all(|peer| {
                            peer.status() == Status::Playing
                                && peer.report().players.len() == players
                        })
                    });
            }
            _ if self.kit.len() < MOST_PEERS => self.join(),
            _ => {}
        }
    }
}

/// Two owners' bricks that overlap push each other along for ever, so those that still move are parted.
fn part_bricks(kit: &mut Kit) {
    let server = kit.server().unwrap();
    let bricks = kit[server].objects("brick");
    let before = Vec::from_iter(bricks.iter().map(|brick| kit[server].pose(*brick).position));
    kit.run(0.2);
    for ((brick, before), place) in bricks.into_iter().zip(before).zip(0u8..) {
        if (kit[server].pose(brick).position - before).norm() > 0.01 {
            let apart = Vector3::new(0.0, 0.5, -10.0 - 4.0 * f32::from(place));
            kit[server].with(brick, |ctx| ctx.teleport(apart));
        }
    }
}
