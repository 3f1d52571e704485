//! Each signal fires once on every peer, at any frame rate.

use super::*;
use std::time::Duration;

/// Runs every peer as a window does: frames at the display's rate, and Fyrox's update at 60 Hz.
struct Displays {
    kit: Kit,
    frame: Duration,
    /// Since Fyrox's last update.
    lag: Duration,
}

impl Displays {
    fn run(&mut self, seconds: f32) {
        const UPDATE: Duration = Duration::from_nanos(16_666_667);
        for _ in 0..(seconds / self.frame.as_secs_f32()) as usize {
            self.lag += self.frame;
            while self.lag >= UPDATE {
                self.lag -= UPDATE;
                for peer in 0..self.kit.len() {
                    let scene = self.kit[peer].network.scene();
                    let scene = &mut self.kit[peer].engine.scenes[scene];
                    let seconds = UPDATE.as_secs_f32();
                    scene.update(Vector2::repeat(1.0), seconds, Default::default());
                }
            }
            // The kit's own update of Fyrox takes a frame's time, and skips a disabled scene.
            self.enable_scenes(false);
            self.kit.step_by(self.frame);
            self.enable_scenes(true);
        }
    }

    fn enable_scenes(&mut self, enabled: bool) {
        for peer in 0..self.kit.len() {
            let scene = self.kit[peer].network.scene();
            *self.kit[peer].engine.scenes[scene].enabled = enabled;
        }
    }
}

fn on_every_display(test: impl Fn(&mut Displays, Kind)) {
    for (rate, link) in [(30, LAG), (60, BAD_LINK), (75, LAG), (144, BAD_LINK)] {
        for kind in KINDS {
            println!("{rate} Hz");
            let mut displays = Displays {
                kit: start(kind, link).0,
                frame: Duration::from_secs(1) / rate,
                lag: Duration::ZERO,
            };
            test(&mut displays, kind);
        }
    }
}

#[test]
fn a_loop_fires_each_signal_once_forwards_and_backwards() {
    on_every_display(|displays, kind| {
        for speed in [1.0, -1.3] {
            // A predicting client plays a clip by itself, so it is not stopped mid-way.
            let peers = if kind == Kind::Predicted {
                vec![2]
            } else {
                vec![0, 1, 2]
            };
            let author = author(kind);
            with_clip(&mut displays.kit, author, "walk", |clip| {
                clip.set_speed(speed).set_enabled(true);
            });
            displays.run(4.22);
            with_clip(&mut displays.kit, author, "walk", |clip| {
                _ = clip.set_enabled(false)
            });
            displays.run(1.5);
            let wanted = signals(&mut displays.kit, author, "walk");
            assert!(wanted.len() >= 16, "{wanted:?}");
            for peer in peers.into_iter().filter(|peer| *peer != author) {
                let heard = signals(&mut displays.kit, peer, "walk");
                assert_eq!(heard, wanted, "peer {peer}, speed {speed}");
            }
        }
    });
}

#[test]
fn a_clip_that_ends_fires_each_signal_once_whenever_the_server_plays_it() {
    on_every_display(|displays, _| {
        for (speed, from, count) in [
            (1.0, 0.0, 3),
            (1.0, 0.0, 3),
            (-1.0, SWING_SECONDS, 2),
            // A seek skips the signals on its way.
            (1.0, 0.6, 1),
        ] {
            with_clip(&mut displays.kit, 0, "swing", |clip| {
                clip.set_time_position(from)
                    .set_speed(speed)
                    .set_enabled(true);
            });
            displays.run(2.5);
            for peer in 0..3 {
                let heard = signals(&mut displays.kit, peer, "swing");
                assert_eq!(heard.len(), count, "peer {peer}, from {from}: {heard:?}");
                let ended = with_clip(&mut displays.kit, peer, "swing", |clip| clip.has_ended());
                assert_eq!(ended, speed > 0.0);
            }
        }
    });
}

#[test]
fn a_late_joiner_hears_no_signal_from_before_and_a_new_host_hears_those_after() {
    let (mut kit, _) = start(Kind::Remote, LAG);
    with_clip(&mut kit, 0, "swing", |clip| _ = clip.set_enabled(true));
    kit.run(1.5);
    let late = kit.join();
    kit.run(1.0);
    assert_eq!(signals(&mut kit, late, "swing"), [""; 0]);
    migrate(&mut kit);
    let server = kit.server().unwrap();
    for peer in 1..kit.len() {
        signals(&mut kit, peer, "swing");
    }
    with_clip(&mut kit, server, "swing", |clip| _ = clip.rewind());
    kit.run(1.5);
    for peer in 1..kit.len() {
        assert_eq!(signals(&mut kit, peer, "swing").len(), 3, "peer {peer}");
    }
}
