//! Who is in each of a replay's seats, as players join and leave.

use twinwell_core::{Seating, Simulation};

use crate::{
    Error, Header, Replay, SeatChange, header::NAME_LIMIT, seat_change::seat_changes_within,
};

impl<G: Simulation> Replay<G> {
    /// The most joins and leaves that a replay holds.
    pub const MAX_SEAT_CHANGES: usize = 65_536;

    /// Records that a player takes an empty seat as the next frame begins.
    /// [Apply](SeatChange::apply) that frame's [changes](Self::seat_changes_at) before its step.
    pub fn join(&mut self, seat: usize, name: impl Into<String>) -> Result<(), Error> {
        self.add_seat_change(SeatChange::new(self.frames, seat, Some(name.into())))
    }

    /// Records that a player leaves as the next frame begins. From then on, give the seat the
    /// default input.
    pub fn leave(&mut self, seat: usize) -> Result<(), Error> {
        self.add_seat_change(SeatChange::new(self.frames, seat, None))
    }

    /// Every join and leave, in order.
    pub fn seat_changes(&self) -> &[SeatChange] {
        &self.seat_changes
    }

    /// Those that happen once this many frames have been played.
    #[inline]
    pub fn seat_changes_at(&self, frame: u32) -> &[SeatChange] {
        seat_changes_within(&self.seat_changes, frame..frame.saturating_add(1))
    }

    /// The name of each seat's player in the state after this many frames. `None` is an empty seat.
    pub fn occupants(&self, frames: u32) -> Vec<Option<&str>> {
        let seats = 0..self.seats();
        seats.map(|seat| self.occupant(seat, frames)).collect()
    }

    fn occupant(&self, seat: usize, frames: u32) -> Option<&str> {
        let so_far = seat_changes_within(&self.seat_changes, 0..frames);
        match so_far.iter().rfind(|change| change.seat == seat) {
            Some(latest) => latest.joiner.as_deref(),
            None if self.header.empty_seats.contains(&seat) => None,
            None => Some(&self.header.names[seat]),
        }
    }

    #[doc(hidden)]
    pub fn add_seat_change(&mut self, change: SeatChange) -> Result<(), Error> {
        self.check_seat_change(&change)?;
        self.seat_changes.push(change);
        Ok(())
    }

    fn check_seat_change(&self, change: &SeatChange) -> Result<(), Error> {
        let refuse = |problem| Err(Error::BadSeatChange(problem));
        let earliest_frame = self.seat_changes.last().map_or(0, |last| last.frame);
        if self.end.is_some() {
            return refuse("the replay has ended");
        }
        if self.seat_changes.len() == Self::MAX_SEAT_CHANGES {
            return Err(Error::TooLarge("65,536 joins and leaves"));
        }
        if change.seat >= self.seats() {
            return refuse("there is no such seat");
        }
        if change.frame < earliest_frame.max(self.frames) || change.frame >= Self::MAX_FRAMES {
            return refuse("its frame is out of order");
        }

        let seating = G::seating(&self.header.setup);
        let is_taken = self.occupant(change.seat, u32::MAX).is_some();
        match &change.joiner {
            None if seating == Seating::Fixed => refuse("this game's `seating` lets nobody leave"),
            None if !is_taken => refuse("it is empty already"),
            Some(_) if !matches!(seating, Seating::DropIn { .. }) => {
                refuse("this game's `seating` lets nobody join")
            }
            Some(_) if is_taken => refuse("it is taken"),
            Some(name) if name.len() > Header::<G>::MAX_NAME_BYTES => Err(NAME_LIMIT),
            None | Some(_) => Ok(()),
        }
    }
}
