//! Where a spectator is in a feed, and whom it follows.

use super::{camera::FreeCamera, live::Live, showing::Showing};
use crate::{
    api::{Controls, NetId, PlayerId, TickTimes, plain_text},
    script::{Notice, Scripts, Situation, tick},
    sim::{LocalPeer, Stage},
};
use fyrox::{
    graph::SceneGraph,
    scene::sound::{Sound, Status},
};
use fyrox_naia_core::feed::{FeedError, Frame, Reader, World};
use std::time::Duration;

const SPEEDS: std::ops::RangeInclusive<f32> = 1.0 / 64.0..=64.0;
/// A program that has stalled for longer goes on from where it was.
const LONGEST_STEP: Duration = Duration::from_secs(1);
/// More than lie between two key frames, so only a hostile file needs a further step.
const MOST_FRAMES: usize = 4096;
/// Physics only moves debris here, so it need not catch up.
const MOST_PHYSICS_STEPS: u32 = 4;
const MARKER_CHARS: usize = 80;

enum Source {
    Recording(Reader),
    Live(Live),
}

/// What a spectator sees: whom it follows, and where it is in a recording. Get it from
/// [`Network::viewer`](crate::Network::viewer). Changes show after the next step.
///
/// A live match cannot be paused, sped up or sought in, and those calls do nothing there.
pub struct Viewer {
    scripts: Scripts,
    source: Source,
    markers: Vec<(Duration, String)>,
    world: World,
    next: Option<Frame>,
    position: Duration,
    speed: f32,
    paused: bool,
    followed: Option<PlayerId>,
    showing: Showing,
    /// Whether the scene must be made anew from the world, and whether that is after a jump in time.
    is_stale: bool,
    has_jumped: bool,
    has_shown_level: bool,
    camera: Option<FreeCamera>,
    last_step: Option<Duration>,
    /// While this peer records, the frames that it has shown.
    recorded: Option<Vec<Frame>>,
}

impl Viewer {
    /// The time from the start of the recording, or of the server's feed.
    pub fn position(&self) -> Duration {
        self.position
    }

    /// How long the recording is; `None` for a live match.
    pub fn length(&self) -> Option<Duration> {
        match &self.source {
            Source::Recording(reader) => Some(reader.length()),
            Source::Live(_) => None,
        }
    }

    /// What the game has [marked](crate::NetContext::mark) in the recording, in order.
    pub fn markers(&self) -> impl DoubleEndedIterator<Item = (Duration, &str)> {
        self.markers
            .iter()
            .map(|(time, text)| (*time, text.as_str()))
    }

    /// Jumps to a time, or to the end if that is sooner. Every object is despawned and spawned again,
    /// with no effect or sound.
    pub fn seek(&mut self, to: Duration) {
        if let Source::Recording(reader) = &mut self.source {
            self.position = to.min(reader.length());
            reader.rewind(self.position);
            (self.next, self.is_stale, self.has_jumped) = (None, true, true);
        }
    }

    /// Pauses, and moves by this many ticks, forwards or back.
    pub fn step(&mut self, ticks: i32) {
        let (Some(length), Some(setting)) = (self.length(), self.world.setting()) else {
            return;
        };
        let by = Duration::from_secs(ticks.unsigned_abs().into()) / setting.tick_rate;
        self.paused = true;
        match ticks {
            0..=1 => self.position = (self.position + by).min(length),
            2.. => self.seek(self.position + by),
            _ => self.seek(self.position.saturating_sub(by)),
        }
    }

