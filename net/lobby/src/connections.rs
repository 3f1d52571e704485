//! The count of open connections, of every kind, against their limits.

use fyrox_naia_core::{
    rooms::{Cause, LobbyLimits, PerMinute},
    socket::{lock, subscriber},
};
use std::{
    collections::HashMap,
    net::{IpAddr, SocketAddr},
    sync::{Arc, Mutex},
    time::Duration,
};

#[derive(Default)]
struct FromAddress {
    open: u32,
    opened: PerMinute,
}

#[derive(Default)]
struct Counts {
    open: u32,
    by_address: HashMap<IpAddr, FromAddress>,
}

#[derive(Default)]
pub(crate) struct Connections(Arc<Mutex<Counts>>);

/// One connection's place, until it is dropped.
pub(crate) struct Permit {
    counts: Arc<Mutex<Counts>>,
    from: IpAddr,
}

impl Connections {
    pub(crate) fn admit(
        &self,
        from: SocketAddr,
        limits: &LobbyLimits,
        now: Duration,
    ) -> Result<Permit, Cause> {
        let (from, counts) = (subscriber(from), &mut *lock(&self.0));
        if counts.open >= limits.connections {
            return Err(Cause::Connections);
        }
        let there = counts.by_address.entry(from).or_default();
        if !from.is_loopback() {
            if there.open >= limits.connections_per_address {
                return Err(Cause::ConnectionsPerAddress);
            }
            if there.opened.add(1, now) > limits.connections_per_address_per_minute {
                return Err(Cause::ConnectionRate);
            }
        }
        there.open += 1;
        counts.open += 1;
        let counts = self.0.clone();
        Ok(Permit { counts, from })
    }

    pub(crate) fn open(&self) -> u32 {
        lock(&self.0).open
    }

    pub(crate) fn sweep(&self, now: Duration) {
        let by_address = &mut lock(&self.0).by_address;
        by_address.retain(|_, there| there.open > 0 || there.opened.get(now) > 0);
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut counts = lock(&self.counts);
        counts.open -= 1;
        if let Some(there) = counts.by_address.get_mut(&self.from) {
            there.open -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_refuses_until_there_is_room_again() {
        let limits = LobbyLimits {
            connections: 4,
            connections_per_address: 2,
            connections_per_address_per_minute: 3,
            ..LobbyLimits::default()
        };
        let connections = Connections::default();
        let admit = |from: &str, seconds| {
            connections.sweep(Duration::from_secs(seconds));
            connections.admit(from.parse().unwrap(), &limits, Duration::from_secs(seconds))
        };
        // One IPv6 subscriber has all of these.
        let first = [admit("[2001:db8::1]:1", 0), admit("[2001:db8::2]:1", 0)].map(Result::unwrap);
        let crowded = admit("[2001:db8::3]:1", 0).err();
        assert_eq!(crowded, Some(Cause::ConnectionsPerAddress));
        let others = [admit("10.0.0.1:1", 0), admit("10.0.0.2:1", 0)].map(Result::unwrap);
        assert_eq!(admit("127.0.0.1:1", 0).err(), Some(Cause::Connections));
        drop((first, others));
        assert!(admit("[2001:db8::1]:1", 1).is_ok());
        let hasty = admit("[2001:db8::1]:1", 59).err();
        assert_eq!(hasty, Some(Cause::ConnectionRate));
        assert!(admit("[2001:db8::1]:1", 60).is_ok());
        let local = [0; 4].map(|_| admit("127.0.0.1:1", 60).unwrap());
        assert_eq!(connections.open() as usize, local.len());
    }
}
