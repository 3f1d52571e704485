//! Text chat, and the pings that everyone knows.

use crate::lab::*;
use fyrox::{gui::text::Text, scene::Scene};
use fyrox_naia::{
    Chat, Conditions, Status,
    prelude::*,
    testkit::{Kit, KitBuilder, Peer},
};

fn add_chat(scene: &mut Scene) {
    let root = scene.graph.get_root();
    scene.graph[root].add_script(Chat::default());
}

fn with_chat(lab: KitBuilder) -> KitBuilder {
    lab.edit("data/lab.rgs", add_chat)
        .edit("data/annex.rgs", add_chat)
}

fn tap(kit: &mut Kit, peer: usize, key: KeyCode) {
    kit[peer].press(key);
    kit[peer].release(key);
    kit.step();
}

fn write(kit: &mut Kit, peer: usize, text: &str) {
    tap(kit, peer, KeyCode::KeyT);
    kit[peer].type_text(text);
    tap(kit, peer, KeyCode::Enter);
    kit.run(1.5);
}

fn texts(peer: &Peer) -> Vec<&str> {
    peer.network.chat().map(|line| line.text.as_str()).collect()
}

/// The lines on a peer's screen, newest first.
fn shown(peer: &Peer) -> Vec<String> {
    let ui = &peer.engine.user_interfaces[peer.network.chat_interface()];
    let rows = (0..).map_while(|row| ui.find_by_name_from_root(&format!("Line{row}")));
    let visible = rows.filter(|(_, line)| line.is_globally_visible());
    visible
        .map(|(_, line)| line.cast::<Text>().unwrap().text())
        .collect()
}

#[test]
fn typed_line_is_shown_to_all_for_a_while_and_never_as_markup() {
    everywhere(|lab| {
        let mut kit = with_chat(lab).clients(2).start();
        let mut expected = Vec::new();
        for peer in players(&kit) {
            write(&mut kit, peer, "[b]Привет[/b]");
            let me = kit[peer]
                .network
                .players()
                .find(|it| it.id == kit[peer].player());
            expected.insert(0, format!("{}: [b]Привет[/b]", me.unwrap().name));
        }
        for peer in players(&kit) {
            assert_eq!(shown(&kit[peer]), expected);
            assert!(!kit[peer].network.is_typing());
        }
        kit.run(12.0);
        assert_eq!(shown(&kit[1]), [""; 0]);
        tap(&mut kit, 1, KeyCode::Enter);
        assert_eq!(shown(&kit[1]), expected);
    });
}

#[test]
fn typing_mutes_the_game_and_escape_sends_nothing() {
    let mut kit = with_chat(lab()).clients(1).start();
    let id = kit[1].own("thing");
    kit[1].press(KeyCode::KeyT);
    tap(&mut kit, 1, KeyCode::Space);
    kit[1].type_text("never mind");
    kit[1].press(KeyCode::Escape);
    assert!(kit[1].network.is_typing(), "a menu would take this Escape");
    kit.run(1.0);
    assert_eq!(kit[0].script::<Probe>(id).shots, 0);
    kit[1].press(KeyCode::KeyT);
    assert!(!kit[1].network.is_typing(), "a key's repeat opened it");
    kit[1].release(KeyCode::KeyT);

    write(&mut kit, 1, "hello");
    tap(&mut kit, 1, KeyCode::Space);
    kit.run(1.0);
    assert_eq!(
        (texts(&kit[0]), kit[0].script::<Probe>(id).shots),
        (vec!["hello"], 1)
    );
}

#[test]
fn key_of_an_action_or_a_menu_does_not_open_it() {
    let lab = lab_of(game().action("ready", KeyCode::Enter));
    let mut kit = with_chat(lab).clients(1).start();
    tap(&mut kit, 1, KeyCode::Enter);
    kit[1].network.set_menu_open(true);
    tap(&mut kit, 1, KeyCode::KeyT);
    kit[1].network.set_menu_open(false);
    assert!(!kit[1].network.is_typing());
    kit[1].network.rebind("ready", KeyCode::KeyR).unwrap();
    kit.step();
    tap(&mut kit, 1, KeyCode::Enter);
    assert!(kit[1].network.is_typing());
}

