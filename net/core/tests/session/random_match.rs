//! Everything at once, at random: whenever the world goes quiet, each client has exactly what it may see.

use crate::rig::*;
use crate::slots::mutate;
use fyrox_naia_core::session::*;
use fyrox_naia_core::socket::Conditions;
use fyrox_naia_core::state::*;
use fyrox_naia_core::{NetId, PlayerId, Tick};
use std::collections::BTreeMap;

const PLAYERS: u32 = 3;
const SECRET_LANE: usize = 2;
const SECRET_SLOT: usize = 1;

#[derive(Clone, Debug, PartialEq)]
struct Object {
    info: ObjectInfo,
    lanes: Vec<i32>,
    slots: Vec<Value>,
}

type Objects = BTreeMap<NetId, Object>;

struct Game {
    random: fastrand::Rng,
    layout: LayoutId,
    objects: Objects,
    next_id: u32,
}

impl Game {
    fn player(&mut self) -> Option<PlayerId> {
        Some(PlayerId(self.random.u32(..2 * PLAYERS))).filter(|player| player.0 < PLAYERS)
    }

    fn point(&mut self) -> [f32; 3] {
        [(); 3].map(|()| self.random.f32() * 100.0 - 50.0)
    }

    fn act(&mut self, server: &mut Server) {
        let (player, other, point) = (self.player(), self.player(), self.point());
        let random = &mut self.random;
        let info = ObjectInfo {
            owner: player,
            controller: other,
            header: vec![random.u8(..)],
        };
        if self.objects.len() < 5 || (self.objects.len() < 40 && random.u8(..12) == 0) {
            let interests = [
                Interest::Everyone,
                Interest::OwnerOnly,
                Interest::Listed,
                Interest::Radius(20.0),
                Interest::Radius(70.0),
            ];
            let object = Object {
                info,
                lanes: vec![1; 3],
                slots: vec![Value::Int(0); 3],
            };
            let id = NetId(self.next_id);
            self.next_id += random.u32(1..3);
            server
                .spawn(
                    id,
                    self.layout,
                    object.info.clone(),
                    interests[random.usize(..5)],
                    &object.lanes,
                    object.slots.clone(),
                )
                .unwrap();
            self.objects.insert(id, object);
            return;
        }
        let index = random.usize(..self.objects.len());
        let (&id, object) = self.objects.iter_mut().nth(index).unwrap();
        match (random.u8(..20), player) {
            (0, _) => {
                server.despawn(id);
                self.objects.remove(&id);
            }
            (1 | 2, _) => {
                server.set_info(id, info.clone());
                object.info = info;
            }
            (3 | 4, _) => server.set_position(id, point),
            (5, Some(player)) => server.set_viewpoint(player, other.map(|_| point)),
            (6 | 7, Some(player)) => server.set_visible(id, player, random.bool()),
            (8, Some(player)) if server.stats(player).is_some() => server
                .send(player, message(Some(id), random.bool(), &[1]))
                .unwrap(),
            (9..13, _) => {
                let slot = random.usize(..3);
                mutate(&mut object.slots[slot], random, 0);
                server
                    .set_slot(id, slot, object.slots[slot].clone())
                    .unwrap();
            }
            _ => {
                object.lanes[random.usize(..3)] += random.i32(-1..=1);
                server.set_lanes(id, &object.lanes);
            }
        }
    }

    fn as_seen_by(&self, player: PlayerId, server: &Server) -> Objects {
        let mut objects = self.objects.clone();
        objects.retain(|&id, _| server.sees(player, id));
        for object in objects
            .values_mut()
            .filter(|object| ![object.info.owner, object.info.controller].contains(&Some(player)))
        {
            object.lanes[SECRET_LANE] = 0;
            object.slots[SECRET_SLOT] = Value::Unit;
        }
        objects
    }
}

