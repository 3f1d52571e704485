//! Queues in memory between naia's server and its clients. A client's port is its index.

use naia_client::transport as client;
use naia_server::transport as server;
use naia_shared::IdentityToken;
use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

type Queue = Arc<Mutex<VecDeque<(SocketAddr, Vec<u8>)>>>;

#[derive(Clone)]
pub(super) struct Hub {
    to_server: Queue,
    requests: Queue,
    to_clients: Vec<Queue>,
    tokens: Vec<Queue>,
}

/// One end's handle: what it reads from, and who it is.
#[derive(Clone)]
struct End {
    hub: Hub,
    inbox: Queue,
    address: SocketAddr,
    lent: Vec<u8>,
}

fn push(queue: &Queue, address: SocketAddr, bytes: &[u8]) {
    queue.lock().unwrap().push_back((address, bytes.to_vec()));
}

impl Hub {
    pub(super) fn new(clients: usize) -> Self {
        let queues = || (0..clients).map(|_| Queue::default()).collect();
        Self {
            to_server: Queue::default(),
            requests: Queue::default(),
            to_clients: queues(),
            tokens: queues(),
        }
    }

    fn end(&self, inbox: &Queue, port: u16) -> Box<End> {
        let address = ([127, 0, 0, 1], port).into();
        Box::new(End {
            hub: self.clone(),
            inbox: inbox.clone(),
            address,
            lent: Vec::new(),
        })
    }

    pub(super) fn server_socket(&self) -> Box<dyn server::Socket> {
        self.end(&self.to_server, u16::MAX)
    }

    pub(super) fn client_socket(&self, index: usize) -> Box<dyn client::Socket> {
        self.end(&self.to_clients[index], index as u16)
    }
}

impl End {
    fn pop(&mut self) -> Option<(SocketAddr, &[u8])> {
        let address;
        (address, self.lent) = self.inbox.lock().unwrap().pop_front()?;
        Some((address, &self.lent))
    }
}

impl server::Socket for End {
    fn listen(self: Box<Self>) -> server::ListenResult {
        (
            self.clone(),
            self.hub.end(&self.hub.requests, u16::MAX),
            self.clone(),
            self,
        )
    }
}

impl server::AuthSender for End {
    fn accept(&self, address: &SocketAddr, token: &IdentityToken) -> Result<(), server::SendError> {
        push(
            &self.hub.tokens[usize::from(address.port())],
            *address,
            token.as_bytes(),
        );
        Ok(())
    }

    fn reject(&self, _: &SocketAddr) -> Result<(), server::SendError> {
        Err(server::SendError)
    }
}

impl server::AuthReceiver for End {
    fn receive(&mut self) -> Result<Option<(SocketAddr, &[u8])>, server::RecvError> {
        Ok(self.pop())
    }
}

impl server::PacketSender for End {
    fn send(&self, address: &SocketAddr, packet: &[u8]) -> Result<(), server::SendError> {
        push(
            &self.hub.to_clients[usize::from(address.port())],
            *address,
            packet,
        );
        Ok(())
    }
}

impl server::PacketReceiver for End {
    fn receive(&mut self) -> Result<Option<(SocketAddr, &[u8])>, server::RecvError> {
        Ok(self.pop())
    }
}

type Connected = (
    Box<dyn client::IdentityReceiver>,
    Box<dyn client::PacketSender>,
    Box<dyn client::PacketReceiver>,
);

#[rustfmt::skip]
impl client::Socket for End {
    fn connect(self: Box<Self>) -> Connected {
        push(&self.hub.requests, self.address, &[]);
        let port = self.address.port();
        (self.hub.end(&self.hub.tokens[usize::from(port)], port), self.clone(), self)
    }
    fn connect_with_auth(self: Box<Self>, _: Vec<u8>) -> Connected { unreachable!() }
    fn connect_with_auth_headers(self: Box<Self>, _: Vec<(String, String)>) -> Connected { unreachable!() }
    fn connect_with_auth_and_headers(self: Box<Self>, _: Vec<u8>, _: Vec<(String, String)>) -> Connected { unreachable!() }
}

impl client::IdentityReceiver for End {
    fn receive(&mut self) -> client::IdentityReceiverResult {
        match self.pop() {
            Some((_, token)) => {
                client::IdentityReceiverResult::Success(String::from_utf8_lossy(token).into())
            }
            None => client::IdentityReceiverResult::Waiting,
        }
    }
}

impl client::PacketSender for End {
    fn send(&self, packet: &[u8]) -> Result<(), client::SendError> {
        push(&self.hub.to_server, self.address, packet);
        Ok(())
    }

    fn server_addr(&self) -> client::ServerAddr {
        client::ServerAddr::Found(([127, 0, 0, 1], u16::MAX).into())
    }
}

impl client::PacketReceiver for End {
    fn receive(&mut self) -> Result<Option<&[u8]>, client::RecvError> {
        Ok(self.pop().map(|(_, packet)| packet))
    }

    fn server_addr(&self) -> client::ServerAddr {
        client::PacketSender::server_addr(self)
    }
}
