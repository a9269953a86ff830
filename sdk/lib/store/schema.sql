-- The key of the placeholders that stand for secrets.
CREATE TABLE redaction (key TEXT NOT NULL);

CREATE TABLE captures (
  number INTEGER PRIMARY KEY,  -- names the spool
  id TEXT NOT NULL UNIQUE,
  created_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
  finished_at TEXT,
  episodes INTEGER NOT NULL DEFAULT 0,
  spool_bytes INTEGER NOT NULL DEFAULT 0,
  spool_events INTEGER NOT NULL DEFAULT 0,
  spool_hash TEXT NOT NULL DEFAULT ''
);

CREATE TABLE episodes (
  capture INTEGER NOT NULL,
  name TEXT NOT NULL,
  origin TEXT NOT NULL,  -- a digest by which the episode is known when it is seen again
  PRIMARY KEY (capture, name),
  UNIQUE (capture, origin)
) WITHOUT ROWID;

-- For episodes that arrive event by event.
CREATE TABLE event_ids (
  capture INTEGER NOT NULL,
  episode TEXT NOT NULL,
  id TEXT NOT NULL,
  PRIMARY KEY (capture, episode, id)
) WITHOUT ROWID;