    /// Whether it has been paused. It also stands still at the end.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Pauses, or plays on.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused && self.length().is_some();
    }

    /// Seconds of the match in one second.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// From 1/64 to 64.
    pub fn set_speed(&mut self, speed: f32) {
        if self.length().is_some() && !speed.is_nan() {
            self.speed = speed.clamp(*SPEEDS.start(), *SPEEDS.end());
        }
    }

    /// The player that it was told to follow.
    pub fn followed(&self) -> Option<PlayerId> {
        self.followed
    }

    /// Shows the match as a player's scripts show it, camera and interface included. With `None`, or
    /// while that player is not in the match, the camera is free.
    pub fn follow(&mut self, player: impl Into<Option<PlayerId>>) {
        self.followed = player.into();
    }

    pub(crate) fn of_recording(scripts: Scripts, reader: Reader) -> Self {
        let clean = |(time, text): &(_, String)| (*time, plain_text(text, MARKER_CHARS));
        Self {
            markers: reader.markers().iter().map(clean).collect(),
            source: Source::Recording(reader),
            ..Self::live(scripts)
        }
    }

    pub(crate) fn live(scripts: Scripts) -> Self {
        Self {
            showing: Showing::new(scripts.clone()),
            scripts,
            source: Source::Live(Live::default()),
            markers: Vec::new(),
            world: World::default(),
            next: None,
            position: Duration::ZERO,
            speed: 1.0,
            paused: false,
            followed: None,
            is_stale: true,
            has_jumped: true,
            has_shown_level: false,
            camera: None,
            last_step: None,
            recorded: None,
        }
    }

    /// Takes a piece of a live frame, which the server sent `age` seconds ago.
    pub(crate) fn receive(
        &mut self,
        piece: &[u8],
        is_last: bool,
        age: f64,
    ) -> Result<(), FeedError> {
        if let Source::Live(live) = &mut self.source {
            live.note_age(age);
            self.position = live.receive(piece, is_last)?.unwrap_or(self.position);
        }
        Ok(())
    }

    /// The path of the level that the present moment is in.
    pub(crate) fn level(&self) -> Option<&str> {
        Some(&self.world.setting()?.level)
    }

    /// Whether the scene shows a moment of the feed, and not a level with nothing in it yet.
    pub(crate) fn has_shown_level(&self) -> bool {
        self.has_shown_level
    }

    /// The scene is about to go.
    pub(crate) fn end_level(&self, stage: &mut Stage) {
        stage.sim.effects.set_muted(true);
        self.showing.clear(stage);
    }

    /// The scene is a new one.
    pub(crate) fn begin_level(&mut self) {
        (self.is_stale, self.has_shown_level, self.camera) = (true, false, None);
    }

    /// See [`ServerSide::record`](crate::server::ServerSide::record).
    pub(crate) fn record(&mut self, wanted: bool) -> Vec<Frame> {
        let first = || Vec::from_iter((!self.is_stale).then(|| self.world.key()));
        let frames = self.recorded.take().or_else(|| wanted.then(first));
        self.recorded = wanted.then(Vec::new);
        frames.unwrap_or_default()
    }

    /// Moves on to `now`. Time stands still unless `stage` is in the present moment's level.
    pub(crate) fn advance(
        &mut self,
        mut stage: Option<&mut Stage>,
        now: Duration,
    ) -> Result<(), FeedError> {
        let elapsed = now.saturating_sub(self.last_step.replace(now).unwrap_or(now));
        self.move_playhead(if self.is_stale {
            Duration::ZERO
        } else {
            elapsed
        });
        let tick_before = stage.as_ref().map(|stage| stage.sim.clock.tick());
        let has_caught_up = self.play_frames(stage.as_deref_mut())?;
        let stage =
            stage.filter(|stage| has_caught_up && Some(stage.sim.level.path()) == self.level());
        let (Some(stage), Some(time)) = (stage, self.world.time()) else {
            return Ok(());
        };
        let is_present = |id: &PlayerId| self.world.players().any(|player| player.id == id.0);
        let player = self
            .followed
            .filter(is_present)
            .unwrap_or(LocalPeer::NOBODY);
        let rebuilds = self.is_stale || stage.sim.local.player() != Some(player);
        if rebuilds {
            self.rebuild(stage, player);
        }
        let ticks = self.position.saturating_sub(time).as_secs_f64()
            * f64::from(stage.sim.clock.tick_rate());
        self.showing
            .place(stage, &self.world, self.next.as_ref(), ticks)?;
        let passed = stage
            .sim
            .clock
            .tick()
            .0
            .saturating_sub(tick_before.unwrap_or_default().0);
        for _ in 0..if rebuilds {
            1
        } else {
            passed.min(MOST_PHYSICS_STEPS)
        } {
            self.scripts.deliver_results(stage);
            tick::step_physics(stage, &[]);
            stage.sim.log.tick_took(TickTimes::default());
        }
        Ok(())
    }

    /// Runs the scripts' `frame`, and the free camera.
    pub(crate) fn frame(&mut self, stage: &mut Stage, controls: &Controls) {
        let notice = Notice::Frame(&controls.untouched());
        self.scripts
            .notify_all(stage, NetId::NONE, Situation::Frame, notice);
        if stage.sim.local.player() == Some(LocalPeer::NOBODY) && stage.sim.local.presents() {
            (self.camera.get_or_insert_with(|| FreeCamera::take(stage))).fly(stage, controls);
        }
        // A script may notice only now what a jump has changed.
        if stage.sim.effects.is_muted() && !self.is_stale {
            stage.sim.effects.set_muted(false);
            hush(stage);
        }
    }

    fn move_playhead(&mut self, elapsed: Duration) {
        let elapsed = elapsed.min(LONGEST_STEP);
        match &mut self.source {
            Source::Recording(_) if self.paused => {}
            Source::Recording(reader) => {
                self.position =
                    (self.position + elapsed.mul_f64(self.speed.into())).min(reader.length());
            }
            Source::Live(live) => {
                let (position, has_jumped) = live.advance(self.position, elapsed);
                self.position = position;
                self.is_stale |= has_jumped;
                self.has_jumped |= has_jumped;
            }
        }
    }

    /// Returns whether the world has reached the position.
    fn play_frames(&mut self, mut stage: Option<&mut Stage>) -> Result<bool, FeedError> {
        for _ in 0..MOST_FRAMES {
            if self.next.is_none() {
                self.next = match &mut self.source {
                    Source::Recording(reader) => reader.next_frame()?,
                    Source::Live(live) => live.next_frame(),
                };
            }
            let Some(frame) = self
                .next
                .take_if(|next| self.world.time_of(next) <= self.position)
            else {
                return Ok(true);
            };
            match stage.as_deref_mut() {
                Some(stage) if !self.is_stale && frame.setting.is_none() => {
                    self.showing.play(stage, &mut self.world, &frame)?;
                    self.recorded
                        .iter_mut()
                        .for_each(|frames| frames.push(frame.clone()));
                }
                _ => {
                    // Play waits at a cut until the scene is ready, so that nothing after it is missed.
                    if !std::mem::replace(&mut self.is_stale, true) {
                        self.position = self.world.time_of(&frame);
                    }
                    self.world.apply(&frame)?;
                }
            }
        }
        Ok(false)
    }

    fn rebuild(&mut self, stage: &mut Stage, player: PlayerId) {
        if let Some(camera) = self.camera.take_if(|_| player != LocalPeer::NOBODY) {
            camera.give_back(stage);
        }
        stage.sim.effects.set_muted(true);
        self.showing.rebuild(stage, &self.world, player);
        stage.sim.effects.set_muted(self.has_jumped);
        self.has_shown_level = true;
        if std::mem::take(&mut self.has_jumped) {
            clear_effects(stage);
            hush(stage);
        }
        if std::mem::take(&mut self.is_stale) {
            self.recorded
                .iter_mut()
                .for_each(|frames| frames.push(self.world.key()));
        }
    }
}

/// Objects have handed their lifetimes to the library, so what has one is an effect.
fn clear_effects(stage: &mut Stage) {
    let graph = &mut stage.scene.graph;
    let mortal = graph
        .pair_iter()
        .filter(|(_, node)| node.lifetime().is_some());
    for handle in mortal.map(|(handle, _)| handle).collect::<Vec<_>>() {
        if graph.is_valid_handle(handle) && stage.sim.objects.at_node(graph, handle).is_none() {
            graph.remove_node(handle);
        }
    }
}

/// Stops the sounds that objects play once, such as when they appear.
fn hush(stage: &mut Stage) {
    for (_, object) in stage.sim.objects.iter() {
        for node in object.nodes() {
            if let Ok(sound) = stage.scene.graph.try_get_mut_of_type::<Sound>(*node)
                && sound.status() == Status::Playing
                && !sound.is_looping()
            {
                sound.stop();
            }
        }
    }
}
