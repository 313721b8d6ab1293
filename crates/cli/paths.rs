//! Where the user's files are, and whether two paths name one file.

use std::{path::Path, sync::Arc};

use twinwell_storage::{Disk, SharedStorage};

/// The folders that hold the user's settings, replays and log.
pub(crate) fn user_storage() -> SharedStorage {
    Arc::new(Disk::for_user())
}

/// Whether both paths lead to the same ordinary file.
pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    // The comparison opens both, and opening a pipe would wait for its writer.
    a.is_file() && b.is_file() && matches!(same_file::is_same_file(a, b), Ok(true))
}
