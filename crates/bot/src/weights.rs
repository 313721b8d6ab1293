//! What each feature of a placement or a well is worth.

macro_rules! weights {
    ($($(#[$doc:meta])* $name:ident: $tuned:literal, $gentle:literal;)*) => {
        /// Scores for one of each feature. Only their ratios matter.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Weights {
            $($(#[$doc])* pub(crate) $name: i32,)*
        }

        impl Weights {
            /// Found by self-play, with the `tune` example.
            pub const TUNED: Self = Self { $($name: $tuned,)* };
            /// Clears each line as soon as it can, and would rather not attack.
            pub const GENTLE: Self = Self { $($name: $gentle,)* };

            /// Every weight, with its name.
            pub fn named(&mut self) -> Vec<(&'static str, &mut i32)> {
                vec![$((stringify!($name), &mut self.$name),)*]
            }
        }
    };
}

// The columns are the tuned weight and the gentle one.
weights! {
    /// A line of attack, cancelled or sent.
    attack: 130, -100;
    /// A line of waiting garbage cancelled, on top of that.
    cancelled_line: 20, 0;
    single: -130, 100;
    double: -170, 100;
    triple: -170, 0;
    quad: 60, 0;
    mini_spin: -100, 0;
    spin_single: -60, 0;
    /// A full spin that clears two rows or three.
    spin_double: 100, 0;
    /// A T placed without a full spin that clears.
    wasted_t: -100, 0;
    /// The next four-line clear or spin would be back-to-back.
    back_to_back: 130, 0;
    /// Each clear of the combo that is running.
    combo: 30, 0;
    held_t: 50, 0;
    held_i: 30, 0;
    /// A slot for a T-spin that would clear nothing yet.
    bare_slot: 120, 0;
    single_slot: 60, -300;
    double_slot: 280, -300;
    /// A slot that would clear, with a T in hold or in the previews.
    slot_with_t: 70, 0;
    /// Each row of the highest column, with the garbage to come.
    height: -15, -30;
    high_squared: -4, -2;
    perilous_squared: -20, -10;
    /// A run of empty squares under a filled one.
    cavity: -230, -300;
    /// A column with a hole that is open to the side, where a tuck might fill it.
    overhang: 70, 0;
    /// Each row over a column's highest hole.
    cover: -15, -15;
    /// Each row with a hole in it.
    holed_row: -70, -80;
    /// Each row over the highest hole of all.
    digging_row: -20, -10;
    /// Each row, up to four, that only the lowest column keeps from clearing.
    ready_row: 45, -40;
    well_at_wall: -20, 0;
    well_near_wall: -40, 0;
    /// Each row of difference between neighbouring columns.
    step: -15, -30;
    step_squared: -4, -4;
    /// Each row of a second well.
    pit_row: -30, -40;
    /// A filled square beside an empty one.
    side_edge: -10, -20;
}
