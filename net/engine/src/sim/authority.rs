//! Who simulates an object on this peer, and the changes of header that decide it.

use super::{
    object::{Mode, Object},
    stage::{Sim, Stage},
};
use crate::{
    api::{NetId, PlayerId},
    protocol::{Header, Ties},
    schema::Part,
};

fn mode_for(id: NetId, object: &Object, header: &Header, sim: &Sim) -> Mode {
    let (identity, local) = (&object.schema().identity, &sim.local);
    if local.is_spectator() {
        Mode::Remote
    } else if id.is_provisional() {
        Mode::Predicted
    } else if header.owner_decides(identity) {
        // A client starts only when the server has handed it the state to start from.
        let adopted = object.mode() == Mode::Authority && object.header().owner == header.owner;
        if header.owner.is_some_and(|owner| sim.is_played_here(owner))
            && (local.is_server() || adopted)
        {
            Mode::Authority
        } else {
            Mode::Remote
        }
    } else if local.is_server() {
        Mode::Authority
    } else if header.is_simulated_by(identity, local.player()) {
        Mode::Predicted
    } else if object.schema().is_nearby() && object.mode() == Mode::Predicted {
        // It stays in the present until it is let go, by `set_near`.
        Mode::Predicted
    } else {
        Mode::Remote
    }
}

pub(crate) fn edit_header(stage: &mut Stage, id: NetId, edit: impl FnOnce(&mut Header)) {
    let Some(object) = stage.sim.objects.get(id) else {
        return;
    };
    let mut header = object.header().clone();
    edit(&mut header);
    let mode = mode_for(id, object, &header, stage.sim);
    if header == *object.header() && mode == object.mode() {
        return;
    }
    if stage.sim.local.is_server() && header.owner != object.header().owner {
        stage.sim.objects.overrule(id);
    }
    // What a script has just done to a body must not be lost with the change.
    if let Some(object) = stage.sim.objects.get_mut(id) {
        object.capture_switches(&stage.scene.graph);
        let is_new = object.born() == stage.sim.clock.tick();
        // What a spectator sees at a moment must not depend on how it got there.
        let glides = !is_new && !stage.sim.local.is_spectator();
        if header.attachment != object.header().attachment && glides {
            stage.sim.transfers.begin(id, object, &stage.scene.graph);
        }
    }
    set_control(stage, id, header, mode);
}

pub(crate) fn set_owner(stage: &mut Stage, id: NetId, owner: Option<PlayerId>) {
    let owner = stage.sim.players.present(owner);
    edit_header(stage, id, |header| header.owner = owner);
}

/// On a client, takes the server's header for an object.
pub(crate) fn receive_header(stage: &mut Stage, id: NetId, mut header: Header) {
    let Some(object) = stage.sim.objects.get(id) else {
        return;
    };
    // Its origin changes only with the level, and this peer has followed that itself.
    header.origin = object.header().origin;
    if let Some(pose) = header
        .pose
        .filter(|pose| Some(*pose) != object.header().pose)
    {
        stage
            .sim
            .physics
            .place(&mut stage.scene.graph, object.root(), pose);
    }
    let ties = header.ties();
    edit_header(stage, id, |own| *own = header);
    if let Some(object) = stage.sim.objects.get_mut(id) {
        object.set_server_ties(ties);
    }
}

/// On a client, lets `change` alter an object's ties, and remembers what the server's are.
pub(crate) fn foresee<R>(stage: &mut Stage, id: NetId, change: impl FnOnce(&mut Stage) -> R) -> R {
    let ties = stage.sim.objects.get(id).map(Object::server_ties);
    let result = change(stage);
    if let (Some(object), Some(ties)) = (stage.sim.objects.get_mut(id), ties) {
        object.set_server_ties(ties);
    }
    result
}

