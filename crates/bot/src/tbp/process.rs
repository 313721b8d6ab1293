//! A bot's process. Threads do all the reading and writing, so that it can never block the game.

use std::{
    io::{self, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError},
    thread,
    time::Duration,
};

use super::{
    lines,
    message::{FromBot, ToBot},
};

/// Beyond this many unread messages in either direction, the sender waits or fails.
const QUEUED_MESSAGES: usize = 64;
/// How long a bot that has closed its output may take to close its standard error too.
const LAST_WORDS: Duration = Duration::from_millis(200);

enum Heard {
    Message(FromBot),
    Nonsense(String),
    /// With the last thing that it wrote to standard error.
    End(String),
}

pub(super) struct Process {
    child: Child,
    to_bot: SyncSender<Vec<u8>>,
    from_bot: Receiver<Heard>,
    /// How long it may take to obey `quit`.
    grace: Duration,
    is_killed: bool,
}

impl Process {
    pub(super) fn start(words: &[String], grace: Duration) -> io::Result<Self> {
        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // In a group of its own, it hears no Ctrl-C, and what it starts is paused and ended with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn()?;
        let (Some(mut input), Some(output), Some(errors)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped")
        };
        let (to_bot, unwritten) = mpsc::sync_channel::<Vec<u8>>(QUEUED_MESSAGES);
        let (heard, from_bot) = mpsc::sync_channel(QUEUED_MESSAGES);
        let (said, last_words) = mpsc::channel();
        let process = Self {
            child,
            to_bot,
            from_bot,
            grace,
            is_killed: false,
        };
        let named = || thread::Builder::new().name("outside bot".into());
        named().spawn(move || unwritten.iter().try_for_each(|line| input.write_all(&line)))?;
        named().spawn(move || said.send(last_line(errors)))?;
        named().spawn(move || listen(output, &heard, &last_words))?;
        Ok(process)
    }

    pub(super) fn id(&self) -> u32 {
        self.child.id()
    }

    /// A bot that has gone is no error here: its output tells why.
    pub(super) fn send(&self, message: &ToBot) -> Result<(), String> {
        match self.to_bot.try_send(lines::encode(message)) {
            Err(TrySendError::Full(_)) => Err("stopped reading its input".into()),
            _ => Ok(()),
        }
    }

    /// The next message of a known type, if one comes in this time.
    pub(super) fn receive(&mut self, wait: Duration) -> Result<Option<FromBot>, String> {
        match self.from_bot.recv_timeout(wait) {
            Ok(Heard::Message(message)) => Ok(Some(message)),
            Ok(Heard::Nonsense(what)) => Err(format!("sent {what}")),
            Ok(Heard::End(last_words)) => {
                self.kill();
                let status = self
                    .child
                    .wait()
                    .map_or_else(|it| it.to_string(), |it| it.to_string());
                let saying = if last_words.is_empty() {
                    ""
                } else {
                    ", saying: "
                };
                Err(format!("ended ({status}){saying}{last_words}"))
            }
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err("ended".into()),
        }
    }

    /// Only Unix can pause a process; elsewhere it thinks on.
    pub(super) fn set_paused(&self, _is_paused: bool) {
        #[cfg(unix)]
        self.signal(if _is_paused {
            rustix::process::Signal::STOP
        } else {
            rustix::process::Signal::CONT
        });
    }

    pub(super) fn kill(&mut self) {
        #[cfg(unix)]
        self.signal(rustix::process::Signal::KILL);
        let _ = self.child.kill();
        self.is_killed = true;
    }

    /// Once it is killed and waited for, its number may be another's.
    #[cfg(unix)]
    fn signal(&self, signal: rustix::process::Signal) {
        if !self.is_killed {
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.child),
                signal,
            );
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.is_killed {
            self.set_paused(false);
            let _ = (
                self.send(&ToBot::Quit),
                self.from_bot.recv_timeout(self.grace),
            );
            self.kill();
        }
        let _ = self.child.wait();
    }
}

fn listen(output: impl Read, heard: &SyncSender<Heard>, last_words: &Receiver<String>) {
    let mut output = BufReader::new(output);
    let end = loop {
        match lines::read(&mut output) {
            Ok(Some(FromBot::Unknown)) => {}
            Ok(Some(message)) => {
                if heard.send(Heard::Message(message)).is_err() {
                    return;
                }
            }
            Ok(None) => break Heard::End(last_words.recv_timeout(LAST_WORDS).unwrap_or_default()),
            Err(what) => break Heard::Nonsense(what),
        }
    };
    let _ = heard.send(end);
}

fn last_line(errors: impl Read) -> String {
    let (mut errors, mut last) = (BufReader::new(errors), Vec::new());
    while let Some(line) = lines::read_line(&mut errors)
        .ok()
        .filter(|line| !line.is_empty())
    {
        // A Rust program's panic ends with advice, after the cause.
        if !line.trim_ascii().is_empty() && !line.starts_with(b"note: run with") {
            last = line;
        }
    }
    lines::excerpt(&last)
}
