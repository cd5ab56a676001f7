-- +goose Up
-- How far the log has been read.
CREATE TABLE progress (
    position INTEGER NOT NULL,
    time     INTEGER NOT NULL, -- of the event there, which tells one log from another
    traces   INTEGER NOT NULL  -- whether the file may hold words of a deleted session
) STRICT;
INSERT INTO progress VALUES (0, 0, 0);

CREATE TABLE passages (
    position   INTEGER PRIMARY KEY, -- the event's, and the docid of its words
    session_id TEXT NOT NULL,
    seq        INTEGER NOT NULL,
    source     TEXT NOT NULL
) STRICT;
CREATE INDEX passages_of_session ON passages (session_id, source);

CREATE VIRTUAL TABLE words USING fts4(text, tokenize=unicode61 "remove_diacritics=2", order=DESC);

-- +goose StatementBegin
CREATE TRIGGER words_go_with_their_passage AFTER DELETE ON passages
BEGIN
    DELETE FROM words WHERE docid = OLD.position;
END;
-- +goose StatementEnd
