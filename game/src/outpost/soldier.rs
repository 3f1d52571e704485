//! A player's soldier. It is persistent, so its guns and points outlive a level.

use super::{
    Damage, Door, Figure, Gun, Interact, Jeep, Pickup, Points, Posture, SQUAD, bot::Bot, facing,
    nearest, those,
};
use fyrox_naia::prelude::*;
use serde::{Deserialize, Serialize};

pub const FULL_HEALTH: u32 = 100;
const DOWN_SECONDS: f32 = 10.0;
/// From a wound until it starts to heal.
const HEAL_SECONDS: f32 = 4.0;
/// How near a door or a jeep must be, in metres.
const REACH: f32 = 4.5;
/// From the eyes to where the camera looks from and shots start, in metres. +X is to the left.
const SHOULDER: Vector3<f32> = Vector3::new(-0.55, 0.2, 0.0);

/// What a player wants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SoldierInput {
    pub walk: Walk,
    pub shoot: bool,
    pub interact: bool,
    pub next_gun: bool,
}

/// Walks, shoots, picks up guns, opens doors, boards jeeps, and watches a friend while it is down.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a01")]
pub struct Soldier {
    /// A node with a `Gun` for each slot. The first never runs out.
    pub guns: InheritableVariable<Vec<Handle<Node>>>,
    /// The `Gun` that it holds as a jeep's gunner.
    pub jeep_gun: InheritableVariable<Handle<Node>>,
    /// Zero while it is down.
    #[net]
    pub health: u32,
    /// One for a kill, and two for a head shot.
    #[net]
    pub points: u32,
    /// The slot of the gun in its hands.
    #[net]
    pub slot: u32,
    /// The rounds in each slot. It has the guns that it has rounds for.
    #[net(owner)]
    pub rounds: Vec<u32>,
    /// When its gun can fire again.
    #[net(owner)]
    next_shot: Timer,
    /// When it next heals, or gets up.
    #[net(owner)]
    pub recovers: Timer,
    /// The friend whom its player watches while it is down.
    #[net(owner)]
    pub watching: NetRef,
    /// Whether that key was held in the last tick. A late input is stood in for by the last one, so
    /// the soldier acts on the press and not on the hold.
    #[net]
    was_interacting: bool,
    /// The same for the key of the next gun.
    #[net]
    was_switching: bool,
    #[net(local)]
    look: Look,
    #[net(local)]
    bot: Bot,
}

#[net_script]
impl NetScript for Soldier {
    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> SoldierInput {
        let (right, forward) = (-controls.value("steer"), controls.value("throttle"));
        let walk = self.look.walk(right, forward).jump(controls.held("jump"));
        let walk = walk.crouch(controls.held("crouch"));
        SoldierInput {
            walk: walk.run(controls.held("run")),
            shoot: controls.held("shoot"),
            interact: controls.held("interact"),
            next_gun: controls.held("next_gun"),
        }
    }

    fn bot(&mut self, ctx: &mut NetContext) -> SoldierInput {
        self.bot.play(&self.rounds, ctx)
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) {
        if self.rounds.is_empty() && ctx.is_server() {
            self.enlist();
        }
    }

    fn tick(&mut self, input: &SoldierInput, ctx: &mut NetContext) -> GameResult {
        let interacts = input.interact && !self.was_interacting;
        let switches = input.next_gun && !self.was_switching;
        (self.was_interacting, self.was_switching) = (input.interact, input.next_gun);
        if self.health == 0 {
            self.wait(switches, ctx);
            return Figure::pose(Posture::Down, None, ctx);
        }
        if self.health < FULL_HEALTH && ctx.cooldown(&mut self.recovers, 0.25) {
            self.health = FULL_HEALTH.min(self.health + 4);
        }
        if interacts && let Some((target, _)) = within_reach(ctx) {
            let soldier = ctx.id();
            ctx.predict(|ctx| ctx.send(target, Interact(soldier)))?;
        }
        if Jeep::is_driver(ctx) {
            return Figure::pose(Posture::Sit, None, ctx);
        }
        if ctx.carrier().is_none() {
            ctx.walk(&input.walk);
            if let Some(slot) = Pickup::take(&mut self.rounds, ctx)? {
                self.slot = slot;
            }
        }
        if switches {
            self.next_gun();
        }
        if let Some(aim) = input.walk.aim().filter(|_| input.shoot) {
            self.shoot(aim, ctx)?;
        }
        Figure::pose(Posture::on_foot(ctx), input.walk.aim(), ctx)
    }

    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) -> GameResult {
        let held = self.gun(ctx);
        for &gun in self.guns.iter().chain([&*self.jeep_gun]) {
            let node = ctx.graph().try_get_node_mut(gun)?;
            if node.visibility() != (gun == held) {
                node.set_visibility(gun == held);
            }
        }
        if ctx.is_local() {
            self.move_camera(controls, ctx);
        }
        Ok(())
    }

    #[on_message]
    fn damage(&mut self, damage: &Damage, ctx: &mut NetContext) -> GameResult {
        if self.health == 0 {
            return Ok(());
        }
        self.health = self.health.saturating_sub(damage.amount);
        self.recovers = ctx.timer(HEAL_SECONDS);
        Figure::flinch(damage, ctx);
        if self.health == 0 {
            self.recovers = ctx.timer(DOWN_SECONDS);
            ctx.send(ctx.carrier(), Interact(ctx.id()))?;
        }
        Ok(())
    }

    #[on_message]
    fn score(&mut self, &Points(points): &Points, _: &mut NetContext) {
        self.points += points;
    }
}

