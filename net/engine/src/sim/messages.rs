//! What scripts send and ask for, queued until their callback or the tick is over.

use crate::{
    api::{NetId, PlayerId, To},
    protocol::{Down, Up},
};
use fyrox::{core::pool::Handle, scene::node::Node};
use std::{
    any::Any,
    collections::{BTreeMap, VecDeque},
    rc::Rc,
};

/// A message from one object, on its way to one handler of another's script.
pub(crate) struct Letter {
    pub(crate) target: NetId,
    /// Its node, and its index there.
    pub(crate) script: (Handle<Node>, usize),
    /// Among the catalog's handlers of messages.
    pub(crate) handler: usize,
    pub(crate) sender: Option<PlayerId>,
    pub(crate) message: Rc<dyn Any>,
}

/// A message that the server sends when the tick is over, after the state that goes with it.
pub(crate) struct Outgoing {
    to: To,
    /// When it was queued.
    owner: Option<PlayerId>,
    pub(crate) object: NetId,
    pub(crate) reliable: bool,
    pub(crate) message: Down,
}

impl Outgoing {
    pub(crate) fn is_for(&self, player: PlayerId) -> bool {
        match self.to {
            To::All => true,
            To::Owner => Some(player) == self.owner,
            To::Others => Some(player) != self.owner,
            To::Player(one) => player == one,
        }
    }

    /// The one player that it is for, and the one that it is not for. `None` if it is for nobody.
    pub(crate) fn only_and_except(&self) -> Option<[Option<PlayerId>; 2]> {
        Some(match self.to {
            To::All => [None, None],
            To::Owner => [Some(self.owner?), None],
            To::Others => [None, self.owner],
            To::Player(one) => [Some(one), None],
        })
    }
}

/// On the server, this tick's messages about objects.
#[derive(Default)]
pub(crate) struct Outbox {
    messages: Vec<Outgoing>,
    /// How many of them have been offered to this peer's own player.
    offered: usize,
}

impl Outbox {
    pub(crate) fn push(
        &mut self,
        to: To,
        object: NetId,
        owner: Option<PlayerId>,
        reliable: bool,
        message: Down,
    ) {
        self.messages.push(Outgoing {
            to,
            owner,
            object,
            reliable,
            message,
        });
    }

    /// The messages for a host's own player that have been queued since the last call.
    pub(crate) fn take_local(&mut self, player: Option<PlayerId>) -> Vec<(NetId, Down)> {
        let new = &self.messages[self.offered..];
        self.offered = self.messages.len();
        let own = new
            .iter()
            .filter(|outgoing| player.is_some_and(|player| outgoing.is_for(player)));
        own.map(|outgoing| (outgoing.object, outgoing.message.clone()))
            .collect()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Outgoing> {
        self.messages.iter()
    }

    pub(crate) fn has_new(&self) -> bool {
        self.offered < self.messages.len()
    }

    /// The messages to send. A client runs `on_despawn` after a tick's calls anyway, so
    /// [`Down::Despawning`] is kept only where a call follows it.
    pub(crate) fn take(&mut self) -> impl Iterator<Item = Outgoing> + use<> {
        self.offered = 0;
        let messages = std::mem::take(&mut self.messages);
        let last_call = messages
            .iter()
            .rposition(|outgoing| matches!(outgoing.message, Down::Call { .. }));
        messages
            .into_iter()
            .enumerate()
            .filter_map(move |(index, outgoing)| {
                let needless =
                    matches!(outgoing.message, Down::Despawning) && last_call < Some(index);
                (!needless).then_some(outgoing)
            })
    }
}

/// In whose name a script calls the server.
#[derive(Clone, Copy)]
pub(crate) enum Caller {
    /// A player, who must be entitled.
    Player(PlayerId),
    /// The server itself. In an object's simulation it acts for that object's controller.
    Server(Option<PlayerId>),
}

impl Caller {
    pub(crate) fn sender(self) -> Option<PlayerId> {
        match self {
            Self::Player(player) => Some(player),
            Self::Server(controller) => controller,
        }
    }
}

pub(crate) struct ServerCall {
    pub(crate) object: NetId,
    pub(crate) reliable: bool,
    pub(crate) message: Up,
    pub(crate) caller: Caller,
}

/// A request that waits for its answer.
pub(crate) struct Request {
    pub(crate) object: NetId,
    pub(crate) number: u32,
    pub(crate) argument: Vec<u8>,
}

/// Scripts' calls to the server: on a client, to be sent; on the server, its own, to be handled.
#[derive(Default)]
pub(crate) struct ServerCalls {
    queue: VecDeque<ServerCall>,
    requests: BTreeMap<u32, Request>,
    next_request: u32,
}

impl ServerCalls {
    pub(crate) fn push(&mut self, call: ServerCall) {
        self.queue.push_back(call);
    }

