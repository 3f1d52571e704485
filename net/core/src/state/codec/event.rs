//! The events of the reliable, ordered stream.

use super::cursor::{Cursor, Put};
use super::patch::{read_value, write_patch, write_value};
use super::{Decoded, Fault};
use crate::ids::{NetId, PlayerId, Tick};
use crate::limits::Limits;
use crate::state::{Body, Lane, LaneKind, Layout, LayoutId, Message, ObjectInfo, Value};

const TICK: u8 = 0;
const LAYOUT: u8 = 1;
const SPAWN: u8 = 2;
const DESPAWN: u8 = 3;
const INFO: u8 = 4;
const SLOT: u8 = 5;
const MESSAGE: u8 = 6;
const LANES: u8 = 7;

/// More than any event or unreliable message adds to the bytes of a message.
pub(crate) const MESSAGE_OVERHEAD: usize = 32;

pub(crate) enum Event {
    /// The next `events` events are of the tick that is `advance` after the one before.
    Tick {
        advance: u32,
        events: u32,
    },
    /// Of a layout, a client needs only the kinds of its lanes, and its body.
    Layout(LayoutId, Layout),
    Spawn {
        id: NetId,
        layout: LayoutId,
        info: ObjectInfo,
        slots: Vec<Value>,
        lanes: Vec<i32>,
    },
    Despawn(NetId),
    Info(NetId, ObjectInfo),
    Slot {
        id: NetId,
        index: usize,
        patch: Vec<u8>,
    },
    Message(Message),
    /// State whose record is too large for a packet.
    Lanes(NetId, Tick, Vec<i32>),
}

fn start(kind: u8, number: u32) -> Vec<u8> {
    let mut out = Vec::with_capacity(128);
    out.push(kind);
    out.varint(number);
    out
}

pub(crate) fn tick(advance: u32, events: usize) -> Vec<u8> {
    let mut out = start(TICK, advance);
    out.count(events);
    out
}

pub(crate) fn layout(id: LayoutId, layout: &Layout) -> Vec<u8> {
    let mut out = start(LAYOUT, id.0);
    out.count(layout.lanes.len());
    out.extend(layout.lanes.iter().map(|lane| lane.kind as u8));
    if let Some(body) = layout.body {
        out.count(body.position);
        out.count(body.velocity);
        out.varint(body.stride.to_bits());
        out.push(body.flies.into());
    }
    out
}

/// A spawn without its lanes, which [`append_lanes`] adds when the tick has ended.
pub(crate) fn spawn<'a>(
    id: NetId,
    layout: LayoutId,
    info: &ObjectInfo,
    slots: impl ExactSizeIterator<Item = &'a Value>,
) -> Vec<u8> {
    let mut out = start(SPAWN, id.0);
    out.varint(layout.0);
    write_info(&mut out, info);
    out.count(slots.len());
    slots.for_each(|value| write_value(&mut out, value));
    out
}

pub(crate) fn append_lanes(out: &mut Vec<u8>, lanes: &[i32]) {
    out.count(lanes.len());
    lanes.iter().for_each(|&lane| out.signed(lane));
}

pub(crate) fn lanes(id: NetId, tick: Tick, lanes: &[i32]) -> Vec<u8> {
    let mut out = start(LANES, id.0);
    out.varint(tick.0);
    append_lanes(&mut out, lanes);
    out
}

pub(crate) fn despawn(id: NetId) -> Vec<u8> {
    start(DESPAWN, id.0)
}

pub(crate) fn info(id: NetId, info: &ObjectInfo) -> Vec<u8> {
    let mut out = start(INFO, id.0);
    write_info(&mut out, info);
    out
}

/// The whole value, or its difference from `old`.
pub(crate) fn slot(id: NetId, index: usize, old: Option<&Value>, new: &Value) -> Vec<u8> {
    let mut out = start(SLOT, id.0);
    out.count(index);
    match old {
        Some(old) => write_patch(&mut out, old, new),
        None => write_value(&mut out, new),
    }
    out
}

pub(crate) fn message(message: &Message) -> Vec<u8> {
    let mut out = vec![MESSAGE];
    write_message(&mut out, message);
    out
}

