//! Entry points for fuzzing the reader, shared by the tests and `net/fuzz`.

use super::{
    Call, ChatLine, Event, FeedError, Frame, Header, Kind, Packer, Part, Player, Reader, Spawn,
    Title, World, Writer,
    blocks::{Head, put_frames},
};
use crate::state::{Value, codec::cursor::Put};
use std::{io::Cursor, time::Duration};

/// A seeded match of `count` frames, in which every kind of change happens.
pub fn honest_frames(seed: u64, count: u32) -> Vec<Frame> {
    let (mut writer, mut random) = (Writer::default(), fastrand::Rng::with_seed(seed));
    let part = |lanes| Part {
        label: "body".to_owned(),
        shape: "pose".to_owned(),
        lanes,
    };
    let mut frames = Vec::new();
    for number in 0..count {
        if number == 0 || random.u32(..400) == 0 {
            writer.cut("data/level.rgs", 60, seed);
        }
        let kind = writer.kind(Kind {
            name: "crate".to_owned(),
            file: Some("data/crate.rgs".to_owned()),
            parts: vec![part(11), part(0)],
            calls: vec!["Hit".to_owned()],
        });
        for old in writer.world().objects().cloned().collect::<Vec<_>>() {
            let header = Header {
                owner: Some(number / 50),
                ..Header::default()
            };
            let reach = [0, 3, i32::MAX][random.usize(..3)];
            let lanes =
                (old.lanes.iter()).map(|lane| lane.wrapping_add(random.i32(-reach..=reach)));
            let value = Value::List(vec![Value::Int((number / 7).into())]);
            writer.update(old.id, header, lanes, [&value].into_iter());
            if random.u32(..30) == 0 {
                writer.despawn(old.id);
            }
        }
        if number % 4 == 0 {
            writer.spawn(Spawn {
                id: number + 1,
                kind,
                placed: None,
                header: Header::default(),
                lanes: vec![7; 11],
                steps: Vec::new(),
                slots: vec![Value::Unit],
            });
        }
        writer.event(event(&mut random, number));
        frames.extend(writer.finish(number * 2));
    }
    frames
}

fn event(random: &mut fastrand::Rng, number: u32) -> Event {
    let (id, text) = (random.u32(1..4), format!("at {number}"));
    match random.u32(..6) {
        0 => Event::Player(Player {
            id,
            name: text,
            connected: true,
            computer: false,
            ping_ms: number,
        }),
        1 => Event::Left(id),
        2 => Event::Marker(text),
        3 => Event::Chat(ChatLine {
            from: Some(id),
            name: "Ann".to_owned(),
            text,
        }),
        4 => Event::Call(Call {
            object: id,
            call: 0,
            only: None,
            except: Some(id),
            argument: vec![1].into(),
        }),
        _ => Event::Effect(0, [number as i32; 7]),
    }
}

/// A file with good checksums around frames of any bytes, so that they reach the decoder.
pub fn file_of(
    title: &Title,
    frames: impl IntoIterator<Item = Vec<u8>>,
    length: Duration,
) -> Vec<u8> {
    let (mut file, mut all) = (Packer::new(title).take().unwrap_or_default(), Vec::new());
    frames.into_iter().for_each(|frame| all.blob(&frame));
    let head = Head {
        end_micros: length.as_micros() as u64,
        ..Head::default()
    };
    let _ = put_frames(&mut file, &head, &all);
    file
}

/// Plays a file from its start and from its middle. It must never panic.
pub fn play(file: Vec<u8>) -> Result<(), FeedError> {
    let mut reader = Reader::open(Box::new(Cursor::new(file)))?;
    for start in [Duration::ZERO, reader.length() / 2] {
        reader.rewind(start);
        let mut world = World::default();
        while let Some(frame) = reader.next_frame()? {
            world.time_of(&frame);
            world.apply(&frame)?;
        }
        World::default().apply(&world.key())?;
    }
    Ok(())
}
