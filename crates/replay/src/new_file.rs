//! Saves a replay that a command has made, without replacing any file.

use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

/// Saves as `NAME.twr` in a folder, which is made if need be, or else as `NAME-2.twr` and so on.
/// A file that already holds the same bytes serves, so that running a command again adds none.
pub fn save(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let mut path = folder.join(format!("{name}.twr"));
    let mut number = 1;
    loop {
        match File::create_new(&path) {
            Ok(mut file) => {
                file.write_all(bytes)?;
                return Ok(path);
            }
            Err(_) if holds(&path, bytes) => return Ok(path),
            Err(_) if path.symlink_metadata().is_ok() => {}
            Err(error) => return Err(error),
        }
        number += 1;
        path = folder.join(format!("{name}-{number}.twr"));
    }
}

/// Whether a path is a plain file with just these bytes.
pub(crate) fn holds(path: &Path, bytes: &[u8]) -> bool {
    let is_as_long = |entry: fs::Metadata| entry.is_file() && entry.len() == bytes.len() as u64;
    path.metadata().is_ok_and(is_as_long) && fs::read(path).is_ok_and(|stored| stored == bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_taken_name_gets_a_number_unless_the_bytes_are_the_same() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("new");
        let name = |bytes| save(&folder, "a", bytes).unwrap();
        assert_eq!(name(b"one"), folder.join("a.twr"));
        fs::create_dir(folder.join("a-2.twr")).unwrap();
        assert_eq!(name(b"two"), folder.join("a-3.twr"));
        assert_eq!(name(b"two"), folder.join("a-3.twr"));
        assert_eq!(fs::read(folder.join("a.twr")).unwrap(), b"one");
    }
}
