//! Between the engine's types, which may change with any release, and those that a feed stores.

use crate::{
    api::{Audience, ChatLine, Controller, NetId, Player, PlayerId, Pose, plain_text},
    protocol::{Attachment, Header, Origin, Pause},
    schema::{CallKind, Catalog, Part, Schema},
};
use fyrox_naia_core::{Limits, Tick, feed};

/// Steps in one unit of an effect's position, and of its quaternion.
const EFFECT_SCALES: [f32; 7] = [1000.0, 1000.0, 1000.0, 4096.0, 4096.0, 4096.0, 4096.0];

/// The parts that a feed has of an object.
pub(crate) fn parts(schema: &Schema, sees_all: bool) -> impl Iterator<Item = &Part> {
    schema.parts.iter().filter(move |part| {
        let has_values = !part.lanes.is_empty() || part.slot.is_some();
        has_values && (part.audience == Audience::Everyone || part.reaches(sees_all))
    })
}

pub(crate) fn part(part: &Part) -> feed::Part {
    feed::Part {
        label: part.label.clone(),
        shape: part.shape.clone(),
        lanes: part.lanes.len() as u16,
    }
}

/// The number of each call that an object's scripts handle on clients.
pub(crate) fn call_numbers(schema: &Schema, catalog: &Catalog) -> impl Iterator<Item = u32> {
    let handlers = schema.handlers(catalog);
    let on_clients = handlers.filter(|(.., call)| call.kind == CallKind::ToClients);
    let numbers = on_clients.map(|(place, call, _)| catalog.call_number(call, place.ordinal));
    numbers.collect::<Vec<_>>().into_iter()
}

/// A name for a call that outlasts other changes to the game.
pub(crate) fn call_name(catalog: &Catalog, number: u32) -> String {
    let Some((index, ordinal)) = catalog.split_call_number(number) else {
        return String::new();
    };
    let call = &catalog.calls[index];
    let script = catalog.scripts[call.script].name;
    format!("{script} {ordinal} {} {}", call.name, (call.shape)())
}

pub(crate) fn header(header: &Header) -> feed::Header {
    let attachment = |it: &Attachment| feed::Attachment {
        carrier: it.carrier.0,
        node: it.node.clone(),
        offset: it.offset.into(),
    };
    feed::Header {
        owner: header.owner.map(|owner| owner.0),
        controller: match header.controller() {
            Controller::Owner => None,
            Controller::Player(player) => Some(feed::Controller::Player(player.0)),
            Controller::Bot => Some(feed::Controller::Bot),
        },
        attachment: header.attachment.as_ref().map(attachment).map(Box::new),
        pose: header.pose.map(Into::into),
        data: header.data.clone().into(),
    }
}

pub(crate) fn read_header(stored: &feed::Header, origin: Origin) -> Header {
    let mut header = Header::new(origin);
    header.owner = stored.owner.map(PlayerId);
    header.set_controller(match stored.controller {
        None => Controller::Owner,
        Some(feed::Controller::Player(player)) => Controller::Player(PlayerId(player)),
        Some(feed::Controller::Bot) => Controller::Bot,
    });
    header.attachment = stored.attachment.as_ref().map(|it| Attachment {
        carrier: NetId(it.carrier),
        node: it.node.clone(),
        offset: it.offset.into(),
    });
    header.pose = stored.pose.map(Pose::from);
    header.data = stored.data.to_vec();
    header
}

pub(crate) fn effect_pose(pose: Pose) -> [i32; 7] {
    let parts = <[f32; 7]>::from(pose);
    std::array::from_fn(|index| (parts[index] * EFFECT_SCALES[index]).round() as i32)
}

pub(crate) fn read_effect_pose(stored: [i32; 7]) -> Pose {
    Pose::from(std::array::from_fn::<_, 7, _>(|index| {
        stored[index] as f32 / EFFECT_SCALES[index]
    }))
}

/// Without the payload, the address and the key, which are the server's alone.
pub(crate) fn player(player: &Player) -> feed::Player {
    feed::Player {
        id: player.id.0,
        name: player.name.clone(),
        connected: player.connected,
        computer: player.computer,
        ping_ms: player.ping_ms,
    }
}

pub(crate) fn is_player(stored: &feed::Player, player: &Player) -> bool {
    let feed::Player {
        id,
        name,
        connected,
        computer,
        ping_ms,
    } = stored;
    (*id, name, *connected, *computer, *ping_ms)
        == (
            player.id.0,
            &player.name,
            player.connected,
            player.computer,
            player.ping_ms,
        )
}

pub(crate) fn read_player(stored: &feed::Player, limits: &Limits) -> Player {
    let name = plain_text(&stored.name, limits.name_chars as usize);
    Player {
        connected: stored.connected,
        computer: stored.computer,
        ping_ms: stored.ping_ms,
        ..Player::new(PlayerId(stored.id), name)
    }
}

pub(crate) fn pause(pause: Pause) -> feed::Pause {
    feed::Pause {
        waiting: pause.waiting,
        stopped_at: pause.stopped_at.0,
        skipped: pause.skipped,
    }
}

pub(crate) fn read_pause(stored: feed::Pause) -> Pause {
    Pause {
        waiting: stored.waiting,
        stopped_at: Tick(stored.stopped_at),
        skipped: stored.skipped,
    }
}

pub(crate) fn line(line: &ChatLine) -> feed::ChatLine {
    feed::ChatLine {
        from: line.from.map(|player| player.0),
        name: line.name.clone(),
        text: line.text.clone(),
    }
}

pub(crate) fn read_line(stored: &feed::ChatLine) -> ChatLine {
    ChatLine {
        from: stored.from.map(PlayerId),
        name: stored.name.clone(),
        text: stored.text.clone(),
    }
}
