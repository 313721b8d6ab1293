//! The whole path in one command: relay, WebRTC, rollback, replays, verification and a picture.

use std::{
    net::Ipv4Addr,
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use twinwell_bot::Bot;
use twinwell_bot::PacedBot;
use twinwell_files::write_atomically;
use twinwell_launch::RoomPlan;
use twinwell_netplay::{Error, Loopback, Transport, WebRtc};
use twinwell_play::{Online, Replay};
use twinwell_scene::ReplayImages;
use twinwell_settings::Settings;
use twinwell_storage::Destination;
use twinwell_text::printable_path;

use crate::{
    online::UPDATE_INTERVAL,
    output::{Format, Outcome, cannot_write, failed},
    relay::start_relay,
    report::Report,
};

/// Unequal, so that the duel is decided in seconds.
const PEERS: [(&str, f64); 2] = [("Ember", 9.0), ("Tide", 3.0)];
const CONNECT_LIMIT: Duration = Duration::from_secs(6);
/// Then the slower peer resigns, so that the demo always ends within half a minute.
const PLAY_LIMIT: Duration = Duration::from_secs(22);

/// Let two CPUs duel over WebRTC on this machine, then verify and draw the result
#[derive(clap::Args, Default)]
pub(crate) struct Demo {
    /// Where the replays and the picture go [default: demo, beside the replay folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Demo {
    pub(crate) fn run(self) -> Outcome {
        let started = Instant::now();
        let folder = self.out.clone().unwrap_or_else(|| {
            let usual = crate::storage().data_folder().join("demo");
            std::fs::create_dir_all(&usual)
                .map_or_else(|_| std::env::temp_dir().join("twinwell-demo"), |()| usual)
        });
        std::fs::create_dir_all(&folder).map_err(|error| cannot_write(&folder, error))?;
        crate::catch_interrupts();
        let relay = start_relay((Ipv4Addr::LOCALHOST, 0).into(), Default::default())?;
        let plan = RoomPlan::new(
            &[relay.address().to_string()],
            &["none".into()],
            Some("demo"),
        )?;

        tracing::info!(
            "Two CPUs meet over WebRTC, each adding 75 ms of lag, 15 ms of jitter and 5% loss"
        );
        let duel = Duel {
            plan,
            folder,
            started,
        };
        let webrtc = WebRtc::join(&duel.plan.address)
            .and_then(|first| Ok([first, WebRtc::join(&duel.plan.address)?]));
        let peers = match webrtc.and_then(|transports| duel.play(transports)) {
            Ok(peers) => peers,
            Err(error) => {
                let cause = if error == Error::NoNetwork {
                    "this machine has no network"
                } else {
                    "its peers could not connect"
                };
                tracing::info!(
                    "WebRTC cannot start here ({cause}), so the same ggrs duel runs over loopback UDP"
                );
                duel.play(Loopback::pair()?)?
            }
        };
        self.conclude(&peers, duel.folder)
    }

    fn conclude(&self, peers: &[Online], folder: PathBuf) -> Outcome {
        let reports: Vec<_> = peers.iter().filter_map(Report::of).collect();
        self.format.print(
            reports
                .first()
                .ok_or_else(|| failed("stopped before the duel began"))?,
        )?;
        reports[1..]
            .iter()
            .flat_map(|report| &report.net)
            .try_for_each(|net| self.format.announce(net))?;

        let mut files = Vec::new();
        for peer in peers {
            let path = peer
                .saver
                .path()
                .ok_or_else(|| failed("a replay was not saved"))?;
            let bytes = std::fs::read(path)?;
            Replay::from_bytes(&bytes)?
                .verify()
                .map_err(|failure| failed(format!("{}: {failure}", printable_path(path))))?;
            self.format.announce(format!(
                "Verified {} ({} bytes)",
                printable_path(path),
                bytes.len()
            ))?;
            files.push(bytes);
        }
        if files[0] != files[1] {
            return Err(failed("the two replays differ"));
        }
        self.format.announce("The two replays are identical")?;

        let (replay, path) = (
            Replay::from_bytes(&files[0])?,
            folder.join("last-frame.png"),
        );
        let images = ReplayImages::new(&replay, [1280, 720], Default::default());
        match images.and_then(|mut images| images.image(replay.frames())?.to_png()) {
            Ok(png) => {
                write_atomically(&path, &png).map_err(|error| cannot_write(&path, error))?;
                self.format
                    .announce(format!("Drew {}", printable_path(&path)))
            }
            Err(error) => self
                .format
                .announce(format!("No picture was drawn: {error:#}")),
        }
    }
}

struct Duel {
    plan: RoomPlan,
    folder: PathBuf,
    started: Instant,
}

impl Duel {
    fn play(&self, transports: [impl Transport + 'static; 2]) -> Result<Vec<Online>, Error> {
        let (mut peers, began) = (Vec::new(), Instant::now());
        for (transport, (name, pps)) in transports.into_iter().zip(PEERS) {
            let mut plan = self.plan.clone();
            (plan.name, plan.pilot, plan.first_to) = (
                Some(name.into()),
                Some(PacedBot {
                    bot: Bot::Medium,
                    pps,
                }),
                Some(1),
            );
            (plan.conditions.delay, plan.conditions.jitter) =
                (Duration::from_millis(75), Duration::from_millis(15));
            (plan.conditions.loss, plan.starts_ready) = (0.05, true);
            let folder = Destination::Folder(crate::storage(), self.folder.clone());
            peers.push(plan.enter_by(transport, &Settings::default(), folder, Duration::ZERO)?);
        }
        while !peers
            .iter()
            .all(|peer| peer.room.session().is_some() && peer.room.can_leave())
        {
            for peer in &mut peers {
                peer.update(began.elapsed())?;
                peer.take_warnings()
                    .iter()
                    .for_each(|warning| tracing::warn!("{warning}"));
                if peer.room.session().is_none() && began.elapsed() > CONNECT_LIMIT {
                    return Err(Error::NoRoute);
                }
            }
            if self.started.elapsed() > PLAY_LIMIT || crate::is_interrupted() {
                peers[1].room.resign();
            }
            thread::sleep(UPDATE_INTERVAL);
        }
        Ok(peers)
    }
}
