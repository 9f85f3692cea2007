CREATE TABLE histories (
    history INTEGER PRIMARY KEY, site TEXT NOT NULL, name_key TEXT NOT NULL,
    player TEXT NOT NULL, recency INTEGER NOT NULL, UNIQUE (site, name_key));
CREATE TABLE games (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE,
    id TEXT NOT NULL, ended_at TEXT NOT NULL, result REAL NOT NULL, color TEXT, rating INTEGER,
    opponent TEXT, opponent_rating INTEGER, rated INTEGER, variant TEXT, time_class TEXT,
    time_control TEXT, tournament INTEGER, exhibition INTEGER, event TEXT, place TEXT,
    round TEXT, authority INTEGER NOT NULL, sequence INTEGER NOT NULL,
    PRIMARY KEY (history, id)) WITHOUT ROWID;
CREATE INDEX games_by_time ON games (history, ended_at);
CREATE TABLE holes (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE,
    name TEXT NOT NULL, reason TEXT, at TEXT, after TEXT, before TEXT, games INTEGER,
    start TEXT, PRIMARY KEY (history, name));
CREATE TABLE marks (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE,
    name TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (history, name));
