//! Frames, and the files of recordings.

use fyrox_naia_core::feed::{
    Event, FeedError, Frame, Kind, Packer, Part, Reader, Setting, Spawn, Title, World, fuzz,
};
use fyrox_naia_core::state::Value;
use std::{io::Cursor, time::Duration};

/// Returns the file, and its size after each second.
fn file_of(frames: &[Frame]) -> (Vec<u8>, Vec<usize>) {
    let (mut packer, mut file, mut sizes) =
        (Packer::new(&Title::default()), Vec::new(), Vec::new());
    for second in frames.chunks(30) {
        second
            .iter()
            .for_each(|it| packer.push(it.clone()).unwrap());
        file.extend(packer.take().unwrap());
        sizes.push(file.len());
    }
    (file, sizes)
}

fn open(file: &[u8]) -> Result<Reader, FeedError> {
    Reader::open(Box::new(Cursor::new(file.to_vec())))
}

#[test]
fn every_moment_is_the_same_by_playing_and_by_seeking() {
    let frames = fuzz::honest_frames(1, 1500);
    assert_eq!(frames.len(), 1500);
    let mut live = World::default();
    let mut moments: Vec<_> = (frames.iter())
        .map(|frame| {
            live.apply(frame).unwrap();
            (live.time().unwrap(), live.key())
        })
        .collect();
    let mut reader = open(&file_of(&frames).0).unwrap();
    for frame in &frames {
        assert_eq!(reader.next_frame().unwrap().as_ref(), Some(frame));
    }
    assert_eq!(reader.next_frame(), Ok(None));
    let events = frames.iter().flat_map(|frame| &frame.events);
    let markers = events.filter(|it| matches!(it, Event::Marker(_))).count();
    assert_eq!(reader.markers().len(), markers);

    fastrand::Rng::with_seed(1).shuffle(&mut moments);
    for (time, expected) in &moments[..150] {
        reader.rewind(*time);
        let (mut world, mut played) = (World::default(), 0);
        while let Some(frame) = reader.next_frame().unwrap()
            && world.time_of(&frame) <= *time
        {
            world.apply(&frame).unwrap();
            played += 1;
        }
        assert_eq!(world.key(), *expected, "at {time:?}");
        assert!(played <= 305, "{played} frames from a key frame");
    }
}

#[test]
fn a_file_that_is_cut_anywhere_plays_its_whole_seconds() {
    let (file, sizes) = file_of(&fuzz::honest_frames(2, 120));
    for length in (sizes[0]..=file.len()).step_by(37).chain(sizes.clone()) {
        let mut reader = open(&file[..length]).unwrap();
        let frames = std::iter::from_fn(|| reader.next_frame().unwrap()).count();
        assert_eq!(frames, 30 * sizes.partition_point(|size| *size <= length));
    }
    assert_eq!(open(&file[..sizes[0] - 1]).err(), Some(FeedError::Empty));
    assert_eq!(open(&[]).err(), Some(FeedError::NotARecording));
}

#[test]
fn any_changed_byte_is_noticed_and_what_is_before_it_can_be_kept() {
    let (file, sizes) = file_of(&fuzz::honest_frames(3, 60));
    for place in (0..file.len()).filter(|it| *it < 99 || it % 11 == 0 || it.abs_diff(sizes[0]) < 20)
    {
        let mut changed = file.clone();
        changed[place] ^= 0x10;
        let error = open(&changed).err().expect("an error");
        match place {
            ..12 => assert_eq!(error, FeedError::NotARecording),
            12..16 => assert!(matches!(error, FeedError::Newer(_))),
            _ if place >= sizes[0] => assert_eq!(error, FeedError::Damaged(sizes[0] as u64)),
            _ => assert!(matches!(error, FeedError::Damaged(_))),
        }
    }
}

#[test]
fn frames_with_good_checksums_and_wrong_bytes_never_panic() {
    let honest = fuzz::honest_frames(4, 24);
    let (mut random, mut refused) = (fastrand::Rng::with_seed(4), 0);
    for _ in 0..1500 {
        let mut frames: Vec<_> = honest.iter().map(|it| it.encode().unwrap()).collect();
        for _ in 0..random.u32(1..4) {
            let frame = &mut frames[random.usize(..honest.len())];
            let place = random.usize(..frame.len());
            frame[place] = [random.u8(..), random.u8(..4), 0xdd][random.usize(..3)];
        }
        let file = fuzz::file_of(&Title::default(), frames, Duration::from_secs(1));
        refused += u32::from(fuzz::play(file).is_err());
    }
    assert!((300..1450).contains(&refused), "{refused}");
}

#[test]
fn a_small_file_cannot_take_much_memory() {
    let bomb = fuzz::file_of(&Title::default(), [vec![0; 11 << 20]], Duration::ZERO);
    assert!(bomb.len() < 100_000);
    let error = fuzz::play(bomb).unwrap_err().to_string();
    assert!(error.contains("cannot be unpacked"), "{error}");

    let part = Part {
        label: String::new(),
        shape: String::new(),
        lanes: 0,
    };
    let mut world = World::default();
    let first = Frame {
        setting: Some(Box::new(Setting {
            tick_rate: 60,
            ..Setting::default()
        })),
        kinds: vec![Kind {
            name: String::new(),
            file: None,
            parts: vec![part],
            calls: Vec::new(),
        }],
        ..Frame::default()
    };
    world.apply(&first).unwrap();
    let large = |id| Frame {
        spawns: vec![Spawn {
            id,
            kind: 0,
            placed: None,
            header: Default::default(),
            lanes: Vec::new(),
            steps: Vec::new(),
            slots: vec![Value::Bytes(vec![0; 4 << 20])],
        }],
        ..Frame::default()
    };
    let error = (1..=64).find_map(|id| world.apply(&large(id)).err());
    assert!(error.unwrap().to_string().contains("256 MiB"));
}
