//! Replacing plain files, links and devices, and what is left behind when that fails.

use std::{fs, io::Write, path::Path};

use twinwell_files::{Replacement, write_atomically};

fn count_entries(folder: &Path) -> usize {
    fs::read_dir(folder).unwrap().count()
}

#[test]
fn the_old_contents_stay_until_the_commit() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    write_atomically(&path, b"old").unwrap();

    let mut replacement = Replacement::open(&path).unwrap();
    replacement.write_all(b"new").unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"old");

    replacement.commit().unwrap();
    assert_eq!(fs::read(&path).unwrap(), b"new");
    assert_eq!(count_entries(folder.path()), 1);
}

#[test]
fn a_dropped_replacement_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut replacement = Replacement::open(&folder.path().join("a")).unwrap();
    replacement.write_all(b"half").unwrap();
    drop(replacement);
    assert_eq!(count_entries(folder.path()), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_writer_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut replacement = Replacement::open(&folder.path().join("a")).unwrap();
    replacement.write_all(b"half").unwrap();
    // A killed program runs no destructors.
    std::mem::forget(replacement);
    assert_eq!(count_entries(folder.path()), 0);
}

#[test]
fn a_missing_folder_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("missing").join("a");
    let error = Replacement::open(&path).err().unwrap();
    assert_eq!(error.kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn failing_to_commit_is_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a");
    let replacement = Replacement::open(&path).unwrap();
    fs::create_dir(&path).unwrap();
    let error = replacement.commit().unwrap_err();
    assert!(path.is_dir(), "{error}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let mut replacement = Replacement::open(Path::new("/dev/full")).unwrap();
    let error = replacement.write_all(b"new").unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
}

#[test]
fn the_name_of_a_missing_folder_does_not_become_a_file() {
    let folder = tempfile::tempdir().unwrap();
    assert!(write_atomically(&folder.path().join("missing/"), b"new").is_err());
    assert_eq!(count_entries(folder.path()), 0);
}

#[cfg(unix)]
mod unix {
    use std::{
        fs::{self, File, Permissions},
        io::Read,
        os::{
            fd::AsRawFd,
            unix::fs::{PermissionsExt, symlink},
        },
        path::PathBuf,
    };

    use twinwell_files::write_atomically;

    #[test]
    fn links_are_followed_and_the_permissions_are_kept() {
        let folder = tempfile::tempdir().unwrap();
        let [target, near, far] = ["target", "near", "far"].map(|name| folder.path().join(name));
        fs::write(&target, "old").unwrap();
        fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
        symlink(&target, &near).unwrap();
        symlink("near", &far).unwrap();

        write_atomically(&far, b"new").unwrap();
        assert!(near.is_symlink() && far.is_symlink());
        assert_eq!(fs::read(&target).unwrap(), b"new");
        let mode = fs::metadata(&target).unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o640);
    }

    #[test]
    fn a_dangling_link_gets_its_target() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        symlink("target", &link).unwrap();
        write_atomically(&link, b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(folder.path().join("target")).unwrap(), b"new");
    }

    #[test]
    fn a_link_to_itself_is_refused_and_kept() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("link");
        symlink("link", &link).unwrap();
        assert!(write_atomically(&link, b"new").is_err());
        assert!(link.is_symlink());
    }

    /// As `/dev/stdout` is, when a shell or another program has pointed it at a file.
    #[test]
    fn a_descriptor_is_written_through_so_that_its_holder_sees_the_bytes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("redirected");
        let descriptor = File::create(&path).unwrap();
        let mut holder = File::open(&path).unwrap();
        let stdout = folder.path().join("stdout");
        let target = PathBuf::from(format!("/dev/fd/{}", descriptor.as_raw_fd()));
        symlink(target, &stdout).unwrap();

        write_atomically(&stdout, b"new").unwrap();
        let mut seen = String::new();
        holder.read_to_string(&mut seen).unwrap();
        assert_eq!(seen, "new");
    }
}
