//! An `admit` that waits for async work, and a server's commands.

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::{
    DisconnectReason, NetworkManager, Status,
    prelude::*,
    testkit::{BAD_LINK, Kit, KitBuilder},
};
use std::sync::Mutex;

static SAVED: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Looks each player's name up, and saves those who leave.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "c0ffee00-0000-4000-8000-000000000b01")]
struct Doorman;

impl ScriptTrait for Doorman {}

impl NetScript for Doorman {
    type Input = ();

    fn admit(&mut self, player: &Player, ctx: &mut NetContext) -> Result<(), String> {
        let name = player.name.clone();
        let look_up = async move {
            assert_ne!(name, "Crash", "a bad row");
            Ok(name != "Stranger")
        };
        ctx.admit_after(look_up, |_: &mut Self, known, player, ctx| {
            let from = player.address().unwrap().ip();
            say(ctx, format!("{} {} {from}", player.id, player.name)).unwrap();
            match known {
                Ok(true) => Ok(()),
                Ok(false) => Err("no account".to_owned()),
                Err(error) => Err(error.to_string()),
            }
        })
    }

    fn on_player_left(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        let name = player.name.clone();
        Ok(ctx.start_detached(async move {
            SAVED.lock().unwrap().push(name);
            Ok(())
        })?)
    }
}

/// Decides at once: nobody joins during a round.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "c0ffee00-0000-4000-8000-000000000b02")]
struct Umpire;

impl ScriptTrait for Umpire {}

impl NetScript for Umpire {
    type Input = ();

    fn admit(&mut self, _: &Player, ctx: &mut NetContext) -> Result<(), String> {
        match ctx.match_state::<bool>() {
            Some(true) => Err("the round has begun".to_owned()),
            _ => Ok(()),
        }
    }
}

fn guarded() -> KitBuilder {
    let staff = |scene: &mut Scene| {
        let director = child(scene, scene.graph.get_root(), "Director");
        scene.graph[director].add_script(Umpire);
        scene.graph[director].add_script(Doorman);
    };
    lab_of(game().script::<Doorman>().script::<Umpire>())
        .edit("data/lab.rgs", staff)
        .edit("data/annex.rgs", staff)
}

fn knock(kit: &mut Kit, name: &str) -> usize {
    kit.join_with(|settings| settings.name = name.to_owned())
}

/// Waits until a peer plays, or has been told why not.
fn fate(kit: &mut Kit, peer: usize) -> Status {
    kit.run_until(10.0, "an answer", |kit| {
        matches!(kit[peer].status(), Status::Playing | Status::Ended(_))
    });
    kit[peer].status()
}

fn refused(reason: &str) -> Status {
    Status::Ended(DisconnectReason::Refused(reason.to_owned()))
}

#[test]
fn player_waits_while_the_match_goes_on() {
    let mut kit = guarded().conditions(BAD_LINK).clients(1).start();
    kit[0].delay_tasks(3.0);
    let (ann, tick) = (knock(&mut kit, "Ann"), kit[1].report().tick);
    kit.run(2.5);
    assert_eq!(kit[ann].status(), Status::Connecting);
    assert_eq!(kit[0].network.players().count(), 1);
    assert!(kit[1].status() == Status::Playing && kit[1].report().tick > tick + 100);
    assert_eq!(fate(&mut kit, ann), Status::Playing);
    assert_eq!(said(&kit[0]), ["1 Peer 1 127.0.0.1", "2 Ann 127.0.0.1"]);
    assert_eq!(kit[ann].player(), PlayerId(2));
    assert!(kit[1].network.players().all(|it| it.address().is_none()));
}

#[test]
fn refusal_and_panic_reach_the_player() {
    let mut kit = guarded().start();
    let [stranger, crash] = ["Stranger", "Crash"].map(|name| knock(&mut kit, name));
    assert_eq!(fate(&mut kit, stranger), refused("no account"));
    let cause = format!("{:?}", fate(&mut kit, crash));
    assert!(
        cause.contains("panicked") && cause.contains("a bad row"),
        "{cause}"
    );
    kit.join();
}

#[test]
fn slow_work_refuses_before_the_connection_times_out() {
    for seconds in [2, 10, 60] {
        let timeout = std::time::Duration::from_secs(seconds);
        let mut kit = guarded().settings(|it| it.timeout = timeout).start();
        kit[0].delay_tasks(7.0);
        let ann = knock(&mut kit, "Ann");
        let too_slow = refused("checking you took too long; try again");
        assert_eq!(fate(&mut kit, ann), too_slow);
        assert_mistake(&kit[0], &["`admit_after` took more than"]);
        kit.run(7.0);
        assert_eq!(said(&kit[0]), [""; 0]);
    }
}

#[test]
fn those_who_wait_together_do_not_overfill_the_room() {
    let two = root(|manager: &mut NetworkManager| *manager.max_players = 2);
    let mut kit = guarded().edit("data/lab.rgs", two).start();
    kit[0].delay_tasks(1.0);
    let peers = ["Stranger", "Ann", "Bob", "Cy"].map(|name| knock(&mut kit, name));
    assert_eq!(
        peers.map(|peer| fate(&mut kit, peer)),
        [
            refused("no account"),
            Status::Playing,
            Status::Playing,
            refused("the game is full, with 2 players")
        ]
    );
    assert_ne!(kit[peers[1]].player(), kit[peers[2]].player());
    assert_eq!(said(&kit[0]).len(), 3, "nobody decides about a full room");
}

