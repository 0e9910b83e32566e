/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/printable.h"
#include "base/text.h"
#include "ipc/claim.h"

#define TRIES_MAX 1000

static const char *const step_names[] = {
    [CLAIM_WAIT] = "wait",
    [CLAIM_SKIP] = "skip",
    [CLAIM_WON] = "won",
    [CLAIM_END] = "end",
};

void claim_news_format(const ClaimNews *news, Buffer *out) {
    _cleanup_free_ char *trouble = claim_trouble_format(&news->trouble);

    buffer_puts(out, step_names[news->step]);
    switch (news->step) {
    case CLAIM_WAIT:
        buffer_printf(out, " %s\n", news->detail);
        break;
    case CLAIM_SKIP:
        buffer_printf(out, " %s %s\n", skip_to_string(news->reason), news->detail);
        break;
    case CLAIM_WON:
        buffer_printf(out, " %" PRIu64 " %" PRIi64 " %u %" PRIi64 " %s\n", news->fence, (int64_t)news->last_success,
                      news->earlier_tries, news->until, trouble);
        break;
    case CLAIM_END:
        buffer_printf(out, " %" PRIi64 " %s\n", news->until, result_to_string(news->result));
        break;
    }
}

static const char *take_word(char **line) {
    return strsep(line, " ") ?: "";
}

/* Negative if there is none. */
static int64_t take_number(char **line, int64_t max) {
    uint64_t number;

    return parse_unsigned(take_word(line), (uint64_t)max, &number) < 0 ? -1 : (int64_t)number;
}

int claim_news_parse(char *line, ClaimNews *ret) {
    int step = name_lookup(step_names, ELEMENTSOF(step_names), take_word(&line));
    int reason = step == CLAIM_SKIP ? skip_from_string(take_word(&line)) : SKIP_NONE;
    int64_t fence = step == CLAIM_WON ? take_number(&line, INT64_MAX) : 0;
    int64_t last_success = step == CLAIM_WON ? take_number(&line, INSTANT_MAX) : 0;
    int64_t earlier_tries = step == CLAIM_WON ? take_number(&line, TRIES_MAX) : 0;
    usec_t until = step == CLAIM_WON || step == CLAIM_END ? take_number(&line, NEVER) : NEVER;
    int result = step == CLAIM_END ? result_from_string(take_word(&line)) : RESULT_INTERRUPTED;

    if (step < 0 || (step == CLAIM_SKIP && reason <= SKIP_NONE) || fence < 0 || last_success < 0 || earlier_tries < 0 ||
        until < 0 || (result != RESULT_INTERRUPTED && result != RESULT_REPLACED))
        return -EBADMSG;

    *ret = (ClaimNews){
        .step = (ClaimStep)step,
        .reason = (Skip)reason,
        .fence = (uint64_t)fence,
        .last_success = last_success,
        .earlier_tries = (unsigned)earlier_tries,
        .until = until,
        .result = (Result)result,
        .trouble = step == CLAIM_WON ? claim_trouble_parse(take_word(&line)) : (Trouble){},
    };
    (void)text_printable_into(line ?: "", ret->detail, sizeof ret->detail);
    return 0;
}

char *claim_trouble_format(const Trouble *trouble) {
    return xasprintf("%" PRIi64 ",%" PRIi64 ",%" PRIi64 ",%u,%u", (int64_t)trouble->since, (int64_t)trouble->latest,
                     (int64_t)trouble->told, trouble->count, trouble->relapses);
}

Trouble claim_trouble_parse(const char *word) {
    _cleanup_free_ char *copy = xstrdup(word);
    char *rest = copy;
    uint64_t n[5];

    for (size_t i = 0; i < ELEMENTSOF(n); i++)
        if (parse_unsigned(strsep(&rest, ",") ?: "", i < 3 ? INSTANT_MAX : INT32_MAX, &n[i]) < 0)
            return (Trouble){};
    return (Trouble){(time_t)n[0], (time_t)n[1], (time_t)n[2], (unsigned)n[3], (unsigned)n[4]};
}

void claim_end_write(int fd, const ClaimEnd *end) {
    _cleanup_free_ char *trouble = claim_trouble_format(&end->trouble);

    (void)dprintf(fd, "%s %s\n", skip_to_string(end->skip), trouble);
    run_end_write(fd, &end->run);
}

int claim_end_read(int fd, ClaimEnd *ret) {
    char line[CLAIM_LINE_MAX] = "", *rest = line;
    size_t n = 0;

    /* By the byte, so as to leave the event unread. */
    while (n < sizeof line - 1 && read(fd, line + n, 1) == 1 && line[n] != '\n')
        n++;
    if (line[n] != '\n')
        return -EPIPE;
    line[n] = '\0';

    int skip = skip_from_string(take_word(&rest));
    *ret = (ClaimEnd){.skip = (Skip)MAX(skip, 0), .trouble = claim_trouble_parse(take_word(&rest))};
    run_end_read(fd, &ret->run);
    return 0;
}
