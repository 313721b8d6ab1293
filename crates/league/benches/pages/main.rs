//! Times the league's pages over real HTTP, with 100,000 players and a million matches.
//!
//! `cargo bench -p twinwell-league --bench pages`; `-- --help` lists the options. The peer is a static
//! file from the same server, which shows what HTTP alone costs.

mod fill;

use std::time::{Duration, Instant};

use anyhow::Context;
use clap::Parser;
use twinwell_league::{
    Options, Server,
    store::{Board, Location, Store},
};

use self::fill::{Size, fill, name_of};

const WARM_UP_REQUESTS: u64 = 20;

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u64).range(100..))]
    players: u64,
    #[arg(long, default_value_t = 1_000_000)]
    matches: u64,
    /// How many times each row's pages are fetched
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u64).range(1..))]
    requests: u64,
    /// A database to fill if it is empty, and to keep [default: a temporary SQLite file]
    #[arg(long)]
    database: Option<String>,
    /// Cargo passes it
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> anyhow::Result<()> {
    let arguments = Arguments::parse();
    let folder = tempfile::tempdir()?;
    let temporary = folder.path().join("league.db").display().to_string();
    let location = arguments.database.as_ref().unwrap_or(&temporary);
    let location: Location = location.parse().map_err(anyhow::Error::msg)?;

    let runtime = tokio::runtime::Runtime::new()?;
    runtime.block_on(prepare(&location, &arguments))?;
    let options = Options {
        listen: "127.0.0.1:0".parse()?,
        ..Options::default()
    };
    let server = runtime.block_on(Server::start(&location, options))?;
    let result = measure(&server.league().own_url(), &arguments);
    runtime.block_on(server.stop());
    result
}

async fn prepare(location: &Location, arguments: &Arguments) -> anyhow::Result<()> {
    let Arguments {
        players, matches, ..
    } = *arguments;
    let store = Store::open(location).await?;
    if store.newest_players(1).await?.is_empty() {
        eprintln!("Storing {players} players and {matches} matches...");
        fill(&store, Size { players, matches }).await?;
    }
    let busiest = store.account_by_name(&name_of(1)).await?;
    let busiest = busiest.context("this benchmark did not fill that database")?;
    println!(
        "{} players are on the duel leaderboard. The busiest has {} matches.\n",
        store.leaderboard_size(Board::Duel).await?,
        busiest.wins + busiest.losses
    );
    store.close().await;
    Ok(())
}

fn measure(url: &str, arguments: &Arguments) -> anyhow::Result<()> {
    let players = arguments.players;
    // Steps of a large prime reach players all over the tables.
    let any = |request: u64| request * 7919 % players;
    let last_page = players - 50;
    let rows: [(&str, &dyn Fn(u64) -> String); 10] = [
        ("static file (peer)", &|_| "/assets/style.css".into()),
        ("front page", &|_| "/".into()),
        ("duel, first page", &|_| "/leaderboards/duel".into()),
        ("duel, any page", &|n| {
            format!("/leaderboards/duel?after={}", any(n))
        }),
        ("duel, last page", &|_| {
            format!("/leaderboards/duel?after={last_page}")
        }),
        ("sprint, first page", &|_| "/leaderboards/sprint".into()),
        ("sprint, last page", &|_| {
            format!("/leaderboards/sprint?after={last_page}")
        }),
        ("any player", &|n| {
            format!("/players/{}", name_of(1 + any(n)))
        }),
        ("busiest ten players", &|n| {
            format!("/players/{}", name_of(1 + n % 10))
        }),
        ("search", &|n| format!("/players?q={}", name_of(1 + n % 99))),
    ];

    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    println!("{:<22}{:>12}{:>12}{:>10}", "", "median", "99th", "size");
    for (label, path) in rows {
        let mut times = Vec::new();
        let mut bytes = 0;
        for request in 0..WARM_UP_REQUESTS + arguments.requests {
            let address = format!("{url}{}", path(request));
            let started = Instant::now();
            let response = agent.get(&address).call().context(address)?;
            bytes = response.into_body().read_to_vec()?.len();
            if request >= WARM_UP_REQUESTS {
                times.push(started.elapsed());
            }
        }
        times.sort();
        let [median, worst] = [50, 99].map(|it| milliseconds(times[times.len() * it / 100]));
        println!(
            "{label:<22}{median:>9.2} ms{worst:>9.2} ms{:>7} kB",
            bytes / 1000
        );
    }
    Ok(())
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}
