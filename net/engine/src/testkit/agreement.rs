//! Whether the peers see the same match.

use super::{Kit, Peer};
use crate::{api::NetId, peer::Surroundings, schema::State, sim::Object};

const PATIENCE_SECONDS: f32 = 10.0;

impl Kit {
    /// Steps until every peer that plays agrees with the server on the players, the objects that it
    /// may see, their owners and all of their observed values. So everything must come to rest,
    /// within 10 s. Spectators are left out.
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
    let mut at = Surroundings::new(&mut peer.engine.scenes, &mut peer.engine.user_interfaces);
    let Some(stage) = peer.network.stage(&mut at) else {
        return Vec::new();
    };
    let ids = stage.sim.objects.find_living(|_| true).into_iter();
    ids.filter_map(|id| {
        Some((
            id,
            stage
                .sim
                .objects
                .get_mut(id)?
                .read_state(&stage.scene.graph),
        ))
    })
    .collect()
}

fn compare(
    server: &Peer,
    truth: &[(NetId, State)],
    client: &Peer,
    seen: &[(NetId, State)],
    motion: bool,
) -> Result<(), String> {
    let (theirs, ours) = (server.network.sim(), client.network.sim());
    if !client.is_playing() || ours.local.is_server() || ours.level.path() != theirs.level.path() {
        return Err(format!(
            "is {:?} as {:?} in {:?}",
            client.status(),
            client.network.role(),
            ours.level.path()
        ));
    }
    let roster = |peer: &Peer| {
        let players = peer.network.players();
        players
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
    let side = server.network.server().ok_or("has no server")?;
    let is_due = |id: NetId| side.core().sees(client.player().core(), id.core());
    if let Some((id, _)) = seen
        .iter()
        .find(|(id, _)| theirs.objects.living(*id).is_none() || !is_due(*id))
    {
        return Err(format!(
            "has {} {id}, which it should not",
            client.object(*id).schema().name
        ));
    }
    for (id, expected) in truth {
        let object = server.object(*id);
        match seen.binary_search_by_key(id, |(id, _)| *id) {
            Ok(index) => compare_object(client, *id, &seen[index].1, (object, expected), motion)?,
            Err(_) if is_due(*id) || !side.has_published(*id) => {
                return Err(format!("lacks {} {id}", object.schema().name));
            }
            Err(_) => {}
        }
    }
    Ok(())
}

fn compare_object(
    client: &Peer,
    id: NetId,
    seen: &State,
    (object, expected): (&Object, &State),
    motion: bool,
) -> Result<(), String> {
    let (own, name) = (client.object(id), &object.schema().name);
    if own.header() != object.header() {
        return Err(format!(
            "has {name} {id} as {:?}, not {:?}",
            own.header(),
            object.header()
        ));
    }
    for part in &object.schema().parts {
        if object.takes(part, Some(client.player()))
            && (motion || !part.is_motion())
            && let Some((has, wanted)) = part.difference(seen, expected, 0.0)
        {
            return Err(format!(
                "has {} of {name} {id} as {has}, not {wanted}; it is {:?} there, and owned by {:?}",
                part.label,
                own.mode(),
                object.header().owner
            ));
        }
    }
    Ok(())
}
