//! The UDP socket beneath QUIC. Simulated faults go here, so that QUIC meets them as it would real ones.

use super::system_socket::SystemCalls;
use fyrox_naia_core::socket::{
    Conditions,
    conditions::{DelayQueue, Dice, longest_delay},
    lock,
};
use quinn::{
    AsyncUdpSocket, UdpPoller,
    udp::{RecvMeta, Transmit},
};
use socket2::{Domain, Socket, Type};
use std::{
    io::{self, IoSliceMut},
    net::{IpAddr, Ipv6Addr, SocketAddr},
    pin::Pin,
    sync::{Arc, Mutex, OnceLock},
    task::{Context, Poll, Waker, ready},
    time::Duration,
};
use tokio::{
    net::UdpSocket,
    time::{Instant, Sleep, sleep},
};

/// Asked of the system, which may give less: a tick's packets for every player come in one burst.
const SYSTEM_BUFFER_BYTES: usize = 2 * 1024 * 1024;

#[derive(Debug)]
pub(super) struct ShapedSocket {
    /// `None` once released: quinn keeps its socket for a while, but the port must be free at once.
    udp: Mutex<Option<UdpSocket>>,
    calls: SystemCalls,
    pub(super) address: SocketAddr,
    /// Empty while the link has been clean.
    faults: OnceLock<Mutex<Faults>>,
}

#[derive(Debug)]
struct Faults {
    conditions: Conditions,
    origin: Instant,
    incoming: Lane,
    outgoing: Lane,
    timer: Pin<Box<Sleep>>,
    /// quinn's receiving task, which also sends the delayed packets.
    driver: Option<Waker>,
}

#[derive(Debug)]
struct Lane {
    dice: Dice,
    queue: DelayQueue<Packet>,
}

#[derive(Clone, Debug)]
struct Packet {
    remote: SocketAddr,
    local: Option<IpAddr>,
    bytes: Vec<u8>,
}

impl Lane {
    fn push(&mut self, packet: Packet, conditions: &Conditions, now: Duration) {
        /// Of UDP and IPv4.
        const HEADER_BYTES: usize = 28;
        for delay in self
            .dice
            .roll(conditions, packet.bytes.len() + HEADER_BYTES, now)
        {
            self.queue.push(now + delay, packet.clone());
        }
    }
}

/// Whether a socket on `ip` needs both stacks. On Windows, such a socket fails on any other address.
fn takes_ipv4(ip: Ipv6Addr) -> bool {
    ip.is_unspecified() || ip.to_ipv4_mapped().is_some()
}

impl ShapedSocket {
    /// Must be called inside the network thread's context.
    pub(super) fn bind(address: SocketAddr, conditions: Conditions) -> io::Result<Arc<Self>> {
        let socket = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
        // Each of these is a wish, and the socket works without it.
        if let IpAddr::V6(ip) = address.ip() {
            let _ = socket.set_only_v6(!takes_ipv4(ip));
        }
        let _ = socket.set_recv_buffer_size(SYSTEM_BUFFER_BYTES);
        let _ = socket.set_send_buffer_size(SYSTEM_BUFFER_BYTES);
        socket.bind(&address.into())?;
        let socket = std::net::UdpSocket::from(socket);
        let shaped = Self {
            calls: SystemCalls::for_socket(&socket)?,
            address: socket.local_addr()?,
            udp: Mutex::new(Some(UdpSocket::from_std(socket)?)),
            faults: OnceLock::new(),
        };
        shaped.set_conditions(conditions);
        Ok(Arc::new(shaped))
    }

    /// Must be called inside the network thread's context.
    pub(super) fn set_conditions(&self, conditions: Conditions) {
        if conditions.with_seed(0) == Conditions::CLEAN && self.faults.get().is_none() {
            return;
        }
        let lane = |stream| Lane {
            dice: Dice::new(conditions.seed, stream),
            queue: DelayQueue::default(),
        };
        let faults = self.faults.get_or_init(|| {
            Mutex::new(Faults {
                conditions,
                origin: Instant::now(),
                incoming: lane(0),
                outgoing: lane(1),
                timer: Box::pin(sleep(Duration::ZERO)),
                driver: None,
            })
        });
        lock(faults).conditions = conditions;
    }

    /// Frees the port. Packets that are being delayed go now, as they are already on their way.
    pub(super) fn release(&self) {
        if let Some(faults) = self.faults.get() {
            self.send_due(&mut lock(faults), Duration::MAX);
        }
        *lock(&self.udp) = None;
    }

