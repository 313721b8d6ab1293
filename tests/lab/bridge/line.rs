//! One direction of the bridge. One thread takes frames in, and another sends each on when it is due.

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    os::fd::{AsRawFd, OwnedFd},
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use fastrand::Rng;
use nix::sys::socket::{MsgFlags, recv, send};

const MAX_FRAME_BYTES: usize = 2048;
const ETHER_TYPE_ARP: [u8; 2] = [0x08, 0x06];

#[derive(Clone, Copy)]
pub struct Conditions {
    pub delay: Duration,
    /// Each packet's delay varies evenly by up to this much either way, which reorders them.
    pub jitter: Duration,
    /// Each packet is lost with this chance, whatever became of the others.
    pub loss_percent: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub passed: u64,
    pub lost: u64,
}

/// Its threads last as long as the process.
pub struct Line(Arc<Mutex<State>>);

struct State {
    conditions: Conditions,
    random: Rng,
    counts: Counts,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Frame {
    due: Instant,
    bytes: Vec<u8>,
}

impl Line {
    pub fn start(
        from: Arc<OwnedFd>,
        to: Arc<OwnedFd>,
        conditions: Conditions,
        random: Rng,
    ) -> Self {
        let state = Arc::new(Mutex::new(State {
            conditions,
            random,
            counts: Counts::default(),
        }));
        let line = Self(state.clone());
        let (sender, frames) = mpsc::channel();
        thread::spawn(move || send_when_due(&frames, &to));
        thread::spawn(move || {
            let mut buffer = [0; MAX_FRAME_BYTES];
            // This fails once the far host has gone.
            while let Ok(length) = recv(from.as_raw_fd(), &mut buffer, MsgFlags::empty()) {
                let bytes = buffer[..length].to_vec();
                let Some(delay) = state.lock().unwrap().delay_of(&bytes) else {
                    continue;
                };
                let due = Instant::now() + delay;
                if sender.send(Frame { due, bytes }).is_err() {
                    break;
                }
            }
        });
        line
    }

    pub fn set(&self, conditions: Conditions) {
        self.0.lock().unwrap().conditions = conditions;
    }

    pub fn counts(&self) -> Counts {
        self.0.lock().unwrap().counts
    }
}

impl State {
    /// Returns `None` if the frame is lost.
    fn delay_of(&mut self, frame: &[u8]) -> Option<Duration> {
        // On a real path, ARP goes no further than the first router.
        if frame.get(12..14) == Some(&ETHER_TYPE_ARP) {
            return Some(Duration::ZERO);
        }
        let Conditions {
            delay,
            jitter,
            loss_percent,
        } = self.conditions;
        if self.random.f64() * 100.0 < loss_percent {
            self.counts.lost += 1;
            return None;
        }
        self.counts.passed += 1;
        Some((delay + jitter.mul_f64(2.0 * self.random.f64())).saturating_sub(jitter))
    }
}

fn send_when_due(frames: &Receiver<Frame>, to: &OwnedFd) {
    let mut held: BinaryHeap<Reverse<Frame>> = BinaryHeap::new();
    loop {
        let wait = match held.peek() {
            Some(Reverse(first)) => first.due.saturating_duration_since(Instant::now()),
            None => Duration::MAX,
        };
        match frames.recv_timeout(wait) {
            Ok(frame) => held.push(Reverse(frame)),
            Err(RecvTimeoutError::Timeout) => {
                let Reverse(first) = held.pop().unwrap();
                if send(to.as_raw_fd(), &first.bytes, MsgFlags::empty()).is_err() {
                    return;
                }
            }
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}
