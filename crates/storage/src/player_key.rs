//! The player's key, which signs their replays and is their account in a league.
//!
//! A lost key cannot be made again. So nothing here destroys one, not even a damaged one.

use std::{
    io::{self, ErrorKind},
    path::{Path, PathBuf},
};

use twinwell_replay::signing::{KeyError, PublicKey, SecretKey};
use twinwell_text::{decode_lossy, printable_path};

use crate::storage::Storage;

/// Holds the recovery code, and nothing else.
const KEY_FILE: &str = "player.key";
/// Holds the public key whose recovery code the player has saved.
const SAVED_FILE: &str = "player.key.saved";
const OLD_KEYS_FOLDER: &str = "old-keys";

/// Why there is no key to use. No message quotes the file.
#[derive(Debug, thiserror::Error)]
pub enum PlayerKeyError {
    #[error("cannot read your key in {}: {source}", printable_path(path))]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot save a key in {}: {source}", printable_path(path))]
    Write { path: PathBuf, source: io::Error },
    #[error(
        "your key in {} is damaged; import its recovery code or make a new key, \
         under Settings or with `twinwell key`",
        printable_path(path)
    )]
    Damaged { path: PathBuf },
}

/// Finds, makes and replaces the key in a [`Storage`].
pub struct PlayerKey;

impl PlayerKey {
    /// A file with a recovery code is never larger. A code has 79 characters.
    pub const MAX_FILE_BYTES: usize = 4096;

    pub fn path(storage: &dyn Storage) -> PathBuf {
        storage.data_folder().join(KEY_FILE)
    }

    /// A new key from the operating system's randomness. It is not stored.
    pub fn generate() -> SecretKey {
        let mut bytes = [0; 32];
        getrandom::fill(&mut bytes).expect("the operating system provides randomness");
        SecretKey::from_bytes(bytes)
    }

    /// Reads a file's bytes as a recovery code.
    pub fn parse(bytes: &[u8]) -> Result<SecretKey, KeyError> {
        SecretKey::from_recovery_code(&decode_lossy(bytes))
    }

    /// Whether some text has a recovery code in it, even a mistyped one. Keep such text out of logs.
    pub fn looks_like_code(text: &str) -> bool {
        text.to_ascii_uppercase().contains("TWINWELL-SECRET-KEY-")
    }

    /// The player's key, or `None` if they have none yet.
    pub fn load(storage: &dyn Storage) -> Result<Option<SecretKey>, PlayerKeyError> {
        let path = Self::path(storage);
        let Some(bytes) = read(storage, &path)? else {
            return Ok(None);
        };
        match Self::parse(&bytes) {
            Ok(key) => Ok(Some(key)),
            Err(_) => Err(PlayerKeyError::Damaged { path }),
        }
    }

    /// The player's key, which is made on first use. Programs that start at once get the same one.
    pub fn load_or_create(storage: &dyn Storage) -> Result<SecretKey, PlayerKeyError> {
        if let Some(key) = Self::load(storage)? {
            return Ok(key);
        }
        let path = Self::path(storage);
        let key = Self::generate();
        match storage.create_secret(&path, &contents_of(&key)) {
            Ok(()) => Ok(key),
            Err(source) if source.kind() == ErrorKind::AlreadyExists => {
                Self::load(storage)?.ok_or(PlayerKeyError::Write { path, source })
            }
            Err(source) => Err(PlayerKeyError::Write { path, source }),
        }
    }

    /// Makes this the player's key. It returns where the one before is kept, if there was another.
    pub fn replace(
        storage: &dyn Storage,
        key: &SecretKey,
    ) -> Result<Option<PathBuf>, PlayerKeyError> {
        let path = Self::path(storage);
        let mut kept_at = None;
        if let Some(old_bytes) = read(storage, &path)? {
            let name = match Self::parse(&old_bytes) {
                Ok(old) if old.public() == key.public() => return Ok(None),
                Ok(old) => old.public().fingerprint(),
                Err(_) => "damaged".into(),
            };
            kept_at = Some(keep_old(storage, &name, &old_bytes)?);
        }
        match storage.write_secret(&path, &contents_of(key)) {
            Ok(()) => Ok(kept_at),
            Err(source) => Err(PlayerKeyError::Write { path, source }),
        }
    }

    /// The keys that [`replace`](Self::replace) has kept, without the damaged ones.
    pub fn old_keys(storage: &dyn Storage) -> Vec<SecretKey> {
        let mut keys = Vec::new();
        for path in storage.list(&storage.data_folder().join(OLD_KEYS_FOLDER)) {
            if let Ok(Some(bytes)) = read(storage, &path) {
                keys.extend(Self::parse(&bytes));
            }
        }
        keys
    }

    /// Whether the player has taken a copy of this key's recovery code.
    pub fn is_code_saved(storage: &dyn Storage, key: PublicKey) -> bool {
        let saved = read(storage, &storage.data_folder().join(SAVED_FILE));
        matches!(saved, Ok(Some(bytes)) if bytes == key.to_string().as_bytes())
    }

    pub fn mark_code_saved(storage: &dyn Storage, key: PublicKey) {
        // If this fails, the player is only reminded once more.
        let path = storage.data_folder().join(SAVED_FILE);
        let _ = storage.write(&path, key.to_string().as_bytes());
    }
}