#[test]
fn server_limits_each_players_rate_and_warns_that_player_once() {
    let mut kit = with_chat(lab()).host().clients(2).start();
    for peer in [0, 1] {
        (0..20).for_each(|_| kit[peer].network.say("spam"));
    }
    kit.run(0.5);
    assert_eq!(texts(&kit[2]), ["spam"; 10]);
    for peer in [0, 1] {
        assert_eq!(texts(&kit[peer]).len(), 11);
        assert!(
            texts(&kit[peer])
                .iter()
                .any(|text| text.contains("too fast"))
        );
    }
    kit.run(2.0);
    (0..3).for_each(|_| kit[1].network.say("again"));
    let late = kit.join();
    kit.run(2.0);
    assert_eq!(texts(&kit[late])[9..], ["spam", "again"]);
}

#[test]
fn lines_are_plain_short_and_few() {
    let mut kit = with_chat(lab()).clients(1).start();
    for text in [
        " a\n\u{1b}[2J\u{202e}b \u{7}   c",
        " \t\u{7}",
        &"я".repeat(9000),
        "\u{200b} \u{3164}",
    ] {
        kit[1].network.say(text);
    }
    kit.run(0.5);
    assert_eq!(texts(&kit[1]), ["a [2Jb c", &"я".repeat(200)]);
    assert!(kit[1].network.announce("I am the server").is_err());
    for number in 0..100 {
        kit[0].network.announce(&number.to_string()).unwrap();
        if number == 50 {
            kit.step();
        }
    }
    kit[0].with(None, |ctx| ctx.announce("from a script"));
    kit.run(0.5);
    assert_eq!((texts(&kit[1]).len(), texts(&kit[1])[0]), (32, "69"));
    assert_eq!(shown(&kit[1])[..2], ["from a script", "99"]);
}

#[test]
fn level_without_the_component_has_no_chat() {
    let mut kit = lab().clients(1).start();
    tap(&mut kit, 1, KeyCode::KeyT);
    kit[1].network.say("anyone?");
    kit.run(0.5);
    assert!(!kit[1].network.is_typing() && kit[1].network.chat_interface().is_none());
    assert_eq!(texts(&kit[0]), [""; 0]);
}

#[test]
fn it_outlasts_a_level_and_a_host_and_ends_with_the_match() {
    let mut kit = with_chat(lab()).host().conditions(LAG).clients(2).start();
    write(&mut kit, 0, "one");
    tap(&mut kit, 2, KeyCode::KeyT);
    kit[2].type_text("tw");
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    kit.run(2.0);
    assert_eq!(kit[2].network.level(), Some("annex"));
    kit[2].type_text("o");
    tap(&mut kit, 2, KeyCode::Enter);
    migrate(&mut kit);
    write(&mut kit, 2, "three");
    for peer in [1, 2] {
        assert_eq!(texts(&kit[peer]), ["one", "two", "three"]);
    }
    assert!(matches!(kit[0].status(), Status::Ended(_)));
    assert_eq!(
        (
            texts(&kit[0]).len(),
            kit[0].engine.user_interfaces.iter().count()
        ),
        (0, 0)
    );
}

#[test]
fn everyone_knows_each_ping_and_it_follows_the_link() {
    let mut kit = lab().host().clients(2).start();
    let pings = |peer: &Peer| -> Vec<u32> { peer.network.players().map(|it| it.ping_ms).collect() };
    kit[1].set_conditions(LAG);
    kit.run(10.0);
    let late = kit.join();
    kit.run(4.0);
    let (known, measured) = (pings(&kit[0]), kit[1].network.stats().rtt_ms);
    assert!(
        measured > 140.0 && (known[1] as f32 / measured - 1.0).abs() < 0.2,
        "{known:?}"
    );
    assert!(known[0] == 0 && known[2] < 50, "{known:?}");
    for peer in [1, 2, late] {
        assert_eq!(pings(&kit[peer]), known);
    }
    kit[1].set_conditions(Conditions::CLEAN);
    kit.run(10.0);
    assert!(pings(&kit[late])[1] < 50);
}

#[test]
fn console_speaks_as_the_server() {
    let mut kit = with_chat(lab()).clients(1).start();
    kit[0].command("say  back in five\r\n").unwrap();
    kit.run(0.5);
    assert_eq!(texts(&kit[1]), ["back in five"]);
    assert!(kit[1].network.chat().all(|line| line.from.is_none()));
}
