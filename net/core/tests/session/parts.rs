//! Values that are sent as the parts that changed.

use fyrox_naia_core::parts::{Parts, Receiver, SECRET, Sender, size};

fn noise(random: &mut fastrand::Rng, length: usize) -> Vec<u8> {
    (0..length).map(|_| random.u8(..)).collect()
}

#[test]
fn a_receiver_follows_and_a_small_change_is_small() {
    let (mut sender, mut receiver) = (Sender::default(), Receiver::default());
    let mut random = fastrand::Rng::with_seed(1);
    let mut parts = Parts::from_iter((0..2000).map(|it| (it * 3, noise(&mut random, 80).into())));
    for round in 0..50 {
        let mut part = parts[&0].to_vec();
        part[random.usize(..80)] = random.u8(..);
        parts.insert(0, part.into());
        parts.pop_last();
        parts.insert(round * 3 + 1, noise(&mut random, 5).into());
        let message = sender.write(parts.clone());
        assert_eq!(receiver.read(&message, size(&parts)), Some(&parts));
        assert!(round < 2 || message.len() < 50, "{} bytes", message.len());
    }
    let fresh = Parts::from([(7, [1].into())]);
    assert_eq!(
        receiver.read(&Sender::default().write(fresh.clone()), 99),
        Some(&fresh)
    );
}

#[test]
fn too_much_and_nonsense_are_refused() {
    let message = Sender::default().write(Parts::from([(1, vec![0; 1 << 20].into())]));
    assert_eq!(Receiver::default().read(&message, 100_000), None);
    assert_eq!(Receiver::default().read(&message, 1_000_000), None);
    let mut random = fastrand::Rng::with_seed(2);
    let valid = Sender::default().write(Parts::from([(1, noise(&mut random, 60).into())]));
    for _ in 0..500 {
        let mut damaged = valid.clone();
        *random.choice(&mut damaged).unwrap() = random.u8(..);
        assert!(
            Receiver::default()
                .read(&damaged, 100)
                .is_none_or(|it| size(it) <= 100)
        );
    }
}

#[test]
fn a_guess_at_a_secret_does_not_show_in_the_length() {
    let length = |guess: &[u8; 16]| {
        let parts = Parts::from([
            (1, (*guess).into()),
            (SECRET, (*b"0123456789abcdef").into()),
        ]);
        let message = Sender::default().write(parts.clone());
        assert_eq!(Receiver::default().read(&message, 99), Some(&parts));
        message.len()
    };
    assert_eq!(length(b"0123456789abcdef"), length(b"fedcba9876543210"));
}
