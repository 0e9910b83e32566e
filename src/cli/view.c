/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>

#include "base/alloc.h"
#include "base/printable.h"
#include "base/text.h"
#include "cli/terminal.h"
#include "cli/view.h"

#define NEAR (5 * SEC_PER_DAY)

bool view_is_narrower(int columns) {
    return terminal_columns() > 0 && (int)terminal_columns() < columns;
}

TimeText view_short_time(const Zone *zone, time_t t) {
    TimeText full = zone_format(zone, t), out;
    const char *minutes = strchr(full.text, ':'), *clock = minutes - strlen("00"), *date = full.text + strlen("Tue ");
    const char *day = llabs(t - time_now()) < NEAR ? full.text : date;

    (void)snprintf(out.text, sizeof out.text, "%.*s%.5s%s", (int)((day == date ? clock : date) - day), day, clock,
                   strchr(minutes, ' '));
    return out;
}

TimeText view_duration(usec_t duration) {
    TimeText out = duration < 0 ? (TimeText){"-"} : format_duration(duration);
    char *space = strchr(out.text, ' ');

    if (space)
        space[1 + strcspn(space + 1, " ")] = '\0';
    return out;
}

TimeText view_result(const json_t *run) {
    const char *result = get_text(run, "result");
    TimeText out;

    if (streq(result, "failure"))
        (void)snprintf(out.text, sizeof out.text, "exit %" PRIi64, get_number(run, "exit_status"));
    else if (streq(result, "signal"))
        (void)snprintf(out.text, sizeof out.text, "signal %" PRIi64, get_number(run, "signal"));
    else if (streq(result, "skipped"))
        (void)snprintf(out.text, sizeof out.text, "skipped: %s", get_text(run, "reason"));
    else
        (void)snprintf(out.text, sizeof out.text, "%s", streq(result, "success") ? "ok" : result);
    return out;
}

const char *view_colour(const json_t *run) {
    const char *result = get_text(run, "result");

    if (json_is_true(json_object_get(run, "failed")))
        return ANSI_RED;
    return streq(result, "success") ? ANSI_GREEN : word_in(result, "running waiting") ? ANSI_BOLD : ANSI_YELLOW;
}

char *view_place(const json_t *object) {
    int64_t line = get_number(object, "line");

    return line > 0 ? xasprintf("%s:%" PRIi64, get_text(object, "file"), line) : xstrdup(get_text(object, "file"));
}

/* The bytes of as many whole words as fit, or else characters. No character is wider than its bytes. */
static size_t line_length(const char *text, size_t room) {
    if (strnlen(text, room + 1) <= room)
        return strlen(text);

    const char *space = memrchr(text, ' ', room + 1);
    if (space && space > text)
        return (size_t)(space - text);
    return room - utf8_unfinished(text, room) ?: room;
}

void view_command(const json_t *job, int indent) {
    const char *command = get_text(job, "command");
    char line[256];

    if (*command && (int)terminal_columns() >= indent + COMMAND_WIDTH_MIN)
        printf("%*s$ %s\n", indent, "",
               text_printable_into(command, line, MIN(terminal_columns() - (unsigned)indent - 1, sizeof line)));
}

void view_paragraph(const char *label, int indent, const char *colour, const char *text) {
    _cleanup_free_ char *printable = text_printable(text);
    size_t room = (int)terminal_columns() > indent ? terminal_columns() - (unsigned)indent : strlen(printable);

    for (const char *rest = printable; *rest; label = "") {
        size_t n = line_length(rest, room);

        printf("%-*s%s%.*s%s\n", indent, label, ansi(colour ?: ""), (int)n, rest, ansi(colour ? ANSI_NORMAL : ""));
        rest = skip_blanks(rest + n);
    }
}
