//! What holds of every player after every frame. `fuzz` and `verify` check it.

use crate::{Board, Mode, Player, Setup, player::Falling, scoring::ROW};

/// Refuses with the rule, unless it holds.
pub(crate) fn require(holds: bool, rule: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(rule) }
}

impl Player {
    /// `is_round_running` is false during a countdown.
    pub(crate) fn invariant(
        &self,
        setup: &Setup,
        is_round_running: bool,
    ) -> Result<(), &'static str> {
        require(self.board.full_rows() == 0, "a full row is cleared at once")?;
        require(
            self.board.has_kinds_only_where_filled(),
            "an empty square has no kind",
        )?;

        let is_playing = is_round_running && !self.out && self.finish_tick.is_none();
        require(
            self.falling.is_some() == is_playing,
            "a player has a piece exactly while playing",
        )?;
        if let Some(falling) = &self.falling {
            falling.invariant(&self.board, setup)?;
        }
        require(
            !self.hold_used || self.hold.is_some(),
            "hold has a piece once it is used",
        )?;

        for garbage in self.garbage() {
            require(
                garbage.lines > 0 && usize::from(garbage.hole) < Board::WIDTH,
                "waiting garbage has lines and a hole",
            )?;
        }
        require(
            self.garbage()
                .is_sorted_by_key(|garbage| garbage.ripe_frame),
            "garbage ripens in the order in which it came",
        )?;

        let stats = &self.stats;
        require(
            stats.garbage_cleared <= stats.lines && u32::from(self.combo) <= stats.lines,
            "garbage is cleared, and a combo grows, only by clearing lines",
        )?;
        if setup.mode != Mode::Duel {
            require(self.garbage().is_empty(), "only a duel has garbage")?;
            self.check_no_cell_is_lost(setup)?;
        }
        Ok(())
    }

    /// In a duel, garbage and new rounds change the count too.
    fn check_no_cell_is_lost(&self, setup: &Setup) -> Result<(), &'static str> {
        let cells = |board: &Board| {
            let counts = board.columns().iter().map(|column| column.count_ones());
            u64::from(counts.sum::<u32>())
        };
        let added = cells(&setup.board) + 4 * u64::from(self.stats.pieces);
        let cleared = Board::WIDTH as u64 * u64::from(self.stats.lines);
        require(
            cells(&self.board) + cleared == added,
            "every locked cell is on the board or was cleared",
        )
    }
}

impl Falling {
    fn invariant(&self, board: &Board, setup: &Setup) -> Result<(), &'static str> {
        let clearance = board.drop_distance(self.at);
        require(clearance.is_some(), "the piece in play overlaps nothing")?;
        require(
            clearance == Some(self.clearance),
            "the piece's stored clearance is how far it can fall",
        )?;
        require(self.fall < ROW, "a piece falls each whole row at once")?;
        require(
            self.rest_ticks < setup.rules.lock_delay_ticks,
            "a piece locks when its lock delay has passed",
        )?;
        require(
            self.resets <= setup.rules.lock_resets,
            "the lock delay restarts only so often",
        )?;
        require(
            self.lowest_row <= self.at.y,
            "no piece is below its lowest row",
        )
    }
}

#[cfg(test)]
mod tests {
    use twinwell_core::Simulation;

    use super::*;
    use crate::{Cell, Game, Garbage};

    #[test]
    fn a_spoilt_player_is_refused_by_the_rule_that_it_breaks() {
        let setup = Setup::new(Mode::Practice);
        let sound = *Game::start(&setup, 1).player(0);
        assert_eq!(sound.invariant(&setup, true), Ok(()));

        let check = |rule: &str, spoil: fn(&mut Player)| {
            let mut player = sound;
            spoil(&mut player);
            let broken = player.invariant(&setup, true).unwrap_err();
            assert!(broken.contains(rule), "{broken}");
        };
        check("every locked cell", |player| player.stats.pieces = 1);
        check("exactly while playing", |player| player.out = true);
        check("hold has a piece", |player| player.hold_used = true);
        check("has lines and a hole", |player| {
            player.garbage.push(Garbage::default())
        });
        check("stored clearance", |player| {
            player.board.fill(4, 3, Cell::Garbage)
        });
    }
}
