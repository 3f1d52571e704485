//! What a server tells the outside: metrics, its fleet, and the local network.

use super::{Outcome, fleet::Fleet, options::Options, output};
use crate::{
    api::{Role, TickTimes},
    peer::Network,
};
use fyrox_naia_io::{
    lan::Announcer,
    metrics::{MetricsServer, Snapshot},
};
use std::{
    net::SocketAddr,
    time::{Duration, Instant},
};

const PUBLISH_PERIOD: Duration = Duration::from_secs(1);

pub(super) struct Services {
    metrics: Option<MetricsServer>,
    published: Option<Instant>,
    fleet: Option<Fleet>,
    announces: bool,
    announced: Option<(SocketAddr, String)>,
    announcer: Option<Announcer>,
}

impl Services {
    pub(super) fn new(options: &Options) -> Outcome<Self> {
        let metrics = options
            .operation
            .metrics
            .map(MetricsServer::bind)
            .transpose();
        let fleet = options
            .operation
            .agones
            .then(|| Fleet::join(&options.operation));
        Ok(Self {
            metrics: metrics.map_err(|error| error.to_string())?,
            published: None,
            fleet: fleet.transpose()?,
            announces: !options.connection.no_announce,
            announced: None,
            announcer: None,
        })
    }

    /// Call it when the level has loaded, and players can join.
    pub(super) fn print_addresses(&self, network: &Network) {
        if let Some(address) = listening_address(network) {
            output::print(&format!("listening on {address}"));
            if let Some(fingerprint) = network.fingerprint() {
                output::print(&format!("fingerprint {fingerprint}"));
            }
        }
        if let Some(metrics) = &self.metrics {
            output::print(&format!("metrics on {}", metrics.local_addr()));
        }
    }

    pub(super) fn update(&mut self, network: &Network, ticks: &[TickTimes]) {
        let players = network.players().filter(|player| player.connected).count() as u32;
        if let Some(fleet) = &mut self.fleet {
            fleet.update(network, !ticks.is_empty());
        }
        if let Some(metrics) = &self.metrics {
            ticks
                .iter()
                .for_each(|tick| metrics.record_tick(tick.total()));
        }
        if self
            .published
            .is_none_or(|published| published.elapsed() >= PUBLISH_PERIOD)
        {
            self.published = Some(Instant::now());
            if let Some(metrics) = &self.metrics {
                metrics.publish(snapshot(network, players));
            }
            self.announce(network, players);
        }
    }

    pub(super) fn match_is_over(&self, network: &Network) -> bool {
        self.fleet
            .as_ref()
            .is_some_and(|fleet| fleet.match_is_over(network))
    }

    pub(super) fn stop(&mut self) {
        self.announcer = None;
        if let Some(fleet) = self.fleet.take() {
            fleet.leave();
        }
    }

    /// Follows the role, since a client can become the host.
    fn announce(&mut self, network: &Network, players: u32) {
        let address = listening_address(network).filter(|_| self.announces);
        let wanted = address.zip(network.level().map(str::to_owned));
        if wanted != self.announced {
            self.announcer = None;
            if let Some((address, level)) = &wanted {
                match Announcer::start(
                    *address,
                    &network.settings.name,
                    network.game().name(),
                    level,
                ) {
                    Ok(announcer) => self.announcer = Some(announcer),
                    Err(error) => output::log(&format!("warning: {error}")),
                }
            }
            self.announced = wanted;
        }
        if let Some(announcer) = &mut self.announcer {
            announcer.set_players(players);
        }
    }
}

fn listening_address(network: &Network) -> Option<SocketAddr> {
    network
        .local_addr()
        .filter(|_| matches!(network.role(), Some(Role::Server | Role::Host)))
}

fn snapshot(network: &Network, players: u32) -> Snapshot {
    let stats = network.stats();
    let mut snapshot = Snapshot::default();
    snapshot.players = players;
    snapshot.objects = network.sim().objects.len() as u32;
    snapshot.round_trips = network
        .connections()
        .iter()
        .map(|(_, link)| link.rtt)
        .collect();
    (snapshot.bytes_in, snapshot.bytes_out) = (stats.bytes_in, stats.bytes_out);
    snapshot.refusals = network
        .server()
        .map(|server| server.core().refusals())
        .unwrap_or_default();
    snapshot
}