fn contents_of(key: &SecretKey) -> Vec<u8> {
    format!("{}\n", key.recovery_code()).into_bytes()
}

/// `None` if there is no such file.
fn read(storage: &dyn Storage, path: &Path) -> Result<Option<Vec<u8>>, PlayerKeyError> {
    let source = match storage.read(path, PlayerKey::MAX_FILE_BYTES) {
        Ok(Some(bytes)) => return Ok(Some(bytes)),
        Ok(None) => io::Error::other("the file is too large to be a key"),
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => error,
    };
    let path = path.into();
    Err(PlayerKeyError::Read { path, source })
}

/// Copies a key's file to `old-keys/NAME.key`, or `NAME-2.key` and so on if that holds something else.
fn keep_old(storage: &dyn Storage, name: &str, bytes: &[u8]) -> Result<PathBuf, PlayerKeyError> {
    let folder = storage.data_folder().join(OLD_KEYS_FOLDER);
    let mut path = folder.join(format!("{name}.key"));
    let mut number = 1;
    while storage.exists(&path) {
        if matches!(read(storage, &path), Ok(Some(kept)) if kept == bytes) {
            return Ok(path);
        }
        number += 1;
        path.set_file_name(format!("{name}-{number}.key"));
    }
    match storage.create_secret(&path, bytes) {
        Ok(()) => Ok(path),
        Err(source) => Err(PlayerKeyError::Write { path, source }),
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::Barrier, thread};

    use super::*;
    use crate::{Disk, Memory};

    #[test]
    fn programs_that_start_at_once_get_one_key() {
        let folder = tempfile::tempdir().unwrap();
        let disk = Disk::in_folder(folder.path().join("new"));
        let start = Barrier::new(8);
        let make = || {
            start.wait();
            PlayerKey::load_or_create(&disk).unwrap().public()
        };
        let keys = thread::scope(|scope| {
            let threads = [(); 8].map(|()| scope.spawn(make));
            threads.map(|thread| thread.join().unwrap())
        });

        let stored = PlayerKey::load(&disk).unwrap().unwrap().public();
        assert_eq!(keys, [stored; 8]);
        assert_eq!(disk.list(disk.data_folder()), [PlayerKey::path(&disk)]);
    }

    #[cfg(unix)]
    #[test]
    fn only_its_owner_can_read_a_key_or_an_old_one() {
        use std::os::unix::fs::PermissionsExt;
        let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
        let folder = tempfile::tempdir().unwrap();
        let disk = Disk::in_folder(folder.path());

        PlayerKey::load_or_create(&disk).unwrap();
        assert_eq!(mode(&PlayerKey::path(&disk)), 0o600);
        let kept_at = PlayerKey::replace(&disk, &PlayerKey::generate()).unwrap();
        assert_eq!(mode(&PlayerKey::path(&disk)), 0o600);
        assert_eq!(mode(&kept_at.unwrap()), 0o600);
    }

    #[test]
    fn a_damaged_key_is_reported_and_outlives_its_replacement() {
        let memory = Memory::default();
        let path = PlayerKey::path(&memory);
        for damaged in [&b"TWINWELL-SECRET-KEY-1QQQ"[..], b"", b"\xff\xfe"] {
            memory.write(&path, damaged).unwrap();
            let error = PlayerKey::load_or_create(&memory).unwrap_err();
            assert!(matches!(error, PlayerKeyError::Damaged { .. }), "{error}");

            let kept_at = PlayerKey::replace(&memory, &PlayerKey::generate()).unwrap();
            let kept = memory.read(&kept_at.unwrap(), 100).unwrap();
            assert_eq!(kept.unwrap(), damaged);
        }
        assert_eq!(memory.list(Path::new("data/old-keys")).len(), 3);
    }

    #[test]
    fn a_key_is_replaced_only_once_the_old_one_is_kept() {
        let memory = Memory::default();
        let old = PlayerKey::load_or_create(&memory).unwrap();
        let new = PlayerKey::generate();
        let present = || PlayerKey::load_or_create(&memory).unwrap().public();

        memory.set_full_folder(Some(Path::new("data/old-keys")));
        assert!(PlayerKey::replace(&memory, &new).is_err());
        assert_eq!(present(), old.public());

        memory.set_full_folder(None);
        assert!(PlayerKey::replace(&memory, &new).unwrap().is_some());
        assert!(PlayerKey::replace(&memory, &new).unwrap().is_none());
        assert_eq!(present(), new.public());
        let kept: Vec<_> = PlayerKey::old_keys(&memory);
        assert_eq!(kept.len(), 1);
        assert_eq!(kept[0].public(), old.public());
    }

    #[test]
    fn saving_one_code_says_nothing_of_another() {
        let memory = Memory::default();
        let [saved, other] = [(); 2].map(|()| PlayerKey::generate().public());
        assert!(!PlayerKey::is_code_saved(&memory, saved));
        PlayerKey::mark_code_saved(&memory, saved);
        assert!(PlayerKey::is_code_saved(&memory, saved));
        assert!(!PlayerKey::is_code_saved(&memory, other));
    }
}
