//! The log file, `twinwell.log`.
//!
//! A player often restarts the game before looking for its log, so each run adds to the same file.
//! The oldest lines are dropped to bound it. A copy of the game that finds the log in use takes
//! `twinwell-2.log`, and so on.

use std::{
    env::consts::{ARCH, OS},
    fs::{self, File, TryLockError},
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use twinwell_text::printable;

const MAX_FILE_BYTES: u64 = 1 << 20;
/// How much of a full log is kept.
const KEPT_BYTES: i64 = MAX_FILE_BYTES as i64 / 2;
/// A longer event is cut, so that one event cannot push out all the others.
const MAX_LINE_BYTES: usize = 4096;
/// How many copies of the game can keep a log at once.
const MAX_COPIES: u32 = 8;
const DROPPED_NOTICE: &str = "(older lines were dropped)\n";

pub(super) struct LogFile {
    file: File,
    /// Locked until the program ends. The log itself is not, since Windows would let nobody read it.
    _lock: File,
}

impl LogFile {
    /// Opens the first log in `folder` that no running copy of the game holds.
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        for copy in 1..=MAX_COPIES {
            let path = match copy {
                1 => folder.join("twinwell.log"),
                _ => folder.join(format!("twinwell-{copy}.log")),
            };
            let lock = File::create(path.with_extension("lock"))?;
            match lock.try_lock() {
                Ok(()) => return Self::start(&path, lock),
                Err(TryLockError::WouldBlock) => continue,
                Err(TryLockError::Error(error)) => return Err(error),
            }
        }
        let problem = format!("{MAX_COPIES} other copies of the game are running");
        Err(io::Error::other(problem))
    }

    fn start(path: &Path, lock: File) -> io::Result<Self> {
        let mut file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        file.seek(SeekFrom::End(0))?;
        let mut log = Self { file, _lock: lock };
        log.append_line(&heading())?;
        Ok(log)
    }

    fn append_line(&mut self, line: &str) -> io::Result<()> {
        if self.file.stream_position()? + line.len() as u64 > MAX_FILE_BYTES {
            self.drop_older_half()?;
        }
        self.file.write_all(line.as_bytes())
    }

    /// Makes room, and keeps the newest lines, since those explain a failure.
    fn drop_older_half(&mut self) -> io::Result<()> {
        let mut newer_half = Vec::new();
        self.file.seek(SeekFrom::End(-KEPT_BYTES))?;
        self.file.read_to_end(&mut newer_half)?;
        let newer_half = String::from_utf8_lossy(&newer_half);
        let (_, whole_lines) = newer_half.split_once('\n').unwrap_or_default();

        self.file.set_len(0)?;
        self.file.rewind()?;
        write!(self.file, "{}{DROPPED_NOTICE}{whole_lines}", heading())
    }
}

/// The first line of each run.
fn heading() -> String {
    format!("twinwell {} on {OS} {ARCH}\n", env!("CARGO_PKG_VERSION"))
}

/// The subscriber writes each event with one call. It becomes one printable line, so that a peer's
/// text can neither pose as another event nor control the terminal that shows the file.
impl Write for LogFile {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let mut line = printable(String::from_utf8_lossy(event).trim_end());
        line.truncate(line.floor_char_boundary(MAX_LINE_BYTES));
        line.push('\n');
        self.append_line(&line)?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

#[cfg(test)]
mod tests {
    use tempfile::TempDir;

    use super::*;

    fn open_and_log(folder: &TempDir, event: &str) -> LogFile {
        let mut log = LogFile::open(folder.path()).unwrap();
        log.write_all(event.as_bytes()).unwrap();
        log
    }

    /// A log's lines, without the headings.
    fn lines(folder: &TempDir, name: &str) -> Vec<String> {
        let text = fs::read_to_string(folder.path().join(name)).unwrap();
        assert!(text.starts_with(&heading()));
        let events = text.replace(&heading(), "");
        events.lines().map(String::from).collect()
    }

    #[test]
    fn each_run_adds_to_the_log() {
        let folder = TempDir::new().unwrap();
        for run in ["first", "second", "third"] {
            open_and_log(&folder, run);
        }
        assert_eq!(lines(&folder, "twinwell.log"), ["first", "second", "third"]);
    }

    #[test]
    fn copies_that_run_at_once_write_separate_logs_up_to_a_limit() {
        let folder = TempDir::new().unwrap();
        let mut copies: Vec<_> = (1..=MAX_COPIES)
            .map(|copy| open_and_log(&folder, &format!("copy {copy}")))
            .collect();
        assert!(LogFile::open(folder.path()).is_err());
        copies[0].write_all(b"still here").unwrap();

        assert_eq!(lines(&folder, "twinwell.log"), ["copy 1", "still here"]);
        assert_eq!(lines(&folder, "twinwell-2.log"), ["copy 2"]);
    }

    #[test]
    fn a_full_log_keeps_its_newest_lines_whole() {
        let folder = TempDir::new().unwrap();
        let event = |number: u64| format!("{number} {}", "é".repeat(500));
        let count = 3 * MAX_FILE_BYTES / 1000;
        let mut log = LogFile::open(folder.path()).unwrap();
        for number in 0..count {
            log.write_all(event(number).as_bytes()).unwrap();
            assert!(log.file.metadata().unwrap().len() <= MAX_FILE_BYTES);
        }

        let mut kept = lines(&folder, "twinwell.log");
        assert_eq!(kept.remove(0), DROPPED_NOTICE.trim_end());
        assert!(kept.len() >= 500);
        let newest: Vec<_> = (count - kept.len() as u64..count).map(event).collect();
        assert_eq!(kept, newest);
    }

    #[test]
    fn an_event_is_one_printable_line_of_bounded_length() {
        let folder = TempDir::new().unwrap();
        let mut log = open_and_log(&folder, "name=\u{1B}[2J\r\nINFO forged\u{9B}\n");
        log.write_all("双".repeat(MAX_LINE_BYTES).as_bytes())
            .unwrap();
        let cut = "双".repeat(MAX_LINE_BYTES / "双".len());
        assert_eq!(
            lines(&folder, "twinwell.log"),
            ["name=�[2J��INFO forged�", &cut]
        );
    }
}
