-- SPDX-License-Identifier: LGPL-2.1-or-later
--
-- The tables and functions behind CRON_FLEET. crontimer-fleet runs this at first use. Where its role may not, run it
-- with psql. It is one statement, and changes nothing if this version or a later one is there.
--
-- Hosts only call the functions, with JSON both ways. So a later version may add keys, columns and functions, and
-- hosts with an earlier release go on working until it raises fleet.oldest_version.

DO $install$
BEGIN

PERFORM pg_advisory_xact_lock(1668444014, 0);
IF EXISTS (SELECT FROM pg_tables WHERE schemaname = 'crontimer' AND tablename = 'fleet') THEN
    RETURN;
END IF;
-- IF NOT EXISTS would ask for the right to create a schema even where an admin has made it.
IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'crontimer') THEN
    CREATE SCHEMA crontimer;
END IF;

-- Has one row.
CREATE TABLE crontimer.fleet (
    version        integer NOT NULL,
    oldest_version integer NOT NULL,
    id             text NOT NULL DEFAULT md5(random()::text || clock_timestamp()),
    -- These two are the admin's to change.
    lease          interval NOT NULL DEFAULT '90 seconds' CHECK (lease BETWEEN '1 second' AND '1 day'),
    keep           interval NOT NULL DEFAULT '30 days' CHECK (keep >= '1 day'),
    -- PostgreSQL starts a new timeline when a standby is promoted, which may lose the last commits.
    timeline       text NOT NULL,
    promoted       timestamptz NOT NULL DEFAULT '-infinity',
    pause          jsonb
);
INSERT INTO crontimer.fleet (version, oldest_version, timeline)
VALUES (1, 1, left(pg_walfile_name(pg_current_wal_lsn()), 8));

