/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <libpq-fe.h>
#include <poll.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/strv.h"
#include "base/text.h"
#include "fleet/database.h"
#include "query/json.h"

#define SCHEMA_VERSION 1

/* For each address of a list of hosts. */
#define CONNECT_SECONDS "4"
/* The server gives up first, so that a statement that waits for a lock does not outlive its client. */
#define ANSWER_PATIENCE (5 * USEC_PER_SEC)

/* Whatever defaults the role has: what is read after a lock is fresh, a commit is durable, and its warnings arrive. One
 * message holds the whole transaction, so a host that freezes holds no lock. */
#define PREAMBLE \
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED; SET LOCAL synchronous_commit = on; " \
    "SET LOCAL client_min_messages = warning; SET LOCAL statement_timeout = '4s'; SET LOCAL jit = off; "

/* invalid_schema_name and undefined_function */
#define STATES_WITHOUT_SCHEMA "3F000 42883"

static const unsigned char schema[] = {
#include <schema.inc>
    0};

DEFINE_CLEANUP(PGconn *, PQfinish);
DEFINE_CLEANUP(PQconninfoOption *, PQconninfoFree);
DEFINE_CLEANUP(PGresult *, PQclear);

typedef struct Reply {
    char *value, *error;
    bool lacks_schema;
} Reply;

static void reply_done(Reply *reply) {
    free(reply->value);
    free(reply->error);
    *reply = (Reply){};
}

/* libpq quotes what it takes from the connection string, and a password with a stray "/" or "@" passes for a host or a
 * port. */
static char *describe_connection_error(const PGconn *connection) {
    bool quoted = false;
    Buffer out = {};

    for (const char *p = PQerrorMessage(connection); *p && *p != '\n'; p++)
        if (*p == '"') {
            quoted = !quoted;
            buffer_puts(&out, quoted ? "\"..." : "\"");
        } else if (!quoted)
            buffer_putc(&out, *p);
    return buffer_take(&out);
}

static void take_error(Reply *reply, const PGconn *connection, const PGresult *result) {
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);

    if (reply->error)
        return;
    reply->error = message ? xstrdup(message) : describe_connection_error(connection);
    reply->lacks_schema = word_in(PQresultErrorField(result, PG_DIAG_SQLSTATE) ?: "-", STATES_WITHOUT_SCHEMA);
}

/* A commit whose wait for the synchronous standby is cancelled succeeds with no more than a warning. */
static void on_notice(void *reply, const PGresult *notice) {
    if (reply && streq_ptr(PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED), "WARNING"))
        take_error(reply, NULL, notice);
}

static int await_result(PGconn *connection, usec_t deadline) {
    for (;;) {
        int unsent = PQflush(connection);

        if (unsent == 0 && !PQisBusy(connection))
            return 0;

        struct pollfd ready = {PQsocket(connection), unsent > 0 ? POLLIN | POLLOUT : POLLIN};
        usec_t left = deadline - monotonic_now();
        if (unsent >= 0 && (left <= 0 || poll(&ready, 1, (int)(left / USEC_PER_MSEC) + 1) == 0))
            return -ETIMEDOUT;
        if (unsent < 0 || !PQconsumeInput(connection))
            return -ECONNRESET;
    }
}

static Reply execute(PGconn *connection, const char *statement) {
    _cleanup_free_ char *text = text_join(PREAMBLE, statement, NULL);
    usec_t deadline = monotonic_after(ANSWER_PATIENCE);
    Reply reply = {};

    (void)PQsetNoticeReceiver(connection, on_notice, &reply);
    int r = PQsendQuery(connection, text) ? 0 : -ECONNRESET;
    while (r >= 0 && (r = await_result(connection, deadline)) >= 0) {
        _cleanup_(PQclearp) PGresult *result = PQgetResult(connection);

        if (!result)
            break;
        if (PQresultStatus(result) == PGRES_TUPLES_OK && PQntuples(result) == 1 && !reply.value)
            reply.value = xstrdup(PQgetvalue(result, 0, 0));
        else if (PQresultStatus(result) != PGRES_COMMAND_OK)
            take_error(&reply, connection, result);
    }
    (void)PQsetNoticeReceiver(connection, on_notice, NULL);

    if (r == -ETIMEDOUT && !reply.error)
        reply.error = xstrdup("the database did not answer in time");
    else if (r < 0)
        take_error(&reply, connection, NULL);
    return reply;
}

static Reply execute_with_schema(PGconn *connection, const char *statement) {
    Reply reply = execute(connection, statement);

    if (!reply.lacks_schema)
        return reply;
    reply_done(&reply);

    _cleanup_(reply_done) Reply installed = execute(connection, (const char *)schema);
    if (installed.error)
        return (Reply){.error = xasprintf("cannot make the tables: %s", installed.error)};
    return execute(connection, statement);
}

static Reply call(const char *conninfo, const char *function, const char *request) {
    /* What `conninfo` says overrides those before it. */
    _cleanup_(PQfinishp) PGconn *connection = must_allocate(PQconnectdbParams(
        WORDS("connect_timeout", "target_session_attrs", "fallback_application_name", "dbname", "client_encoding"),
        WORDS(CONNECT_SECONDS, "read-write", "crontimer", conninfo, "UTF8"), /* expand_dbname= */ true));

    if (PQstatus(connection) != CONNECTION_OK || PQsetnonblocking(connection, true) < 0)
        return (Reply){.error = describe_connection_error(connection)};

    char *literal = must_allocate(PQescapeLiteral(connection, request, strlen(request)));
    _cleanup_free_ char *statement = xasprintf("SELECT crontimer.%s(%s::jsonb)", function, literal);
    PQfreemem(literal);
    return execute_with_schema(connection, statement);
}

/* A key such as "engine:name" has OpenSSL load a library. This program runs outside the job's sandbox, so the job's
 * user must not choose its code. A service file can name the key too: libpq reads that, and then stops at the bad mode.
 */
static bool needs_engine(const char *conninfo) {
    _cleanup_(PQfinishp) PGconn *unmade = must_allocate(
        PQconnectStartParams(WORDS("dbname", "sslmode"), WORDS(conninfo, "-"), /* expand_dbname= */ true));
    _cleanup_(PQconninfoFreep) PQconninfoOption *options = must_allocate(PQconninfo(unmade));

    for (const PQconninfoOption *option = options; option->keyword; option++)
        if (streq(option->keyword, "sslkey"))
            return strchr(option->val ?: "", ':');
    return false;
}

int database_call(const char *conninfo, const char *function, json_t *request, json_t **ret, char **ret_error) {
    _cleanup_(PQconninfoFreep) PQconninfoOption *options = PQconninfoParse(conninfo, NULL);

    if (!options || needs_engine(conninfo)) {
        *ret_error = xstrdup(options ? "sslkey must name a file, and no OpenSSL engine"
                                     : "CRON_FLEET is no connection string that libpq can read");
        return -EINVAL;
    }

    json_set(request, "version", json_integer(SCHEMA_VERSION));
    _cleanup_free_ char *text = must_allocate(json_dumps(request, JSON_COMPACT));
    _cleanup_(reply_done) Reply reply = call(conninfo, function, text);

    json_t *answer = reply.error ? NULL : json_loads(reply.value ?: "", 0, NULL);
    if (!answer) {
        *ret_error = TAKE_PTR(reply.error) ?: xstrdup("the database's answer is no JSON");
        return -EIO;
    }
    *ret = answer;
    return 0;
}
