//! The `twinwell-league` command: it serves a league, or does one of the operator's tasks.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::{Context, anyhow};
use clap::Parser;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};
use twinwell_league::{League, Options, Server, Task, store::Location};

const LOG_VARIABLE: &str = "TWINWELL_LOG";
const DEFAULT_LOG: &str = "warn,twinwell_league=info";

/// A ranked league for Twinwell. With no command, it serves.
#[derive(Parser)]
#[command(name = "twinwell-league", version)]
struct Arguments {
    /// A SQLite file, or postgres://USER:PASSWORD@HOST/NAME
    // It is parsed later, since clap would repeat a bad value and its password.
    #[arg(long, global = true, value_name = "URL", default_value = "league.db")]
    #[arg(env = "TWINWELL_LEAGUE_DATABASE", hide_env_values = true)]
    database: String,
    #[command(flatten)]
    options: Options,
    #[command(subcommand)]
    task: Option<Task>,
}

#[tokio::main]
async fn main() -> ExitCode {
    match run(Arguments::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", twinwell_text::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: Arguments) -> anyhow::Result<()> {
    start_logging()?;
    let database: Location = arguments
        .database
        .parse()
        .map_err(|error| anyhow!("--database: {error}"))?;
    if let Some(task) = arguments.task {
        let report = task.run(&database).await?;
        return Ok(writeln!(io::stdout(), "{report}")?);
    }

    let stop_signal = stop_signal().context("cannot catch signals")?;
    let server = Server::start(&database, arguments.options).await?;
    // A league goes on serving when nobody reads its output.
    let _ = io::stdout().write_all(greeting(server.league()).as_bytes());
    stop_signal.await;
    tracing::info!("Shutting down");
    server.stop().await;
    Ok(())
}

fn start_logging() -> anyhow::Result<()> {
    let filter = std::env::var(LOG_VARIABLE).unwrap_or_else(|_| DEFAULT_LOG.into());
    let filter: Targets = filter.parse().context(LOG_VARIABLE)?;
    let terminal = tracing_subscriber::fmt::layer().with_writer(io::stderr);
    let subscriber = tracing_subscriber::registry().with(terminal).with(filter);
    Ok(subscriber.try_init()?)
}

fn greeting(league: &League) -> String {
    let mut lines = vec![
        format!("Listening on http://{}", league.address),
        format!("Key: {}", league.key.public()),
        format!("Database: {}", league.store.location()),
    ];
    for url in urls_for_players(league) {
        lines.push(format!("Players join at {url}"));
    }
    lines.join("\n") + "\n"
}

fn urls_for_players(league: &League) -> Vec<String> {
    if let Some(url) = league.public_url() {
        return vec![url];
    }
    let mut urls = vec![league.own_url()];
    if league.address.ip().is_unspecified() {
        for ip in twinwell_relay::own_addresses() {
            if ip.is_ipv4() && !ip.is_loopback() {
                urls.push(format!("http://{ip}:{}", league.address.port()));
            }
        }
    }
    urls
}

/// Ctrl-C or SIGTERM. They are caught from this call on, and not only once it is awaited.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
