//! The lobby's one port number, for both TCP and UDP.

use crate::Outcome;
use socket2::{Domain, Socket, Type};
use std::{
    io,
    net::{SocketAddr, TcpListener, UdpSocket},
};

/// After a restart every host connects at once.
const BACKLOG: i32 = 4096;
/// A free TCP port may be taken for UDP.
const TRIES: usize = 16;

type Bound = (TcpListener, UdpSocket, SocketAddr);

/// Port 0 stands for the `remembered` one, or else for any.
pub(crate) fn bind(mut address: SocketAddr, remembered: Option<u16>) -> Outcome<Bound> {
    if let (0, Some(port)) = (address.port(), remembered) {
        address.set_port(port);
    }
    let tries = if address.port() == 0 { TRIES } else { 1 };
    let bound = (1..tries).fold(bind_both(address), |it, _| {
        it.or_else(|_| bind_both(address))
    });
    bound.map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => {
            format!("cannot listen on {address}: the port is already in use")
        }
        _ => format!("cannot listen on {address}: {error}"),
    })
}

fn bind_both(address: SocketAddr) -> io::Result<Bound> {
    let tcp = socket(address, Type::STREAM)?;
    // Connections of the run before would otherwise hold the port for a minute. On Windows they do
    // not, and this would let two lobbies share it.
    tcp.set_reuse_address(cfg!(unix))?;
    tcp.bind(&address.into())?;
    tcp.listen(BACKLOG)?;
    let tcp = TcpListener::from(tcp);
    let bound = tcp.local_addr()?;
    let udp = socket(bound, Type::DGRAM)?;
    udp.bind(&bound.into())?;
    Ok((tcp, udp.into(), bound))
}

fn socket(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    if address.is_ipv6() {
        socket.set_only_v6(false)?;
    }
    socket.set_nonblocking(true)?;
    Ok(socket)
}