fn replay(player: &Player) -> Objects {
    let mut objects = Objects::new();
    for event in player.events.iter().cloned() {
        match event {
            ClientEvent::Spawn {
                id,
                info,
                lanes,
                slots,
                ..
            } => assert!(objects.insert(id, Object { info, lanes, slots }).is_none()),
            ClientEvent::Despawn { id, .. } => assert!(objects.remove(&id).is_some()),
            ClientEvent::Info { id, info, .. } => objects.get_mut(&id).unwrap().info = info,
            ClientEvent::Slot {
                id, index, value, ..
            } => objects.get_mut(&id).unwrap().slots[index] = value,
            ClientEvent::Message { message, .. } => {
                assert!(objects.contains_key(&message.object.unwrap()))
            }
            ClientEvent::Connected { .. } => {}
            ClientEvent::Disconnected { reason } => panic!("{reason}"),
        }
    }
    for (&id, object) in &mut objects {
        let track = player.client.track(id).unwrap();
        assert!(
            track.at_rest_since().is_some(),
            "object {id} is not known to rest"
        );
        object.lanes = track.newest().1.to_vec();
    }
    objects
}

/// Checks, frame by frame, that each client's newest lanes are what the server had at that tick.
fn step(rig: &mut Rig, game: &mut Game, history: &mut BTreeMap<Tick, Objects>, actions: u8) {
    rig.step(|server, tick| {
        (0..actions).for_each(|_| game.act(server));
        let lanes_only = |(&id, object): (&NetId, &Object)| {
            (
                id,
                Object {
                    slots: Vec::new(),
                    lanes: object.lanes.clone(),
                    info: ObjectInfo::default(),
                },
            )
        };
        history.insert(tick, game.objects.iter().map(lanes_only).collect());
    });
    for (player, id) in rig
        .players
        .iter()
        .flat_map(|player| game.objects.keys().map(move |id| (player, *id)))
    {
        if let Some((tick, lanes)) = player.client.track(id).map(Track::newest) {
            assert_eq!(
                lanes[..SECRET_LANE],
                history[&tick][&id].lanes[..SECRET_LANE],
                "object {id} at tick {tick}"
            );
        }
    }
}

fn play(conditions: Conditions, budget_bytes_per_s: u32) {
    let mut rig = Rig::new(ServerConfig {
        budget_bytes_per_s,
        ..ServerConfig::default()
    });
    let lane = |kind, owner_only| Lane { kind, owner_only };
    let slot = |delivery, owner_only| Slot {
        delivery,
        owner_only,
    };
    let layout = rig.server.add_layout(Layout {
        body: None,
        lanes: vec![
            lane(LaneKind::Smooth, false),
            lane(LaneKind::Discrete, false),
            lane(LaneKind::Smooth, true),
        ],
        slots: vec![
            slot(Delivery::Unreliable, false),
            slot(Delivery::Unreliable, true),
            slot(Delivery::ReliableDelta, false),
        ],
    });
    let mut game = Game {
        random: fastrand::Rng::with_seed(conditions.seed),
        layout,
        objects: Objects::new(),
        next_id: 0,
    };
    let mut history = BTreeMap::new();
    for round in 0..5 {
        if round < PLAYERS {
            rig.connect(
                PlayerId(round),
                conditions.with_seed(conditions.seed * 10 + u64::from(round)),
            );
            rig.players[round as usize].sends_input = round > 0;
        }
        (0..300).for_each(|_| step(&mut rig, &mut game, &mut history, 6));
        (0..1200).for_each(|_| step(&mut rig, &mut game, &mut history, 0));
        for player in &rig.players {
            assert_eq!(
                replay(player),
                game.as_seen_by(player.id, &rig.server),
                "player {}",
                player.id
            );
        }
    }
}

#[test]
fn clients_agree_with_the_server() {
    on_every_link(|conditions| play(conditions, 1 << 20));
}

#[test]
fn clients_agree_on_a_short_budget() {
    on_every_link(|conditions| play(conditions, 8_000));
}

#[test]
fn clients_agree_at_a_second_of_round_trip_and_a_quarter_lost() {
    for seed in 0..3 {
        play(
            link(1000, 100, 25.0)
                .with_duplication_percent(25.0)
                .with_seed(seed),
            1 << 20,
        );
    }
}
