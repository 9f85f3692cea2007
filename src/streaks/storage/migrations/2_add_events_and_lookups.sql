-- Lookup tables. Within one history, codes count from 0 with no omissions.
CREATE TABLE opponents (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE, code INTEGER NOT NULL,
    name TEXT NOT NULL, PRIMARY KEY (history, code)) WITHOUT ROWID;
CREATE TABLE events (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE, code INTEGER NOT NULL,
    id TEXT NOT NULL, name TEXT NOT NULL, place TEXT NOT NULL,
    PRIMARY KEY (history, code)) WITHOUT ROWID;
CREATE TABLE pools (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE, code INTEGER NOT NULL,
    variant TEXT NOT NULL, time_class TEXT NOT NULL, PRIMARY KEY (history, code)) WITHOUT ROWID;
CREATE TABLE labels (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE, code INTEGER NOT NULL,
    text TEXT NOT NULL, PRIMARY KEY (history, code)) WITHOUT ROWID;

ALTER TABLE games RENAME TO games_v1;
INSERT INTO opponents
    SELECT history, row_number() OVER (PARTITION BY history) - 1, opponent
    FROM (SELECT DISTINCT history, opponent FROM games_v1);
INSERT INTO events
    SELECT history, row_number() OVER (PARTITION BY history) - 1, '', event, place
    FROM (SELECT DISTINCT history, event, place FROM games_v1);
INSERT INTO pools
    SELECT history, row_number() OVER (PARTITION BY history) - 1, variant, time_class
    FROM (SELECT DISTINCT history, variant, time_class FROM games_v1);
INSERT INTO labels
    SELECT history, row_number() OVER (PARTITION BY history) - 1, text
    FROM (SELECT history, '' AS text FROM histories
        UNION SELECT history, round FROM games_v1
        UNION SELECT history, time_control FROM games_v1);
CREATE INDEX opponents_by_value ON opponents (history, name);
CREATE INDEX events_by_value ON events (history, name, place);
CREATE INDEX labels_by_value ON labels (history, text);

CREATE TABLE games (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE,
    id TEXT NOT NULL,
    color INTEGER NOT NULL,
    opponent INTEGER NOT NULL,
    white_rating INTEGER NOT NULL,
    black_rating INTEGER NOT NULL,
    outcome INTEGER NOT NULL,
    end_time INTEGER NOT NULL,
    time_precision INTEGER NOT NULL,
    rated INTEGER NOT NULL,
    pool INTEGER NOT NULL,
    is_time_class_assumed INTEGER NOT NULL,
    time_control INTEGER NOT NULL,
    event INTEGER NOT NULL,
    round INTEGER NOT NULL,
    is_tournament INTEGER NOT NULL,
    is_exhibition INTEGER NOT NULL,
    termination INTEGER NOT NULL,
    ply_count INTEGER NOT NULL,
    move_hash INTEGER NOT NULL,
    priority INTEGER NOT NULL,
    sequence INTEGER NOT NULL,
    declared_time INTEGER NOT NULL,
    PRIMARY KEY (history, id)) WITHOUT ROWID;

-- Version 1 held each game from the player's side, with as much of an ISO timestamp as was known.
INSERT INTO games SELECT
    g.history,
    g.id,
    g.color = 'black',
    (SELECT code FROM opponents INDEXED BY opponents_by_value
        WHERE history = g.history AND name = g.opponent),
    coalesce(iif(g.color = 'black', g.opponent_rating, g.rating), 0),
    coalesce(iif(g.color = 'black', g.rating, g.opponent_rating), 0),
    CAST(2 * iif(g.color = 'black', 1 - g.result, g.result) AS INTEGER),
    iif(g.ended_at = '', -(1 << 40),
        strftime('%s', g.ended_at || substr('0000-01-01', length(g.ended_at) + 1))),
    CASE length(g.ended_at) WHEN 0 THEN 0 WHEN 4 THEN 1 WHEN 7 THEN 2 WHEN 10 THEN 3 ELSE 4 END,
    coalesce(g.rated, -1),
    (SELECT code FROM pools
        WHERE history = g.history AND variant = g.variant AND time_class = g.time_class),
    h.site = 'otb' AND g.time_control = '' AND g.time_class = 'classical',
    (SELECT code FROM labels INDEXED BY labels_by_value
        WHERE history = g.history AND text = g.time_control),
    (SELECT code FROM events INDEXED BY events_by_value
        WHERE history = g.history AND name = g.event AND place = g.place),
    (SELECT code FROM labels INDEXED BY labels_by_value
        WHERE history = g.history AND text = g.round),
    g.tournament,
    g.exhibition,
    (SELECT code FROM labels INDEXED BY labels_by_value WHERE history = g.history AND text = ''),
    -1,
    0,
    g.authority,
    g.sequence,
    -(1 << 40)
FROM games_v1 AS g JOIN histories AS h USING (history);
DROP TABLE games_v1;
DROP INDEX opponents_by_value;
DROP INDEX events_by_value;
DROP INDEX labels_by_value;

CREATE TABLE column_cache (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE,
    name TEXT NOT NULL, dtype TEXT NOT NULL, data BLOB NOT NULL, PRIMARY KEY (history, name));

-- A gap from a file has a game_count. A gap from a fetch has none.
CREATE TABLE gaps (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE,
    key TEXT NOT NULL, reason TEXT NOT NULL, kind TEXT NOT NULL, time INTEGER NOT NULL,
    start_time INTEGER, previous_id TEXT, next_id TEXT, game_count INTEGER,
    file_path TEXT, game_keys TEXT,
    PRIMARY KEY (history, key));
INSERT INTO gaps SELECT
    history,
    name,
    reason,
    iif(name GLOB 'until *' OR start != '' AND reason NOT LIKE '% no longer served',
        'skipped', 'missing'),
    iif(at = '', -(1 << 40), strftime('%s', at || substr('0000-01-01', length(at) + 1))),
    iif(start = '' OR name GLOB 'until *', NULL, strftime('%s', start)),
    iif(name GLOB 'between *', after, NULL),
    iif(name GLOB 'between *', before, NULL),
    iif(name GLOB 'between *', games, NULL),
    iif(name GLOB 'between *', '', NULL),
    iif(name GLOB 'between *', '', NULL)
FROM holes;
DROP TABLE holes;
INSERT INTO gaps (history, key, reason, kind, time)
    SELECT history, 'shortfall', 'Lichess counts ' || json || ' more than are stored', 'shortfall', 0
    FROM marks WHERE name = 'shortfall' AND CAST(json AS INTEGER) > 0;

CREATE TABLE metadata (
    history INTEGER NOT NULL REFERENCES histories ON DELETE CASCADE,
    key TEXT NOT NULL, json TEXT NOT NULL, PRIMARY KEY (history, key));
INSERT INTO metadata
    SELECT history, replace(name, ' ', '_'), json FROM marks
    WHERE name IN ('simulation', 'uuid', 'pending', 'in play');
-- The next fetch downloads the stored games again, for the columns that version 1 lacked.
INSERT INTO metadata
    SELECT history, 'months', json_group_object(month.key, json_object(
        'requested_at', json_extract(month.value, '$.at'),
        'etag', '',
        'status', iif(json_extract(month.value, '$.gone'), 'gone', 'stale')))
    FROM marks, json_each(marks.json) AS month WHERE name = 'months' GROUP BY history;
INSERT INTO metadata
    SELECT history, 'stale', json_array(json_array(0, json_extract(json, '$[#-1][0]')))
    FROM marks WHERE name = 'pending';
DROP TABLE marks;
