use std::{
    env,
    error::Error,
    io,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread,
    time::{Duration, Instant},
};

use tug::Tug;
use twinwell_netplay::{EffectStatus, Profile, Room, Udp};

static PRESSED: AtomicBool = AtomicBool::new(false);

fn main() -> Result<(), Box<dyn Error>> {
    let (transport, name) = match env::args().nth(1) {
        None => (Udp::host(7777)?, "host"),
        Some(address) => (Udp::join(address)?, "guest"),
    };
    let mut room = Room::<Tug>::join(transport, &Profile::new(name, ()))?;
    room.set_ready(true);

    println!("Press Enter to pull, once the other player is here.");
    thread::spawn(|| {
        for _ in io::stdin().lines() {
            PRESSED.store(true, Relaxed);
        }
    });

    let clock = Instant::now();
    loop {
        // This plays the frames that are due, and asks for our input in each.
        room.update(clock.elapsed(), |_| PRESSED.swap(false, Relaxed))?;
        let effects = room.take_effects();
        if let Some(session) = room.session() {
            // Draw `session.state()` here, and start and stop sounds.
            for effect in effects {
                if effect.status == EffectStatus::New {
                    println!("seat {} heaves: {}", effect.event, session.state().rope);
                }
            }
            if room.can_leave() {
                return Ok(session.replay().save(format!("{name}.twr"))?);
            }
        }
        thread::sleep(Duration::from_millis(4));
    }
}
