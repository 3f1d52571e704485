//! Builds whose types differ in shape do not play together, and no value is lost without a word.

use crate::lab::*;
use fyrox_naia::{DisconnectReason, NetError, Status, prelude::*, testkit::Kit};
use serde::{Deserialize, Serialize};

/// One build of a script `Cargo`, which has an observed field, an input, a call and a request.
macro_rules! build {
    ($build:ident: $field:ty, $kind:tt, $input:tt, $argument:tt, $answer:ty) => {
        mod $build {
            use super::*;

            #[derive(Serialize, Deserialize, Reflect, Debug, Clone, PartialEq)]
            enum Kind $kind

            #[derive(Serialize, Deserialize, Default)]
            pub(super) struct Wish $input

            #[derive(Serialize, Deserialize)]
            struct Order $argument

            #[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
            #[type_uuid(id = "c0ffee00-0000-4000-8000-000000000020")]
            pub(super) struct Cargo {
                #[reflect(tag = "net")]
                #[visit(skip)]
                load: $field,
                #[reflect(tag = "net")]
                #[visit(skip)]
                kinds: Vec<Kind>,
            }

            impl ScriptTrait for Cargo {}

            impl NetScript for Cargo {
                type Input = Wish;

                fn rpcs(rpcs: &mut Rpcs<Self>) {
                    rpcs.on_server(|_, _: Order, _| Ok(()));
                    rpcs.request(|_, Ask, _| Ok(<$answer>::default()), |_, _, _, _| Ok(()));
                }
            }

            pub(super) fn start() -> Kit {
                let game = game().script::<Cargo>().value::<Kind>();
                lab_of(game).edit("data/post.rgs", with_script::<Cargo>).start()
            }
        }
    };
}

build!(first: Vec<u32>, { Box, Barrel(u8) }, { aim: Option<u8> }, { x: u8, y: u8 }, u8);
build!(same: Vec<u32>, { Box, Barrel(u8) }, { aim: Option<u8> }, { x: u8, y: u8 }, u8);
build!(floats: Vec<f32>, { Box, Barrel(u8) }, { aim: Option<u8> }, { x: u8, y: u8 }, u8);
build!(variant: Vec<u32>, { Box, Barrel(String) }, { aim: Option<u8> }, { x: u8, y: u8 }, u8);
build!(input: Vec<u32>, { Box, Barrel(u8) }, { aim: Option<bool> }, { x: u8, y: u8 }, u8);
build!(swapped: Vec<u32>, { Box, Barrel(u8) }, { aim: Option<u8> }, { y: u8, x: u8 }, u8);
build!(answer: Vec<u32>, { Box, Barrel(u8) }, { aim: Option<u8> }, { x: u8, y: u8 }, String);

fn joins_the_first(client: Kit) -> Status {
    let (lan, mut kits) = (Lan::default(), [first::start(), client]);
    lan.host(&mut kits[0][0]);
    lan.join(&mut kits[1][0]);
    for _ in 0..120 {
        kits.iter_mut().for_each(Kit::step);
    }
    kits[1][0].status()
}

#[track_caller]
fn is_refused(client: Kit, naming: &str) {
    let status = joins_the_first(client);
    let Status::Ended(DisconnectReason::Mismatch(cause)) = status else {
        panic!("it is {status:?}");
    };
    assert!(cause.contains(naming), "{cause}");
}

#[test]
fn same_types_in_another_module_play() {
    assert_eq!(joins_the_first(same::start()), Status::Playing);
}

#[test]
fn fields_element_type() {
    is_refused(floats::start(), "load");
}

#[test]
fn value_types_variant() {
    is_refused(variant::start(), "kinds");
}

#[test]
fn type_inside_an_input() {
    is_refused(input::start(), "Wish");
}

#[test]
fn arguments_fields() {
    is_refused(swapped::start(), "Order");
}

#[test]
fn answers_type() {
    is_refused(answer::start(), "Ask");
}

#[derive(Serialize, Deserialize, Reflect, Default, Debug, Clone, PartialEq)]
struct Sparse {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    first: Option<u8>,
    #[serde(default)]
    second: Option<u8>,
}

const SPARSE: Sparse = Sparse {
    first: None,
    second: Some(7),
};

#[derive(Serialize, Deserialize)]
struct Aim(Vec<f64>);

#[derive(Serialize, Deserialize)]
struct Measure;

