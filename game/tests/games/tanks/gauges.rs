//! The gauges of the local tank.

use super::everywhere;
use crate::table::tap;
use fyrox::gui::progress_bar::ProgressBar;
use fyrox_naia::prelude::*;

#[test]
fn the_reload_bar_keeps_the_tanks_own_time() {
    everywhere(|kit, [_, driver]| {
        tap(kit, driver.peer, KeyCode::Space);
        kit.run(game::tanks::RELOAD_SECONDS / 2.0);
        let peer = &kit[driver.peer];
        let ui = &peer.engine.user_interfaces[peer.network.hud()];
        let (_, bar) = ui.find_by_name_from_root("Reload").unwrap();
        let shown = *bar.cast::<ProgressBar>().unwrap().progress;
        assert!((shown - 0.5).abs() < 0.06, "{shown}");
    });
}
