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
    attack: 199, -100;
    /// A line of waiting garbage cancelled, on top of that.
    cancelled_line: 61, 0;
    single: -87, 100;
    double: -250, 100;
    triple: -206, 0;
    quad: 77, 0;
    mini_spin: -121, 0;
    spin_single: -38, 0;
    /// A full spin that clears two rows or three.
    spin_double: 102, 0;
    /// A T placed without a full spin that clears.
    wasted_t: -76, 0;
    /// The next four-line clear or spin would be back-to-back.
    back_to_back: 219, 0;
    /// Each clear of the combo that is running.
    combo: 72, 0;
    held_t: 40, 0;
    held_i: 59, 0;
    /// A slot for a T-spin that would clear nothing yet.
    bare_slot: 217, 0;
    single_slot: 126, 0;
    double_slot: 445, 0;
    /// A slot that would clear, with a T in hold or in the previews.
    slot_with_t: 180, 0;
    /// Each row of the highest column, with the garbage to come.
    height: 6, -30;
    high_squared: -9, -2;
    perilous_squared: -27, -10;
    /// A run of empty squares under a filled one.
    cavity: -349, -300;
    /// A column with a hole that is open to the side, where a tuck might fill it.
    overhang: 3, 0;
    /// Each row over a column's highest hole.
    cover: -11, -15;
    /// Each row with a hole in it.
    holed_row: -52, -80;
    /// Each row over the highest hole of all.
    digging_row: -34, -10;
    /// Each row, up to four, that only the lowest column keeps from clearing.
    ready_row: 38, -40;
    well_at_wall: -58, 0;
    well_near_wall: 17, 0;
    /// Each row of difference between neighbouring columns.
    step: -16, -30;
    step_squared: -3, -4;
    /// Each row of a second well.
    pit_row: -29, -40;
    /// A filled square beside an empty one.
    side_edge: -31, -20;
}
