//! Makes the golden replay.

use std::time::Duration;

use bevy_app::App;
use bevy_time::TimeUpdateStrategy;
use floe::{Floe, Rules};
use twinwell_bevy::LocalMatch;
use twinwell_replay::{Error, Header, Origin, Replay};

/// Two CPU players start, two more join, one leaves, and a newcomer takes that seat.
pub(crate) fn come_and_go(mut app: App) -> Result<Replay<Floe>, Error> {
    let mut header = Header::<Floe>::new(Rules { seconds: 20 }, 1);
    header.empty_seats = vec![2, 3];
    header.origin = Origin::Cpu;
    let tenth = TimeUpdateStrategy::ManualDuration(Duration::from_millis(100));
    app.insert_resource(LocalMatch::new(header)?)
        .insert_resource(tenth);

    let mut tenths = 0;
    loop {
        app.update();
        tenths += 1;
        let mut local = app.world_mut().resource_mut::<LocalMatch<Floe>>();
        match tenths {
            30 => local.join(2, "Player 3")?,
            60 => local.join(3, "Player 4")?,
            120 => local.leave(0)?,
            150 => local.join(0, "Player 5")?,
            _ if local.replay().ending().is_some() => return Ok(local.replay().clone()),
            _ => {}
        }
    }
}
