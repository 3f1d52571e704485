//! The client's QUIC socket.

use super::{
    connection::{self, DATAGRAMS_PER_ROUND},
    key::SERVER_NAME,
    settings::{self, PinCheck},
    udp::ShapedSocket,
};
use crate::{
    address::Target,
    fingerprint::Fingerprint,
    network_thread::{finish, runtime},
};
use bytes::Bytes;
use fyrox_naia_core::{
    DisconnectReason,
    socket::{ClientSocket, Conditions, SocketError, SocketEvent, Traffic},
};
use quinn::Connection;
use std::{
    io, mem,
    net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket},
    sync::Arc,
    time::Duration,
};
use tokio::{
    runtime::Handle,
    sync::oneshot,
    task::{JoinHandle, JoinSet},
    time::sleep,
};

/// A name's addresses are tried side by side, each this long after the one before.
const STAGGER: Duration = Duration::from_millis(150);
const MOST_ADDRESSES: usize = 6;

type Opened = (Connection, Arc<ShapedSocket>);

/// A [`ClientSocket`] over QUIC. Dropping it tells the server, waiting at most a second.
#[derive(Debug)]
pub struct QuicClient {
    runtime: &'static Handle,
    state: State,
    opened: Option<Opened>,
    /// Events given since `poll` last gave `None`.
    round: usize,
}

#[derive(Debug)]
enum State {
    Connecting(
        JoinHandle<()>,
        oneshot::Receiver<Result<Opened, DisconnectReason>>,
    ),
    Open,
    Closing(JoinHandle<()>),
    Closed,
}

impl QuicClient {
    /// Starts to connect to `address`: a host name or an IP address, with an optional port.
    ///
    /// With a `pin`, only the server with that fingerprint is accepted. This never blocks, so a
    /// name that does not resolve, or a wrong fingerprint, ends the connection later.
    pub fn connect(
        address: &str,
        pin: Option<Fingerprint>,
        conditions: Conditions,
    ) -> Result<Self, SocketError> {
        let target = Target::parse(address)?;
        let runtime = runtime()?;
        let pin = Arc::new(PinCheck::new(pin));
        let config = settings::client(pin.clone())?;
        let (sender, outcome) = oneshot::channel();
        let task = runtime.spawn(async move {
            let opened = open(target, config, conditions).await;
            let refusal = || pin.refusal.get().cloned().map(DisconnectReason::Failed);
            let _ = sender.send(opened.map_err(|reason| refusal().unwrap_or(reason)));
        });
        Ok(Self {
            runtime,
            state: State::Connecting(task, outcome),
            opened: None,
            round: 0,
        })
    }

    fn next_event(&mut self) -> Option<SocketEvent> {
        let event = match &mut self.state {
            State::Connecting(_, outcome) => match outcome.try_recv().ok()? {
                Ok(opened) => {
                    self.opened = Some(opened);
                    self.state = State::Open;
                    SocketEvent::Opened
                }
                Err(reason) => SocketEvent::Closed(reason),
            },
            State::Open => connection::poll(&self.opened.as_ref()?.0)?,
            State::Closing(_) | State::Closed => return None,
        };
        if matches!(event, SocketEvent::Closed(_)) {
            self.state = State::Closed;
        }
        Some(event)
    }
}

