//! Keeps the match's objects as a feed's world has them, with the callbacks that a client would get.

use super::{fit::Fit, origins::Origins, placing::place};
use crate::{
    api::{Interest, NetId, PlayerId},
    feed::stored,
    protocol::Down,
    script::{Notice, Scripts, Situation},
    sim::{
        Sim, Stage, authority, carrying,
        lifecycle::{self, Start},
        picture,
    },
};
use fyrox::fxhash::FxHashMap;
use fyrox_naia_core::{
    Tick,
    feed::{Call, Entry, Event, FeedError, Frame, Placed, World},
};
use std::{collections::BTreeSet, rc::Rc};

type Moves = Vec<(NetId, Vec<i32>)>;

pub(super) struct Showing {
    scripts: Scripts,
    origins: Origins,
    /// By kind.
    fits: FxHashMap<(u32, Option<Placed>), Option<Rc<Fit>>>,
    /// The next frame's tick and the lanes of the objects that it moves, once they are worked out.
    ahead: Option<(u32, Moves)>,
}

impl Showing {
    pub(super) fn new(scripts: Scripts) -> Self {
        Self {
            scripts,
            origins: Origins::default(),
            fits: FxHashMap::default(),
            ahead: None,
        }
    }

    /// Ends every object.
    pub(super) fn clear(&self, stage: &mut Stage) {
        for id in stage.sim.objects.find_all(|_| true) {
            self.remove(stage, id);
        }
    }

    /// Ends every object, and brings the world's to life, as they are for `player`.
    pub(super) fn rebuild(&mut self, stage: &mut Stage, world: &World, player: PlayerId) {
        self.clear(stage);
        (self.fits, self.ahead) = Default::default();
        self.origins = Origins::new(&stage.sim.level, world);
        let sim = &mut *stage.sim;
        if let Some(setting) = world.setting() {
            sim.begin_match(setting.tick_rate, setting.seed);
        }
        // The last player's scripts have filled it in.
        if let (Some(hud), Some(file)) = (&mut stage.hud, &*sim.level.manager().hud)
            && sim.local.player() != Some(player)
        {
            let size = hud.screen_size();
            **hud = file.data_ref().clone();
            hud.set_screen_size(size);
        }
        sim.local.follow(player);
        set_clock(sim, world);
        sim.players = Default::default();
        for player in world.players() {
            sim.players
                .insert(stored::read_player(player, sim.local.limits()));
        }
        let lines: Vec<_> = world.chat().map(stored::read_line).collect();
        if !sim.chat.lines().eq(&lines) {
            sim.chat.forget_lines();
            lines.into_iter().for_each(|line| sim.chat.push(line, true));
        }
        for entry in world.objects() {
            self.update(stage, world, entry, true);
        }
        carrying::follow_carriers(stage);
        self.scripts.announce_spawns(stage);
    }

    /// Plays a frame on the world and on the scene, in the order of a server's tick.
    pub(super) fn play(
        &mut self,
        stage: &mut Stage,
        world: &mut World,
        frame: &Frame,
    ) -> Result<(), FeedError> {
        world.change(frame)?;
        self.ahead = None;
        set_clock(stage.sim, world);
        frame.events.iter().for_each(|event| hear(stage.sim, event));
        let spawned = frame.spawns.iter().map(|spawn| spawn.id);
        let retied: BTreeSet<_> = spawned.chain(frame.headers.iter().map(|it| it.0)).collect();
        let moved = world.moved().iter().copied();
        let mut changed: BTreeSet<_> = moved.chain(frame.slots.iter().map(|it| it.0)).collect();
        changed.extend(&retied);
        for entry in changed.iter().filter_map(|id| world.object(*id)) {
            self.update(stage, world, entry, retied.contains(&entry.id));
        }
        carrying::follow_carriers(stage);
        self.scripts.announce_spawns(stage);
        for id in &frame.despawns {
            if let Some(object) = stage.sim.objects.get_mut(NetId(*id)) {
                object.set_despawned(true);
            }
        }
        for id in changed {
            self.scripts.announce_changes(stage, NetId(id));
        }
        for event in &frame.events {
            match event {
                Event::Call(call) => self.call(stage, world, call),
                Event::Effect(kind, pose) => {
                    let file = world.kind(*kind).and_then(|kind| kind.file.as_ref());
                    if let Some(prefab) = file.and_then(|file| stage.sim.level.prefab_at(file)) {
                        picture::play_effect(stage, prefab, stored::read_effect_pose(*pose));
                    }
                }
                _ => {}
            }
        }
        for id in &frame.despawns {
            self.remove(stage, NetId(*id));
        }
        world.despawn(frame);
        Ok(())
    }

