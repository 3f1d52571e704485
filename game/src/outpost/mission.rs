//! A level's rules: objectives in order, waves of raiders, defeat and the next level. It runs on the server.

use super::{Interact, Raider, Soldier, nearest, those};
use fyrox_naia::prelude::*;

/// The rest of a wave waits until there are fewer.
const MOST_RAIDERS: usize = 12;
const BREAK_SECONDS: f32 = 5.0;

#[net_value]
#[derive(Default, Copy)]
pub enum Phase {
    /// The squad is about to be put at the last checkpoint.
    #[default]
    Regroup,
    Advance,
    Fight,
    Lost,
    Won,
}

/// A place to reach, and then to clear. It becomes the checkpoint. Raiders come in at its node's children.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a12")]
pub struct Objective {
    /// What the players are told.
    pub order: InheritableVariable<String>,
    /// How near a soldier must come, in metres.
    pub radius: InheritableVariable<f32>,
    /// With none, reaching it is enough.
    pub waves: InheritableVariable<u32>,
    /// In the first wave, for one player. Each later wave has one more, and each further player adds two.
    pub raiders: InheritableVariable<u32>,
}

#[net_script]
impl NetScript for Objective {}

/// Leads the squad through the level's objectives, in their order in the scene. The squad starts at its node.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a11")]
pub struct Mission {
    /// Spawned for each player who has none from the last level.
    pub soldier: Prefab,
    /// Spawned in turn.
    pub raiders: InheritableVariable<Vec<Option<fyrox::resource::model::ModelResource>>>,
    /// Played where a raider comes in.
    pub dust: Prefab,
    /// Played when an objective is done.
    pub fanfare: Prefab,
    /// A level's name or path.
    pub next_level: InheritableVariable<String>,
    /// Whether winning ends the game, so that the squad starts the next level afresh.
    pub is_last: InheritableVariable<bool>,
    /// What the squad is doing.
    #[net]
    pub phase: Phase,
    /// How many objectives are done.
    #[net]
    pub done: u32,
    /// Counts from 1 at each objective.
    #[net]
    pub wave: u32,
    /// Of this wave, with those that have yet to come in.
    #[net]
    pub raiders_left: u32,
    /// This wave's raiders that have yet to come in.
    #[net(next_host)]
    reserves: u32,
    /// When the next raider comes in, or the break ends.
    #[net(next_host)]
    clock: Timer,
}

#[net_script]
impl NetScript for Mission {
    fn on_player_joined(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        let has_soldier = |(id, _)| ctx.owner_of(id) == Some(player.id);
        if !ctx.all::<Soldier>().any(has_soldier) {
            let place = self.checkpoint(ctx) + rank(ctx.all::<Soldier>().count());
            ctx.spawn(&self.soldier, Spawn::at(place).owner(player.id))?;
        }
        Ok(())
    }

    fn tick(&mut self, ctx: &mut NetContext) -> GameResult {
        let is_beaten = those(ctx, Soldier::is_up).next().is_none();
        match self.phase {
            Phase::Regroup => self.regroup(ctx)?,
            Phase::Advance | Phase::Fight if is_beaten && ctx.single::<Soldier>().is_some() => {
                (self.phase, self.clock) = (Phase::Lost, ctx.timer(BREAK_SECONDS));
            }
            Phase::Advance | Phase::Fight => self.pursue(ctx)?,
            Phase::Lost if self.clock.finished(ctx) => self.phase = Phase::Regroup,
            Phase::Won if ctx.cooldown(&mut self.clock, BREAK_SECONDS) => {
                if *self.is_last {
                    ctx.modify_all(|soldier: &mut Soldier, _| soldier.enlist());
                }
                ctx.change_level(&self.next_level)?;
            }
            Phase::Lost | Phase::Won => {}
        }
        ctx.set_round_in_progress(self.phase == Phase::Fight && !is_beaten);
        Ok(())
    }

    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) {
        if controls.just("add_computer") {
            ctx.add_computer_player();
        }
        if ctx.is_spectator() {
            super::hud::trim_for_spectator(ctx);
        }
    }
}