impl Soldier {
    pub fn is_up(&self) -> bool {
        self.health > 0
    }

    /// Starts it afresh, with the first gun alone.
    pub(super) fn enlist(&mut self) {
        (self.health, self.points, self.slot) = (FULL_HEALTH, 0, 0);
        self.rounds = vec![0; self.guns.len()];
    }

    /// On the server: stands it at a place, in full health.
    pub(super) fn revive(&mut self, at: Vector3<f32>, ctx: &mut NetContext) {
        (self.health, self.watching) = (FULL_HEALTH, NetRef::NONE);
        ctx.teleport(at);
        ctx.set_velocity(Vector3::zeros());
        if let Some(player) = ctx.owner() {
            ctx.set_viewpoint(player, None);
        }
    }

    /// The node of the gun in its hands; none for a driver.
    pub(super) fn gun(&self, ctx: &NetContext) -> Handle<Node> {
        if Jeep::is_driver(ctx) {
            Handle::NONE
        } else if ctx.carrier().is_some() {
            *self.jeep_gun
        } else {
            let gun = self.guns.get(self.slot as usize);
            gun.copied().unwrap_or_default()
        }
    }

    fn next_gun(&mut self) {
        let mut later = self.slot as usize + 1..self.rounds.len();
        self.slot = later.find(|slot| self.rounds[*slot] > 0).unwrap_or(0) as u32;
    }

    fn shoot(&mut self, aim: Vector3<f32>, ctx: &mut NetContext) -> GameResult {
        let node = self.gun(ctx);
        let gun = Gun::at(node, ctx)?;
        if !ctx.cooldown(&mut self.next_shot, *gun.seconds) {
            return Ok(());
        }
        gun.fire(node, sight(facing(aim), ctx), SQUAD, ctx)?;
        if ctx.carrier().is_none()
            && let Some(rounds @ 1..) = self.rounds.get_mut(self.slot as usize)
        {
            *rounds -= 1;
            if *rounds == 0 {
                self.next_gun();
            }
        }
        Ok(())
    }

    /// While it is down: watches a friend, and then gets up beside that friend. The server decides
    /// both, since only the server knows where everyone is.
    fn wait(&mut self, switches: bool, ctx: &mut NetContext) {
        let Some(player) = ctx.owner().filter(|_| ctx.is_server()) else {
            return;
        };
        let friends: Vec<_> = those(ctx, Self::is_up).collect();
        let watched = friends.iter().position(|id| self.watching == (*id).into());
        let index = watched.map_or(0, |index| (index + usize::from(switches)) % friends.len());
        let friend = friends.get(index).copied();
        self.watching = friend.map_or(NetRef::NONE, NetRef::from);
        ctx.set_viewpoint(player, friend);
        if self.recovers.finished(ctx)
            && let Some(beside) = friend.and_then(|id| ctx.pose_of(id))
        {
            self.revive(beside.position, ctx);
        }
    }

    fn move_camera(&mut self, controls: &Controls, ctx: &mut NetContext) {
        ctx.capture_cursor(true);
        let stick = Vector2::new(controls.value("look_aside"), -controls.value("look_up"));
        let radians = controls.mouse_motion() * 0.0025 + stick * 2.2 * ctx.dt();
        let sensitivity = if controls.held("zoom") { 0.4 } else { 1.0 };
        let mut eyes = ctx.look(&mut self.look, radians * sensitivity);
        if let Some(stance) = ctx.stance().filter(|_| ctx.is_bot()) {
            eyes = stance.eyes;
        }
        if let Some(friend) = self.watching.get(ctx).and_then(|id| ctx.pose_of(id)) {
            let above = friend.position + Vector3::y() * 2.2;
            ctx.place_camera(Pose::new(above, eyes.rotation), 4.0);
        } else if Jeep::is_driver(ctx) {
            eyes.position.y += 1.2;
            ctx.place_camera(eyes, 8.0);
        } else {
            ctx.place_camera(eyes * Pose::from(SHOULDER), 3.0);
        }
    }
}

/// Where a soldier's shots start. It is on the camera's axis, so the cross-hair is true at any range.
pub(super) fn sight(aim: UnitQuaternion<f32>, ctx: &NetContext) -> Pose {
    let mut eyes = ctx.pose().position;
    eyes.y = ctx.stance().map_or(eyes.y, |it| it.eyes.position.y);
    Pose::new(eyes, aim) * Pose::from(SHOULDER)
}

/// What a soldier would interact with, and what that would do.
pub(super) fn within_reach(ctx: &NetContext) -> Option<(NetId, &'static str)> {
    if let Some(jeep) = ctx.carrier() {
        return Some((jeep, "get out"));
    }
    let doors = those(ctx, |door: &Door| !door.open);
    let jeeps = those(ctx, |jeep: &Jeep| jeep.has_room(ctx));
    let (id, way) = nearest(doors.chain(jeeps), ctx.pose().position, ctx)?;
    let action = match ctx.get::<Jeep>(id) {
        None => "open",
        Some(jeep) if jeep.driver.get(ctx).is_none() => "drive",
        Some(_) => "man the gun",
    };
    (way.norm() < REACH).then_some((id, action))
}