#[test]
fn script_that_did_not_wait_has_a_last_word() {
    let mut kit = guarded().start();
    kit[0].delay_tasks(1.0);
    let ann = knock(&mut kit, "Ann");
    kit.run(0.5);
    kit[0].with(None, |ctx| *ctx.match_state().unwrap() = true);
    assert_eq!(fate(&mut kit, ann), refused("the round has begun"));
}

#[test]
fn level_change_lets_nobody_in_unchecked() {
    let mut kit = guarded().start();
    kit[0].delay_tasks(2.0);
    let peers = ["Stranger", "Ann"].map(|name| knock(&mut kit, name));
    kit.run(0.5);
    kit[0].command("level annex").unwrap();
    let fates = peers.map(|peer| fate(&mut kit, peer));
    assert_eq!(fates, [refused("no account"), Status::Playing]);
    assert_eq!(kit[peers[1]].network.level(), Some("annex"));
}

#[test]
fn player_who_gives_up_is_never_seated() {
    let mut kit = guarded().start();
    kit[0].delay_tasks(2.0);
    let ann = knock(&mut kit, "Ann");
    kit.run(0.5);
    kit[ann].leave();
    kit.run(3.0);
    assert_eq!(said(&kit[0]), [""; 0]);
    assert_eq!(kit[0].network.players().count(), 0);
}

#[test]
fn waiting_outside_admit_is_a_mistake() {
    let mut kit = guarded().start();
    let director = kit[0].objects("Director")[0];
    let verdict = kit[0].with(director, |ctx| {
        ctx.admit_after(async { Ok(()) }, |_: &mut Doorman, _, _, _| Ok(()))
    });
    assert!(verdict.is_err());
    assert_mistake(&kit[0], &["only in the `admit` of", "Doorman"]);
}

#[test]
fn shutting_down_saves_every_player() {
    let mut kit = guarded().start();
    let names = ["Last 1", "Last 2"];
    for name in names {
        knock(&mut kit, name);
    }
    kit.run(1.0);
    kit[0].shut_down();
    let saved = SAVED.lock().unwrap();
    assert!(names.iter().all(|name| saved.contains(&name.to_string())));
}

#[test]
fn a_host_that_shuts_down_saves_everyone_and_its_successor_plays_on() {
    let mut kit = guarded().host().start();
    let heir = knock(&mut kit, "Heir");
    kit.run(3.0);
    kit[0].shut_down();
    assert!(SAVED.lock().unwrap().contains(&"Heir".to_owned()));
    kit.run_until(5.0, "the heir hosts", |kit| kit.server() == Some(heir));
    kit[heir].own("thing");
}

#[test]
fn commands_list_and_kick_players() {
    let mut kit = lab().host().start();
    let odd = knock(&mut kit, "\"\u{1b}[2J\u{202e}小明");
    kit.run(1.0);
    let players = kit[0].command(" PLAYERS\r\n").unwrap();
    let (host, guest) = players.split_once('\n').unwrap();
    assert_eq!(host, r#"player 1 "Peer 0", the host"#);
    assert!(
        guest.starts_with(r#"player 2 "\"[2J小明" from 127.0.0.1:"#),
        "{guest}"
    );
    for (line, cause) in [
        ("kick", "give a player's number"),
        ("kick -1", "give a player's number"),
        ("kick 1", "is the host"),
        ("ban 9", "there is no player 9"),
        ("unban me", "give an IP address"),
        ("unban 127.0.0.1", "is not banned"),
        ("level moon", "choose one of: lab, annex"),
        ("say", "give the text"),
        ("say hello", "no Chat component"),
        ("dance 2", "there is no command `dance`"),
    ] {
        let error = kit[0].command(line).unwrap_err();
        assert!(error.contains(cause), "{line}: {error}");
    }
    assert!(kit[odd].command("players").is_err());
    kit[0].command("kick  2  too loud").unwrap();
    kit.run(0.5);
    let kicked = Status::Ended(DisconnectReason::Kicked("too loud".to_owned()));
    assert_eq!(kit[odd].status(), kicked);
    kit.connect(odd);
    assert_eq!(fate(&mut kit, odd), Status::Playing);
}

#[test]
fn ban_outlives_a_level_and_a_host_until_it_is_lifted() {
    let mut kit = lab().host().clients(2).start();
    kit[0].command("ban 3 cheating").unwrap();
    kit[0].command("level annex").unwrap();
    kit.run(3.0);
    let kicked = DisconnectReason::Kicked("banned: cheating".to_owned());
    assert_eq!(kit[2].status(), Status::Ended(kicked));
    kit[0].leave();
    kit.run_until(5.0, "a new host", |kit| kit.server() == Some(1));
    kit.connect(2);
    assert_eq!(fate(&mut kit, 2), refused("banned: cheating"));
    assert_eq!(kit[1].command("ban").unwrap(), "127.0.0.1 banned: cheating");
    kit[1].command("unban ::ffff:127.0.0.1").unwrap();
    kit.connect(2);
    assert_eq!(fate(&mut kit, 2), Status::Playing);
}

#[test]
fn game_adds_and_replaces_commands() {
    let game = game()
        .command("add N", "adds to the pot", |number, ctx| {
            let pot = ctx.match_state::<u32>().unwrap();
            *pot += number.parse::<u32>().map_err(|error| error.to_string())?;
            Ok(pot.to_string())
        })
        .command("kick", "does not", |_, _| Err("be kind".to_owned()));
    let mut kit = lab_of(game).start();
    kit[0].command("add 2").unwrap();
    assert_eq!(kit[0].command("add 3").unwrap(), "5");
    assert_eq!(kit[0].command("kick 1").unwrap_err(), "be kind");
    let help = kit[0].command("help").unwrap();
    assert!(help.ends_with("add N: adds to the pot\nkick: does not") && !help.contains("kick ID"));
}
