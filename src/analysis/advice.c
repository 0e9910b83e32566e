/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "analysis/advice.h"
#include "base/alloc.h"
#include "base/text.h"

static const char *const hint_ids[N_HINTS] = {
    [HINT_SKIPPED_TIME] = "skipped-time",
    [HINT_REPEATED_TIME] = "repeated-time",
    [HINT_EITHER_DAY] = "either-day",
    [HINT_UNEVEN_STEP] = "uneven-step",
    [HINT_IGNORED_TEXT] = "ignored-text",
    [HINT_BACKWARD_RANGE] = "backward-range",
    [HINT_EVERY_MINUTE] = "every-minute",
    [HINT_SHORT_MONTH] = "short-month",
    [HINT_BARE_PERCENT] = "bare-percent",
    [HINT_BASH_SYNTAX] = "bash-syntax",
    [HINT_PASTED_TEXT] = "pasted-text",
    [HINT_TZ_VARIABLE] = "tz-variable",
    [HINT_UNEXPANDED_VARIABLE] = "unexpanded-variable",
    [HINT_PLAIN_VARIABLE] = "plain-variable",
    [HINT_COMMAND_NOT_FOUND] = "command-not-found",
    [HINT_MISSING_USER] = "missing-user",
    [HINT_STRAY_USER] = "stray-user",
    [HINT_NO_COMMAND] = "no-command",
    [HINT_IGNORED_FILE] = "ignored-file",
    [HINT_NATIVE_TIMER] = "native-timer",
    [HINT_BSD_FLAG] = "bsd-flag",
    [HINT_MISSPELT_OPTION] = "misspelt-option",
    [HINT_NO_MAILER] = "no-mailer",
    [HINT_USER_BUS] = "user-bus",
    [HINT_STRAY_DROP_IN] = "stray-drop-in",
    [HINT_DOUBTFUL_SETTING] = "doubtful-setting",
    [HINT_UNKNOWN_HINT] = "unknown-hint",
};

const char *hint_to_string(Hint hint) {
    return hint_ids[hint];
}

int hint_from_string(const char *id) {
    return name_lookup(hint_ids, N_HINTS, id);
}

void advice_done(Advice *advice) {
    FOREACH_ARRAY(item, advice->items, advice->n) {
        free((char *)item->cause);
        free((char *)item->fix);
    }
    free(advice->items);
    *advice = (Advice){};
}

void advice_add(Advice *advice, Diagnostic diagnostic) {
    diagnostic.cause = xstrdup(diagnostic.cause);
    diagnostic.fix = xstrdup(diagnostic.fix);
    ARRAY_APPEND(advice->items, advice->n, diagnostic);
}

Diagnostic place_in_job(const Job *job, Field field, size_t offset, size_t length) {
    return (Diagnostic){
        .path = job->source.path,
        .line = job->line,
        .text = job->text,
        .offset = offset,
        .length = length,
        .field = field,
    };
}

Diagnostic place_of_field(const Job *job, Field field) {
    const char *word = job->text + job->schedule_offset;

    for (Field i = 0; i < field && *job->schedule_text != '@'; i++)
        word = skip_separators(skip_word(word));
    return place_in_job(job, field, (size_t)(word - job->text), (size_t)(skip_word(word) - word));
}

/* The place in the line as written of the command's byte at `offset`. */
static size_t written_offset(const Job *job, size_t offset) {
    size_t at = job->command_offset;

    for (size_t i = 0; i < offset && job->command[i] && job->text[at]; i++, at++) {
        const char *written = job->text + at;

        if (*written == '\\' && job->source.format != FORMAT_ANACRON &&
            (job->command[i] == '%' || (written[1] == '\\' && job->source.dialect == DIALECT_DEBIAN)))
            at++;
    }
    return at;
}

Diagnostic place_in_command(const Job *job, size_t offset, size_t length) {
    size_t first = written_offset(job, offset);

    return place_in_job(job, FIELD_COMMAND, first, written_offset(job, offset + length) - first);
}

void advice_hint(Advice *advice, Hint hint, Diagnostic place, const char *fix, const char *format, ...) {
    va_list arguments;

    va_start(arguments, format);
    _cleanup_free_ char *cause = xvasprintf(format, arguments);
    va_end(arguments);

    place.severity = SEVERITY_HINT;
    place.id = hint_to_string(hint);
    place.cause = cause;
    place.fix = fix;
    advice_add(advice, place);
}

static int compare_places(const void *a, const void *b) {
    const Diagnostic *x = a, *y = b;

    if (x->line != y->line)
        return x->line < y->line ? -1 : 1;
    if (x->offset != y->offset)
        return x->offset < y->offset ? -1 : 1;
    return strcmp(x->cause, y->cause);
}

void advice_sort(Advice *advice) {
    if (advice->n > 0)
        qsort(advice->items, advice->n, sizeof(Diagnostic), compare_places);
}
