//! Locking that outlives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// One client's panic must not take the others with it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
