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

/// One of the files that Linux keeps on each living thread of a process.
fn of_threads(process: u32, file: &str) -> impl Iterator<Item = String> {
    let threads = fs::read_dir(format!("/proc/{process}/task"))
        .into_iter()
        .flatten()
        .flatten();
    threads.filter_map(move |thread| fs::read_to_string(thread.path().join(file)).ok())
}

/// The processor time that a process's living threads have used.
pub(super) fn process_time(process: u32) -> Option<Duration> {
    let nanoseconds = |counts: String| counts.split(' ').next()?.parse().ok();
    let times = of_threads(process, "schedstat")
        .filter_map(nanoseconds)
        .map(Duration::from_nanos);
    times
        .reduce(|sum, time| sum + time)
        .filter(|sum| !sum.is_zero())
}

/// Whether any of a process's threads is running, or waits only for a processor.
pub(super) fn is_busy(process: u32) -> bool {
    of_threads(process, "stat")
        .any(|it| it.rsplit_once(") ").is_some_and(|it| it.1.starts_with('R')))
}

pub(crate) fn peak_memory_kb(process: u32) -> Option<u64> {
    let status = of_threads(process, "status").next()?;
    status
        .split_once("VmHWM:")?
        .1
        .split_whitespace()
        .next()?
        .parse()
        .ok()
}
