/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/alloc.h"
#include "base/printable.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/address.h"
#include "crontab/targets.h"
#include "runner/environment.h"
#include "runner/message.h"

/* Leaves room for a header's name within the 998 bytes of a line. */
#define HEADER_VALUE_MAX 900

static bool is_anacron(const Job *job) {
    return job->source.format == FORMAT_ANACRON;
}

static bool is_cronie(const Job *job) {
    return job->source.dialect == DIALECT_CRONIE;
}

/* cronie fills in $NAME and ${NAME} from its daemon's environment, which is what systemd gives us too. */
static char *expand_variables(const char *text) {
    Buffer out = {};

    while (*text) {
        bool braced = startswith(text, "${");
        const char *start = text + 1 + braced;
        size_t length = *text == '$' && !strspn(start, DIGITS) ? strspn(start, ALPHANUMERICAL "_") : 0;

        if (length == 0 || (braced && start[length] != '}')) {
            buffer_putc(&out, *text++);
            continue;
        }
        _cleanup_free_ char *name = xstrndup(start, length);
        buffer_puts(&out, getenv(name) ?: "");
        text = start + length + braced;
    }
    return buffer_take(&out);
}

/* anacron hands MAILTO to the mailer unchecked, and so "root" in quotes and "a, b" work there. */
static void strip_quotes_and_list_blanks(char *address) {
    char *out = address;

    for (const char *p = address; *p; p = *p == ',' ? skip_blanks(p + 1) : p + 1)
        if (*p != '"')
            *out++ = *p;
    *out = '\0';
}

static char *address_from(const Message *message, const char *name) {
    const char *value = env_get(message->listed, name);

    if (!value)
        return NULL;

    char *address = is_cronie(message->job) ? expand_variables(value) : xstrdup(value);
    if (is_anacron(message->job))
        strip_quotes_and_list_blanks(address);
    return address;
}

/* A directory service may have any name. Such a one must not become an option, or a second line. */
static bool user_is_safe(const char *user) {
    _cleanup_free_ char *printable = text_printable(user);

    return *user != '-' && streq(printable, user);
}

static const char *chosen_encoding(const Message *message) {
    return is_anacron(message->job) ? NULL : env_get(message->environment, "CONTENT_TRANSFER_ENCODING");
}

static void choose_encoding(Message *message) {
    const char *chosen = chosen_encoding(message), *type = env_get(message->environment, "CONTENT_TYPE");

    if (!is_anacron(message->job)) {
        message->body.without_cr = is_cronie(message->job);
        message->body.quoted = !is_cronie(message->job) && streq(chosen ?: "auto", "auto");
    }
    /* A body of several parts must not be quoted as a whole. */
    message->may_quote = !chosen && (!type || strncasecmp(type, "text/", strlen("text/")) == 0);
}

int message_prepare(Message *message, const Job *job, const Account *account) {
    *message = (Message){
        .job = job,
        .environment = environment_of_session(job, account),
        .listed = (is_cronie(job) ? environment_of_session : environment_of_crontab)(job, account),
    };
    choose_encoding(message);
    message->to = address_from(message, "MAILTO");
    message->from = address_from(message, "MAILFROM");

    if (message->from && !address_is_safe(message->from, job->source.dialect))
        free(TAKE_PTR(message->from));
    if ((message->to && !*message->to) || (job->options.no_mail && is_anacron(job)))
        return 0;
    if (message->to ? !address_is_safe(message->to, job->source.dialect) : !user_is_safe(job->user))
        return -EINVAL;

    message->to = message->to ?: xstrdup(job->user);
    return 1;
}

void message_done(Message *message) {
    free(message->to);
    free(message->from);
    strv_free(message->environment);
    strv_free(message->listed);
    *message = (Message){};
}

_printf_(3, 4) static void put_header(Buffer *out, const char *name, const char *format, ...) {
    char printable[HEADER_VALUE_MAX];
    va_list arguments;

    va_start(arguments, format);
    _cleanup_free_ char *value = xvasprintf(format, arguments);
    va_end(arguments);
    buffer_printf(out, "%s: %s\n", name, text_printable_into(value, printable, sizeof printable));
}

/* They have been checked, and must not be cut, so a long list is folded. */
static void put_recipients(Buffer *out, const char *to) {
    buffer_puts(out, "To:");
    for (const char *comma;
         strnlen(to, HEADER_VALUE_MAX) == HEADER_VALUE_MAX && (comma = memrchr(to, ',', HEADER_VALUE_MAX));
         to = comma + 1)
        buffer_printf(out, " %.*s,\n", (int)(comma - to), to);
    buffer_printf(out, " %s\n", to);
}

static void put_parties_and_subject(const Message *message, const char *host, Buffer *out) {
    const Job *job = message->job;

    if (is_anacron(job) || is_cronie(job))
        put_header(out, "From", "%s <%s>", is_anacron(job) ? "Anacron" : "\"(Cron Daemon)\"",
                   message->from ?: job->user);
    else
        put_header(out, "From", "%s", message->from ?: "root (Cron Daemon)");
    put_recipients(out, message->to);

    if (is_anacron(job))
        put_header(out, "Subject", "Anacron job '%s' on %s", job->label, host);
    else
        put_header(out, "Subject", "Cron <%s@%.*s> %s", job->user, (int)strcspn(host, "."), host, job->command);
}

void message_headers(const Message *message, const char *host, const char *charset, Buffer *out) {
    const char *type = env_get(message->environment, "CONTENT_TYPE");

    put_parties_and_subject(message, host, out);
    put_header(out, "MIME-Version", "1.0");
    put_header(out, "Content-Type", "%s%s", type ?: "text/plain; charset=", type ? "" : charset);
    put_header(out, "Content-Transfer-Encoding", "%s",
               message->body.quoted ? "quoted-printable" : chosen_encoding(message) ?: "8bit");

    if (!is_anacron(message->job)) {
        if (is_cronie(message->job))
            buffer_puts(out, "Auto-Submitted: auto-generated\nPrecedence: bulk\n");
        STRV_FOREACH(variable, message->listed)
            if (!variable_is_secret(*variable))
                put_header(out, "X-Cron-Env", "<%s>", *variable);
    }
    buffer_putc(out, '\n');
}