pub(super) fn write_message(out: &mut Vec<u8>, message: &Message) {
    out.optional(message.object.map(|id| id.0));
    out.extend_from_slice(&message.bytes);
}

pub(super) fn read_message(
    cursor: &mut Cursor,
    reliable: bool,
    limits: &Limits,
) -> Decoded<Message> {
    let object = cursor.optional()?.map(NetId);
    if cursor.0.len() > limits.message_bytes as usize {
        return Err(Fault::OverLimit("message_bytes"));
    }
    Ok(Message {
        object,
        reliable,
        bytes: cursor.rest().to_vec(),
    })
}

fn write_info(out: &mut Vec<u8>, info: &ObjectInfo) {
    out.optional(info.owner.map(|player| player.0));
    out.optional(info.controller.map(|player| player.0));
    out.blob(&info.header);
}

fn read_info(cursor: &mut Cursor) -> Decoded<ObjectInfo> {
    Ok(ObjectInfo {
        owner: cursor.optional()?.map(PlayerId),
        controller: cursor.optional()?.map(PlayerId),
        header: cursor.blob()?.to_vec(),
    })
}

fn read_lane(cursor: &mut Cursor) -> Decoded<Lane> {
    let kinds = [LaneKind::Smooth, LaneKind::Discrete, LaneKind::Rotation];
    let kind = kinds.get(usize::from(cursor.byte()?));
    let kind = *kind.ok_or(Fault::Malformed("a lane is of no known kind"))?;
    Ok(Lane {
        kind,
        owner_only: false,
    })
}

fn read_body(cursor: &mut Cursor) -> Decoded<Option<Body>> {
    if cursor.0.is_empty() {
        return Ok(None);
    }
    Ok(Some(Body {
        position: cursor.count()?,
        velocity: cursor.count()?,
        stride: f32::from_bits(cursor.u32()?),
        flies: cursor.byte()? != 0,
    }))
}

/// The one event that a client may send.
pub(crate) fn read_from_client(bytes: &[u8], limits: &Limits) -> Decoded<Message> {
    match bytes {
        [MESSAGE, rest @ ..] => read_message(&mut Cursor(rest), true, limits),
        _ => Err(Fault::Malformed(
            "a client sent an event that is not a message",
        )),
    }
}

/// Whether an ack-only client needs the event. It looks at the first bytes alone.
pub(crate) fn concerns(bytes: &[u8], player: PlayerId) -> Decoded<bool> {
    let cursor = &mut Cursor(bytes);
    Ok(match cursor.byte()? {
        MESSAGE => cursor.optional()?.is_none(),
        SPAWN => {
            let (_id, _layout, _owner) = (cursor.u32()?, cursor.u32()?, cursor.optional()?);
            cursor.optional()? == Some(player.0)
        }
        SLOT | LANES => false,
        _ => true,
    })
}

pub(crate) fn read(bytes: &[u8], limits: &Limits) -> Decoded<Event> {
    let cursor = &mut Cursor(bytes);
    let kind = cursor.byte()?;
    if kind == MESSAGE {
        return read_message(cursor, true, limits).map(Event::Message);
    }
    let number = cursor.u32()?;
    let id = NetId(number);
    Ok(match kind {
        TICK => Event::Tick {
            advance: number,
            events: cursor.u32()?,
        },
        LAYOUT => Event::Layout(
            LayoutId(number),
            Layout {
                lanes: cursor.list(read_lane)?,
                slots: Vec::new(),
                body: read_body(cursor)?,
            },
        ),
        SPAWN => Event::Spawn {
            id,
            layout: LayoutId(cursor.u32()?),
            info: read_info(cursor)?,
            slots: cursor.list(|cursor| read_value(cursor, limits.message_depth))?,
            lanes: cursor.list(Cursor::i32)?,
        },
        DESPAWN => Event::Despawn(id),
        INFO => Event::Info(id, read_info(cursor)?),
        SLOT => Event::Slot {
            id,
            index: cursor.count()?,
            patch: cursor.rest().to_vec(),
        },
        LANES => Event::Lanes(id, Tick(cursor.u32()?), cursor.list(Cursor::i32)?),
        _ => return Err(Fault::Malformed("an event is of no known kind")),
    })
}
