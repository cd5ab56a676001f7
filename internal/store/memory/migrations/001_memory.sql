-- +goose Up
CREATE TABLE memories (
    position   INTEGER PRIMARY KEY AUTOINCREMENT,
    id         TEXT NOT NULL UNIQUE,
    -- The rest repeats the current version, so that the question asked before
    -- every request, which entries are active, reads no text.
    version    INTEGER NOT NULL,
    hash       TEXT NOT NULL,
    workspace  TEXT NOT NULL, -- '' for the user scope
    enabled    INTEGER NOT NULL,
    expires_at INTEGER        -- Unix time in microseconds
) STRICT;

CREATE TABLE versions (
    id      TEXT NOT NULL REFERENCES memories (id) ON DELETE CASCADE,
    version INTEGER NOT NULL,
    value   TEXT NOT NULL,
    PRIMARY KEY (id, version)
) STRICT;