-- Whoever changes a job's runs first locks its row here.
CREATE TABLE crontimer.jobs (
    job          text PRIMARY KEY,
    fence        bigint NOT NULL DEFAULT 0,
    last_success timestamptz,
    -- Which notices have been sent, in the hosts' own words.
    trouble      text,
    pause        jsonb,
    -- The latest slot whose runs have been pruned.
    forgotten    timestamptz NOT NULL DEFAULT '-infinity',
    pruned       timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON crontimer.jobs (pruned);

CREATE TABLE crontimer.runs (
    token       text PRIMARY KEY,
    job         text NOT NULL,
    slot        timestamptz NOT NULL,
    -- once: by the schedule. mend: unless the slot has succeeded. repeat: whatever came before. extra: for no slot.
    kind        text NOT NULL,
    -- Counts a slot's rows of the first two kinds, for which hosts compete.
    turn        integer,
    trigger     text NOT NULL,
    -- One of many past slots that a host works through. Today's slots wait for it, whatever their policy.
    backlog     boolean NOT NULL,
    host        text NOT NULL,
    lock        text,
    state       text NOT NULL CHECK (state IN ('waiting', 'running', 'ended', 'skipped')),
    -- What it waits for, its result, or why it was skipped. While it runs: 'replaced', once it is asked to end.
    outcome     text,
    status      integer,
    fence       bigint,
    asked       timestamptz NOT NULL,
    started     timestamptz,
    ended       timestamptz,
    lease_until timestamptz,
    UNIQUE (job, slot, turn)
);
CREATE INDEX ON crontimer.runs (job) WHERE state IN ('waiting', 'running');

-- What each host said when it last asked for a slot. The free room lets those updates leave the index alone.
CREATE TABLE crontimer.hosts (
    job      text,
    host     text,
    seen     timestamptz NOT NULL,
    due      timestamptz NOT NULL,
    ahead    interval NOT NULL,
    schedule text NOT NULL,
    digest   text NOT NULL,
    release  text NOT NULL,
    PRIMARY KEY (job, host)
) WITH (fillfactor = 50);

-- The runs as `crontimer history --fleet` shows them. Nobody is left to write that a winner has died.
CREATE VIEW crontimer.history AS
SELECT job, slot, trigger, host, fence, asked, started, ended, status,
       CASE WHEN state = 'ended' THEN outcome
            WHEN state = 'skipped' OR lease_until > now() THEN state
            WHEN state = 'running' THEN 'interrupted'
            ELSE 'skipped' END AS result,
       CASE WHEN state = 'skipped' THEN outcome
            WHEN state = 'waiting' AND lease_until <= now() THEN 'missed' END AS reason
FROM crontimer.runs;

CREATE FUNCTION crontimer.utc(instant timestamptz) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT to_char(instant AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')
$$;

CREATE FUNCTION crontimer.usec(span interval) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT (extract(epoch FROM span) * 1000000)::bigint
$$;

CREATE FUNCTION crontimer.in_force(pause jsonb) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN coalesce(pause->>'until', 'infinity')::timestamptz > now() THEN pause END
$$;

-- The earliest instant by which this server is known to have been the primary.
CREATE FUNCTION crontimer.primary_since(timeline text) RETURNS timestamptz LANGUAGE plpgsql AS $$
DECLARE
    -- Shows only with pg_read_all_stats.
    since timestamptz := (SELECT min(backend_start) FROM pg_stat_activity WHERE backend_type = 'walwriter');
BEGIN
    -- Without this, a daily job that is the first to notice a promotion would lose its slot, however long ago that was.
    IF has_function_privilege('pg_control_checkpoint()', 'EXECUTE') THEN
        since := least(since, (SELECT checkpoint_time + interval '1 second' FROM pg_control_checkpoint()
                               WHERE lpad(upper(to_hex(timeline_id)), 8, '0') = timeline));
    END IF;
    RETURN least(since, clock_timestamp());
END $$;

-- Every call starts here. On a standby it fails.
CREATE FUNCTION crontimer.enter(request jsonb) RETURNS crontimer.fleet LANGUAGE plpgsql AS $$
DECLARE
    fleet        crontimer.fleet;
    timeline_now text := left(pg_walfile_name(pg_current_wal_lsn()), 8);
BEGIN
    SELECT * INTO STRICT fleet FROM crontimer.fleet;
    IF (request->>'version')::integer < fleet.oldest_version THEN
        RAISE 'the tables are of version %, and need a later release of crontimer on this host', fleet.version;
    ELSIF (request->>'version')::integer > fleet.version THEN
        RAISE 'the tables are of version %, and need an upgrade', fleet.version USING ERRCODE = 'undefined_function';
    END IF;

    IF fleet.timeline <> timeline_now THEN
        UPDATE crontimer.fleet SET timeline = timeline_now, promoted = crontimer.primary_since(timeline_now)
        WHERE timeline <> timeline_now;
        SELECT * INTO STRICT fleet FROM crontimer.fleet;
    END IF;
    RETURN fleet;
END $$;

-- Locks the job, and then its CRON_LOCK, until the commit. Read the clock only after this.
CREATE FUNCTION crontimer.lock_job(name text, lock text) RETURNS crontimer.jobs LANGUAGE plpgsql AS $$
DECLARE
    locked crontimer.jobs;
BEGIN
    LOOP
        SELECT * INTO locked FROM crontimer.jobs WHERE job = name FOR UPDATE;
        EXIT WHEN FOUND;
        INSERT INTO crontimer.jobs (job) VALUES (name) ON CONFLICT DO NOTHING;
    END LOOP;
    IF lock IS NOT NULL THEN
        PERFORM pg_advisory_xact_lock(1668444015, hashtext(lock));
    END IF;
    RETURN locked;
END $$;

-- Whether a run that must be alone has let its lease lapse, and another has started in its place.
CREATE FUNCTION crontimer.is_overtaken(run crontimer.runs, request jsonb) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF NOT (request->>'alone')::boolean OR run.lease_until > clock_timestamp() THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM crontimer.runs
                   WHERE started >= run.lease_until AND (job = run.job OR lock = run.lock) AND token <> run.token);
END $$;

CREATE FUNCTION crontimer.verdict(verdict text, reason text, host text, again interval) RETURNS jsonb
LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object('verdict', verdict, 'reason', reason, 'host', host, 'again_usec', crontimer.usec(again))
$$;

CREATE FUNCTION crontimer.victory(run crontimer.runs, job crontimer.jobs, lease interval) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    last_success timestamptz := job.last_success;
    earlier      integer := 0;
BEGIN
    IF last_success > run.slot THEN
        SELECT max(r.slot) INTO last_success FROM crontimer.runs r
        WHERE r.job = run.job AND r.slot <= run.slot AND r.outcome = 'success' AND r.kind <> 'extra';
    END IF;
    IF run.kind = 'once' THEN
        earlier := run.turn - 1;
    END IF;
    RETURN jsonb_build_object('verdict', 'won', 'fence', run.fence, 'started', run.started, 'earlier_tries', earlier,
                              'last_success', crontimer.utc(last_success), 'trouble', job.trouble,
                              'lease_usec', crontimer.usec(lease));
END $$;

-- The answer for a slot that other claims have settled, or NULL while it is open.
CREATE FUNCTION crontimer.settled(me crontimer.runs, retries integer) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    run crontimer.runs;
    now timestamptz := clock_timestamp();
BEGIN
    FOR run IN SELECT * FROM crontimer.runs WHERE job = me.job AND slot = me.slot AND kind <> 'extra'
               ORDER BY outcome IS NOT DISTINCT FROM 'success' DESC, state = 'skipped', asked DESC LOOP
        IF run.token = me.token OR run.state = 'waiting' THEN
            CONTINUE;
        ELSIF run.state = 'skipped' THEN
            CONTINUE WHEN (me.kind = 'mend' AND run.outcome <> 'unknown') OR run.turn IS NULL;
            RETURN crontimer.verdict('skip', run.outcome, run.host, NULL);
        ELSIF run.state = 'running' AND run.lease_until > now THEN
            -- Under CRON_RETRIES the losers stand by. They look less often the longer the run lasts.
            IF run.kind = 'once' AND run.turn <= retries THEN
                RETURN crontimer.verdict('wait', 'elsewhere', run.host,
                                         least(run.lease_until - now, now - run.started + interval '1 second'));
            END IF;
        ELSIF me.kind = 'mend' THEN
            CONTINUE WHEN run.outcome IS DISTINCT FROM 'success';
        ELSE
            CONTINUE WHEN run.kind = 'once' AND run.turn <= retries AND
                          (run.state = 'running' OR run.outcome = 'interrupted');
        END IF;
        RETURN crontimer.verdict('skip', 'elsewhere', run.host, NULL);
    END LOOP;
    RETURN NULL;
END $$;

-- What keeps a run from starting now: 'overlap', 'backlog', 'lock', 'failover' or NULL.
CREATE FUNCTION crontimer.obstacle(me crontimer.runs, request jsonb, fleet crontimer.fleet) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
    now          timestamptz := clock_timestamp();
    only_backlog boolean;
BEGIN
    IF request->>'overlap' <> 'allow' THEN
        SELECT bool_and(backlog) INTO only_backlog FROM crontimer.runs
        WHERE job = me.job AND state = 'running' AND lease_until > now;
        IF only_backlog IS NOT NULL THEN
            RETURN CASE WHEN only_backlog OR me.backlog THEN 'backlog' ELSE 'overlap' END;
        END IF;
    END IF;
    IF me.lock IS NOT NULL THEN
        IF (SELECT count(*) FROM crontimer.runs
            WHERE lock = me.lock AND lease_until > now AND state IN ('waiting', 'running') AND
                  (state = 'running' OR (outcome = 'lock' AND asked < me.asked))) >= (request->>'lock_size')::integer
        THEN
            RETURN 'lock';
        END IF;
    END IF;
    -- A run whose claim or renewal was lost has reported again by then, or has been ended.
    IF (request->>'overlap' <> 'allow' OR me.lock IS NOT NULL) AND now < fleet.promoted + fleet.lease THEN
        RETURN 'failover';
    END IF;
    RETURN NULL;
END $$;

-- Decides on a slot that is open, and writes the decision. The job is locked.
CREATE FUNCTION crontimer.decide(me crontimer.runs, request jsonb, fleet crontimer.fleet, locked crontimer.jobs)
RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    now    timestamptz := clock_timestamp();
    queued crontimer.runs;
BEGIN
    -- A slot that waits belongs to no host, so that it outlives the one that asked first.
    SELECT * INTO queued FROM crontimer.runs WHERE job = me.job AND slot = me.slot AND
        CASE WHEN me.kind IN ('once', 'mend') THEN turn IS NOT NULL ELSE token = me.token END
    ORDER BY turn DESC LIMIT 1;
    IF queued.state = 'waiting' THEN
        me.turn := queued.turn;
        me.asked := queued.asked;
    ELSE
        me.turn := CASE WHEN me.kind IN ('once', 'mend') THEN coalesce(queued.turn, 0) + 1 END;
        me.asked := now;
        -- A slot gets the place in the lock's queue of the one that makes way for it.
        IF me.lock IS NOT NULL AND (request->>'makes_way')::boolean THEN
            SELECT least(min(asked), now) INTO me.asked FROM crontimer.runs
            WHERE job = me.job AND state = 'waiting' AND kind = 'once' AND NOT backlog AND lease_until > now;
        END IF;
        queued := NULL;
    END IF;

    me.state := 'skipped';
    IF me.turn IS NOT NULL AND me.slot <= locked.forgotten THEN
        RETURN crontimer.verdict('skip', 'unknown', NULL, NULL);
    ELSIF me.slot <= fleet.promoted AND (me.kind = 'once' OR me.turn = 1) THEN
        me.outcome := 'unknown';
    ELSIF (request->>'obeys_pauses')::boolean AND
          coalesce(crontimer.in_force(fleet.pause), crontimer.in_force(locked.pause)) IS NOT NULL THEN
        me.outcome := 'paused';
    ELSIF me.turn = 1 AND now > (request->>'deadline')::timestamptz THEN
        me.outcome := 'deadline';
    ELSE
        me.outcome := crontimer.obstacle(me, request, fleet);
        IF me.outcome = 'overlap' AND request->>'overlap' = 'skip' THEN
            NULL;
        ELSIF me.outcome IS NULL AND queued.token IS NULL THEN
            me.state := 'running';
        ELSIF (request->>'makes_way')::boolean AND
              EXISTS (SELECT FROM crontimer.runs
                      WHERE job = me.job AND slot > me.slot AND kind = 'once' AND state <> 'skipped') THEN
            me.outcome := 'superseded';
        ELSE
            me.state := CASE WHEN me.outcome IS NULL THEN 'running' ELSE 'waiting' END;
        END IF;
    END IF;

    me.lease_until := now + fleet.lease;
    IF me.state = 'running' THEN
        -- From the clock, so that it also rises past the fences of commits that a promotion has lost.
        me.fence := greatest(locked.fence + 1, (extract(epoch FROM now) * 1000)::bigint);
        me.started := now;
        UPDATE crontimer.jobs SET fence = me.fence WHERE job = me.job;
    ELSIF me.state = 'waiting' THEN
        IF me.outcome = 'overlap' AND request->>'overlap' = 'replace' THEN
            UPDATE crontimer.runs SET outcome = 'replaced' WHERE job = me.job AND state = 'running';
        END IF;
        -- The first to ask looks often. The others are there in case it dies.
        IF queued.token IS NOT NULL THEN
            UPDATE crontimer.runs SET outcome = me.outcome, lease_until = me.lease_until WHERE token = queued.token;
            RETURN crontimer.verdict('wait', me.outcome, NULL,
                                     fleet.lease / CASE WHEN queued.token = me.token THEN 90 ELSE 9 END);
        END IF;
    END IF;

    IF queued.token IS NOT NULL THEN
        DELETE FROM crontimer.runs WHERE token = queued.token;
    END IF;
    INSERT INTO crontimer.runs SELECT me.*;
    IF me.state = 'running' THEN
        RETURN crontimer.victory(me, locked, fleet.lease);
    END IF;
    RETURN crontimer.verdict(CASE me.state WHEN 'waiting' THEN 'wait' ELSE 'skip' END, me.outcome, NULL,
                             fleet.lease / 90);
END $$;

-- Asks for a run. A host that gets no answer asks again with the same token.
CREATE FUNCTION crontimer.claim(request jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    fleet    crontimer.fleet := crontimer.enter(request);
    me       crontimer.runs := jsonb_populate_record(NULL::crontimer.runs, request);
    competes boolean := me.kind IN ('once', 'mend');
    retries  integer := request->>'retries';
    before   crontimer.runs;
    locked   crontimer.jobs;
    answer   jsonb;
BEGIN
    IF request ? 'schedule' THEN
        INSERT INTO crontimer.hosts
        VALUES (me.job, me.host, now(), (request->>'due')::timestamptz, (request->>'clock')::timestamptz - now(),
                request->>'schedule', request->>'digest', request->>'release')
        ON CONFLICT (job, host) DO UPDATE
        SET (seen, due, ahead, schedule, digest, release) =
            (excluded.seen, excluded.due, excluded.ahead, excluded.schedule, excluded.digest, excluded.release);
    END IF;

    -- Most hosts come too late. They need neither the lock nor a wait for the disk.
    IF competes THEN
        answer := crontimer.settled(me, retries);
    END IF;
    IF answer IS NULL THEN
        locked := crontimer.lock_job(me.job, me.lock);
        IF competes THEN
            answer := crontimer.settled(me, retries);
        END IF;
    END IF;
    IF answer IS NULL AND me.kind <> 'extra' AND clock_timestamp() < me.slot THEN
        answer := crontimer.verdict('wait', 'early', NULL, me.slot - clock_timestamp());
    END IF;
    IF answer IS NOT NULL THEN
        SET LOCAL synchronous_commit = off;
        RETURN answer;
    END IF;

    SELECT * INTO before FROM crontimer.runs WHERE token = me.token AND state <> 'waiting';
    IF NOT FOUND THEN
        RETURN crontimer.decide(me, request, fleet, locked);
    ELSIF before.state = 'skipped' THEN
        RETURN crontimer.verdict('skip', before.outcome, NULL, NULL);
    ELSIF before.state = 'ended' OR crontimer.is_overtaken(before, request) THEN
        RETURN crontimer.verdict('skip', 'superseded', NULL, NULL);
    END IF;
    -- The first answer was lost. This write makes the commit wait for a synchronous standby, as that one may not have.
    UPDATE crontimer.runs SET lease_until = clock_timestamp() + fleet.lease WHERE token = me.token;
    RETURN crontimer.victory(before, locked, fleet.lease);
END $$;

-- Prunes two jobs that have not had their turn for a day. A daily job keeps its runs for more than a year.
CREATE FUNCTION crontimer.prune(keep interval) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    name   text;
    cutoff timestamptz;
BEGIN
    FOR name IN SELECT job FROM crontimer.jobs WHERE pruned < now() - interval '1 day'
                ORDER BY pruned LIMIT 2 FOR UPDATE SKIP LOCKED LOOP
        SELECT slot INTO cutoff FROM crontimer.runs WHERE job = name ORDER BY slot DESC OFFSET 399 LIMIT 1;
        cutoff := least(now() - keep, greatest(cutoff, now() - interval '400 days'));

        WITH gone AS (DELETE FROM crontimer.runs WHERE job = name AND slot < cutoff AND
                      (state IN ('ended', 'skipped') OR lease_until < now()) RETURNING slot)
        UPDATE crontimer.jobs SET pruned = now(), forgotten = greatest(forgotten, (SELECT max(slot) FROM gone))
        WHERE job = name;
        DELETE FROM crontimer.hosts WHERE job = name AND greatest(seen, due - ahead) < now() - keep;
    END LOOP;
END $$;

-- The winner renews its lease, or with an outcome ends its run. The answer's "end" is a result that the run must take.
CREATE FUNCTION crontimer.report(request jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    fleet  crontimer.fleet := crontimer.enter(request);
    me     crontimer.runs := jsonb_populate_record(NULL::crontimer.runs, request);
    locked crontimer.jobs := crontimer.lock_job(me.job, me.lock);
    now    timestamptz := clock_timestamp();
    run    crontimer.runs;
BEGIN
    SELECT * INTO run FROM crontimer.runs WHERE token = me.token AND state <> 'waiting';
    IF NOT FOUND THEN
        -- A promotion has lost the claim, and its winner is the one who knows.
        DELETE FROM crontimer.runs WHERE token = me.token OR
            (job = me.job AND slot = me.slot AND me.kind <> 'extra' AND state = 'skipped' AND outcome = 'unknown');
        run := me;
        run.state := 'running';
        run.outcome := NULL;
        run.asked := me.started;
        run.lease_until := now + fleet.lease;
        IF me.kind IN ('once', 'mend') THEN
            DELETE FROM crontimer.runs WHERE job = me.job AND slot = me.slot AND turn IS NOT NULL AND state = 'waiting';
            SELECT coalesce(max(turn), 0) + 1 INTO run.turn FROM crontimer.runs WHERE job = me.job AND slot = me.slot;
        END IF;
        INSERT INTO crontimer.runs SELECT run.*;
    END IF;

    IF me.outcome IS NOT NULL THEN
        UPDATE crontimer.runs SET state = me.state, outcome = me.outcome, status = me.status,
            started = CASE me.state WHEN 'ended' THEN started END,
            ended = started + (request->>'duration_usec')::bigint * interval '1 microsecond'
        WHERE token = me.token;
        UPDATE crontimer.jobs SET trouble = coalesce(request->>'trouble', trouble), last_success =
            greatest(last_success, CASE WHEN me.outcome = 'success' AND me.kind <> 'extra' THEN me.slot END)
        WHERE job = me.job;
        PERFORM crontimer.prune(fleet.keep);
        RETURN '{}';
    ELSIF crontimer.is_overtaken(run, request) THEN
        RETURN '{"end": "interrupted"}';
    END IF;
    UPDATE crontimer.runs SET lease_until = now + fleet.lease WHERE token = me.token;
    RETURN jsonb_build_object('end', run.outcome, 'lease_usec', crontimer.usec(fleet.lease));
END $$;

-- Sets the pause of the named jobs, or without names of the whole fleet. Without a pause, ends it.
CREATE FUNCTION crontimer.pause(request jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    whole  crontimer.fleet := crontimer.enter(request);
    wanted jsonb := request->'pause' || jsonb_build_object('since', crontimer.utc(now()));
    name   text;
BEGIN
    IF NOT request ? 'jobs' THEN
        UPDATE crontimer.fleet SET pause = wanted RETURNING * INTO whole;
    END IF;
    FOR name IN SELECT jsonb_array_elements_text(request->'jobs') ORDER BY 1 LOOP
        PERFORM crontimer.lock_job(name, NULL);
        UPDATE crontimer.jobs SET pause = wanted WHERE job = name;
    END LOOP;
    RETURN jsonb_build_object(
        'pause', crontimer.in_force(whole.pause),
        'paused', (SELECT jsonb_agg(job ORDER BY job) FROM crontimer.jobs WHERE crontimer.in_force(pause) IS NOT NULL));
END $$;

CREATE FUNCTION crontimer.describe(run crontimer.history) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'job', run.job, 'slot', crontimer.utc(run.slot), 'trigger', run.trigger, 'host', run.host, 'fence', run.fence,
        'result', run.result, 'reason', run.reason, 'asked', crontimer.utc(run.asked),
        'exit_status', CASE WHEN run.result IN ('success', 'failure') THEN run.status END,
        'signal', CASE WHEN run.result = 'signal' THEN run.status END,
        'started', crontimer.utc(run.started), 'lateness_usec', crontimer.usec(run.started - run.slot),
        'duration_usec', crontimer.usec(CASE run.result WHEN 'running' THEN now() ELSE run.ended END - run.started))
$$;

-- The newest runs, of one job or of all.
CREATE FUNCTION crontimer.list_runs(request jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    fleet  crontimer.fleet := crontimer.enter(request);
    wanted integer := request->>'count';
BEGIN
    RETURN jsonb_build_object('fleet', fleet.id, 'runs', (
        SELECT coalesce(jsonb_agg(crontimer.describe(run) ORDER BY (run).slot, (run).asked), '[]') FROM (
            SELECT run FROM crontimer.jobs j, LATERAL (
                SELECT h AS run FROM crontimer.history h
                WHERE h.job = j.job AND h.slot >= coalesce(request->>'since', '-infinity')::timestamptz
                  AND h.slot <= coalesce(request->>'until', 'infinity')::timestamptz
                  AND (request->>'failed' IS DISTINCT FROM 'true' OR
                       h.result NOT IN ('waiting', 'running', 'skipped', 'success', 'idle', 'replaced', 'stopped'))
                ORDER BY h.slot DESC LIMIT wanted) of_job
            WHERE NOT request ? 'job' OR j.job = request->>'job'
            ORDER BY (run).slot DESC, (run).asked DESC LIMIT wanted) newest));
END $$;

-- The jobs that the asking host names, and with "others" those that another host is still expected to ask for.
CREATE FUNCTION crontimer.list_jobs(request jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    fleet crontimer.fleet := crontimer.enter(request);
BEGIN
    RETURN jsonb_build_object('fleet', fleet.id, 'time', crontimer.utc(now()), 'pause', crontimer.in_force(fleet.pause),
                              'jobs', (
        SELECT coalesce(jsonb_agg(jsonb_build_object(
            'job', name, 'pause', crontimer.in_force(j.pause), 'last_success', crontimer.utc(j.last_success),
            'seen', (SELECT crontimer.utc(max(seen)) FROM crontimer.hosts WHERE job = name),
            'last', (SELECT crontimer.describe(h) FROM crontimer.history h
                     WHERE h.job = name AND (h.result NOT IN ('waiting', 'running', 'skipped') OR
                                             h.reason IN ('unknown', 'deadline', 'missed', 'dependency'))
                     ORDER BY h.slot DESC, h.asked DESC LIMIT 1),
            'running', (SELECT coalesce(jsonb_agg(crontimer.describe(h) ORDER BY h.slot), '[]') FROM crontimer.history h
                        WHERE h.job = name AND h.result IN ('waiting', 'running') AND h.slot IN (
                            SELECT slot FROM crontimer.runs WHERE job = name AND state IN ('waiting', 'running'))),
            'hosts', (SELECT coalesce(jsonb_agg(jsonb_build_object(
                          'host', host, 'seen', crontimer.utc(seen), 'due', crontimer.utc(due), 'schedule', schedule,
                          'digest', digest, 'ahead_usec', crontimer.usec(ahead), 'release', release) ORDER BY host), '[]')
                      FROM crontimer.hosts WHERE job = name)) ORDER BY name), '[]')
        FROM (SELECT jsonb_array_elements_text(request->'jobs')
              UNION SELECT job FROM crontimer.hosts
              WHERE (request->>'others')::boolean AND due - ahead > now() - interval '1 hour') AS names (name)
        LEFT JOIN crontimer.jobs j ON j.job = name));
END $$;

END $install$;
