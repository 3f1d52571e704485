//! The local player's interface. Nothing here affects the game.

use super::{FULL_HEALTH, Jeep, Mission, Phase, Raider, Soldier, soldier::within_reach};
use crate::{
    hints,
    palette::player_color,
    scoreboard::{self, short_name},
    screen::Screen,
};
use fyrox::{gui::widget::WidgetMessage, scene::camera::Projection};
use fyrox_naia::prelude::*;

const KEYS: &[(&str, &str)] = &[
    ("throttle", "walk"),
    ("steer", "sidestep"),
    ("shoot", "shoot"),
    ("zoom", "zoom"),
    ("run", "run"),
    ("jump", "jump"),
    ("crouch", "crouch"),
    ("next_gun", "next gun"),
    ("add_computer", "add a friend (host)"),
];
/// The interface has this many name tags, `Tag0` and up.
const TAGS: usize = 7;
/// The marker points out a wave's last raiders, once there are this few.
const STRAGGLERS: u32 = 2;

/// Fills in the interface. It comes after the `Soldier`, which has placed the camera by then.
#[net_script("9c4e2a70-6b1d-4f38-a7c5-0e8d3b6f1a02")]
pub struct SoldierHud {
    /// How red the screen is from a wound, from 0 to 1.
    #[net(local)]
    flash: f32,
    #[net(local)]
    last_health: u32,
}

#[net_script]
impl NetScript for SoldierHud {
    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) -> GameResult {
        let soldier = ctx.get::<Soldier>(ctx.id()).filter(|_| ctx.is_local());
        let (Some(soldier), Some(mission)) = (soldier.cloned(), ctx.single::<Mission>().cloned())
        else {
            return Ok(());
        };
        zoom(controls.held("zoom"), ctx);
        let Some(screen) = Screen::fit(ctx) else {
            return Ok(());
        };
        self.show_health(soldier.health, ctx);
        show_guns(&soldier, ctx)?;
        show_friends(&screen, ctx);
        show_orders(&mission, &screen, ctx);
        let action = within_reach(ctx).filter(|_| soldier.is_up());
        let prompt = action.map(|(_, does)| format!("{}: {does}", controls.key_name("interact")));
        let (banner, aims) = (
            banner(&soldier, &mission, controls, ctx),
            soldier.is_up() && !Jeep::is_driver(ctx),
        );
        ctx.hud()
            .text("Keys", hints::list(controls, KEYS, "\n"))
            .text("Prompt", prompt.unwrap_or_default())
            .text("Banner", banner)
            .show("Sight", aims);
        Ok(())
    }
}

impl SoldierHud {
    fn show_health(&mut self, health: u32, ctx: &mut NetContext) {
        self.flash = (self.flash - 3.0 * ctx.dt()).max(0.0);
        if health < std::mem::replace(&mut self.last_health, health) {
            self.flash = 1.0;
        }
        ctx.hud()
            .progress("Health", health as f32 / FULL_HEALTH as f32)
            .show("Wound", self.flash > 0.0)
            .send("Wound", WidgetMessage::Opacity(Some(self.flash)));
    }
}

/// A spectator has no keys, and with the free camera no soldier either.
pub(super) fn trim_for_spectator(ctx: &mut NetContext) {
    let is_followed = |(id, _)| ctx.owner_of(id) == ctx.local_player();
    let follows = ctx.all::<Soldier>().any(is_followed);
    ctx.hud().show("KeysPanel", false).show("Status", follows);
    if !follows {
        ctx.hud().show("Sight", false);
    }
}

fn zoom(is_zoomed: bool, ctx: &mut NetContext) {
    let share = 1.0 - (-15.0 * ctx.dt()).exp();
    if let Some(camera) = ctx.camera()
        && let Projection::Perspective(projection) = camera.projection_mut()
    {
        let radians = if is_zoomed { 0.45 } else { 1.05 };
        projection.fov += (radians - projection.fov) * share;
    }
}

/// One line for each gun that the soldier has, with a mark on the one in hand.
fn show_guns(soldier: &Soldier, ctx: &mut NetContext) -> GameResult {
    let (held, mut lines) = (soldier.gun(ctx), Vec::new());
    if held == *soldier.jeep_gun {
        lines.push(format!("> {}", ctx.graph().try_get_node(held)?.name()));
    }
    for (slot, (&gun, &rounds)) in soldier.guns.iter().zip(&soldier.rounds).enumerate() {
        let name = ctx.graph().try_get_node(gun)?.name();
        let mark = if gun == held { "> " } else { "" };
        if slot == 0 {
            lines.push(format!("{mark}{name}"));
        } else if rounds > 0 {
            lines.push(format!("{mark}{name}  {rounds}"));
        }
    }
    ctx.hud().text("Guns", lines.join("\n"));
    Ok(())
}

fn show_friends(screen: &Screen, ctx: &mut NetContext) {
    let (mut scores, mut friends) = (Vec::new(), Vec::new());
    for (id, soldier) in ctx.all::<Soldier>() {
        if let Some((player, pose)) = ctx.owner_of(id).zip(ctx.pose_of(id)) {
            scores.push((player, soldier.points));
            if id != ctx.id() {
                friends.push((player, pose.position + Vector3::y() * 2.0, soldier.health));
            }
        }
    }
    scoreboard::show(scores, ctx);
    for tag in 0..TAGS {
        let friend = friends.get(tag).copied();
        screen.pin(&format!("Tag{tag}"), friend.map(|(_, at, _)| at), ctx);
        if let Some((player, _, health)) = friend {
            let (label, name) = (format!("Name{tag}"), short_name(player, ctx));
            ctx.hud()
                .text(&label, name)
                .color(&label, player_color(player))
                .progress(&format!("Health{tag}"), health as f32 / FULL_HEALTH as f32);
        }
    }
}

fn show_orders(mission: &Mission, screen: &Screen, ctx: &mut NetContext) {
    let here = ctx.pose().position;
    let (mut orders, mut marked) = (String::new(), None);
    if let Some((_, objective)) = mission.objective(ctx) {
        orders.clone_from(&objective.order);
        marked = Mission::goal(ctx).map(|goal| goal - here);
        if mission.phase == Phase::Fight {
            let (wave, waves, left) = (mission.wave, *objective.waves, mission.raiders_left);
            orders += &format!("\nWave {wave} of {waves}: {left} left");
            let raider = super::nearest(super::those(ctx, Raider::is_alive), here, ctx);
            marked = raider.filter(|_| left <= STRAGGLERS).map(|(_, way)| way);
        }
    }
    screen.pin(
        "Marker",
        marked.map(|way| here + way + Vector3::y() * 2.2),
        ctx,
    );
    let metres = marked.unwrap_or_default().norm();
    ctx.hud()
        .text("Orders", orders)
        .text("Distance", format!("{metres:.0} m"));
}

fn banner(soldier: &Soldier, mission: &Mission, controls: &Controls, ctx: &NetContext) -> String {
    let watched = soldier.watching.get(ctx).and_then(|id| ctx.owner_of(id));
    match (mission.phase, watched) {
        (Phase::Won, _) if *mission.is_last => "The outpost is yours".to_owned(),
        (Phase::Won, _) => "On to the outpost".to_owned(),
        (Phase::Lost, _) => "The squad is down\nBack to the last checkpoint".to_owned(),
        (_, Some(friend)) => format!(
            "Watching {}\nBack in {:.0}     {}: next friend",
            short_name(friend, ctx),
            soldier.recovers.seconds_left(ctx).ceil(),
            controls.key_name("next_gun"),
        ),
        _ => String::new(),
    }
}
