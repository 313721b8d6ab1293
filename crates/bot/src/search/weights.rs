//! What each feature of a placement or a well is worth.

macro_rules! weights {
    ($($(#[$doc:meta])* $name:ident: $tuned:literal, $gentle:literal;)*) => {
        /// Scores for one of each feature. Only their ratios matter.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct Weights {
            $($(#[$doc])* pub(super) $name: i32,)*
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
    attack: 236, -100;
    /// A line of attack, once more for each later placement of the plan. Sooner is better.
    early_attack: 2, 0;
    /// A line of waiting garbage cancelled, on top of that.
    cancelled_line: 49, 0;
    single: -56, 100;
    double: -277, 100;
    triple: -229, 0;
    quad: 55, 0;
    mini_spin: -135, 0;
    spin_single: -33, 0;
    spin_double: 101, 0;
    spin_triple: 88, 0;
    /// A T placed without a full spin that clears.
    wasted_t: -100, 0;
    /// The next four-line clear or spin would be back-to-back.
    back_to_back: 252, 0;
    /// Each clear of the combo that is running.
    combo: 92, 0;
    held_t: 58, 0;
    held_i: 44, 0;
    /// A slot for a T-spin that would clear nothing yet.
    bare_slot: 269, 0;
    single_slot: 159, 0;
    double_slot: 428, 0;
    /// A slot that would clear, with a T in hold or in the previews.
    slot_with_t: 223, 0;
    /// A slot that the first one leaves, on top of what it is worth alone.
    second_slot: -131, 0;
    /// Each row of the highest column, with the garbage to come.
    height: 5, -30;
    high_squared: -12, -2;
    perilous_squared: -24, -10;
    /// How much of those three, in 128ths, is also charged for each position on the way.
    passing_danger: 7, 0;
    /// A run of empty squares under a filled one.
    cavity: -255, -300;
    /// A column with a hole that is open to the side, where a tuck might fill it.
    overhang: 3, 0;
    /// Each row over a column's highest hole.
    cover: -17, -15;
    /// Each row with a hole in it.
    holed_row: -39, -80;
    /// Each row over the highest hole of all.
    digging_row: -22, -10;
    /// Each row, up to four, that only the lowest column keeps from clearing.
    ready_row: 42, -40;
    /// The lowest column is at a wall. The next two are for one and two columns further in.
    well_at_wall: -72, 0;
    well_near_wall: 16, 0;
    well_off_centre: 8, 0;
    /// Each row of difference between neighbouring columns.
    step: -19, -30;
    step_squared: -6, -4;
    /// Each row of a second deep gap.
    pit_row: -7, -40;
    /// A filled square beside an empty one.
    side_edge: -37, -20;
}
