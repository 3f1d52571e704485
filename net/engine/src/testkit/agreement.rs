//! Whether the peers see the same match.

use super::{Kit, Peer};
use crate::{NetId, schema::State, world::Object};

const PATIENCE_SECONDS: f32 = 10.0;

impl Kit {
    /// Steps until every peer that plays agrees with the server on the players, the objects that it
    /// may see, their owners and all of their observed values. So everything must come to rest,
    /// within 10 s.
    #[track_caller]
    pub fn assert_agree(&mut self) {
        self.agree(true);
    }

    /// As [`assert_agree`](Self::assert_agree), but leaves out poses and velocities.
    #[track_caller]
    pub fn assert_agree_on_fields(&mut self) {
        self.agree(false);
    }

    #[track_caller]
    fn agree(&mut self, motion: bool) {
        let end = self.now.as_secs_f64() + f64::from(PATIENCE_SECONDS);
        while let Err(difference) = self.compare(motion) {
            assert!(
                self.now.as_secs_f64() < end,
                "the peers do not agree: {difference} (seed {})",
                self.seed
            );
            self.step();
        }
    }

    fn compare(&mut self, motion: bool) -> Result<(), String> {
        let server = self.server().ok_or("there is no server")?;
        let truth = states(&mut self.peers[server]);
        for index in (0..self.peers.len()).filter(|index| *index != server) {
            if self.peers[index].is_out() {
                continue;
            }
            let seen = states(&mut self.peers[index]);
            compare(
                &self.peers[server],
                &truth,
                &self.peers[index],
                &seen,
                motion,
            )
            .map_err(|difference| format!("peer {index} {difference}"))?;
        }
        Ok(())
    }
}

/// Read from the scene afresh, so that a value that was received but never applied shows.
fn states(peer: &mut Peer) -> Vec<(NetId, State)> {
    if !peer.is_playing() {
        return Vec::new();
    }
    peer.with(None, |ctx| {
        let graph = &ctx.stage.scene.graph;
        let read = |(id, object): (&NetId, &Object)| {
            let mut copy = Object::new(
                object.schema.clone(),
                object.nodes.clone(),
                object.header.clone(),
                object.born,
            );
            (copy.mode, copy.cuts, copy.motions) =
                (object.mode, object.cuts, object.motions.clone());
            copy.capture(graph);
            (*id, copy.state)
        };
        ctx.stage
            .world
            .objects
            .iter()
            .filter(|(_, object)| !object.despawned)
            .map(read)
            .collect()
    })
}

fn compare(
    server: &Peer,
    truth: &[(NetId, State)],
    client: &Peer,
    seen: &[(NetId, State)],
    motion: bool,
) -> Result<(), String> {
    let (theirs, ours) = (&server.network.world, &client.network.world);
    if !client.is_playing() || ours.is_server || ours.level.path != theirs.level.path {
        return Err(format!(
            "is {:?} as {:?} in {:?}",
            client.status(),
            client.network.role(),
            ours.level.path
        ));
    }
    let roster = |peer: &Peer| {
        peer.network
            .players()
            .map(|player| (player.id, player.name.clone(), player.connected))
            .collect::<Vec<_>>()
    };
    if roster(client) != roster(server) {
        return Err(format!(
            "has the players {:?}, not {:?}",
            roster(client),
            roster(server)
        ));
    }
    let is_due = |id: NetId| server.network.shows(client.player(), id);
    if let Some((id, _)) = seen
        .iter()
        .find(|(id, _)| theirs.living(*id).is_none() || !is_due(*id))
    {
        return Err(format!(
            "has {} {id}, which it should not",
            ours.objects[id].schema.name
        ));
    }
    for (id, expected) in truth {
        let object = &theirs.objects[id];
        let name = &object.schema.name;
        let Ok(index) = seen.binary_search_by_key(id, |(id, _)| *id) else {
            if is_due(*id) || !server.network.has_published(*id) {
                return Err(format!("lacks {name} {id}"));
            }
            continue;
        };
        if ours.objects[id].header != object.header {
            return Err(format!(
                "has {name} {id} as {:?}, not {:?}",
                ours.objects[id].header, object.header
            ));
        }
        for part in object.schema.parts.iter().filter(|part| {
            part.reaches(object.header.trusts(ours.you)) && (motion || !part.is_motion())
        }) {
            if let Some((has, wanted)) = part.difference(&seen[index].1, expected, 0.0) {
                return Err(format!(
                    "has {} of {name} {id} as {has}, not {wanted}; it is {:?} there, and owned by {:?}",
                    part.label, ours.objects[id].mode, object.header.owner
                ));
            }
        }
    }
    Ok(())
}
