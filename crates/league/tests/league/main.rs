//! Tests of the whole league, through its HTTP API, its store and its command.
//!
//! They run on SQLite. With `LEAGUE_TEST_POSTGRES=postgres://USER@HOST/postgres` they run on
//! PostgreSQL, each in a new database.

mod common;

mod api;
mod cheating;
mod crashes;
mod ladder;
mod operator;
mod pages;
mod ranked_duels;
mod ranked_runs;
mod results;
mod serving;
mod shares;
mod sign_in;
