//! The local player's camera and interface. Nothing here affects the game, but for the key that
//! lets a host add a computer's tank.

use super::{Battle, Kill, Shell, Tank, look::health_left, tank::RELOAD_SECONDS};
use crate::{
    hints,
    palette::player_color,
    scoreboard::{self, short_name},
    screen::Screen,
};
use fyrox_naia::prelude::*;

/// The interface has this many name tags, `Tag0` and up, for the nearest tanks.
const TAGS: usize = 8;
/// The sight marks where a shell is after this many metres.
const SIGHT_RANGE: f32 = 40.0;

/// Follows the local tank with the camera, and fills in the interface.
#[net_script("7d1a4b20-52c3-4e8f-b6a1-3f9e0c5d7a06")]
pub struct BattleView {
    /// Where the camera is, from the turret, in metres.
    pub camera_offset: InheritableVariable<Vector3<f32>>,
    /// What B adds on a host.
    pub computer_tank: Prefab,
}

#[net_script]
impl NetScript for BattleView {
    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) -> GameResult {
        if ctx.is_server() && controls.just("add_computer") {
            ctx.spawn(
                &self.computer_tank,
                Spawn::at(ctx.spawn_point()).controller(Controller::Bot),
            )?;
        }
        let own = ctx
            .all::<Tank>()
            .find(|(id, _)| ctx.owner_of(*id) == ctx.local_player());
        let own = own.map(|(_, tank)| tank.clone());
        ctx.capture_cursor(own.is_some());
        if let Some(tank) = &own {
            self.follow(ctx.node_pose(*tank.turret), ctx);
        }
        let Some(screen) = Screen::fit(ctx) else {
            return Ok(());
        };
        match &own {
            Some(tank) => show_gauges(tank, &screen, ctx),
            None => screen.pin("Sight", None, ctx),
        }
        if ctx.is_spectator() {
            ctx.hud()
                .show("KeysPanel", false)
                .show("Gauges", own.is_some());
        }
        show_keys(controls, ctx);
        show_tags(&screen, ctx);
        show_round(own.as_ref(), ctx);
        Ok(())
    }
}

impl BattleView {
    fn follow(&self, turret: Pose, ctx: &mut NetContext) {
        let eye = turret * Pose::new(*self.camera_offset, UnitQuaternion::new(Vector3::x() * 0.2));
        let Some(camera) = ctx.camera() else { return };
        camera
            .local_transform_mut()
            .set_position(eye.position)
            .set_rotation(eye.rotation);
    }
}

fn show_keys(controls: &Controls, ctx: &mut NetContext) {
    let keys = [
        ("throttle", "drive"),
        ("steer", "steer"),
        ("turn_turret", "aim"),
        ("cannon", "cannon"),
        ("machine_gun", "machine gun"),
    ];
    let rival = format!("{}: add a rival", controls.key_name("add_computer"));
    let is_host = ctx.is_server();
    ctx.hud()
        .show("HostKeys", is_host)
        .text("Keys", hints::list(controls, &keys, "\n"))
        .text("HostKeys", rival);
}

fn show_gauges(tank: &Tank, screen: &Screen, ctx: &mut NetContext) {
    let loaded = 1.0 - tank.reload.seconds_left(ctx) / RELOAD_SECONDS;
    ctx.hud()
        .progress("Health", health_left(tank))
        .progress("Reload", loaded);

    let muzzle = ctx.node_pose(*tank.muzzle);
    let drop = Shell::gravity(&tank.shell, ctx) * (SIGHT_RANGE / *tank.shell_speed).powi(2) / 2.0;
    let aim = muzzle.position + muzzle.forward() * SIGHT_RANGE - Vector3::y() * drop;
    screen.pin("Sight", Some(aim).filter(|_| *tank.health > 0), ctx);
}

fn show_tags(screen: &Screen, ctx: &mut NetContext) {
    let Some(eye) = ctx.camera().map(|camera| camera.global_position()) else {
        return;
    };
    let mut tanks: Vec<_> = ctx
        .all::<Tank>()
        .filter(|(id, _)| ctx.owner_of(*id) != ctx.local_player())
        .filter_map(|(id, tank)| {
            Some((
                ctx.pose_of(id)?.position,
                ctx.owner_of(id),
                health_left(tank),
            ))
        })
        .collect();
    tanks.sort_by_key(|(position, ..)| (position - eye).norm() as u32);
    for tag in 0..TAGS {
        let above = tanks
            .get(tag)
            .map(|(position, ..)| position + Vector3::y() * 3.0);
        screen.pin(&format!("Tag{tag}"), above, ctx);
        if let Some(&(_, owner, health)) = tanks.get(tag) {
            let name = owner.map_or("Computer".to_owned(), |owner| short_name(owner, ctx));
            let label = format!("Name{tag}");
            ctx.hud()
                .text(&label, name)
                .color(&label, owner.map_or(Color::WHITE, player_color))
                .progress(&format!("Health{tag}"), health);
        }
    }
}

fn show_round(own: Option<&Tank>, ctx: &mut NetContext) {
    let Some(battle) = ctx.single::<Battle>() else {
        return;
    };
    let seconds = battle.clock.seconds_left(ctx).ceil() as u32;
    let (round, goal) = (battle.round, *battle.points_to_win);
    let status = match battle.playing {
        true => format!(
            "Round {round}   {}:{:02}\nFirst to {goal}",
            seconds / 60,
            seconds % 60
        ),
        false => format!("Next round in {seconds}"),
    };
    let banner = match (battle.playing, battle.leader(), own) {
        (false, Some(winner), _) => format!("{} wins", short_name(winner, ctx)),
        (false, None, _) if round > 0 => "A draw".to_owned(),
        (_, _, Some(tank)) if *tank.health == 0 => destroyed_by(battle, ctx),
        _ => String::new(),
    };
    let scores = battle
        .scores
        .iter()
        .map(|score| (score.player, score.points))
        .collect();
    scoreboard::show(scores, ctx);
    ctx.hud().text("Status", status).text("Banner", banner);
}

fn destroyed_by(battle: &Battle, ctx: &NetContext) -> String {
    match battle
        .kills
        .iter()
        .find(|kill| Some(kill.victim) == ctx.local_player())
    {
        Some(kill) if kill.by == ctx.local_player() => "Destroyed by your own shell".to_owned(),
        Some(Kill {
            by: Some(player), ..
        }) => format!("Destroyed by {}", short_name(*player, ctx)),
        Some(_) => "Destroyed by the computer".to_owned(),
        None => "Destroyed".to_owned(),
    }
}
