use crate::lab::*;
use fyrox_naia::{Interest, NetError, Prediction, prelude::*, testkit::Kit};

#[test]
fn carried_object_never_lags_and_drops_when_its_carrier_goes() {
    for prediction in [Prediction::Off, Prediction::Controller] {
        everywhere(|lab| {
            let edit = identity(move |identity| *identity.prediction = prediction);
            let mut kit = lab.edit("data/thing.rgs", edit).clients(1).start();
            let (carrier, brick) = (
                kit[1].own("thing"),
                share(&mut kit, "brick", at(0.0, 0.5, 0.0)),
            );
            kit[0]
                .with(brick, |ctx| ctx.attach(carrier, "Turret", Vector3::y()))
                .unwrap();
            kit[1].press(KeyCode::KeyW);
            kit.run(1.0);
            kit.join();
            for _ in 0..60 {
                kit.step_by(std::time::Duration::from_millis(7));
                for peer in kit.peers() {
                    let offset = peer.pose(brick).position - peer.pose(carrier).position;
                    assert!((offset - Vector3::y() * 3.0).norm() < 1e-3, "{offset:?}");
                }
            }
            let dropped_at = kit[0].with(carrier, |ctx| (ctx.despawn(), ctx.pose().position).1);
            kit.run(3.0);
            kit.assert_agree();
            let rest = kit[2].pose(brick).position;
            assert!(
                (rest.y - 0.5).abs() < 0.02 && (rest.xz() - dropped_at.xz()).norm() < 1.0,
                "{rest:?}"
            );
        });
    }
}

#[test]
fn impossible_attachments_are_refused() {
    let mut kit = lab().start();
    let [a, b] = [0, 1].map(|_| spawn(&mut kit, "thing", at(0.0, 0.0, 0.0)));
    kit[0]
        .with(a, |ctx| ctx.attach(b, "", Pose::default()))
        .unwrap();
    for (carrier, node) in [
        (a, ""),
        (b, ""),
        (NetId(999), ""),
        (kit[0].objects("Director")[0], "Hand"),
    ] {
        assert!(matches!(
            kit[0].with(b, |ctx| ctx.attach(carrier, node, Pose::default())),
            Err(NetError::Attach(_))
        ));
    }
}

#[test]
fn carried_object_is_hidden_from_those_who_do_not_see_its_carrier() {
    let hidden = identity(|identity| *identity.interest = Interest::Hook);
    let mut kit = lab().edit("data/brick.rgs", hidden).clients(1).start();
    let carrier = spawn(&mut kit, "brick", at(0.0, 0.5, 0.0));
    let cargo = share(&mut kit, "thing", at(9.0, 0.0, 0.0));
    let shown = |kit: &mut Kit| {
        kit.run(1.5);
        kit[1].with(cargo, |ctx| {
            let root = ctx.root();
            ctx.graph()[root].visibility()
        })
    };
    kit[0]
        .with(cargo, |ctx| ctx.attach(carrier, "", Pose::default()))
        .unwrap();
    assert!(!shown(&mut kit));
    for seeing in [vec![kit[1].player()], vec![]] {
        let expected = !seeing.is_empty();
        kit[0].with_script(carrier, |probe: &mut Probe, _| probe.shown_to = seeing);
        assert_eq!(shown(&mut kit), expected);
    }
    kit[0].with(cargo, |ctx| ctx.detach());
    assert!(shown(&mut kit));
}
