//! Chooses the objects under `Prediction::Nearby` that this client brings into its present.
//!
//! Starting from the player's own objects, the search adds whichever object could touch one that has
//! been found soonest, and has it follow that one's drawn time. So a crate in front of a neighbour's
//! bumper shares that neighbour's time. An object that heads for the player is added early enough for
//! its picture to slide unnoticed. One that is no longer found stays until its picture is back in the
//! past, and until then keeps what it may touch with it.

use super::{
    bounds::{self, Ball},
    slides::{self, Aim, Leader, Slides},
};
use crate::{
    api::NetId,
    protocol::{MAX_NEAR, Up},
    sim::{Group, Mode, Sim},
};
use fyrox::scene::graph::Graph;
use fyrox_naia_core::Tick;
use std::collections::BTreeSet;

const SCAN_SECONDS: f32 = 0.1;
/// How often the server is told again whose inputs are wanted, since that message may be lost.
const REPEAT_SECONDS: f32 = 0.3;
/// It bounds the cost of a replay. The rest of [`MAX_NEAR`] is room for those that are leaving.
const MAX_FOUND: usize = 16;
/// A neighbour must be this much further off to stop being one, in metres.
const HYSTERESIS_METRES: f32 = 2.0;
/// Anything may begin to close in at this speed, in metres per second.
const LEAST_CLOSING_SPEED: f32 = 1.0;

#[derive(Default)]
pub(super) struct Neighbours {
    /// Each comes after its leader.
    members: Vec<(NetId, Aim)>,
    shortlist: Vec<NetId>,
    next_scan: Tick,
    /// Those whose inputs the server was last asked for, and when to ask again.
    asked: Vec<NetId>,
    next_request: Tick,
}

/// An object that has yet to be found, with its best link so far.
struct Candidate {
    ball: Ball,
    is_member: bool,
    aim: Option<Aim>,
}

impl Neighbours {
    pub(super) fn members(&self) -> &[(NetId, Aim)] {
        &self.members
    }

    pub(super) fn contains(&self, id: NetId) -> bool {
        self.members.iter().any(|(member, _)| *member == id)
    }

    /// The objects around the player, whatever their settings.
    pub(super) fn shortlist(&self) -> &[NetId] {
        &self.shortlist
    }

    /// Chooses anew, if it is time. Returns the objects whose prediction must begin (true) or end.
    pub(super) fn scan(&mut self, sim: &Sim, graph: &Graph, slides: &Slides) -> Vec<(NetId, bool)> {
        if sim.clock.tick() < self.next_scan {
            return Vec::new();
        }
        self.next_scan = sim.clock.tick() + sim.clock.ticks_in(SCAN_SECONDS);
        let (player, own) = (sim.local.player(), bounds::own(sim, graph));
        self.shortlist = bounds::shortlist(sim, graph, &own);
        // With those that the player has just stopped controlling.
        let predicted = sim
            .objects
            .select(Group::Predicted, |it| it.is_neighbour(player));
        let mut before: BTreeSet<_> = self.members.iter().map(|(id, _)| *id).collect();
        let may_leave = |id: NetId| match slides.is_in_past(id) {
            Some(in_past) => in_past,
            None => !sim.objects.get(id).is_some_and(slides::can_slide),
        };
        before.extend(&predicted);
        let candidates = self.candidates(sim, graph, &before);
        self.members = search(&own, candidates, bounds::lag_seconds(sim), may_leave);

        let ending = predicted.into_iter().filter(|id| !self.contains(*id));
        let beginning = self.members.iter().map(|(id, _)| *id).filter(|id| {
            sim.objects.get(*id).is_some_and(|object| {
                object.mode() == Mode::Remote
                    && object.schema().moves_on_ticks()
                    && !object.header().owner_decides(&object.schema().identity)
            })
        });
        let changes = ending.map(|id| (id, false));
        changes.chain(beginning.map(|id| (id, true))).collect()
    }

