//! The game thread's handle on a member's tasks.

use super::{
    browser::Browser,
    client::{self, Callee, RoomClient},
    holder, search,
    server::RoomServer,
    shared::Shared,
};
use crate::{
    network_thread::{Job, finish, runtime},
    rooms::MemberSetup,
};
use fyrox_naia_core::{
    rooms::{
        InviteCode, Member, MemberKey, Pass, QuickMatch, Room, RoomError, RoomFilter, RoomSecret,
        Standing,
        messages::{Holding, Quick},
    },
    socket::{ClientSocket, ServerSocket, SocketError},
};
use std::{collections::BTreeMap, sync::Arc};
use tokio::sync::{oneshot, watch};

pub(crate) struct LiveMember {
    shared: Arc<Shared>,
    holder: Option<(Job, watch::Sender<Holding>)>,
    seeker: Option<(Job, oneshot::Receiver<Result<QuickMatch, RoomError>>)>,
    browser: Browser,
    touches: BTreeMap<MemberKey, Job>,
}

impl LiveMember {
    pub(crate) fn new(setup: MemberSetup) -> Result<Self, SocketError> {
        Ok(Self {
            shared: Arc::new(Shared::new(setup, runtime()?)?),
            holder: None,
            seeker: None,
            browser: Browser::default(),
            touches: BTreeMap::new(),
        })
    }

    fn start(&self, work: impl Future<Output = ()> + Send + 'static) -> Job {
        Job(self.shared.runtime.spawn(work))
    }
}

impl Member for LiveMember {
    fn key(&self) -> MemberKey {
        self.shared.key()
    }

    fn standing(&self) -> Standing {
        self.shared.standing().clone()
    }

    fn enter(&mut self, pass: Pass) {
        if let (None, Some(lobby)) = (self.shared.own_lobby(), self.shared.lobby_of(&pass)) {
            self.shared.settle(lobby, pass);
            let (shared, busy) = (self.shared.clone(), self.shared.busy());
            self.shared.runtime.spawn(async move {
                // A failure shows when the endpoint is next needed.
                let _ = shared.endpoint().await;
                drop(busy);
            });
        }
    }

    fn dial_room(&mut self, code: InviteCode) -> Box<dyn ClientSocket> {
        Box::new(RoomClient::dial(&self.shared, Callee::HostOf(code)))
    }

    fn dial(&mut self, member: MemberKey) -> Box<dyn ClientSocket> {
        Box::new(RoomClient::dial(&self.shared, Callee::Member(member)))
    }

    fn keep_in_touch(&mut self, members: &[MemberKey]) {
        self.touches.retain(|member, _| members.contains(member));
        for &member in members {
            if !self.touches.contains_key(&member) {
                let job = self.start(client::keep_in_touch(self.shared.clone(), member));
                self.touches.insert(member, job);
            }
        }
    }

    fn listen(
        &mut self,
        inherited: Option<RoomSecret>,
        plain: Box<dyn ServerSocket>,
    ) -> Box<dyn ServerSocket> {
        if let Some(secret) = inherited {
            self.shared.standing().secret = secret;
            // Guests must get in even if the lobby has gone.
            self.shared.door.set_room(secret);
        }
        Box::new(RoomServer::new(self.shared.door.clone(), plain))
    }

    fn hold(&mut self, holding: Option<Holding>) {
        match (holding, &self.holder) {
            (Some(holding), Some((_, wanted))) => {
                if *wanted.borrow() != holding {
                    wanted.send_replace(holding);
                }
            }
            (Some(holding), None) => {
                let (sender, wanted) = watch::channel(holding);
                let job = self.start(holder::hold(self.shared.clone(), wanted));
                self.holder = Some((job, sender));
            }
            (None, Some(_)) => {
                self.holder = None;
                let shared = self.shared.clone();
                // On the network thread, and so after the holder's last step.
                self.shared.runtime.spawn(async move {
                    shared.lobbies.iter().for_each(|lobby| lobby.hang_up());
                    shared.standing().problem = None;
                });
            }
            (None, None) => {}
        }
    }

    fn seek(&mut self, level: &str, filter: &RoomFilter, avoid: &[InviteCode]) {
        let (shared, level) = (self.shared.clone(), level.to_owned());
        let quick = Quick {
            edition: shared.setup.edition.clone(),
            filter: filter.clone(),
            avoid: avoid.to_vec(),
            patient: true,
            or_host: None,
        };
        let (sender, found) = oneshot::channel();
        let job = self.start(async move {
            let _ = sender.send(search::quick_match(&shared, level, quick).await);
        });
        self.seeker = Some((job, found));
    }

    fn take_found(&mut self) -> Option<Result<QuickMatch, RoomError>> {
        self.seeker.as_mut()?.1.try_recv().ok()
    }

    fn browse(&mut self, filter: &RoomFilter) {
        self.browser = Browser::start(&self.shared, filter);
    }

    fn rooms(&self) -> Option<Result<Vec<Room>, RoomError>> {
        self.browser.rooms()
    }
}

impl Drop for LiveMember {
    fn drop(&mut self) {
        (self.holder, self.seeker, self.browser) = Default::default();
        self.touches.clear();
        let shared = self.shared.clone();
        finish(async move { shared.close().await });
    }
}