    /// Waits for the packets that are being delayed now, so that they keep their delay.
    pub(super) async fn drain(&self) {
        if let Some(faults) = self.faults.get() {
            let delay = longest_delay(&lock(faults).conditions);
            sleep(delay.min(Duration::from_millis(500))).await;
        }
    }

    fn send_now(&self, transmit: &Transmit) {
        if let Some(udp) = &*lock(&self.udp) {
            // With the system's buffer full, a late packet is worth less than a lost one.
            let _ = self.calls.send(udp, transmit);
        }
    }

    fn send_due(&self, faults: &mut Faults, now: Duration) {
        while let Some(packet) = faults.outgoing.queue.pop(now) {
            self.send_now(&Transmit {
                destination: packet.remote,
                ecn: None,
                contents: &packet.bytes,
                segment_size: None,
                src_ip: packet.local,
            });
        }
    }

    fn receive_now(
        &self,
        cx: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        meta: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        match &*lock(&self.udp) {
            Some(udp) => self.calls.poll_receive(udp, cx, buffers, meta),
            None => Poll::Pending,
        }
    }

    fn receive_with_faults(
        &self,
        faults: &mut Faults,
        cx: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        meta: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        faults.driver = Some(cx.waker().clone());
        loop {
            let now = faults.origin.elapsed();
            self.send_due(faults, now);
            if let Some(packet) = faults.incoming.queue.pop(now) {
                let len = packet.bytes.len();
                buffers[0][..len].copy_from_slice(&packet.bytes);
                meta[0] = RecvMeta {
                    addr: packet.remote,
                    len,
                    stride: len,
                    ecn: None,
                    dst_ip: packet.local,
                };
                return Poll::Ready(Ok(1));
            }
            if let Poll::Ready(count) = self.receive_now(cx, buffers, meta)? {
                for (buffer, meta) in buffers.iter().zip(&*meta).take(count) {
                    for bytes in buffer[..meta.len].chunks(meta.stride.max(1)) {
                        let packet = Packet {
                            remote: meta.addr,
                            local: meta.dst_ip,
                            bytes: bytes.to_vec(),
                        };
                        faults.incoming.push(packet, &faults.conditions, now);
                    }
                }
                continue;
            }
            let lanes = [&faults.incoming, &faults.outgoing];
            let Some(due) = lanes.iter().filter_map(|lane| lane.queue.next_due()).min() else {
                return Poll::Pending;
            };
            faults.timer.as_mut().reset(faults.origin + due);
            ready!(faults.timer.as_mut().poll(cx));
        }
    }
}

impl AsyncUdpSocket for ShapedSocket {
    fn create_io_poller(self: Arc<Self>) -> Pin<Box<dyn UdpPoller>> {
        Box::pin(AlwaysWritable)
    }

    fn try_send(&self, transmit: &Transmit) -> io::Result<()> {
        let Some(faults) = self.faults.get() else {
            self.send_now(transmit);
            return Ok(());
        };
        let faults = &mut *lock(faults);
        let packet = Packet {
            remote: transmit.destination,
            local: transmit.src_ip,
            bytes: transmit.contents.to_vec(),
        };
        let now = faults.origin.elapsed();
        faults.outgoing.push(packet, &faults.conditions, now);
        if let Some(driver) = faults.driver.take() {
            driver.wake();
        }
        Ok(())
    }

    fn poll_recv(
        &self,
        cx: &mut Context,
        buffers: &mut [IoSliceMut<'_>],
        meta: &mut [RecvMeta],
    ) -> Poll<io::Result<usize>> {
        match self.faults.get() {
            None => self.receive_now(cx, buffers, meta),
            Some(faults) => self.receive_with_faults(&mut lock(faults), cx, buffers, meta),
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.address)
    }

    fn max_transmit_segments(&self) -> usize {
        match self.faults.get() {
            None => self.calls.max_transmit_segments(),
            // Each packet meets its own fate.
            Some(_) => 1,
        }
    }

    fn max_receive_segments(&self) -> usize {
        self.calls.max_receive_segments()
    }

    fn may_fragment(&self) -> bool {
        self.calls.may_fragment()
    }
}

#[derive(Debug)]
struct AlwaysWritable;

impl UdpPoller for AlwaysWritable {
    fn poll_writable(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_socket_on_one_ipv6_address_is_not_dual_stack() {
        let addresses = ["::", "::ffff:127.0.0.1", "::1", "2001:db8::1"];
        let dual = addresses.map(|ip| super::takes_ipv4(ip.parse().unwrap()));
        assert_eq!(dual, [true, true, false, false]);
    }
}
