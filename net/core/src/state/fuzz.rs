//! Entry points for fuzzers. Each runs a short scripted match in which the packets of one side are
//! replaced by the input, so that decoders are reached with objects, baselines and acknowledgements
//! in place.
//!
//! An input is a series of packets, each after its length as a varint. An empty packet ends a tick.

use super::client::{LinkTimes, Replica};
use super::codec::cursor::{Cursor, Put};
use super::codec::welcome::Terms;
use super::rate::Rates;
use super::server::{Replicator, Settings};
use super::*;
use crate::disconnect::DisconnectReason;
use crate::ids::{NetId, PlayerId, Tick};
use crate::limits::Limits;
use crate::pack;
use std::collections::BTreeMap;

const PLAYER: PlayerId = PlayerId(1);
const TICKS: u32 = 12;
/// Enough moving objects for the codes of a chunk to adapt.
const MOVERS: std::ops::Range<u32> = 4..14;

/// What each side sent in a match, in the form of an input.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Transcript {
    /// A valid input for [`server`].
    pub to_server: Vec<u8>,
    /// A valid input for [`client`].
    pub to_client: Vec<u8>,
}

/// The undisturbed match: a seed for a fuzzer's corpus.
pub fn transcript() -> Transcript {
    play(None, None).expect("the script is valid")
}

/// Feeds `input` to a server. An error is a clean disconnection.
pub fn server(input: &[u8]) -> Result<Transcript, DisconnectReason> {
    play(Some(Cursor(input)), None)
}

/// Feeds `input` to a client. An error is a clean disconnection.
pub fn client(input: &[u8]) -> Result<Transcript, DisconnectReason> {
    // It is tried as a welcome too, with either outcome.
    let _ = Terms::read(input);
    play(None, Some(Cursor(input)))
}

/// Decodes `input` as MessagePack of several types, and returns whether any fitted.
pub fn pack(input: &[u8]) -> bool {
    type Mixed = (f32, String, Option<Vec<u16>>, BTreeMap<String, f64>);
    let limits = Limits::default();
    let mixed = pack::decode::<Mixed>(input, &limits);
    assert!(
        mixed
            .iter()
            .all(|(number, .., map)| number.is_finite()
                && map.values().all(|value| value.is_finite()))
    );
    mixed.is_ok() | pack::decode::<Value>(input, &limits).is_ok()
}

fn play(
    mut to_server: Option<Cursor>,
    mut to_client: Option<Cursor>,
) -> Result<Transcript, DisconnectReason> {
    let (rates, limits) = (Rates::new(60, 30), Limits::default());
    let link = |tick: u32| LinkTimes {
        server_time: tick.into(),
        round_trip: 0.0,
        jitter: 0.0,
        is_fresh: true,
    };
    let mut client = Replica::new(
        Terms::new(PLAYER, rates, &limits),
        limits.clone(),
        rates.duration(0.0),
        link(0),
    );
    let mut server = Replicator::new(Settings {
        rates,
        budget_bytes_per_s: 1 << 20,
        limits,
        workers: |work| work(),
    });
    server.add_viewer(PLAYER, rates.duration(0.0));
    server
        .viewers
        .values_mut()
        .for_each(|viewer| viewer.connected = true);
    let mut transcript = Transcript::default();
    for tick in 1..=TICKS {
        let now = rates.duration(tick.into());
        let mut packets = Vec::new();
        server.begin_tick(Tick(tick), |_| Default::default());
        script(&mut server, tick).expect("the script is valid");
        server.encode(Tick(tick), now, |_, packet| packets.push(packet.to_vec()));
        for packet in exchange(packets, &mut to_client, &mut transcript.to_client) {
            client.receive(&packet, now)?;
        }
        client.update(now, link(tick));
        while client.poll_event()?.is_some() {}
        for track in (0..4).filter_map(|id| client.track(NetId(id))) {
            assert!(track.around(client.view_time(now)).fraction.is_finite());
        }
        client.next_tick(now);
        client.send_input(Tick(tick + 2), &[tick as u8 / 4], f64::from(tick) - 3.0);
        if tick % 5 == 0 {
            let message = Message {
                object: Some(NetId(1)),
                reliable: tick == 5,
                bytes: vec![7; tick as usize * 38],
            };
            client.send(&message, now).expect("the message is small");
        }
        let mut packets = Vec::new();
        client.flush(now, &mut |packet| packets.push(packet.to_vec()))?;
        let packets = exchange(packets, &mut to_server, &mut transcript.to_server);
        let packets = packets.into_iter().map(|it| (PLAYER, it)).collect();
        for heard in server.receive(packets, now, tick.into()) {
            heard.fault.map_or(Ok(()), Err)?;
        }
    }
    Ok(transcript)
}

