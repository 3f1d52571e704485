//! The system's UDP socket, with quinn's fast calls where the system has them.

use quinn::udp::{RecvMeta, Transmit, UdpSocketState};
use socket2::SockRef;
use std::{
    io::{self, IoSliceMut},
    task::{Context, Poll, ready},
};
use tokio::{io::Interest, net::UdpSocket};

/// Wine and Proton lack options that quinn insists on, and there this holds `None`. The plain calls
/// then move one packet at a time, and cannot choose which of the machine's addresses answers.
#[derive(Debug)]
pub(super) struct SystemCalls(Option<UdpSocketState>);

impl SystemCalls {
    pub(super) fn for_socket(socket: &std::net::UdpSocket) -> io::Result<Self> {
        socket.set_nonblocking(true)?;
        Ok(Self(UdpSocketState::new(socket.into()).ok()))
    }

    pub(super) fn send(&self, udp: &UdpSocket, transmit: &Transmit) -> io::Result<()> {
        match &self.0 {
            Some(state) => state.send(udp.into(), transmit),
            None => (SockRef::from(udp).send_to(transmit.contents, &transmit.destination.into()))
                .map(drop),
        }
    }

    pub(super) fn poll_receive(
        &self,
        udp: &UdpSocket,
        cx: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        meta: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        loop {
            ready!(udp.poll_recv_ready(cx))?;
            let received = match &self.0 {
                Some(state) => {
                    udp.try_io(Interest::READABLE, || state.recv(udp.into(), buffers, meta))
                }
                None => udp.try_recv_from(&mut buffers[0]).map(|(len, addr)| {
                    meta[0] = RecvMeta {
                        addr,
                        len,
                        stride: len,
                        ecn: None,
                        dst_ip: None,
                    };
                    1
                }),
            };
            // An error here is about one packet, such as an ICMP reply, and must not end the endpoint.
            if let Ok(count) = received {
                // Nothing here acts on congestion marks, and their counts would lengthen every acknowledgement.
                meta[..count].iter_mut().for_each(|it| it.ecn = None);
                return Poll::Ready(Ok(count));
            }
        }
    }

    pub(super) fn max_transmit_segments(&self) -> usize {
        self.0.as_ref().map_or(1, UdpSocketState::max_gso_segments)
    }

    pub(super) fn max_receive_segments(&self) -> usize {
        self.0.as_ref().map_or(1, UdpSocketState::gro_segments)
    }

    pub(super) fn may_fragment(&self) -> bool {
        self.0.as_ref().is_none_or(UdpSocketState::may_fragment)
    }
}
