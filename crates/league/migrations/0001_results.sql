-- Players and their results. SQLite and PostgreSQL both run this text, so a flag is a BIGINT that is
-- 0 or 1, and a date is seconds since 1970. Rows are numbered by the store, under its lock.

-- The league's own secrets, which all its nodes share.
CREATE TABLE secrets (
    name TEXT PRIMARY KEY,
    value BYTEA NOT NULL
);

-- A deleted player's row stays, with no name, so that their opponents keep their matches.
CREATE TABLE players (
    id INTEGER PRIMARY KEY,
    public_key TEXT UNIQUE,
    name TEXT,
    -- See `Name` in names.rs.
    name_by_case TEXT UNIQUE,
    name_by_looks TEXT UNIQUE,
    joined BIGINT NOT NULL,
    renamed BIGINT NOT NULL DEFAULT 0,
    is_bot BIGINT NOT NULL DEFAULT 0,
    is_banned BIGINT NOT NULL DEFAULT 0,
    rating DOUBLE PRECISION NOT NULL,
    -- As it was when they last played. It has grown since.
    deviation DOUBLE PRECISION NOT NULL,
    volatility DOUBLE PRECISION NOT NULL,
    last_played BIGINT NOT NULL,
    wins BIGINT NOT NULL DEFAULT 0,
    losses BIGINT NOT NULL DEFAULT 0,
    is_established BIGINT NOT NULL DEFAULT 0,
    -- They are on the duel leaderboard until this date, when idleness makes their rating provisional.
    listed_until BIGINT
);
-- Ranks are counted in this index alone.
CREATE INDEX players_by_rating ON players (rating DESC, id, listed_until)
    WHERE listed_until IS NOT NULL;

CREATE TABLE sessions (
    token_hash TEXT PRIMARY KEY,
    player BIGINT NOT NULL REFERENCES players (id),
    expires BIGINT NOT NULL
);
CREATE INDEX sessions_by_player ON sessions (player, expires);
CREATE INDEX sessions_by_expiry ON sessions (expires);

-- A challenge is stored only once it has been answered.
CREATE TABLE used_challenges (
    nonce TEXT PRIMARY KEY,
    expires BIGINT NOT NULL
);
CREATE INDEX used_challenges_by_expiry ON used_challenges (expires);

CREATE TABLE blocks (
    blocker BIGINT NOT NULL REFERENCES players (id),
    blocked BIGINT NOT NULL REFERENCES players (id),
    PRIMARY KEY (blocker, blocked)
);
CREATE INDEX blocks_by_blocked ON blocks (blocked);

CREATE TABLE matches (
    -- In the order in which they were stored.
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    date BIGINT NOT NULL,
    frames BIGINT NOT NULL,
    ended TEXT NOT NULL,
    -- A seat. A void match has none.
    winner BIGINT
);

-- Two rows for each match.
CREATE TABLE seats (
    match_number BIGINT NOT NULL REFERENCES matches (number),
    seat BIGINT NOT NULL,
    player BIGINT NOT NULL REFERENCES players (id),
    is_bot BIGINT NOT NULL,
    rounds BIGINT NOT NULL,
    rating_before DOUBLE PRECISION NOT NULL,
    rating_after DOUBLE PRECISION NOT NULL,
    PRIMARY KEY (match_number, seat)
);
CREATE INDEX seats_by_player ON seats (player, match_number);

-- Two rows for each two players who have a result against each other, one from each side.
CREATE TABLE opponents (
    player BIGINT NOT NULL REFERENCES players (id),
    opponent BIGINT NOT NULL REFERENCES players (id),
    wins BIGINT NOT NULL,
    losses BIGINT NOT NULL,
    -- See `Meetings` in ratings.rs.
    recent_matches DOUBLE PRECISION NOT NULL,
    last_played BIGINT NOT NULL,
    PRIMARY KEY (player, opponent)
);
CREATE INDEX opponents_by_matches ON opponents (player, (wins + losses) DESC, opponent);

CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    player BIGINT NOT NULL REFERENCES players (id),
    mode TEXT NOT NULL,
    date BIGINT NOT NULL,
    time_ms BIGINT,
    score BIGINT NOT NULL,
    -- Lower is better: a sprint's time, or minus an ultra's score. A run that is void, or a sprint
    -- that was not finished, has none.
    sort_key BIGINT,
    is_bot BIGINT NOT NULL,
    is_void BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_player ON runs (player, mode, sort_key, number);

-- The sprint and ultra leaderboards: the best run of each player who is not banned.
CREATE TABLE best_runs (
    player BIGINT NOT NULL REFERENCES players (id),
    mode TEXT NOT NULL,
    sort_key BIGINT NOT NULL,
    run_number BIGINT NOT NULL,
    PRIMARY KEY (player, mode)
);
CREATE INDEX best_runs_in_order ON best_runs (mode, sort_key, run_number);

-- The replay of a match or a run has its id.
CREATE TABLE replays (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    -- Who shared it, or played the run. A match has none.
    owner BIGINT REFERENCES players (id),
    date BIGINT NOT NULL,
    size BIGINT NOT NULL,
    -- SHA-256 of its bytes.
    hash BYTEA NOT NULL,
    bytes BYTEA NOT NULL
);
CREATE INDEX replays_by_owner ON replays (owner, kind, date, id) WHERE owner IS NOT NULL;
CREATE INDEX replays_by_hash ON replays (hash);
CREATE INDEX shares_by_size ON replays (size) WHERE kind = 'share';
