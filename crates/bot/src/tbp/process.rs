//! A bot's process. Threads do all the reading and writing, so that it can never block the game.

use std::{
    io::{self, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError},
    thread,
    time::Duration,
};

#[cfg(unix)]
use rustix::process::{Pid, Signal, kill_process_group};

use super::{
    command::BotCommand,
    fault::Fault,
    lines,
    message::{FromBot, ToBot},
};

/// Beyond this many unread messages in either direction, the sender waits or fails.
const QUEUED_MESSAGES: usize = 64;
/// How long a bot that has closed its output may take to close its standard error too.
const STDERR_WAIT: Duration = Duration::from_millis(200);

/// What came from the bot's standard output.
enum Output {
    Message(FromBot),
    /// What it sent instead of a message.
    Nonsense(String),
    Closed {
        last_error_line: String,
    },
}

pub(super) struct Process {
    child: Child,
    to_bot: SyncSender<Vec<u8>>,
    from_bot: Receiver<Output>,
    /// How long it may take to obey `quit`.
    time_to_quit: Duration,
    is_killed: bool,
}

impl Process {
    pub(super) fn start(bot: &BotCommand, time_to_quit: Duration) -> io::Result<Self> {
        let mut command = Command::new(&bot.program);
        command
            .args(&bot.arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // In a process group of its own it gets no Ctrl-C, and its children pause and end with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);

        let mut child = command.spawn()?;
        let stdin = child.stdin.take().expect("it is piped");
        let stdout = child.stdout.take().expect("it is piped");
        let stderr = child.stderr.take().expect("it is piped");
        let (to_bot, unwritten) = mpsc::sync_channel(QUEUED_MESSAGES);
        let (output_sender, from_bot) = mpsc::sync_channel(QUEUED_MESSAGES);
        let (error_sender, last_error_line) = mpsc::channel();

        // From here on, a failure drops `process`, which ends the child.
        let process = Self {
            child,
            to_bot,
            from_bot,
            time_to_quit,
            is_killed: false,
        };
        let new_thread = || thread::Builder::new().name("outside bot".into());
        new_thread().spawn(move || write_lines(stdin, unwritten))?;
        new_thread().spawn(move || error_sender.send(last_line(stderr)))?;
        new_thread().spawn(move || read_messages(stdout, &output_sender, &last_error_line))?;
        Ok(process)
    }

    pub(super) fn id(&self) -> u32 {
        self.child.id()
    }

    /// A bot that has gone is no error here, since [`receive`](Self::receive) can tell why.
    pub(super) fn send(&self, message: &ToBot) -> Result<(), Fault> {
        match self.to_bot.try_send(lines::encode(message)) {
            Ok(()) | Err(TrySendError::Disconnected(_)) => Ok(()),
            Err(TrySendError::Full(_)) => Err(Fault::Broke("stopped reading its input".into())),
        }
    }

    /// The next message of a known type, if one comes in this time.
    pub(super) fn receive(&mut self, wait: Duration) -> Result<Option<FromBot>, Fault> {
        let how = match self.from_bot.recv_timeout(wait) {
            Ok(Output::Message(message)) => return Ok(Some(message)),
            Err(RecvTimeoutError::Timeout) => return Ok(None),
            Ok(Output::Nonsense(what)) => format!("sent {what}"),
            Ok(Output::Closed { last_error_line }) => self.describe_end(&last_error_line),
            Err(RecvTimeoutError::Disconnected) => "ended".into(),
        };
        Err(Fault::Broke(how))
    }

    fn describe_end(&mut self, last_error_line: &str) -> String {
        self.kill();
        let status = match self.child.wait() {
            Ok(status) => status.to_string(),
            Err(error) => error.to_string(),
        };
        if last_error_line.is_empty() {
            format!("ended ({status})")
        } else {
            format!("ended ({status}), saying: {last_error_line}")
        }
    }

    /// Only Unix can pause a process; elsewhere it thinks on.
    pub(super) fn pause(&self) {
        #[cfg(unix)]
        self.signal(Signal::STOP);
    }

    pub(super) fn resume(&self) {
        #[cfg(unix)]
        self.signal(Signal::CONT);
    }

    pub(super) fn kill(&mut self) {
        #[cfg(unix)]
        self.signal(Signal::KILL);
        // This fails only if it has ended already.
        let _ = self.child.kill();
        self.is_killed = true;
    }

    #[cfg(unix)]
    fn signal(&self, signal: Signal) {
        // Once it has been killed and waited for, its id may belong to another process.
        if !self.is_killed {
            let _ = kill_process_group(Pid::from_child(&self.child), signal);
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        if !self.is_killed {
            self.resume();
            // Whether or not it obeys, it is killed next.
            let _ = self.send(&ToBot::Quit);
            let _ = self.from_bot.recv_timeout(self.time_to_quit);
            self.kill();
        }
        let _ = self.child.wait();
    }
}

fn write_lines(mut stdin: impl Write, lines: Receiver<Vec<u8>>) -> io::Result<()> {
    for line in lines {
        stdin.write_all(&line)?;
    }
    Ok(())
}

fn read_messages(
    stdout: impl Read,
    sender: &SyncSender<Output>,
    last_error_line: &Receiver<String>,
) {
    let mut stdout = BufReader::new(stdout);
    loop {
        let output = match lines::read(&mut stdout) {
            Ok(Some(FromBot::Unknown)) => continue,
            Ok(Some(message)) => Output::Message(message),
            Ok(None) => Output::Closed {
                last_error_line: last_error_line
                    .recv_timeout(STDERR_WAIT)
                    .unwrap_or_default(),
            },
            Err(what) => Output::Nonsense(what),
        };
        let is_last = !matches!(output, Output::Message(_));
        if sender.send(output).is_err() || is_last {
            return;
        }
    }
}

fn last_line(stderr: impl Read) -> String {
    let mut stderr = BufReader::new(stderr);
    let mut last = Vec::new();
    while let Ok(line) = lines::read_line(&mut stderr)
        && !line.is_empty()
    {
        // A Rust program's panic ends with advice, after the cause.
        if !line.trim_ascii().is_empty() && !line.starts_with(b"note: run with") {
            last = line;
        }
    }
    lines::excerpt(&last)
}