/// On a client, gives an object the ties that it had or is thought to have, and moves nothing.
pub(crate) fn restore_ties(stage: &mut Stage, id: NetId, ties: &Ties) {
    let object = stage.sim.objects.get(id);
    if object.is_some_and(|object| object.header().ties() != *ties) {
        foresee(stage, id, |stage| {
            edit_header(stage, id, |header| header.set_ties(ties.clone()))
        });
    }
}

/// On a client, begins or ends the prediction of another's object that is near.
pub(crate) fn set_near(stage: &mut Stage, id: NetId, near: bool) {
    if let Some(object) = stage.sim.objects.get(id) {
        let mode = if near { Mode::Predicted } else { Mode::Remote };
        set_control(stage, id, object.header().clone(), mode);
    }
}

/// Works out every object's mode anew, on a client that has just been made the server.
pub(crate) fn become_server(stage: &mut Stage) {
    for id in stage.sim.objects.find_all(|_| true) {
        edit_header(stage, id, |_| {});
        restart_smoothing(stage, id);
        stage.sim.objects.touch(id);
        stage.sim.objects.overrule(id);
    }
}

/// Gives a new object its header and its first mode.
pub(super) fn begin(stage: &mut Stage, id: NetId, header: Header) {
    if let Some(object) = stage.sim.objects.get(id) {
        let mode = mode_for(id, object, &header, stage.sim);
        set_control(stage, id, header, mode);
    }
}

/// On the owner's client, starts to simulate an object with owner authority.
pub(crate) fn adopt(stage: &mut Stage, id: NetId) {
    if let Some(object) = stage.sim.objects.get(id) {
        let header = object.header().clone();
        set_control(stage, id, header, Mode::Authority);
    }
}

fn set_control(stage: &mut Stage, id: NetId, header: Header, mode: Mode) {
    let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
    let carrier = header
        .attachment
        .as_ref()
        .map(|attachment| attachment.carrier);
    let mut moves_otherwise = false;
    sim.objects.change(id, |object| {
        moves_otherwise = object.mode() != mode || object.is_carried() != carrier.is_some();
        sim.attachments
            .set_carrier(id, carrier, graph, object.root());
        object.set_control(header, mode, graph, &mut sim.physics);
    });
    if moves_otherwise {
        restart_smoothing(stage, id);
    }
}

/// Starts an object's picture afresh from where its nodes are.
pub(crate) fn restart_smoothing(stage: &mut Stage, id: NetId) {
    let sim = &mut *stage.sim;
    let Some(object) = sim.objects.get(id) else {
        return;
    };
    // A client's remote objects move on frames, not on ticks.
    let moves_on_ticks = sim.local.is_server() || object.mode() != Mode::Remote;
    if !moves_on_ticks || sim.local.player().is_none() {
        return sim.smoothing.forget(id);
    }
    let poses = object.schema().poses().map(|(part, _)| part);
    let free = poses.filter(|part| !(part.follows_carrier && object.is_carried()));
    let nodes = free.map(|part| object.nodes()[part.node]);
    sim.smoothing
        .restart(id, nodes, object.teleports(), &stage.scene.graph);
}

/// Writes the chosen parts of an object's state to its nodes, exactly.
pub(crate) fn write_state(stage: &mut Stage, id: NetId, chosen: impl Fn(&Part) -> bool) {
    let sim = &mut *stage.sim;
    let Some(object) = sim.objects.get_mut(id) else {
        return;
    };
    let schema = object.schema().clone();
    for part in schema.parts.iter().filter(|part| chosen(part)) {
        if let Err(mistake) = object.write(part, &mut stage.scene.graph, &mut sim.physics) {
            sim.log.mistake(mistake);
        }
    }
}

/// Reads an object's nodes into its state, and logs what cannot be sent.
pub(crate) fn capture_state(stage: &mut Stage, id: NetId) {
    let sim = &mut *stage.sim;
    if let Some(object) = sim.objects.get_mut(id) {
        for mistake in object.capture(&stage.scene.graph) {
            sim.log.mistake(mistake);
        }
    }
}
