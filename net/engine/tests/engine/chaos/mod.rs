//! Seeded play of the lab's game, in a storm. The tests run minutes of it, and the soak hours.

mod storm;

pub(crate) use storm::Storm;

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::{
    Authority, Conditions, ControlEvent, OwnerLeaves, Prediction, prelude::*, testkit::Peer,
};

const MOST_BRICKS: usize = 6;
/// A round trip of a second needs the default timeout. A shorter one lets more happen.
pub(crate) const DREADFUL: (Conditions, f32) = (
    Conditions::CLEAN
        .with_latency_ms(1000)
        .with_loss_percent(25.0)
        .with_duplication_percent(25.0),
    10.0,
);
pub(crate) const BAD: (Conditions, f32) = (fyrox_naia::testkit::BAD_LINK, 3.0);

/// A peer's name and scene. Calls between two of these are lost only if one of them ends.
type End = (String, Handle<Scene>);

struct Call {
    number: u32,
    object: NetId,
    from: End,
    to: End,
}

pub(crate) struct Chaos {
    pub(crate) storm: Storm,
    pub(crate) spawns: u64,
    pub(crate) handovers: u64,
    pub(crate) messages: u64,
    /// Since the last check.
    calls: Vec<Call>,
}

fn end(peer: &Peer) -> End {
    (peer.network.settings.name.clone(), peer.network.scene())
}

impl Chaos {
    /// The link comes with its timeout, in seconds.
    pub(crate) fn new(seed: u64, (conditions, timeout): (Conditions, f32)) -> Self {
        let brick = identity(|identity| {
            *identity.authority = Authority::Owner;
            *identity.owner_leaves = OwnerLeaves::ReturnToServer;
            (*identity.requestable, *identity.persistent) = (true, true);
        });
        let thing = identity(|identity| *identity.prediction = Prediction::Controller);
        let builder = lab()
            .edit("data/brick.rgs", brick)
            .edit("data/thing.rgs", thing);
        Self {
            storm: Storm::new(builder, &["lab", "annex"], seed, conditions, timeout),
            spawns: 0,
            handovers: 0,
            messages: 0,
            calls: Vec::new(),
        }
    }

    /// Plays for a while, then checks that all is well.
    pub(crate) fn round(&mut self, seconds: u32) {
        for _ in 0..seconds * 4 {
            self.act();
            self.storm.rage(0.25);
        }
        self.storm.abate();
        let kit = &mut self.storm.kit;
        (0..kit.len()).for_each(|peer| kit[peer].control(ControlEvent::ReleaseAll));
        kit.run(4.0);
        kit.assert_agree();
        self.check_calls();
        self.storm.check_and_resume();
    }

    fn act(&mut self) {
        let peer = self.storm.random.usize(..self.storm.kit.len());
        let Some(server) = self.storm.kit.server().filter(|_| self.storm.can_act(peer)) else {
            return;
        };
        let Storm { kit, random, .. } = &mut self.storm;
        let (bricks, player) = (kit[server].objects("brick"), kit[peer].player());
        match (random.u32(..100), random.choice(bricks.iter().copied())) {
            (0..10, _) if bricks.len() < MOST_BRICKS => {
                spawn(
                    kit,
                    "brick",
                    at(random.f32() * 20.0, 3.0, random.f32() * 20.0),
                );
                self.spawns += 1;
            }
            (10..16, Some(brick)) => _ = kit[server].with(brick, |ctx| ctx.despawn()),
            (16..24, Some(brick)) => {
                let owner = random.bool().then_some(player);
                kit[server].with(brick, |ctx| ctx.set_owner(owner));
                self.handovers += 1;
            }
            (24..30, Some(brick)) if kit[peer].has(brick) => {
                kit[peer].with(brick, |ctx| ctx.request_ownership());
            }
            (30..34, Some(brick)) => {
                let place = Vector3::new(0.0, 2.0, random.f32() * 20.0);
                kit[server].with(brick, |ctx| ctx.teleport(place));
            }
            (34..40, Some(brick)) => kit[server].with_script(brick, |probe: &mut Probe, _| {
                probe.text = random.u32(..).to_string();
            }),
            (40..60, _) => {
                let key = [KeyCode::KeyW, KeyCode::KeyS][random.usize(..2)];
                kit[peer].control(ControlEvent::Key(key, random.bool()));
            }
            (60.., _) => self.call(peer, server),
            _ => {}
        }
    }

    fn call(&mut self, peer: usize, server: usize) {
        let to = end(&self.storm.kit[server]);
        let peer = &mut self.storm.kit[peer];
        let mut things = peer.objects("thing").into_iter();
        let Some(object) = things.find(|id| peer.owner(*id) == Some(peer.player())) else {
            return;
        };
        self.messages += 1;
        let (number, from) = (self.messages as u32, end(peer));
        peer.with(object, |ctx| ctx.call_server(ToServer(number)))
            .unwrap();
        self.calls.push(Call {
            number,
            object,
            from,
            to,
        });
    }

    /// No call is ever doubled or out of order, and none is lost while both of its ends last.
    fn check_calls(&mut self) {
        let kit = &self.storm.kit;
        let server = &kit[kit.server().unwrap()];
        for peer in kit.peers() {
            let sender = format!(" from Some({})", peer.player());
            let is_intact = |call: &&Call| call.from == end(peer) && call.to == end(server);
            for object in server.objects("thing") {
                let lines = heard(server, object, "rpc server ");
                let number = |line: &String| {
                    let number = line.strip_prefix("rpc server ")?.strip_suffix(&sender)?;
                    number.parse::<u32>().ok()
                };
                let arrived: Vec<_> = lines.iter().filter_map(number).collect();
                assert!(
                    arrived.is_sorted_by(|a, b| a < b),
                    "calls came as {arrived:?}"
                );
                for call in self.calls.iter().filter(is_intact) {
                    let (number, name) = (call.number, &call.from.0);
                    let lost = call.object == object && !arrived.contains(&number);
                    assert!(!lost, "call {number} of {name} is not among {arrived:?}");
                }
            }
        }
        self.calls.clear();
        forget();
    }
}
