//! Tests that need something which a machine may lack. There they are reported as ignored, which
//! the standard harness can decide only at compile time.

#[cfg(target_os = "linux")]
mod lan;
#[path = "../io/quic_rig.rs"]
mod quic_rig;
#[allow(dead_code, reason = "the link's own tests use the rest")]
#[path = "../../../core/tests/link/rig.rs"]
mod rig;

use fyrox_naia_core::{link::LinkConfig, socket::Conditions};
use fyrox_naia_io::quic::ServerKey;
use libtest_mimic::{Arguments, Failed, Trial};
use rig::Rig;
use std::{net::UdpSocket, process::ExitCode};

fn main() -> ExitCode {
    let ipv6 = Trial::test("joins_over_ipv6", joins_over_ipv6)
        .with_kind("needs IPv6")
        .with_ignored_flag(UdpSocket::bind("[::1]:0").is_err());
    let trials = [ipv6].into_iter();
    #[cfg(target_os = "linux")]
    let trials = trials.chain(lan::trials());
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn joins_over_ipv6() -> Result<(), Failed> {
    let mut rig = Rig::quic(
        "[::1]:0".parse()?,
        &ServerKey::generate()?,
        LinkConfig::default(),
    );
    let peer = rig.join(Conditions::CLEAN);
    let local = rig.players[0].link.local_addr().unwrap();
    assert_eq!(local.ip().to_string(), "::1");
    assert_eq!(rig.server.peer_addr(peer), Some(local));
    Ok(())
}
