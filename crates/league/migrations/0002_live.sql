-- What is happening now. Nodes know of each other only through these tables.

CREATE TABLE nodes (
    id TEXT PRIMARY KEY,
    -- Where players reach it.
    url TEXT NOT NULL,
    -- Its last heartbeat, by the database's clock.
    seen BIGINT NOT NULL
);

-- A row belongs to the node that the player is connected to.
CREATE TABLE queue (
    player BIGINT PRIMARY KEY REFERENCES players (id),
    node TEXT NOT NULL,
    since BIGINT NOT NULL,
    rating DOUBLE PRECISION NOT NULL,
    deviation DOUBLE PRECISION NOT NULL,
    ping_ms BIGINT NOT NULL,
    -- JSON: their handling, and whether a program plays.
    entry TEXT NOT NULL
);

-- A row lasts from the pairing until the result is stored.
CREATE TABLE live_matches (
    id TEXT PRIMARY KEY,
    node TEXT NOT NULL,
    date BIGINT NOT NULL,
    -- A few seconds old, and kept if the node dies. It is null until the players are told the seed.
    replay BYTEA
);

-- Its key keeps a player from being in two matches at once.
CREATE TABLE live_seats (
    player BIGINT PRIMARY KEY REFERENCES players (id),
    match_id TEXT NOT NULL REFERENCES live_matches (id),
    seat BIGINT NOT NULL,
    is_bot BIGINT NOT NULL,
    rounds BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX live_seats_by_match ON live_seats (match_id);

-- Each recent time that a player left a match, or never came to one.
CREATE TABLE walkouts (
    player BIGINT NOT NULL REFERENCES players (id),
    date BIGINT NOT NULL
);
CREATE INDEX walkouts_by_player ON walkouts (player, date);
