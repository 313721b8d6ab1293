//! The tune, in D minor. A step is a sixteenth note, and keys are MIDI numbers.

pub(super) const BAR_STEPS: u32 = 16;

pub(crate) const D4: i32 = 62;
const A4: i32 = 69;
const BB4: i32 = 70;
const C5: i32 = 72;
const D5: i32 = 74;
const E5: i32 = 76;
const F5: i32 = 77;
const G5: i32 = 79;
const A5: i32 = 81;
const BB5: i32 = 82;
const C6: i32 = 84;
const D6: i32 = 86;
const E6: i32 = 88;
const F6: i32 = 89;
pub(super) const REST: i32 = 0;

pub(super) struct Chord {
    pub(super) root: i32,
    /// Voiced so that each line moves little from bar to bar.
    pub(super) keys: [i32; 4],
}

/// Dm9, B flat maj7, Gm9 and Am7, a bar each.
pub(super) const PROGRESSION: [Chord; 4] = [
    Chord {
        root: 38,
        keys: [57, 60, 64, 65],
    },
    Chord {
        root: 34,
        keys: [57, 58, 62, 65],
    },
    Chord {
        root: 31,
        keys: [53, 57, 58, 62],
    },
    Chord {
        root: 33,
        keys: [55, 57, 60, 64],
    },
];

/// A bar of melody: keys, and how many steps each lasts.
pub(super) type Bar = &'static [(i32, u32)];

const OPENING: Bar = &[(A4, 3), (D5, 3), (E5, 2), (F5, 4), (E5, 2), (D5, 2)];

/// A call and its answer, then a higher strain and its close.
pub(super) const MELODY: [Bar; 16] = [
    OPENING,
    &[(A5, 6), (F5, 2), (D5, 6), (C5, 2)],
    &[(BB4, 3), (D5, 3), (F5, 2), (G5, 4), (F5, 2), (D5, 2)],
    &[(E5, 6), (C5, 2), (A4, 6), (REST, 2)],
    OPENING,
    &[(A5, 6), (C6, 2), (A5, 4), (F5, 4)],
    &[(G5, 3), (A5, 3), (BB5, 2), (A5, 3), (G5, 3), (F5, 2)],
    &[(E5, 3), (G5, 3), (E5, 2), (C5, 4), (E5, 4)],
    &[
        (D5, 4),
        (REST, 2),
        (A5, 2),
        (A5, 2),
        (G5, 2),
        (A5, 2),
        (C6, 2),
    ],
    &[(D6, 6), (C6, 2), (A5, 3), (F5, 5)],
    &[
        (REST, 2),
        (G5, 2),
        (G5, 2),
        (F5, 2),
        (G5, 2),
        (A5, 2),
        (D5, 4),
    ],
    &[(E5, 3), (F5, 3), (G5, 2), (A5, 8)],
    &[
        (F5, 4),
        (REST, 2),
        (A5, 2),
        (A5, 2),
        (G5, 2),
        (A5, 2),
        (C6, 2),
    ],
    &[(D6, 6), (E6, 2), (F6, 3), (D6, 5)],
    &[(BB5, 3), (A5, 3), (G5, 2), (F5, 3), (G5, 3), (A5, 2)],
    &[(E5, 6), (C5, 2), (D5, 8)],
];

/// The melody, and then eight bars without it, so that it does not wear.
pub(super) const SONG_BARS: u32 = 24;

/// Bass lines, in semitones above the root; `None` rests.
pub(super) type BassLine = &'static [(Option<i32>, u32)];

pub(super) const WALKING_BASS: BassLine = &[
    (Some(0), 3),
    (Some(0), 3),
    (Some(12), 2),
    (None, 2),
    (Some(0), 2),
    (Some(7), 2),
    (Some(12), 2),
];

/// Half a bar, played twice.
pub(super) const DRIVING_BASS: BassLine = &[
    (Some(0), 2),
    (Some(12), 1),
    (Some(0), 2),
    (Some(0), 1),
    (Some(12), 1),
    (Some(7), 1),
];

/// Which of the chord's keys each step plays; 4 and up are an octave higher.
pub(super) const ARPEGGIO: [usize; 16] = [0, 2, 4, 1, 3, 5, 2, 4, 7, 4, 2, 6, 3, 1, 4, 2];

/// The note that begins on this step of a repeating line, and its length.
pub(super) fn starting<T: Copy>(line: &[(T, u32)], step: u32) -> Option<(T, u32)> {
    let mut remaining = step % line.iter().map(|&(_, steps)| steps).sum::<u32>();
    for &(note, steps) in line {
        if remaining == 0 {
            return Some((note, steps));
        }
        remaining = remaining.checked_sub(steps)?;
    }
    None
}

/// D minor's pentatonic scale, counted from middle D. Effects keep to it, because it suits every
/// chord of the progression.
pub(crate) fn pentatonic(degree: i32) -> i32 {
    D4 + 12 * degree.div_euclid(5) + [0, 3, 5, 7, 10][degree.rem_euclid(5) as usize]
}