/// Connects to the first of the target's addresses that answers.
async fn open(
    target: Target,
    config: quinn::ClientConfig,
    conditions: Conditions,
) -> Result<Opened, DisconnectReason> {
    let mut servers: Vec<SocketAddr> = match target {
        Target::Address(address) => vec![address],
        Target::Name(host, port) => tokio::net::lookup_host((host.as_str(), port))
            .await
            .map_err(|_| DisconnectReason::Unreachable(format!("the name {host} was not found")))?
            .collect(),
    };
    // Servers listen on IPv4 by default.
    servers.sort_by_key(SocketAddr::is_ipv6);
    let mut attempts = JoinSet::new();
    for (server, place) in servers.into_iter().take(MOST_ADDRESSES).zip(0..) {
        let config = config.clone();
        attempts.spawn(async move {
            sleep(STAGGER * place).await;
            let start = || {
                let (local, server) = route(server)?;
                let udp = ShapedSocket::bind(local, conditions)?;
                let endpoint = settings::client_endpoint(udp.clone())?;
                let connecting = endpoint.connect_with(config, server, SERVER_NAME);
                io::Result::Ok((connecting.map_err(io::Error::other)?, udp))
            };
            let (connecting, udp) = start().map_err(|error| format!("{server}: {error}"))?;
            Ok(connecting.await.map(|connection| (connection, udp)))
        });
    }
    let mut cause = "the name has no address".to_owned();
    while let Some(Ok(attempt)) = attempts.join_next().await {
        match attempt {
            Ok(answer) => return answer.map_err(connection::reason),
            Err(no_route) => cause = no_route,
        }
    }
    Err(DisconnectReason::Unreachable(cause))
}

/// Where to send from and to, in order to reach `server`. Nothing is sent.
fn route(mut server: SocketAddr) -> io::Result<(SocketAddr, SocketAddr)> {
    server.set_ip(server.ip().to_canonical());
    let (loopback, any): (IpAddr, IpAddr) = match server {
        SocketAddr::V4(_) => (Ipv4Addr::LOCALHOST.into(), Ipv4Addr::UNSPECIFIED.into()),
        SocketAddr::V6(_) => (Ipv6Addr::LOCALHOST.into(), Ipv6Addr::UNSPECIFIED.into()),
    };
    // A server prints the wildcard that it listens on, and players paste that.
    if server.ip() == any {
        server.set_ip(loopback);
    }
    if server.ip().is_loopback() {
        return Ok((SocketAddr::new(loopback, 0), server));
    }
    let probe = UdpSocket::bind((any, 0))?;
    probe.connect(server)?;
    let mut local = probe.local_addr()?;
    local.set_port(0);
    Ok((local, server))
}

impl ClientSocket for QuicClient {
    fn poll(&mut self, _: Duration) -> Option<SocketEvent> {
        let event = (self.round < DATAGRAMS_PER_ROUND)
            .then(|| self.next_event())
            .flatten();
        self.round = if event.is_some() { self.round + 1 } else { 0 };
        event
    }

    fn send(&mut self, datagram: &[u8], _: Duration) {
        if let (State::Open, Some((connection, _))) = (&self.state, &self.opened)
            && !connection::is_backed_up(connection::queued_bytes(connection))
        {
            connection::send(connection, Bytes::copy_from_slice(datagram));
        }
    }

    fn close(&mut self, reason: &DisconnectReason, _: Duration) {
        self.state = match (mem::replace(&mut self.state, State::Closed), &self.opened) {
            (State::Connecting(task, _), _) => {
                task.abort();
                State::Closed
            }
            (State::Open, Some(opened)) => {
                let ((connection, udp), reason) = (opened.clone(), reason.clone());
                State::Closing(self.runtime.spawn(async move {
                    let server_is_gone = reason == DisconnectReason::TimedOut;
                    connection::close(connection, reason).await;
                    if !server_is_gone {
                        udp.drain().await;
                    }
                }))
            }
            (ended, _) => ended,
        };
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        self.opened.as_ref().map(|(_, udp)| udp.address)
    }

    fn set_conditions(&mut self, conditions: Conditions) {
        if let Some((_, udp)) = &self.opened {
            let _context = self.runtime.enter();
            udp.set_conditions(conditions);
        }
    }

    fn traffic(&self) -> Traffic {
        let opened = self.opened.as_ref();
        opened
            .map(|(open, _)| connection::traffic(open))
            .unwrap_or_default()
    }
}

impl Drop for QuicClient {
    fn drop(&mut self) {
        self.close(&DisconnectReason::Left, Duration::ZERO);
        if let State::Closing(task) = mem::replace(&mut self.state, State::Closed) {
            finish(async move {
                let _ = task.await;
            });
        }
        if let Some((_, udp)) = &self.opened {
            udp.release();
        }
    }
}
