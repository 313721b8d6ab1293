//! The rules that the shared script cases do not reach: rounds, endings and timers.

use twinwell_core::{Mulberry32, Simulation};
use twinwell_sim::{Action, Bag, Cell, Edge, Game, Input, Kicks, Mode, Outcome, Piece, Setup};

struct Table {
    setup: Setup,
    game: Game,
}

impl Table {
    fn new(setup: Setup) -> Self {
        Self {
            game: Game::start(&setup, 9),
            setup,
        }
    }

    fn press(&mut self, actions: [&[Action]; 2]) {
        let inputs = actions.map(|actions| {
            let mut input = Input::default();
            assert!(
                actions
                    .iter()
                    .all(|&action| input.push(Edge::new(3, action)))
            );
            input
        });
        self.game.step(&self.setup, &inputs, &mut |_| {});
    }

    fn wait(&mut self, frames: u32) {
        for _ in 0..frames {
            self.press([&[], &[]]);
        }
    }

    fn top_out(&mut self, seats: [bool; 2]) {
        while self.game.knockout().is_none() {
            self.press(seats.map(|drops| if drops { &[Action::HardDrop][..] } else { &[] }));
        }
    }
}

/// Flat I pieces each clear one of these rows.
fn with_easy_lines(mode: Mode, rows: usize) -> Setup {
    let mut setup = Setup::new(mode);
    setup.set_queue(&[Piece::I; 30]).unwrap();
    for y in 0..rows {
        for x in [0, 1, 2, 7, 8, 9] {
            setup.board.fill(x, y, Cell::Garbage);
        }
    }
    setup
}

#[test]
fn the_survivor_plays_on_for_twenty_frames_and_a_second_knockout_changes_nothing() {
    let mut table = Table::new(Setup::new(Mode::Duel));
    table.top_out([false, true]);
    for _ in 0..19 {
        table.press([&[Action::HardDrop], &[]]);
    }
    assert!(table.game.player(0).is_out() && !table.game.is_over());
    table.wait(1);
    assert_eq!(table.game.outcome(), Some(Outcome::Won(0)));
}

#[test]
fn a_draw_counts_for_nobody_and_the_next_round_deals_from_the_first_draw() {
    let mut table = Table::new(Setup::new(Mode::Duel));
    table.top_out([true, true]);
    table.wait(20);
    let game = table.game;
    assert_eq!(game.last_round(), Some(Outcome::Drawn));
    assert_eq!(game.round(), 2);
    assert_eq!(game.player(0).rounds(), 0);
    let dealt: Vec<_> = Bag::new(Mulberry32::new(9).next_u32()).take(6).collect();
    assert_eq!(game.player(1).piece().unwrap().piece, dealt[0]);
    assert_eq!(game.player(1).previews(), &dealt[1..]);
    assert_eq!(game.player(0).board().height(), 0);
}

#[test]
fn a_duel_piece_is_dropped_after_thirty_seconds() {
    let mut setup = Setup::new(Mode::Duel);
    setup.rules.gravity = 0;
    let mut table = Table::new(setup);
    table.wait(1799);
    assert_eq!(table.game.player(0).stats().pieces, 0);
    table.wait(1);
    assert_eq!(table.game.player(0).stats().pieces, 1);
}

#[test]
fn the_guard_ignores_a_hard_drop_just_after_an_automatic_lock() {
    let mut setup = Setup::new(Mode::Practice);
    setup.handling[0].guard_ticks = 60;
    setup.handling[0].sdf_tenths = None;
    let mut table = Table::new(setup);
    table.press([&[Action::PressSoftDrop], &[]]);
    table.wait(30);
    table.press([&[Action::HardDrop], &[]]);
    assert_eq!(table.game.player(0).stats().pieces, 1);
    table.wait(5);
    table.press([&[Action::HardDrop], &[]]);
    assert_eq!(table.game.player(0).stats().pieces, 2);
}

#[test]
fn a_sprint_is_timed_to_the_tick_and_marathon_scores_by_the_level_before_the_clear() {
    let mut setup = with_easy_lines(Mode::Sprint, 3);
    setup.rules.sprint_lines = 2;
    setup.countdown_frames = 5;
    let mut sprint = Table::new(setup);
    for _ in 0..9 {
        sprint.press([&[Action::HardDrop], &[]]);
    }
    assert_eq!(sprint.game.player(0).finish_tick(), Some(13));
    assert_eq!(sprint.game.frame(), 7);

    let mut marathon = Table::new(with_easy_lines(Mode::Marathon, 12));
    let mut points = || {
        let before = marathon.game.player(0).stats().score;
        marathon.press([&[Action::HardDrop], &[]]);
        marathon.game.player(0).stats().score - before
    };
    let earned: Vec<_> = (0..11).map(|_| points()).collect();
    assert_eq!(earned[9..], [100 + 50 * 9 + 40, 2 * (100 + 50 * 10) + 40]);
}

#[test]
fn ultra_ends_after_two_minutes() {
    let mut setup = Setup::new(Mode::Ultra);
    setup.rules.gravity = 0;
    let mut table = Table::new(setup);
    table.wait(8000);
    assert_eq!(table.game.outcome(), Some(Outcome::Finished));
    assert_eq!(table.game.frame(), 7200);
}

#[test]
fn plain_srs_has_no_half_turn() {
    let rotation_after_flip = |kicks| {
        let mut setup = Setup::new(Mode::Practice);
        setup.kicks = kicks;
        setup.set_queue(&[Piece::T]).unwrap();
        let mut table = Table::new(setup);
        table.press([&[Action::Flip], &[]]);
        table.game.player(0).piece().unwrap().rotation
    };
    assert_eq!(
        [Kicks::SrsPlus, Kicks::Srs].map(rotation_after_flip),
        [2, 0]
    );
}

#[test]
fn garbage_that_pushes_the_stack_past_the_top_is_a_knockout() {
    let mut setup = with_easy_lines(Mode::Duel, 4);
    for y in 4..40 {
        setup.board.fill(0, y, Cell::Garbage);
    }
    let mut table = Table::new(setup);
    for _ in 0..4 {
        table.press([&[Action::HardDrop], &[]]);
    }
    table.wait(25);
    table.press([&[], &[Action::Clockwise, Action::HardDrop]]);
    assert_eq!(table.game.knockout(), Some(Outcome::Won(0)));
}

#[test]
fn an_online_duel_refuses_rules_that_would_favour_or_rewrite() {
    let mut fair = Setup::new(Mode::Duel);
    fair.countdown_frames = Setup::LIVE_COUNTDOWN_FRAMES;
    let mut guest = fair.clone();
    let mut hasty = fair.clone();
    (
        guest.handling[0].das_ticks,
        guest.first_to,
        hasty.rules.garbage_delay_frames,
    ) = (55, 9, 5);
    let agreed = Game::agree(&[fair.clone(), guest]).unwrap();
    assert_eq!(agreed.handling[1].das_ticks, 55);
    assert_eq!(agreed.first_to, 1);
    assert!(Game::agree(&[hasty, fair]).is_err());
}