    fn candidates(&self, sim: &Sim, graph: &Graph, members: &BTreeSet<NetId>) -> Vec<Candidate> {
        let mut ids = members.clone();
        ids.extend(&self.shortlist);
        ids.retain(|id| {
            sim.objects.get(*id).is_some_and(|object| {
                let is_remote = object.mode() == Mode::Remote && object.schema().is_nearby();
                is_remote || object.is_neighbour(sim.local.player())
            })
        });
        let balls = ids.into_iter().filter_map(|id| Ball::of(sim, graph, id));
        let candidate = |ball: Ball| Candidate {
            ball,
            is_member: members.contains(&ball.id),
            aim: None,
        };
        balls.map(candidate).collect()
    }

    /// The message that asks for the neighbours' inputs, if one is due.
    pub(super) fn take_request(&mut self, sim: &Sim) -> Option<Up> {
        let (player, tick) = (sim.local.player(), sim.clock.tick());
        let is_steered = |id: &NetId| {
            let object = sim.objects.get(*id);
            object.is_some_and(|it| it.is_neighbour(player) && it.is_steered_by_another(player))
        };
        let ids = self.members.iter().map(|(id, _)| *id);
        let wanted: Vec<_> = ids.filter(is_steered).take(MAX_NEAR).collect();
        let is_due = tick >= self.next_request || wanted.iter().any(|id| !self.asked.contains(id));
        if !is_due || (wanted.is_empty() && self.asked.is_empty()) {
            return None;
        }
        self.next_request = tick + sim.clock.ticks_in(REPEAT_SECONDS);
        self.asked.clone_from(&wanted);
        Some(Up::Near(wanted))
    }
}

/// `lag` is in seconds. `may_leave` says whether a member's picture is back in the past.
fn search(
    own: &[Ball],
    mut candidates: Vec<Candidate>,
    lag: f32,
    may_leave: impl Fn(NetId) -> bool,
) -> Vec<(NetId, Aim)> {
    for own in own {
        for candidate in &mut candidates {
            let notice = slides::gentle_seconds(lag, candidate.ball.velocity.norm());
            let early = own.closing_speed(&candidate.ball) * notice;
            candidate.link(own, Leader::Present, lag, early);
        }
    }
    let mut found = Vec::new();
    loop {
        let next = most_pressing(&candidates)
            .filter(|_| found.len() < MAX_FOUND)
            .or_else(|| fastest_leaving(&candidates, &may_leave));
        let Some((index, aim)) = next else {
            return found;
        };
        let ball = candidates.remove(index).ball;
        found.push((ball.id, aim));
        for candidate in &mut candidates {
            candidate.link(&ball, Leader::Object(ball.id), lag, 0.0);
        }
    }
}

fn most_pressing(candidates: &[Candidate]) -> Option<(usize, Aim)> {
    let aims = candidates.iter().map(|candidate| candidate.aim).enumerate();
    // Of those that touch already the largest comes first, which is the deck that the others are on.
    let radius = |index: usize| candidates[index].ball.radius;
    aims.filter_map(|(index, aim)| Some((index, aim?)))
        .min_by(|(i, a), (j, b)| {
            a.seconds
                .total_cmp(&b.seconds)
                .then(radius(*j).total_cmp(&radius(*i)))
        })
}

/// The fastest must slide most slowly, so it sets the pace for what it touches.
fn fastest_leaving(
    candidates: &[Candidate],
    may_leave: impl Fn(NetId) -> bool,
) -> Option<(usize, Aim)> {
    let speed = |candidate: &Candidate| candidate.ball.velocity.norm();
    let (index, _) = (candidates.iter().enumerate())
        .filter(|(_, candidate)| candidate.is_member && !may_leave(candidate.ball.id))
        .max_by(|(_, a), (_, b)| speed(a).total_cmp(&speed(b)))?;
    Some((index, Aim::LEAVING))
}

impl Candidate {
    /// Takes `other` as its leader, if it could touch that soonest. `early` widens the reach, in metres.
    fn link(&mut self, other: &Ball, leader: Leader, lag: f32, early: f32) {
        let slack = if self.is_member {
            HYSTERESIS_METRES
        } else {
            0.0
        };
        let gap = self.ball.gap(other);
        let seconds = gap.max(0.0) / self.ball.closing_speed(other).max(LEAST_CLOSING_SPEED);
        if gap < self.ball.reach(other, lag + SCAN_SECONDS) + early + slack
            && self.aim.is_none_or(|aim| seconds < aim.seconds)
        {
            self.aim = Some(Aim { leader, seconds });
        }
    }
}
