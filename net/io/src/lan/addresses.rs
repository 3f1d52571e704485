//! Where others on the local network can reach a server.

use std::net::{IpAddr, SocketAddr};

/// The addresses at which another computer may reach a socket that listens on `bound`, the
/// likeliest first.
pub fn reachable_at(bound: SocketAddr) -> Vec<SocketAddr> {
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let working = interfaces
        .iter()
        .filter(|it| it.is_oper_up() || it.is_p2p());
    choose(bound, working.map(if_addrs::Interface::ip).collect())
}

fn choose(bound: SocketAddr, mut own: Vec<IpAddr>) -> Vec<SocketAddr> {
    if bound.ip().is_unspecified() {
        own.retain(|ip| (ip.is_ipv4() || bound.is_ipv6()) && !is_link_local(ip));
    } else {
        own = vec![bound.ip().to_canonical()];
    }
    own.retain(|ip| !ip.is_loopback());
    own.sort_by_key(rank);
    own.into_iter()
        .map(|ip| SocketAddr::new(ip, bound.port()))
        .collect()
}

fn is_link_local(ip: &IpAddr) -> bool {
    match ip {
        IpAddr::V4(ip) => ip.is_link_local(),
        IpAddr::V6(ip) => ip.is_unicast_link_local(),
    }
}

/// Home routers give out 192.168 addresses, and the private 172 ones are mostly containers' bridges.
fn rank(ip: &IpAddr) -> u8 {
    match ip {
        IpAddr::V4(ip) if ip.octets().starts_with(&[192, 168]) => 0,
        IpAddr::V4(ip) if ip.is_private() && ip.octets()[0] == 172 => 2,
        IpAddr::V4(_) => 1,
        IpAddr::V6(_) => 3,
    }
}

#[cfg(test)]
mod tests {
    fn chosen(bound: &str) -> String {
        let own = "::1 127.0.0.1 fd00::2 fe80::1 172.17.0.1 169.254.0.9 10.0.0.2 192.168.1.5";
        let own = own.split(' ').map(|ip| ip.parse().unwrap()).collect();
        format!("{:?}", super::choose(bound.parse().unwrap(), own))
    }

    #[test]
    fn only_what_the_socket_hears_and_a_friend_can_use() {
        let ipv4 = "192.168.1.5:7, 10.0.0.2:7, 172.17.0.1:7";
        assert_eq!(chosen("0.0.0.0:7"), format!("[{ipv4}]"));
        assert_eq!(chosen("[::]:7"), format!("[{ipv4}, [fd00::2]:7]"));
        assert_eq!(chosen("10.0.0.2:7"), "[10.0.0.2:7]");
        assert_eq!(chosen("127.0.0.1:7"), "[]");
    }
}
