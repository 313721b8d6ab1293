//! The line that says what a replay is and whose keys signed it, in the viewer, the library and the
//! results.

use egui::{Color32, Rect, pos2};
use twinwell_analysis::{Provenance, ReplayKind, clock_time};
use twinwell_launch::league_with_key;
use twinwell_play::Replay;
use twinwell_render::{Canvas, Text, theme};
use twinwell_replay::signing::{PlayerProof, PublicKey};
use twinwell_sim::TICKS_PER_FRAME;
use twinwell_text::{capitalized, printable};

use crate::{services::Services, ui::Badge};

const ROW_PITCH: f32 = 28.0;
const TEXT_SIZE: f32 = 16.0;
const MAX_NAME_WIDTH: f32 = 130.0;
const WORD_GAP: f32 = 8.0;
const GROUP_GAP: f32 = 22.0;

pub(super) struct ProvenanceLine {
    /// What it is, and whether a bot played.
    pub(super) badges: Vec<Badge>,
    /// What follows the first badge. A group is never split between two rows.
    groups: Vec<Vec<Part>>,
    /// All of it, for a screen reader.
    pub(super) description: String,
}

enum Part {
    Badge(Badge),
    /// Other people's text. It is bold and in its side's colour, so it cannot pass for a key.
    Name(String, Color32),
    Words(String, Color32),
}

impl ProvenanceLine {
    /// `left_seat` is the seat that the screen shows on the left.
    pub(super) fn new(
        replay: &Replay,
        provenance: &Provenance,
        left_seat: usize,
        services: &Services,
    ) -> Self {
        let kind = provenance.kind();
        let proof = &provenance.proof;
        let own_id = services.own_id();
        let storage = &*services.platform.storage;
        let league = proof.witness.and_then(|key| league_with_key(storage, key));
        let mut line = Self {
            badges: vec![Badge::new(kind.label(), color_of(kind, league.is_some()))],
            groups: Vec::new(),
            description: capitalized(kind.label()),
        };
        if provenance.has_bot() {
            line.badges.push(bot_badge());
        }

        if let Some(problem) = provenance.problem() {
            line.add_remark(&capitalized(&problem), theme::DANGER);
            return line;
        }
        if let Some(remark) = explanation(kind) {
            line.add_remark(remark, theme::MUTED);
        }
        let must_have_signed = !proof.is_unsigned() && league.is_none();
        for side in 0..proof.players.len() {
            let seat = side ^ left_seat;
            let player = &proof.players[seat];
            if !proof.is_unsigned() || player.bot {
                let name = printable(&replay.header().names[seat]);
                line.add_player(
                    Part::Name(name, theme::SIDES[side]),
                    player,
                    own_id,
                    must_have_signed,
                );
            }
        }
        if let Some(witness) = proof.witness {
            let mut group = match league {
                Some(league) => vec![
                    Part::Words("Witness".into(), theme::MUTED),
                    Part::Words(league.host().into(), theme::GOOD),
                ],
                None => vec![Part::Words("Unknown witness".into(), theme::EMBER)],
            };
            group.push(Part::Words(witness.fingerprint(), theme::TEXT));
            line.add_group(group);
        }
        line
    }

    /// Draws it from the top of `area`, on as many rows as it needs. Returns its bottom.
    pub(super) fn draw(&self, canvas: &mut Canvas, area: Rect) -> f32 {
        let mut pen = pos2(area.left(), area.top() + ROW_PITCH / 2.0);
        self.badges[0].draw(canvas, pen);
        let indent = pen.x + self.badges[0].width(canvas) + 2.0 * WORD_GAP;
        let room = area.right() - indent;

        pen.x = indent;
        for group in &self.groups {
            let widths: Vec<f32> = group.iter().map(|part| part.width(canvas, room)).collect();
            let width = widths.iter().sum::<f32>() + WORD_GAP * (widths.len() - 1) as f32;
            if pen.x > indent && pen.x + width > area.right() {
                pen = pos2(indent, pen.y + ROW_PITCH);
            }
            for (part, width) in group.iter().zip(widths) {
                match part {
                    Part::Badge(badge) => badge.draw(canvas, pen),
                    Part::Name(text, _) | Part::Words(text, _) => {
                        canvas.text(pen, text, &part.style(room));
                    }
                }
                pen.x += width + WORD_GAP;
            }
            pen.x += GROUP_GAP - WORD_GAP;
        }
        pen.y + ROW_PITCH / 2.0
    }

    fn add_remark(&mut self, remark: &str, color: Color32) {
        self.add_group(vec![Part::Words(remark.into(), color)]);
    }

    fn add_player(
        &mut self,
        name: Part,
        player: &PlayerProof,
        own_id: Option<PublicKey>,
        must_have_signed: bool,
    ) {
        let muted = |text: &str| Part::Words(text.into(), theme::MUTED);
        let mut group = vec![name];
        if let Some(id) = player.id {
            group.push(Part::Words(id.fingerprint(), theme::TEXT));
            if own_id == Some(id) {
                group.push(Part::Badge(Badge::new("you", theme::TEXT)));
            }
            if !player.signed_to_end {
                let time = clock_time(player.signed_frames * TICKS_PER_FRAME);
                let (to_the_second, _) = time.split_once('.').unwrap_or((&time, ""));
                group.push(muted(&format!("until {to_the_second}")));
            }
        } else if must_have_signed {
            group.push(muted("did not sign"));
        }
        if player.bot {
            group.push(Part::Badge(bot_badge()));
        }
        self.add_group(group);
    }

    fn add_group(&mut self, group: Vec<Part>) {
        self.description.push(',');
        for part in &group {
            self.description += &match part {
                Part::Badge(badge) => format!(" ({})", badge.word().to_lowercase()),
                Part::Name(text, _) | Part::Words(text, _) => format!(" {text}"),
            };
        }
        self.groups.push(group);
    }
}

impl Part {
    fn width(&self, canvas: &Canvas, room: f32) -> f32 {
        match self {
            Self::Badge(badge) => badge.width(canvas),
            Self::Name(text, _) | Self::Words(text, _) => canvas.measure(text, &self.style(room)).x,
        }
    }

    fn style(&self, room: f32) -> Text {
        match *self {
            Self::Name(_, color) => Text::bold(TEXT_SIZE, color).within(MAX_NAME_WIDTH, 1),
            Self::Words(_, color) => Text::regular(TEXT_SIZE, color).within(room, 1),
            Self::Badge(_) => Text::regular(TEXT_SIZE, theme::TEXT),
        }
    }
}

fn bot_badge() -> Badge {
    Badge::new("bot", theme::TIDE)
}

/// Anybody can be a witness, so only a league that the player has joined earns the good colour.
fn color_of(kind: ReplayKind, knows_witness: bool) -> Color32 {
    match kind {
        ReplayKind::Signed => theme::GOOD,
        ReplayKind::Witnessed if knows_witness => theme::GOOD,
        ReplayKind::Witnessed | ReplayKind::PartlySigned => theme::EMBER,
        ReplayKind::Broken => theme::DANGER,
        ReplayKind::Scripted | ReplayKind::Takeover => theme::piece(twinwell_sim::Piece::T),
        ReplayKind::Unsigned => theme::MUTED,
    }
}

/// For the kinds that have no keys to show.
fn explanation(kind: ReplayKind) -> Option<&'static str> {
    match kind {
        ReplayKind::Scripted => Some("Its moves and names come from a script"),
        ReplayKind::Takeover => Some("Played on from a moment of an earlier game"),
        ReplayKind::Unsigned => Some("Nothing proves who played"),
        _ => None,
    }
}
