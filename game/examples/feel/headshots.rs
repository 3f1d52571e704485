//! Whether a shot at a head on the screen counts.

use super::{
    FRAME, LINK,
    field::{each, kit_of, spawn},
    percent, print,
    soldiers::{SOLDIER, enlist, tilt, without_tanks},
    yard::{LINKS, YARD},
};
use fyrox::core::rand::{Rng, SeedableRng, rngs::StdRng};
use fyrox_naia::{Conditions, NetworkManager, prelude::*, testkit::Kit};
use game::outpost::Figure;

const SHOTS: usize = 150;
const HEAD_RADIUS: f32 = 0.16;
/// Between the middles of two soldiers who touch, with 5 cm to spare.
const TOUCHING: f32 = 0.76;

/// Casts as Outpost's guns do, but does not spare friends, and counts the heads that it hits.
#[net_script("5a0e7c14-93b2-4d6f-8c1e-7f2b9d4a6e11")]
struct Marksman {
    /// The direction of the next shot, in the world.
    #[net(local)]
    aim: Option<[f32; 3]>,
    #[net(local)]
    heads: usize,
    /// Where the last frame drew its eyes, its head and its chest.
    #[net(local)]
    drawn: [Vector3<f32>; 3],
}

#[net_script]
impl NetScript for Marksman {
    fn input(&mut self, _: &Controls, _: &mut NetContext) -> Option<[f32; 3]> {
        self.aim.take()
    }

    fn frame(&mut self, _: &Controls, ctx: &mut NetContext) {
        let figure = ctx.get::<Figure>(ctx.id()).expect("a soldier");
        let [head, waist] = [*figure.head, *figure.waist].map(|node| ctx.node_pose(node));
        let chest = waist * Pose::from(Vector3::y() * 0.3);
        self.drawn = [eyes(ctx), head.position, chest.position];
    }

    fn tick(&mut self, aim: &Option<[f32; 3]>, ctx: &mut NetContext) {
        if let Some(aim) = *aim
            && let shot = Cast::ray(eyes(ctx), aim.into(), 200.0)
                .from_shooter()
                .keep_direction()
            && let Some(hit) = ctx.cast(&shot.ignore(ctx.carrier()))
            && let Some(figure) = hit.object.and_then(|id| ctx.get::<Figure>(id))
        {
            self.heads += usize::from(hit.collider == *figure.head);
        }
    }
}

fn eyes(ctx: &NetContext) -> Vector3<f32> {
    ctx.stance().expect("a soldier").eyes.position
}

#[derive(Clone, Copy, PartialEq)]
enum Case {
    Strafing,
    Contact,
    FromJeep,
    AtGunner,
}

pub(crate) fn measure() {
    for (suffix, link, rewound) in [
        ("", LINK, true),
        ("_far", LINKS[1].conditions, true),
        ("_350ms", LINK.with_latency_ms(350), true),
        ("", LINK, false),
    ] {
        let mut worst = 100f32;
        for (name, case) in [
            ("strafing", Case::Strafing),
            ("contact", Case::Contact),
            ("from_jeep", Case::FromJeep),
            ("at_gunner", Case::AtGunner),
        ] {
            let counted = Range::new(case, link, rewound).shoot();
            let name = format!("headshot_{name}_percent{suffix}");
            print(&name, rewound, counted, "%");
            worst = worst.min(counted);
        }
        print(&format!("headshot_percent{suffix}"), rewound, worst, "%");
    }
}

/// The first client shoots at the second. A third drives the jeep.
struct Range {
    kit: Kit,
    case: Case,
    soldiers: [NetId; 2],
    jeep: Option<NetId>,
    /// To which side each of the two is stepping.
    weave: [f32; 2],
    random: StdRng,
}

