//! The keys that are held, and the charge towards auto-shift.

use serde::{Deserialize, Serialize};

use crate::{Action, Handling};

/// The keys that are down, and how far each side has charged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct HeldKeys {
    /// The left key's charge in ticks, if it is down.
    pub left: Option<u16>,
    /// The right key's charge in ticks, if it is down.
    pub right: Option<u16>,
    /// Whether right is the active side. With both down, the one pressed last is.
    pub right_active: bool,
    /// Whether soft drop is down.
    pub soft: bool,
}

impl HeldKeys {
    /// Notes a key going down or up.
    #[inline]
    pub fn apply(&mut self, action: Action) {
        match action {
            Action::PressLeft => {
                self.left = Some(0);
                self.right_active = false;
            }
            Action::PressRight => {
                self.right = Some(0);
                self.right_active = true;
            }
            Action::ReleaseLeft => {
                self.left = None;
                self.right_active = self.right.is_some();
            }
            Action::ReleaseRight => {
                self.right = None;
                self.right_active = false;
            }
            Action::PressSoftDrop => self.soft = true,
            Action::ReleaseSoftDrop => self.soft = false,
            _ => {}
        }
    }

    /// The active side's direction and charge.
    #[inline]
    pub(crate) fn active(&self) -> Option<(i8, u16)> {
        if self.right_active {
            Some((1, self.right?))
        } else {
            Some((-1, self.left?))
        }
    }

    #[inline(always)]
    fn active_charge_mut(&mut self) -> Option<&mut u16> {
        if self.right_active {
            self.right.as_mut()
        } else {
            self.left.as_mut()
        }
    }

    /// Charges the active side, unless that would bring it to DAS. Returns whether it stays short.
    #[inline(always)]
    pub(crate) fn charge_short_of_das(&mut self, ticks: u32, handling: &Handling) -> bool {
        if self.left.is_none() && self.right.is_none() {
            return true;
        }
        let Some(charge) = self.active_charge_mut() else {
            return true;
        };
        let total = u32::from(*charge) + ticks;
        let is_short = total < handling.das_ticks.into();
        if is_short {
            *charge = total as u16;
        }
        is_short
    }

    /// Charges the active side. A full charge wraps back to DAS every ARR, so that it never
    /// overflows, and a repeat is due exactly when it equals DAS.
    #[inline]
    pub(crate) fn charge(&mut self, ticks: u32, handling: &Handling) {
        let Some(charge) = self.active_charge_mut() else {
            return;
        };
        let das = u32::from(handling.das_ticks);
        let period = u32::from(handling.arr_ticks).max(1);
        let mut total = u32::from(*charge) + ticks;
        if total >= das + period {
            total = das + (total - das) % period;
        }
        *charge = total as u16;
    }
}

/// How many ticks from now a side with this charge next repeats: 1 for the coming tick.
#[inline]
pub(crate) fn ticks_to_repeat(charge: u16, handling: &Handling) -> u32 {
    let charge = u32::from(charge);
    let das = u32::from(handling.das_ticks);
    if charge < das {
        das - charge
    } else {
        (das + u32::from(handling.arr_ticks))
            .saturating_sub(charge)
            .max(1)
    }
}
