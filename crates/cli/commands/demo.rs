//! `twinwell demo`: shows the whole path at work, from the relay through WebRTC and rollback to
//! the saved replays and a picture. It needs no display and no other machine.

use std::{
    env, fs,
    net::Ipv4Addr,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

use twinwell_bot::{Bot, PacedBot};
use twinwell_files::write_atomically;
use twinwell_launch::RoomPlan;
use twinwell_netplay::{Error, Transport, Udp, Via, WebRtc};
use twinwell_play::{Online, Replay};
use twinwell_scene::ReplayImages;
use twinwell_settings::Settings;
use twinwell_storage::Destination;
use twinwell_text::printable_path;

use crate::{
    failure::{Result, cannot_write, failed},
    interrupt,
    online::{
        headless::{UPDATE_INTERVAL, log_warnings},
        relay::start_relay,
        report::{NetReport, Report},
    },
    output::OutputFormat,
    paths::user_storage,
};

/// Their paces are unequal, so that the duel is decided in seconds.
const FASTER: Player = Player {
    name: "Ember",
    pps: 9.0,
};
const SLOWER: Player = Player {
    name: "Tide",
    pps: 3.0,
};
const LAG_MS: u64 = 75;
const JITTER_MS: u64 = 15;
const LOSS_PERCENT: f64 = 5.0;
const CONNECT_LIMIT: Duration = Duration::from_secs(6);
/// After this the slower player resigns, so that the demo always ends within half a minute.
const PLAY_LIMIT: Duration = Duration::from_secs(22);
const PICTURE_SIZE_PX: [u32; 2] = [1280, 720];

/// Let two CPUs duel over WebRTC on this machine, then verify and draw the result
#[derive(clap::Args, Default)]
pub(crate) struct Demo {
    /// Where the replays and the picture go [default: demo, beside the replay folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    format: OutputFormat,
}

impl Demo {
    pub(crate) fn run(self) -> Result {
        let deadline = Instant::now() + PLAY_LIMIT;
        let folder = self.out.clone().unwrap_or_else(default_folder);
        fs::create_dir_all(&folder).map_err(|error| cannot_write(&folder, error))?;

        interrupt::catch();
        let relay = start_relay((Ipv4Addr::LOCALHOST, 0).into(), Default::default())?;
        let relays = [relay.address().to_string()];
        let duel = Duel {
            plan: RoomPlan::new(&relays, &["none".into()], Some("demo"))?,
            folder: &folder,
            deadline,
        };
        let [first, second] = duel.play()?;

        let report = Report::of(&first).ok_or_else(|| failed("stopped before the duel began"))?;
        self.format.print(&report)?;
        if let Some(net) = NetReport::of(&second) {
            self.format.announce(net)?;
        }

        let first_file = self.verify_saved_file(&first)?;
        let second_file = self.verify_saved_file(&second)?;
        if first_file != second_file {
            return Err(failed("the two replays differ"));
        }
        self.format.announce("The two replays are identical")?;

        let replay = Replay::from_bytes(&first_file)?;
        self.save_picture(&replay, &folder.join("last-frame.png"))
    }

    /// Reads a peer's replay back from the disk and verifies it. Returns the file's contents.
    fn verify_saved_file(&self, peer: &Online) -> Result<Vec<u8>> {
        let Some(path) = peer.saver.path() else {
            return Err(failed("a replay was not saved"));
        };
        let name = printable_path(path);
        let bytes = fs::read(path).map_err(|error| failed(format!("{name}: {error}")))?;
        if let Err(failure) = Replay::from_bytes(&bytes)?.verify() {
            return Err(failed(format!("{name}: {failure}")));
        }
        let remark = format!("Verified {name} ({} bytes)", bytes.len());
        self.format.announce(remark)?;
        Ok(bytes)
    }

    /// A machine that cannot draw gets a remark, and no failure.
    fn save_picture(&self, replay: &Replay, path: &Path) -> Result {
        let remark = match draw_last_frame(replay) {
            Ok(png) => {
                write_atomically(path, &png).map_err(|error| cannot_write(path, error))?;
                format!("Drew {}", printable_path(path))
            }
            Err(error) => format!("No picture was drawn: {error:#}"),
        };
        self.format.announce(remark)
    }
}

/// In the data folder, unless that cannot be written, as in some containers.
fn default_folder() -> PathBuf {
    let folder = user_storage().data_folder().join("demo");
    if let Err(error) = fs::create_dir_all(&folder) {
        tracing::debug!("cannot make {}: {error}", printable_path(&folder));
        return env::temp_dir().join("twinwell-demo");
    }
    folder
}

fn draw_last_frame(replay: &Replay) -> anyhow::Result<Vec<u8>> {
    let mut images = ReplayImages::new(replay, PICTURE_SIZE_PX, Default::default())?;
    images.image(replay.frames())?.to_png()
}

struct Player {
    name: &'static str,
    pps: f64,
}

/// Two peers in one room, both run by this thread.
struct Duel<'a> {
    plan: RoomPlan,
    /// Where each peer saves its replay.
    folder: &'a Path,
    deadline: Instant,
}

