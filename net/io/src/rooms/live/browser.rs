//! The rooms of all lobbies, each asked by itself so that a slow one holds no other up.

use super::{lobbies::Lobby, shared::Shared};
use crate::network_thread::Job;
use fyrox_naia_core::rooms::{
    Room, RoomError, RoomFilter,
    messages::{Answer, Request},
};
use std::{sync::Arc, time::Duration};
use tokio::{sync::watch, time::sleep};

const PERIOD: Duration = Duration::from_secs(2);

type Listed = Option<Result<Vec<Room>, RoomError>>;

/// In the link's order.
#[derive(Default)]
pub(super) struct Browser(Vec<(Job, watch::Receiver<Listed>)>);

impl Browser {
    pub(super) fn start(shared: &Shared, filter: &RoomFilter) -> Self {
        let request = Request::List(shared.setup.edition.clone(), filter.clone());
        let start = |lobby: &Arc<Lobby>| {
            let (sender, listed) = watch::channel(None);
            let work = keep_asking(lobby.clone(), request.clone(), sender);
            (Job(shared.runtime.spawn(work)), listed)
        };
        Self(shared.lobbies.iter().map(start).collect())
    }

    /// `None` until one lobby has answered, or all have failed.
    pub(super) fn rooms(&self) -> Listed {
        let lists = self.0.iter().map(|(_, listed)| listed.borrow().clone());
        lists.reduce(|all, next| match (all, next) {
            (Some(Ok(all)), Some(Ok(next))) => Some(Ok([all, next].concat())),
            (Some(Ok(rooms)), _) | (_, Some(Ok(rooms))) => Some(Ok(rooms)),
            (first, next) => next.and(first),
        })?
    }
}

async fn keep_asking(lobby: Arc<Lobby>, request: Request, listed: watch::Sender<Listed>) {
    loop {
        let rooms = lobby.ask(&request).await.and_then(|answer| match answer {
            Answer::Rooms(rooms) => Ok(rooms),
            _ => Err(lobby.nonsense()),
        });
        listed.send_replace(Some(rooms));
        sleep(PERIOD).await;
    }
}