/// Says each value that reaches it.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "c0ffee00-0000-4000-8000-000000000021")]
struct Echo {
    #[reflect(tag = "net")]
    #[visit(skip)]
    list: Vec<Sparse>,
}

impl ScriptTrait for Echo {}

impl NetScript for Echo {
    type Input = Sparse;

    fn rpcs(rpcs: &mut Rpcs<Self>) {
        rpcs.on_server(|_, sparse: Sparse, ctx| say(ctx, format!("call {sparse:?}")));
        rpcs.on_server(|_, Aim(_), _| Ok(()));
        rpcs.on_clients(|_, Aim(_), _| Ok(()));
        rpcs.request(
            |_, Measure, _| Ok(f32::NAN),
            |_, _, answer, ctx| say(ctx, answer.is_err()),
        );
    }

    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> Sparse {
        if controls.down(KeyCode::KeyE) {
            SPARSE
        } else {
            Sparse::default()
        }
    }

    fn tick(&mut self, input: &Sparse, ctx: &mut NetContext) -> GameResult {
        if *input != Sparse::default() {
            say(ctx, format!("input {input:?}"))?;
        }
        Ok(())
    }
}

fn echo() -> (Kit, NetId) {
    let mut kit = lab_of(game().script::<Echo>().value::<Sparse>())
        .edit("data/post.rgs", with_script::<Echo>)
        .clients(1)
        .start();
    let owner = kit[1].player();
    let id = share(&mut kit, "post", at(0.0, 0.0, 0.0).owner(owner));
    (kit, id)
}

#[test]
fn skipped_field_of_an_input() {
    let (mut kit, _) = echo();
    act(&mut kit, 1);
    assert_eq!(said(&kit[0]).first(), Some(&format!("input {SPARSE:?}")));
}

#[derive(Serialize, Deserialize, Default)]
struct Broken {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    keys: Vec<u8>,
}

#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "c0ffee00-0000-4000-8000-000000000022")]
struct Deaf {}

impl ScriptTrait for Deaf {}

impl NetScript for Deaf {
    type Input = Broken;
}

#[test]
fn skipped_field_with_no_default_is_a_mistake() {
    let mut kit = lab_of(game().script::<Deaf>())
        .edit("data/thing.rgs", with_script::<Deaf>)
        .clients(1)
        .start();
    kit.run(1.0);
    assert_mistake(&kit[0], &["Broken", "serde(default)"]);
}

#[test]
fn skipped_field_of_an_argument() {
    let (mut kit, id) = echo();
    kit[1].with(id, |ctx| ctx.call_server(SPARSE)).unwrap();
    kit.run(0.5);
    assert_eq!(said(&kit[0]), [format!("call {SPARSE:?}")]);
}

#[test]
fn skipped_field_of_an_observed_value() {
    let (mut kit, id) = echo();
    kit[0].with_script(id, |echo: &mut Echo, _| echo.list.push(SPARSE));
    kit.run(0.5);
    assert_eq!(kit[1].script::<Echo>(id).list, [SPARSE]);
}

#[test]
fn skipped_field_of_spawn_data() {
    let (mut kit, _) = echo();
    let id = share(&mut kit, "post", at(0.0, 0.0, 0.0).data(&SPARSE));
    assert_eq!(kit[1].with(id, |ctx| ctx.spawn_data()), Some(SPARSE));
}

#[test]
fn number_that_cannot_arrive_is_an_error_at_the_caller() {
    let (mut kit, id) = echo();
    let post = prefab(&kit, "post");
    for number in [f64::INFINITY, f64::NAN, 1e300] {
        let results = [
            kit[1].with(id, |ctx| ctx.call_server(Aim(vec![0.0, number]))),
            kit[0].with(id, |ctx| ctx.call(To::All, Aim(vec![number]))),
            kit[0].with(id, |ctx| {
                ctx.spawn(&post, at(0.0, 0.0, 0.0).data(&number)).map(drop)
            }),
            kit[1].network.settings.set_payload(&number),
        ];
        for result in results {
            assert!(
                matches!(result, Err(NetError::Encoding(_))),
                "{number}: {result:?}"
            );
        }
    }
}

#[test]
fn answer_that_cannot_arrive_is_a_refusal() {
    let (mut kit, id) = echo();
    kit[1].with(id, |ctx| ctx.request(Measure)).unwrap();
    kit.run(0.5);
    assert_eq!(said(&kit[1]), ["true"]);
}