    pub(crate) fn queued(&self) -> usize {
        self.queue.len()
    }

    /// The calls after the first `skip`. One from a predicted spawn stays until the server has
    /// confirmed that spawn, since there is no object to address until then.
    pub(crate) fn take(&mut self, skip: usize) -> Vec<ServerCall> {
        let calls = self.queue.drain(skip.min(self.queue.len())..);
        let (early, ready): (Vec<_>, _) = calls.partition(|call| call.object.is_provisional());
        self.queue.extend(early);
        ready
    }

    /// Returns the request's id.
    pub(crate) fn open_request(&mut self, request: Request) -> u32 {
        self.next_request = self.next_request.wrapping_add(1);
        self.requests.insert(self.next_request, request);
        self.next_request
    }

    pub(crate) fn close_request(&mut self, request: u32) -> Option<Request> {
        self.requests.remove(&request)
    }

    /// The requests that have been sent, and not answered.
    pub(crate) fn unanswered_requests(&self) -> Vec<u32> {
        let is_queued = |id: u32| {
            self.queue
                .iter()
                .any(|call| matches!(call.message, Up::Call { request, .. } if request == id))
        };
        self.requests
            .keys()
            .copied()
            .filter(|id| !is_queued(*id))
            .collect()
    }

    pub(super) fn rename(&mut self, stand_in: NetId, id: NetId) {
        let calls = self.queue.iter_mut().map(|call| &mut call.object);
        let requests = self
            .requests
            .values_mut()
            .map(|request| &mut request.object);
        for object in calls.chain(requests).filter(|object| **object == stand_in) {
            *object = id;
        }
    }

    pub(super) fn forget(&mut self, id: NetId) {
        self.requests.retain(|_, request| request.object != id);
        if id.is_provisional() {
            self.queue.retain(|call| call.object != id);
        }
    }
}

/// What a script asks of the server, to be done when the tick is over.
pub(crate) enum Order {
    Kick(PlayerId, String),
    ChangeLevel(String),
    AddComputer,
    Mark(String),
}

/// What scripts have asked of the peer around them.
#[derive(Default)]
pub(crate) struct Orders {
    queue: Vec<Order>,
    leave: bool,
    round_in_progress: bool,
    /// The object whose script has captured the cursor.
    cursor_captor: Option<NetId>,
}

impl Orders {
    pub(crate) fn push(&mut self, order: Order) {
        self.queue.push(order);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub(crate) fn take(&mut self) -> Vec<Order> {
        std::mem::take(&mut self.queue)
    }

    pub(crate) fn ask_to_leave(&mut self) {
        self.leave = true;
    }

    pub(crate) fn wants_to_leave(&self) -> bool {
        self.leave
    }

    pub(crate) fn cursor_captor(&self) -> Option<NetId> {
        self.cursor_captor
    }

    pub(crate) fn set_cursor_captor(&mut self, captor: Option<NetId>) {
        self.cursor_captor = captor;
    }

    pub(crate) fn round_in_progress(&self) -> bool {
        self.round_in_progress
    }

    pub(crate) fn set_round_in_progress(&mut self, in_progress: bool) {
        self.round_in_progress = in_progress;
    }
}
