-- One schema serves SQLite and PostgreSQL. Times are Unix milliseconds, and 0 is never.

-- +goose Up
CREATE TABLE tokens (
  id TEXT PRIMARY KEY,
  digest TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL,
  label TEXT NOT NULL,
  -- A session ends with the token that opened it.
  parent TEXT NOT NULL,
  expires BIGINT NOT NULL,
  withdrawn BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE hosts (
  id TEXT PRIMARY KEY,
  credential TEXT NOT NULL UNIQUE,
  name TEXT NOT NULL,
  user_name TEXT NOT NULL,
  seen BIGINT NOT NULL,
  retired BIGINT NOT NULL DEFAULT 0,
  log_head TEXT NOT NULL DEFAULT '',
  log_broken BIGINT NOT NULL DEFAULT 0,
  future_date BIGINT NOT NULL DEFAULT 0,
  -- The rest is from the newest audit. contents names its results and policy.
  audit TEXT NOT NULL DEFAULT '',
  audited BIGINT NOT NULL DEFAULT 0,
  contents TEXT NOT NULL DEFAULT '',
  revision BIGINT NOT NULL DEFAULT 0,
  policy TEXT NOT NULL DEFAULT '',
  mode TEXT NOT NULL DEFAULT '',
  hooks BYTEA,
  skills BIGINT NOT NULL DEFAULT 0,
  denied BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX hosts_by_name ON hosts (name, id);

-- Fact documents, policies, waivers and lists of results, each once, under a digest that the service computes.
CREATE TABLE documents (
  digest TEXT PRIMARY KEY,
  used BIGINT NOT NULL,
  body BYTEA NOT NULL
);

CREATE TABLE audits (
  host TEXT NOT NULL,
  digest TEXT NOT NULL,
  audited BIGINT NOT NULL,
  received BIGINT NOT NULL,
  enforcement TEXT NOT NULL,
  policy TEXT NOT NULL,
  results TEXT NOT NULL,
  head BYTEA NOT NULL,
  PRIMARY KEY (host, digest)
);
CREATE INDEX audits_by_time ON audits (host, audited);
CREATE INDEX audits_by_arrival ON audits (received);

-- The skills, plugins, sources and waivers in each host's newest audit.
CREATE TABLE holdings (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  host TEXT NOT NULL,
  digest TEXT NOT NULL,
  verdict TEXT NOT NULL,
  path TEXT NOT NULL,
  objections TEXT NOT NULL,
  PRIMARY KEY (kind, name, host, digest)
);
CREATE INDEX holdings_by_host ON holdings (host);

-- When each host last loaded or ran each of them.
CREATE TABLE loads (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  host TEXT NOT NULL,
  at BIGINT NOT NULL,
  PRIMARY KEY (kind, name, host)
);

-- Counts that change in the same transaction as what they count, so that no page reads a whole table.
CREATE TABLE tallies (
  kind TEXT NOT NULL,
  name TEXT NOT NULL,
  denied BIGINT NOT NULL,
  warned BIGINT NOT NULL,
  allowed BIGINT NOT NULL,
  PRIMARY KEY (kind, name)
);

-- line is as the host wrote it, byte for byte, so that its chain can be checked again.
CREATE TABLE decisions (
  host TEXT NOT NULL,
  id BIGINT NOT NULL,
  at BIGINT NOT NULL,
  verdict TEXT NOT NULL,
  event TEXT NOT NULL,
  skill TEXT NOT NULL,
  plugin TEXT NOT NULL,
  source TEXT NOT NULL,
  line BYTEA NOT NULL,
  PRIMARY KEY (host, id)
);
CREATE INDEX decisions_by_time ON decisions (at, id);
CREATE INDEX decisions_by_host ON decisions (host, at);
CREATE INDEX decisions_by_verdict ON decisions (verdict, at);
CREATE INDEX decisions_by_event ON decisions (event, at);
CREATE INDEX decisions_by_skill ON decisions (skill, at);
CREATE INDEX decisions_by_plugin ON decisions (plugin, at);
CREATE INDEX decisions_by_source ON decisions (source, at);

CREATE TABLE log_problems (
  host TEXT NOT NULL,
  at BIGINT NOT NULL,
  message TEXT NOT NULL
);
CREATE INDEX log_problems_by_host ON log_problems (host, at);

-- Decisions that the collector has not confirmed. A replica claims some until a time.
CREATE TABLE outbox (
  host TEXT NOT NULL,
  id BIGINT NOT NULL,
  at BIGINT NOT NULL,
  line BYTEA NOT NULL,
  claim TEXT NOT NULL DEFAULT '',
  claimed_until BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (host, id)
);
CREATE INDEX outbox_by_claim ON outbox (claimed_until, claim);

CREATE TABLE requests (
  id TEXT PRIMARY KEY,
  host TEXT NOT NULL,
  received BIGINT NOT NULL,
  answered BIGINT NOT NULL DEFAULT 0,
  skill TEXT NOT NULL,
  digest TEXT NOT NULL,
  reason TEXT NOT NULL,
  file BYTEA NOT NULL
);
CREATE INDEX requests_by_time ON requests (received, id);
CREATE INDEX requests_by_host ON requests (host, answered);
