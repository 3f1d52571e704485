//! What a server tells the outside: metrics, its fleet, its invite code, its page, and the local network.

use super::{
    Outcome,
    fleet::Fleet,
    listing::{Listing, listening_address},
    options::Options,
    output,
    web_server::WebServer,
};
use crate::{
    api::{Settings, TickTimes},
    peer::Network,
};
use fyrox_naia_core::rooms::InviteCode;
use fyrox_naia_io::metrics::{MetricsServer, Snapshot};
use std::time::{Duration, Instant};

const PUBLISH_PERIOD: Duration = Duration::from_secs(1);

pub(super) struct Services {
    metrics: Option<MetricsServer>,
    published: Option<Instant>,
    fleet: Option<Fleet>,
    listing: Listing,
    web: Option<WebServer>,
    /// The code last printed, while this peer serves.
    invite: Option<InviteCode>,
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
            listing: Listing::default(),
            web: None,
            invite: None,
        })
    }

    /// Call it in the game's folder.
    pub(super) fn open_web(&mut self, options: &Options, settings: &mut Settings) -> Outcome {
        self.web = WebServer::open(options, settings)?;
        Ok(())
    }

    /// Call it when the level has loaded, and players can join.
    pub(super) fn print_addresses(&mut self, network: &Network) {
        if let Some(address) = listening_address(network) {
            output::print(&format!("listening on {address}"));
            if let Some(fingerprint) = network.fingerprint() {
                output::print(&format!("fingerprint {fingerprint}"));
            }
        }
        if let Some(metrics) = &self.metrics {
            output::print(&format!("metrics on {}", metrics.local_addr()));
        }
        if let Some(web) = &mut self.web {
            web.print_link(network);
        }
    }

    pub(super) fn update(&mut self, network: &Network, ticks: &[TickTimes]) {
        let players = network.players().filter(|player| player.connected).count() as u32;
        let invite = network.own_invite_code();
        if let Some(code) = invite.filter(|_| invite != self.invite) {
            output::print(&format!("invite {code}"));
        }
        self.invite = invite;
        if let Some(web) = &mut self.web {
            web.update(network);
        }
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
            self.listing.update(network);
        }
    }

    pub(super) fn match_is_over(&self, network: &Network) -> bool {
        self.fleet
            .as_ref()
            .is_some_and(|fleet| fleet.match_is_over(network))
    }

    pub(super) fn stop(&mut self) {
        self.listing = Listing::default();
        if let Some(fleet) = self.fleet.take() {
            fleet.leave();
        }
    }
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
