//! What the system says of processor time and memory. Only Linux tells of another process.

use std::{fs, time::Duration};

/// The processor time that this thread has used, where the system tells.
pub fn thread_time() -> Option<Duration> {
    #[cfg(unix)]
    return rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime)
        .try_into()
        .ok();
    #[cfg(not(unix))]
    None
}

/// The processor time that a process has used. It includes threads that have ended, since some bots
/// start new ones for each search.
#[cfg(target_os = "linux")]
pub(super) fn process_time(process: u32) -> Option<Duration> {
    let id = nix::unistd::Pid::from_raw(process.try_into().ok()?);
    let clock = nix::time::clock_getcpuclockid(id).ok()?;
    Some(clock.now().ok()?.into())
}

#[cfg(not(target_os = "linux"))]
pub(super) fn process_time(_process: u32) -> Option<Duration> {
    None
}

/// Whether any of a process's threads is running, or waits only for a processor.
pub(super) fn is_busy(process: u32) -> bool {
    let Ok(threads) = fs::read_dir(format!("/proc/{process}/task")) else {
        return false;
    };
    threads.flatten().any(|thread| {
        let status = fs::read_to_string(thread.path().join("status")).unwrap_or_default();
        first_word_of(&status, "State:") == Some("R")
    })
}

pub(crate) fn peak_memory_kb(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    first_word_of(&status, "VmHWM:")?.parse().ok()
}

/// Reads a field of one of Linux's `status` files.
fn first_word_of<'a>(status: &'a str, field: &str) -> Option<&'a str> {
    let value = status.lines().find_map(|line| line.strip_prefix(field))?;
    value.split_whitespace().next()
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_has_ended_still_counts() {
        let work = Duration::from_millis(5);
        let mut worked = Duration::ZERO;
        let before = process_time(std::process::id()).unwrap();
        for _ in 0..20 {
            std::thread::spawn(move || while thread_time().unwrap() < work {})
                .join()
                .unwrap();
            worked += work;
            assert!(process_time(std::process::id()).unwrap() >= before + worked);
        }
    }
}
