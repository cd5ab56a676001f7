-- +goose Up
CREATE TABLE sessions (
    id         TEXT PRIMARY KEY,
    created_at INTEGER NOT NULL -- Unix time in microseconds
) STRICT;

-- `position` orders events across sessions, so that a reader can follow all of
-- them with one cursor. It is never reused.
CREATE TABLE events (
    position   INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id TEXT NOT NULL,
    seq        INTEGER NOT NULL,
    time       INTEGER NOT NULL,
    type       TEXT NOT NULL,
    data       TEXT NOT NULL,
    UNIQUE (session_id, seq)
) STRICT;

-- The few events that are not steps, so that a long session's outline can be
-- read without its conversation.
CREATE INDEX landmarks ON events (session_id, seq)
WHERE type NOT IN ('model/reply', 'tool/result');

-- Large values that events name by their SHA-256. Sessions share them.
CREATE TABLE blobs (
    hash TEXT PRIMARY KEY,
    data TEXT NOT NULL
) STRICT;

CREATE TABLE blob_uses (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    hash       TEXT NOT NULL REFERENCES blobs (hash),
    PRIMARY KEY (session_id, hash)
) STRICT, WITHOUT ROWID;

-- A cache: any row can be made again from the events.
CREATE TABLE projections (
    session_id TEXT NOT NULL REFERENCES sessions (id) ON DELETE CASCADE,
    name       TEXT NOT NULL,
    version    INTEGER NOT NULL,
    seq        INTEGER NOT NULL,
    value      TEXT NOT NULL,
    PRIMARY KEY (session_id, name)
) STRICT;

-- How each way to a model was last seen. Any row can be lost.
CREATE TABLE health (
    member  TEXT PRIMARY KEY,
    account TEXT NOT NULL,
    value   TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Each with its latest runs. A change names the revision that it saw, which is
-- how one process among many claims a slot.
CREATE TABLE schedules (
    id       TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    due_at   INTEGER, -- Unix time in microseconds; NULL if paused or finished
    value    TEXT NOT NULL
) STRICT;

-- +goose StatementBegin
CREATE TRIGGER events_never_change BEFORE UPDATE ON events
BEGIN
    SELECT RAISE(ABORT, 'events never change');
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER events_last_as_long_as_their_session BEFORE DELETE ON events
WHEN EXISTS (SELECT 1 FROM sessions WHERE id = OLD.session_id)
BEGIN
    SELECT RAISE(ABORT, 'events are removed only with their session');
END;
-- +goose StatementEnd
