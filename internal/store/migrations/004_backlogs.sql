-- +goose Up
CREATE TABLE backlogs (
	project  TEXT PRIMARY KEY,
	revision INTEGER NOT NULL, -- rises with every change to it or to its items
	run      TEXT NOT NULL
) STRICT;

CREATE TABLE backlog_items (
	id       TEXT PRIMARY KEY,
	project  TEXT NOT NULL REFERENCES backlogs,
	position INTEGER NOT NULL,
	value    TEXT NOT NULL
) STRICT;

CREATE INDEX backlog_order ON backlog_items (project, position);