    /// Places what moves, `ticks` after the world's frame.
    pub(super) fn place(
        &mut self,
        stage: &mut Stage,
        world: &World,
        next: Option<&Frame>,
        ticks: f64,
    ) -> Result<(), FeedError> {
        let view_time = f64::from(world.tick()) + ticks;
        stage.sim.clock.set_view_time(view_time);
        stage.sim.clock.set_tick(Tick(view_time as u32));
        if let Some(next) = next.filter(|next| self.ahead.is_none() && next.setting.is_none()) {
            let moves = world.foresee(next)?.into_iter().filter_map(|(id, lanes)| {
                let fit = self.fit(stage.sim, world, world.object(id)?)?;
                Some((NetId(id), fit.lanes(&lanes)))
            });
            self.ahead = Some((next.tick, moves.collect()));
        }
        match &self.ahead {
            Some((tick, moves)) => {
                let span = tick.saturating_sub(world.tick()).max(1) as f32;
                for (id, lanes) in moves {
                    place(stage, *id, Some((lanes, ticks as f32 / span, span)));
                }
            }
            // Or Fyrox would play their animations on.
            None => (world.moved().iter()).for_each(|id| place(stage, NetId(*id), None)),
        }
        carrying::follow_carriers(stage);
        Ok(())
    }

    fn fit(&mut self, sim: &mut Sim, world: &World, entry: &Entry) -> Option<Rc<Fit>> {
        let new = || {
            let kind = world.kind(entry.kind)?;
            let origin = self.origins.find(&sim.level, kind, entry.placed);
            Fit::new(sim, kind, origin).map(Rc::new)
        };
        self.fits
            .entry((entry.kind, entry.placed))
            .or_insert_with(new)
            .clone()
    }

    /// Creates, changes or removes an object. Only a new header can change who sees it.
    fn update(&mut self, stage: &mut Stage, world: &World, entry: &Entry, is_retied: bool) {
        let (id, player) = (NetId(entry.id), stage.sim.local.player());
        let Some(fit) = self.fit(stage.sim, world, entry) else {
            return;
        };
        if is_retied {
            let header = stored::read_header(&entry.header, fit.origin);
            if *fit.schema.identity.interest == Interest::OwnerOnly && !header.trusts(player) {
                return self.remove(stage, id);
            }
            let objects = &stage.sim.objects;
            if objects.get(id).is_none() {
                if objects.len() < stage.sim.local.limits().objects as usize && !id.is_provisional()
                {
                    let mut state = fit.schema.blank_state();
                    fit.update(&mut state, entry);
                    // A placed object that the feed has twice is left out.
                    let _ = lifecycle::create(
                        stage,
                        id,
                        header,
                        Start::Watched(state, fit.withheld(entry)),
                    );
                }
                return;
            }
            authority::receive_header(stage, id, header);
        }
        let Some(object) = stage.sim.objects.get_mut(id) else {
            return;
        };
        let changed = fit.update(object.observed_mut().state_mut(), entry);
        object.set_withheld(fit.withheld(entry));
        let parts = fit
            .schema
            .parts
            .iter()
            .filter(|part| part.is_set_by_scripts());
        let written: Vec<_> = parts
            .filter(|part| {
                (is_retied || changed.contains(&part.index)) && object.takes(part, player)
            })
            .map(|part| part.index)
            .collect();
        authority::write_state(stage, id, |part| written.contains(&part.index));
        place(stage, id, None);
    }

    fn call(&mut self, stage: &mut Stage, world: &World, call: &Call) {
        let (id, player) = (NetId(call.object), stage.sim.local.player().map(|it| it.0));
        let is_for_player = (call.only.is_none() || call.only == player) && call.except != player;
        let fit = (world.object(call.object)).and_then(|entry| self.fit(stage.sim, world, entry));
        if let Some(number) = fit.and_then(|fit| fit.call(call.call))
            && is_for_player
            && stage.sim.objects.get(id).is_some()
        {
            let argument = call.argument.to_vec();
            let message = Down::Call { number, argument };
            self.scripts
                .deliver(stage, Tick(world.tick()), id, &message);
        }
    }

    fn remove(&self, stage: &mut Stage, id: NetId) {
        if let Some(object) = stage.sim.objects.get_mut(id) {
            object.set_despawned(true);
            self.scripts
                .notify(stage, id, Situation::Shared, Notice::Despawning);
            lifecycle::remove(stage, id);
        }
    }
}

fn set_clock(sim: &mut Sim, world: &World) {
    sim.clock.set_tick(Tick(world.tick()));
    sim.clock.set_view_time(world.tick().into());
    sim.clock.set_pause(stored::read_pause(world.pause()));
}

fn hear(sim: &mut Sim, event: &Event) {
    match event {
        Event::Player(player) => sim
            .players
            .insert(stored::read_player(player, sim.local.limits())),
        Event::Left(id) => drop(sim.players.remove(PlayerId(*id))),
        Event::Chat(line) => sim.chat.push(stored::read_line(line), true),
        _ => {}
    }
}