impl Mission {
    /// The objective that is to be done next.
    pub fn objective<'a>(&self, ctx: &'a NetContext) -> Option<(NetId, &'a Objective)> {
        ctx.all().nth(self.done as usize)
    }

    /// Where that objective is.
    pub fn goal(ctx: &NetContext) -> Option<Vector3<f32>> {
        let (id, _) = ctx.single::<Self>()?.objective(ctx)?;
        Some(ctx.pose_of(id)?.position)
    }

    fn checkpoint(&self, ctx: &NetContext) -> Vector3<f32> {
        let last = ctx.all::<Objective>().take(self.done as usize).last();
        let pose = last.and_then(|(id, _)| ctx.pose_of(id));
        pose.unwrap_or(ctx.pose()).position
    }

    fn regroup(&mut self, ctx: &mut NetContext) -> GameResult {
        ctx.modify_all(|_: &mut Raider, ctx| {
            ctx.despawn();
        });
        let checkpoint = self.checkpoint(ctx);
        let squad: Vec<_> = ctx.all::<Soldier>().map(|(id, _)| id).collect();
        for (index, id) in squad.into_iter().enumerate() {
            let jeep = ctx.other(id).and_then(|soldier| soldier.carrier());
            ctx.send(jeep, Interact(id))?;
            ctx.modify(id, |soldier: &mut Soldier, ctx| {
                soldier.revive(checkpoint + rank(index), ctx);
            });
        }
        (self.phase, self.wave) = (Phase::Advance, 0);
        (self.reserves, self.raiders_left) = (0, 0);
        Ok(())
    }

    fn pursue(&mut self, ctx: &mut NetContext) -> GameResult {
        let Some((id, objective)) = self.objective(ctx) else {
            (self.phase, self.clock) = (Phase::Won, ctx.timer(BREAK_SECONDS));
            return Ok(());
        };
        let (radius, waves, raiders) = (*objective.radius, *objective.waves, *objective.raiders);
        let place = ctx.pose_of(id).unwrap_or_default().position;
        let soldier = nearest(those(ctx, Soldier::is_up), place, ctx);
        let is_reached = soldier.is_some_and(|(_, way)| way.norm() < radius);
        if self.phase == Phase::Advance && !is_reached {
            return Ok(());
        }
        self.phase = Phase::Fight;
        let alive = those(ctx, Raider::is_alive).count();
        self.raiders_left = alive as u32 + self.reserves;
        if self.reserves > 0 {
            if alive < MOST_RAIDERS && ctx.cooldown(&mut self.clock, 0.8) {
                self.send_raider(id, ctx)?;
            }
        } else if alive == 0 && self.wave < waves {
            let friends = ctx.players().count().saturating_sub(1) as u32;
            self.reserves = raiders + self.wave + 2 * friends;
            self.clock = ctx.timer(if self.wave > 0 { BREAK_SECONDS } else { 0.0 });
            self.wave += 1;
        } else if alive == 0 {
            (self.phase, self.wave) = (Phase::Advance, 0);
            self.done += 1;
            ctx.effect(&self.fanfare, place)?;
        }
        Ok(())
    }

    fn send_raider(&mut self, objective: NetId, ctx: &mut NetContext) -> GameResult {
        self.reserves -= 1;
        let node = ctx.other(objective).map(|it| it.node()).unwrap_or_default();
        let entries = ctx.graph().try_get_node(node)?.children().to_vec();
        let entry = entries.get(ctx.random_index(entries.len()));
        let entry = ctx.node_pose(entry.copied().unwrap_or(node));
        let turn = self.reserves as usize % self.raiders.len().max(1);
        ctx.spawn(self.raiders.get(turn).unwrap_or(&None), entry)?;
        Ok(ctx.effect(&self.dust, entry)?)
    }
}

/// From a checkpoint to the place of the soldier with this index, in metres.
fn rank(index: usize) -> Vector3<f32> {
    Vector3::new((index % 4) as f32 - 1.5, 0.0, (index / 4) as f32) * 1.5
}