impl Duel<'_> {
    /// Plays over WebRTC, or over loopback UDP on a machine where WebRTC cannot start.
    fn play(&self) -> Result<[Online; 2]> {
        tracing::info!(
            "Two CPUs meet over WebRTC, each adding {LAG_MS} ms of lag, {JITTER_MS} ms of jitter \
             and {LOSS_PERCENT}% loss"
        );
        let cause = match self.play_over_webrtc() {
            Ok(peers) => return Ok(peers),
            Err(Error::NoNetwork) => "this machine has no network",
            Err(error) => {
                tracing::debug!("WebRTC failed: {error}");
                "its peers could not connect"
            }
        };
        tracing::info!(
            "WebRTC cannot start here ({cause}), so the same ggrs duel runs over loopback UDP"
        );
        let any_port = (Ipv4Addr::LOCALHOST, 0).into();
        let host = Udp::host_on(any_port)?;
        let guest = Udp::join_from(any_port, host.local_address())?;
        Ok(self.play_over([host, guest])?)
    }

    fn play_over_webrtc(&self) -> Result<[Online; 2], Error> {
        let address = &self
            .plan
            .address(&Settings::default())?
            .with_via(Via::Direct)?;
        self.play_over([WebRtc::join(address)?, WebRtc::join(address)?])
    }

    fn play_over(
        &self,
        [first, second]: [impl Transport + 'static; 2],
    ) -> Result<[Online; 2], Error> {
        let began = Instant::now();
        let mut peers = [self.enter(&FASTER, first)?, self.enter(&SLOWER, second)?];
        while !peers.iter().all(has_finished) {
            for peer in &mut peers {
                peer.update(began.elapsed())?;
                log_warnings(peer);
                if peer.room.session().is_none() && began.elapsed() > CONNECT_LIMIT {
                    return Err(Error::NoRoute);
                }
            }
            if Instant::now() > self.deadline || interrupt::is_requested() {
                let [_, slower] = &mut peers;
                slower.room.resign();
            }
            thread::sleep(UPDATE_INTERVAL);
        }
        Ok(peers)
    }

    fn enter(&self, player: &Player, transport: impl Transport + 'static) -> Result<Online, Error> {
        let mut plan = self.plan.clone();
        plan.name = Some(player.name.into());
        plan.own_bot = Some(PacedBot {
            bot: Bot::Medium,
            pps: player.pps,
        });
        plan.first_to = Some(1);
        plan.starts_ready = true;
        plan.conditions.delay = Duration::from_millis(LAG_MS);
        plan.conditions.jitter = Duration::from_millis(JITTER_MS);
        plan.conditions.loss = LOSS_PERCENT / 100.0;

        let destination = Destination::Folder(user_storage(), self.folder.into());
        plan.enter_by(transport, &Settings::default(), destination, Duration::ZERO)
    }
}

fn has_finished(peer: &Online) -> bool {
    peer.room.session().is_some() && peer.room.can_leave()
}
