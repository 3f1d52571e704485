use crate::lab::*;
use fyrox::scene::collider::ColliderShape;

/// Notes all that a cast meets.
fn note_hits(actor: &mut Actor, ctx: &mut NetContext, what: &str, cast: Cast) {
    let mut line = what.to_owned();
    for hit in ctx.cast_all(&cast) {
        let name = ctx.graph()[hit.collider].name_owned();
        line += &format!(" {name} {:.1} {:.0}", hit.distance, hit.normal.x);
    }
    note(actor, ctx, Callback::Tick, &line);
}

/// Along -X from the subject.
fn ray(ctx: &NetContext) -> Cast {
    Cast::ray(ctx.pose().position, -Vector3::x(), 30.0).from_shooter()
}

#[test]
fn casts_find_the_same_hitboxes_colliders_and_scenery() {
    scenario(ALL_SHAPES).watch("dummy").check(|run| {
        on_server(run, |actor, ctx| {
            ctx.spawn(&actor.dummy, pose(-5.0, 2.0, 0.0))?;
            Ok(())
        });
        run.rest();
        in_tick(run, |actor, ctx| {
            let ball = Cast::overlap(pose(-6.0, 2.0, 0.0), ColliderShape::ball(1.2));
            for (what, cast) in [
                ("sees", ray(ctx)),
                ("feels", ray(ctx).without_hitboxes().without_rewind()),
                ("overlooks", ray(ctx).ignore(prop(ctx))),
                ("sifts", ray(ctx).layers(0)),
                ("in 2D sees", ray(ctx).in_2d()),
                ("covers", ball),
            ] {
                note_hits(actor, ctx, what, cast);
            }
            Ok(())
        });
        run.expect(&[
            "subject sees Heart 5.8 1 Wall 8.0 1",
            "subject feels Skin 5.5 1 Wall 8.0 1",
            "subject overlooks Wall 8.0 1",
            "subject sifts",
            "subject in 2D sees Wall 8.0 1",
            "subject covers Wall 0.0 1 Heart 0.0 -1",
        ]);
    });
}

#[test]
fn a_rider_casts_from_its_seat_at_another_rider() {
    scenario(BODIES).watch("dummy").check(|run| {
        on_server(run, |actor, ctx| {
            let cart = ctx.spawn(&actor.parcel, pose(9.0, 0.0, 0.0))?;
            let dummy = ctx.spawn(&actor.dummy, Pose::default())?;
            let mut dummy = ctx.other(dummy).unwrap();
            dummy.attach(cart, "", pose(-3.0, 2.0, 0.0))?;
            Ok(ctx.attach(cart, "", pose(0.0, 2.0, 0.0))?)
        });
        run.rest();
        in_tick(run, |actor, ctx| {
            note_hits(actor, ctx, "sees", ray(ctx));
            Ok(())
        });
        run.expect(&["subject sees Heart 2.8 1 Wall 16.0 1"]);
    });
}
