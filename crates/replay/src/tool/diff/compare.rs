//! Finds the first frame at which two games differ, and the fields that differ there.

use std::cmp::Ordering;

use serde::Serialize;
use serde_json::{Value, json};
use twinwell_codec::is_same_input;
use twinwell_core::Simulation;
use twinwell_text::printable;

use super::input::{Moments, peer_moments, replay_moments};
use crate::{
    Replay,
    encoding::encode,
    fields,
    playhead::Cursor,
    trace::{Moment, PeerView},
};

/// Its serde form is the output of `diff --json`.
#[derive(Serialize)]
pub(super) struct Finding {
    pub(super) result: Relation,
    /// The first differing frame, or else the last in common.
    frame: u32,
    pub(super) fields: Vec<String>,
    pub(super) message: String,
}

#[derive(Clone, Copy, Serialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Relation {
    Identical,
    /// They agree on the frames that both hold, but one holds more.
    Prefix,
    Different,
}

/// What messages call the two sides.
pub(super) struct Names {
    pub(super) left: String,
    pub(super) right: String,
}

/// Compares the peer that wrote a report with each of the others, until one differs.
pub(super) fn compare_peers(peers: &[PeerView]) -> Result<Finding, String> {
    const ONE_PEER: &str = "the report holds one peer's states only; give the other's report too";
    let (writer, others) = peers.split_first().ok_or(ONE_PEER)?;

    let mut agreement = None;
    let mut problem = None;
    for other in others {
        let names = Names {
            left: format!("seat {}", writer.seat),
            right: format!("seat {}", other.seat),
        };
        match compare_moments(peer_moments(writer), peer_moments(other), &names) {
            Ok(finding) if finding.result == Relation::Different => return Ok(finding),
            Ok(finding) => agreement = Some(finding),
            Err(error) => problem = Some(format!("{} and {}: {error}", names.left, names.right)),
        }
    }
    match problem {
        Some(problem) => Err(problem),
        None => agreement.ok_or(ONE_PEER.into()),
    }
}

pub(super) fn compare_replays<G: Simulation>(
    left: &Replay<G>,
    right: &Replay<G>,
    names: &Names,
) -> Result<Finding, String> {
    // Field trees are slow to build, so skip the frames whose causes are the same.
    let mut left_cursor = Cursor::new(left);
    let mut right_cursor = Cursor::new(right);
    if have_same_start(left, right).map_err(|error| error.to_string())? {
        while have_same_inputs(left, right, left_cursor.frame) {
            left_cursor.step(left, &mut |_| {});
            right_cursor.step(right, &mut |_| {});
        }
    }
    let finding = compare_moments(
        replay_moments(left, left_cursor),
        replay_moments(right, right_cursor),
        names,
    )?;

    let fields = fields::differences(&stored_facts(left), &stored_facts(right));
    if finding.result != Relation::Identical || fields.is_empty() {
        return Ok(finding);
    }
    Ok(Finding {
        result: Relation::Different,
        frame: finding.frame,
        fields,
        message: format!("all {} frames agree, but the files differ:", finding.frame),
    })
}

fn have_same_start<G: Simulation>(
    left: &Replay<G>,
    right: &Replay<G>,
) -> Result<bool, crate::Error> {
    let is_same_setup = encode(&left.header.setup)? == encode(&right.header.setup)?;
    Ok(is_same_setup
        && left.header.seed == right.header.seed
        && left.header.empty_seats == right.header.empty_seats)
}

fn have_same_inputs<G: Simulation>(left: &Replay<G>, right: &Replay<G>, frame: u32) -> bool {
    let mut seats = 0..left.seats();
    frame < left.frames.min(right.frames)
        && left.seat_changes_at(frame) == right.seat_changes_at(frame)
        && seats.all(|seat| is_same_input(&left.input(seat, frame), &right.input(seat, frame)))
}

/// What can differ between two replays whose frames all agree.
fn stored_facts<G: Simulation>(replay: &Replay<G>) -> Value {
    json!({
        "setup": fields::of(&replay.header.setup),
        "empty_seats": replay.header.empty_seats,
        "seat_changes": replay.seat_changes,
        "ending": replay.ending(),
        "stored_checksum": replay.end.map(|end| format!("{:016x}", end.checksum)),
    })
}