/// Records one tick's packets, and returns those to deliver in their place.
fn exchange(sent: Vec<Vec<u8>>, input: &mut Option<Cursor>, record: &mut Vec<u8>) -> Vec<Vec<u8>> {
    sent.iter().for_each(|packet| record.blob(packet));
    record.push(0);
    let Some(input) = input else { return sent };
    std::iter::from_fn(|| {
        input
            .blob()
            .ok()
            .filter(|packet| !packet.is_empty())
            .map(<[u8]>::to_vec)
    })
    .collect()
}

fn script(server: &mut Replicator, tick: u32) -> Result<(), SessionError> {
    let (id, t) = (NetId(1), tick as i32);
    let list = Value::List(vec![
        Value::Bytes(b"unchanged".to_vec()),
        Value::List(vec![Value::Int((t / 4).into())]),
    ]);
    let lanes = [t * t, t / 6, 0, t * 30, 0, 1100 - t * t];
    if tick == 1 {
        use LaneKind::*;
        let kinds = [Smooth, Discrete, Rotation, Rotation, Rotation, Rotation];
        let layout = server.add_layout(Layout {
            body: None,
            lanes: kinds
                .map(|kind| Lane {
                    kind,
                    owner_only: false,
                })
                .into(),
            slots: vec![Slot {
                delivery: Delivery::ReliableDelta,
                owner_only: false,
            }],
        });
        for id in [id, NetId(3)].into_iter().chain(MOVERS.map(NetId)) {
            server.spawn(
                id,
                layout,
                ObjectInfo::default(),
                Interest::Everyone,
                &lanes,
                vec![list.clone()],
            )?;
        }
    }
    fly(server, tick)?;
    server.set_lanes(id, &lanes);
    for (id, size) in MOVERS.zip([1, -2, 5, 3, 900, -7, 2, 0, 11, 4]) {
        server.set_lanes(
            NetId(id),
            &[
                size * t * t,
                0,
                size * t,
                t * t * t / 9,
                -t,
                1100 - size * t,
            ],
        );
    }
    server.set_slot(id, 0, list)?;
    match tick {
        3 => server.set_info(
            id,
            ObjectInfo {
                owner: Some(PLAYER),
                controller: None,
                header: vec![9],
            },
        ),
        5 | 6 => server.send(
            PLAYER,
            Message {
                object: Some(id),
                reliable: tick == 5,
                bytes: vec![1, 2],
            },
        )?,
        7 => server.set_lanes(NetId(3), &lanes),
        11 => server.despawn(NetId(3)),
        _ => {}
    }
    Ok(())
}

/// An object that sets out on a second curve in the middle.
fn fly(server: &mut Replicator, tick: u32) -> Result<(), SessionError> {
    let (id, start) = (NetId(2), tick.cast_signed());
    let lanes = [5, 9, 0, 400, start, 0, start, 3, -7, 0, 0, -90_000, 0];
    if tick == 2 {
        let lane = Lane {
            kind: LaneKind::Smooth,
            owner_only: false,
        };
        let layout = server.add_layout(Layout {
            lanes: vec![lane; lanes.len()],
            slots: Vec::new(),
            body: Some(super::Body {
                flies: true,
                position: 0,
                velocity: 3,
                stride: 0.25,
            }),
        });
        let info = ObjectInfo::default();
        server.spawn(id, layout, info, Interest::Everyone, &lanes, Vec::new())?;
    } else if tick == 8 {
        server.set_lanes(id, &lanes);
    }
    Ok(())
}
