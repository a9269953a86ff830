BEGIN TRANSACTION;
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
INSERT INTO "captures" VALUES(1,'old','2027-01-02T14:10:20Z',NULL,2,972,7,'382cc6144d488664be38806fee9a8868');
INSERT INTO "captures" VALUES(2,'closed','2027-01-02T14:10:20Z','2027-01-02T14:10:20Z',2,972,7,'382cc6144d488664be38806fee9a8868');
CREATE TABLE episodes (
  capture INTEGER NOT NULL,
  name TEXT NOT NULL,
  origin TEXT NOT NULL,  -- a digest by which the episode is known when it is seen again
  PRIMARY KEY (capture, name),
  UNIQUE (capture, origin)
) WITHOUT ROWID;
INSERT INTO "episodes" VALUES(1,'e1','a29384d6ed00d8492b4a86b9e62a6301:1');
INSERT INTO "episodes" VALUES(1,'e2','be10a48d1f1c120594c6bff6b5be6e6537f4da28e34b64f02f3dca1777b3588b');
INSERT INTO "episodes" VALUES(2,'e1','a29384d6ed00d8492b4a86b9e62a6301:1');
INSERT INTO "episodes" VALUES(2,'e2','be10a48d1f1c120594c6bff6b5be6e6537f4da28e34b64f02f3dca1777b3588b');
CREATE TABLE event_ids (
  capture INTEGER NOT NULL,
  episode TEXT NOT NULL,
  id TEXT NOT NULL,
  PRIMARY KEY (capture, episode, id)
) WITHOUT ROWID;
INSERT INTO "event_ids" VALUES(1,'e2','a');
INSERT INTO "event_ids" VALUES(2,'e2','a');
CREATE TABLE redaction (key TEXT NOT NULL);
INSERT INTO "redaction" VALUES('8861d4a475fff2e3c07d45f2572e2fe1cadea059259a3236be63511bedca6509');
COMMIT;
PRAGMA user_version = 1;
PRAGMA journal_mode = WAL;