/// Compares the frames that both sides hold, which need not start or end together.
pub(super) fn compare_moments(
    left: Moments,
    right: Moments,
    names: &Names,
) -> Result<Finding, String> {
    let mut left = Side::start(left)?;
    let mut right = Side::start(right)?;

    let mut last_common = None;
    while let (Some(left_moment), Some(right_moment)) = (&left.current, &right.current) {
        let frame = left_moment.frame;
        match frame.cmp(&right_moment.frame) {
            Ordering::Less => left.advance()?,
            Ordering::Greater => right.advance()?,
            Ordering::Equal => {
                let fields = differences(left_moment, right_moment);
                if !fields.is_empty() {
                    let Names { left, right } = names;
                    let message = match last_common {
                        Some(good) if good + 1 < frame => format!(
                            "{left} and {right} agree at frame {good}, and differ by frame {frame}:"
                        ),
                        _ => format!("{left} and {right} first differ at frame {frame}:"),
                    };
                    return Ok(Finding {
                        result: Relation::Different,
                        frame,
                        fields,
                        message,
                    });
                }
                last_common = Some(frame);
                left.advance()?;
                right.advance()?;
            }
        }
    }

    let frame = last_common.ok_or("they have no frame in common")?;
    Ok(agreement(&left, &right, frame, names))
}

/// The finding for two sides that agree up to this frame, where at least one ran out.
fn agreement(left: &Side, right: &Side, frame: u32, names: &Names) -> Finding {
    let prefix = |shorter: &str, longer: &str| {
        format!("{shorter} is a prefix of {longer}: they agree up to frame {frame}")
    };
    let mut result = Relation::Prefix;
    let message = if left.first_frame != right.first_frame {
        let first = left.first_frame.max(right.first_frame);
        format!("they share only frames {first} to {frame}, and agree on those")
    } else if right.current.is_some() {
        prefix(&names.left, &names.right)
    } else if left.current.is_some() {
        prefix(&names.right, &names.left)
    } else {
        result = Relation::Identical;
        format!("identical, up to frame {frame}")
    };
    Finding {
        result,
        frame,
        fields: Vec::new(),
        message,
    }
}

struct Side<'a> {
    first_frame: u32,
    /// `None` once it has run out.
    current: Option<Moment>,
    rest: Moments<'a>,
}

impl<'a> Side<'a> {
    fn start(mut moments: Moments<'a>) -> Result<Self, String> {
        let first = moments.next().transpose()?;
        Ok(Self {
            first_frame: first.as_ref().map_or(0, |moment| moment.frame),
            current: first,
            rest: moments,
        })
    }

    fn advance(&mut self) -> Result<(), String> {
        self.current = self.rest.next().transpose()?;
        Ok(())
    }
}

fn differences(left: &Moment, right: &Moment) -> Vec<String> {
    let is_state_left_out = left.state.is_null() || right.state.is_null();
    let mut found = if is_state_left_out {
        differences_without_states(left, right)
    } else if left.checksum == right.checksum && left.state != right.state {
        // Another build's state may have gained or lost a field that no checksum covers.
        let left_shared = fields::shared(&left.state, &right.state);
        let right_shared = fields::shared(&right.state, &left.state);
        fields::differences(&left_shared, &right_shared)
    } else {
        fields::differences(&left.state, &right.state)
    };

    let inputs = |moment: &Moment| json!({ "inputs": moment.inputs });
    found.extend(fields::differences(&inputs(left), &inputs(right)));
    if found.is_empty() && left.checksum != right.checksum {
        found.push(fields::explain_checksum(&left.state, &right.state));
    }
    found
}

fn differences_without_states(left: &Moment, right: &Moment) -> Vec<String> {
    if left.checksum == right.checksum {
        Vec::new()
    } else if right.differences.is_empty() {
        vec!["the checksum; the state is too large for a report, which names its fields only if the \
              other peer sent its own in time, and only when `diff` is given that report alone".into()]
    } else {
        right
            .differences
            .iter()
            .map(|line| printable(line))
            .collect()
    }
}