impl Range {
    fn new(case: Case, link: Conditions, rewound: bool) -> Self {
        let seats = [Case::FromJeep, Case::AtGunner];
        let gunner = seats.iter().position(|it| *it == case);
        let yard = kit_of(game::game().script::<Marksman>(), YARD).edit(SOLDIER, |scene| {
            let root = scene.graph.get_root();
            scene.graph[root].add_script(Marksman::default());
        });
        let mut yard = without_tanks(yard).conditions(link);
        if !rewound {
            let off = |manager: &mut NetworkManager| *manager.max_rewind_ms = 0;
            yard = yard.edit(YARD, each(off));
        }
        let mut kit = yard.clients(2 + usize::from(gunner.is_some())).start();
        let soldiers = [(1, 0.0, 0.7), (2, 15.0, 3.1)]
            .map(|(peer, z, heading)| enlist(&mut kit, peer, 0.0, z, heading));
        let jeep = gunner.map(|gunner| {
            let place = Spawn::at(Vector3::new(-20.0, 0.8, 0.0));
            let jeep = spawn(&mut kit, "data/outpost/jeep.rgs", place);
            enlist(&mut kit, 3, -17.5, 1.0, 0.0);
            kit[0].with(soldiers[gunner], |ctx| {
                ctx.teleport(Vector3::new(-17.5, 0.0, -1.0))
            });
            for peer in [3, 1 + gunner] {
                kit.run(1.5);
                kit[peer].press(KeyCode::KeyE);
            }
            jeep
        });
        kit.run(1.5);
        let carrier = |id| kit[0].with(id, |ctx| ctx.carrier());
        assert_eq!(gunner.map(|it| soldiers[it]).and_then(carrier), jeep);
        Self {
            kit,
            case,
            soldiers,
            jeep,
            weave: [1.0, -1.0],
            random: StdRng::seed_from_u64(1),
        }
    }

    /// Of shots that are spread evenly over the head on the shooter's screen, those that count.
    fn shoot(mut self) -> f32 {
        self.play(4.0);
        let [shooter, target] = self.soldiers;
        let mut shots = 0;
        for tries in 0.. {
            assert!(tries < 50 * SHOTS, "only {shots} shots were on target");
            // Two who shove wander about the yard, and on a slow link lose each other.
            if self.case == Case::Contact && tries % 100 == 99 {
                // The shots that are on their way land first.
                self.play(0.6);
                for (id, z) in self.soldiers.into_iter().zip([0.0, 2.0]) {
                    self.kit[0].with(id, |ctx| ctx.teleport(Vector3::z() * z));
                }
                self.play(1.5);
            }
            if self.case != Case::Contact || self.offset(0).norm() < TOUCHING {
                shots += usize::from(self.fire(shooter, target));
            }
            if shots == SHOTS {
                break;
            }
            self.play(0.1);
        }
        self.play(1.0);
        percent(self.kit[0].script::<Marksman>(shooter).heads, SHOTS)
    }

    /// False if the torso hides the point that was picked.
    fn fire(&mut self, shooter: NetId, target: NetId) -> bool {
        let screen = &mut self.kit[1];
        let [eyes, ..] = screen.script::<Marksman>(shooter).drawn;
        let [_, head, chest] = screen.script::<Marksman>(target).drawn;
        let line = head - eyes;
        let side = line.cross(&Vector3::y()).normalize();
        let turn = self.random.gen_range(0.0..std::f32::consts::TAU);
        let off = HEAD_RADIUS * self.random.gen_range(0f32..1.0).sqrt();
        let aim = line + UnitQuaternion::new(line.normalize() * turn) * side * off;
        if (chest - eyes).cross(&aim.normalize()).norm() < 0.22 {
            return false;
        }
        screen.with_script(shooter, |it: &mut Marksman, _| it.aim = Some(aim.into()));
        screen.press(KeyCode::KeyF);
        screen.release(KeyCode::KeyF);
        true
    }

    /// From the shooter to the target, as a peer has them.
    fn offset(&self, peer: usize) -> Vector3<f32> {
        let [from, to] = self.soldiers.map(|id| self.kit[peer].pose(id).position);
        to - from
    }

    fn play(&mut self, seconds: f32) {
        for _ in 0..(seconds / FRAME.as_secs_f32()) as u32 {
            self.frame();
        }
    }

    /// Both change sides at random, about three times a second. In contact they also walk into each other.
    fn frame(&mut self) {
        for (index, id) in self.soldiers.into_iter().enumerate() {
            if self.random.gen_bool(3.0 * FRAME.as_secs_f64()) {
                self.weave[index] *= -1.0;
            }
            let towards = self.offset(1 + index).normalize() * [1.0, -1.0][index];
            let aside = towards.cross(&Vector3::y()) * self.weave[index];
            let way = match self.case {
                Case::Contact => towards + aside * 0.3,
                _ => aside,
            };
            let facing = self.kit[0].pose(id).rotation;
            tilt(&mut self.kit[1 + index], facing.inverse() * way);
        }
        if let Some(jeep) = self.jeep {
            // It circles the one on foot at about 20 m, and swerves.
            let walker = self.soldiers[usize::from(self.case == Case::FromJeep)];
            let walker = (self.kit[0].pose(jeep).inverse() * self.kit[0].pose(walker)).position;
            let steer = 0.5 + 0.05 * (walker.x - 20.0) - 0.1 * walker.z + 0.4 * self.weave[0];
            tilt(&mut self.kit[3], Vector3::new(steer, 0.0, 0.8));
        }
        self.kit.step_by(FRAME);
    }
}
