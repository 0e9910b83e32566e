/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>

#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"
#include "crontab/options.h"
#include "crontab/targets.h"

#define LOCK_NAME_MAX 64
#define LOCK_ROOM_MAX 1000
#define RETRIES_MAX 100
#define DELAY_MINUTES_MAX 1440

static const char *const overlap_names[] = {
    [OVERLAP_ALLOW] = "allow",
    [OVERLAP_WAIT] = "wait",
    [OVERLAP_SKIP] = "skip",
    [OVERLAP_REPLACE] = "replace",
};

const char *overlap_to_string(Overlap overlap) {
    return overlap_names[overlap];
}

bool options_count_as_success(const JobOptions *options, int exit_code) {
    return exit_code == 0 || (options->success[exit_code / 64] & BIT(exit_code % 64));
}

static int parse_count(const char *value, unsigned max, unsigned *ret) {
    uint64_t number = 0;
    int r = *value ? parse_unsigned(value, max, &number) : 0;

    *ret = (unsigned)number;
    return r;
}

static int parse_span(const char *value, time_t *ret) {
    *ret = 0;
    return *value ? parse_duration(value, ret) : 0;
}

static int parse_switch(const char *value, bool *ret) {
    int r = *value ? parse_boolean(value) : 0;

    *ret = r > 0;
    return r;
}

static int parse_zone(const char *value, JobOptions *options) {
    options->zone = NULL;
    options->zone_unknown = *value && zone_get(value, &options->zone) < 0;
    return options->zone_unknown ? -ENOENT : 0;
}

static int parse_overlap(const char *value, JobOptions *options) {
    options->overlap = OVERLAP_ALLOW;
    for (size_t i = 0; i < ELEMENTSOF(overlap_names); i++)
        if (strcasecmp(value, overlap_names[i]) == 0) {
            options->overlap = (Overlap)i;
            return 0;
        }
    return *value ? -EINVAL : 0;
}

static int parse_success(const char *value, JobOptions *options) {
    _cleanup_free_ char *copy = xstrdup(value);
    uint64_t codes[ELEMENTSOF(options->success)] = {}, code;
    char *state = NULL;

    memset(options->success, 0, sizeof options->success);
    for (const char *word = strtok_r(copy, BLANKS ",", &state); word; word = strtok_r(NULL, BLANKS ",", &state)) {
        if (parse_unsigned(word, 255, &code) < 0)
            return -EINVAL;
        codes[code / 64] |= BIT(code % 64);
    }
    memcpy(options->success, codes, sizeof codes);
    return 0;
}

static int parse_deadline(const char *value, JobOptions *options) {
    return parse_span(value, &options->deadline);
}

static int parse_timeout(const char *value, JobOptions *options) {
    return parse_span(value, &options->timeout);
}

static int parse_grace(const char *value, JobOptions *options) {
    return parse_span(value, &options->grace);
}

static int parse_retries(const char *value, JobOptions *options) {
    return parse_count(value, RETRIES_MAX, &options->retries);
}

static int parse_retry_delay(const char *value, JobOptions *options) {
    return parse_span(value, &options->retry_delay);
}

/* Only the form is checked. What libpq makes of the rest shows when a slot is claimed. */
static int parse_fleet(const char *value, JobOptions *options) {
    size_t keyword = strspn(value, LOWERCASE "_");
    bool fits = startswith(value, "postgresql://") || startswith(value, "postgres://") ||
                (keyword > 0 && *skip_blanks(value + keyword) == '=');

    options->fleet = *value;
    options->fleet_bad = *value && (!fits || strstr(value, " #") || strstr(value, "\t#"));
    return options->fleet_bad ? -EINVAL : 0;
}

static int parse_ping(const char *value, JobOptions *options) {
    (void)options; /* the URL is a secret, and stays among the variables */
    return !*value || startswith(value, "https://") || startswith(value, "http://") ? 0 : -EINVAL;
}

static int parse_targets(const char *value, JobOptions *options) {
    _cleanup_(strv_freep) char **targets = NULL; /* they are secrets, and stay among the variables */
    int r = targets_split(value, &targets);

    options->has_targets = targets;
    return r;
}

static int parse_targets_get_output(const char *value, JobOptions *options) {
    (void)options;
    return parse_switch(value, &(bool){false});
}

bool except_value_fits(const char *value) {
    return *value == '/' || startswith(value, "~/");
}

static int parse_except(const char *value, JobOptions *options) {
    options->has_except = except_value_fits(value);
    return options->has_except || !*value ? 0 : -EINVAL;
}

static int parse_persistent(const char *value, JobOptions *options) {
    options->persistent_nicknames = strcasecmp(value, "auto") == 0;
    options->persistent_all = strcasecmp(value, "all") == 0;
    return parse_switch(options->persistent_nicknames ? ""
                        : options->persistent_all     ? "yes"
                                                      : value,
                        &options->persistent);
}

static int parse_lock(const char *value, JobOptions *options) {
    size_t length = strspn(value, ALPHANUMERICAL "_.-");
    uint64_t room = 1;

    options->lock = NULL;
    options->lock_length = options->lock_room = 0;
    if (!*value)
        return 0;
    /* A crontab's own CRON_LOCK is a path or a switch. */
    if (!strchr(LETTERS, *value) || length > LOCK_NAME_MAX || parse_boolean(value) >= 0 ||
        (value[length] && (value[length] != ':' || parse_unsigned(value + length + 1, LOCK_ROOM_MAX, &room) < 0)) ||
        room == 0)
        return -EINVAL;

    options->lock = value;
    options->lock_length = (unsigned)length;
    options->lock_room = (unsigned)room;
    return 0;
}

static int parse_batch(const char *value, JobOptions *options) {
    return parse_switch(value, &options->batch);
}

static int parse_random_delay(const char *value, JobOptions *options) {
    return parse_count(value, DELAY_MINUTES_MAX, &options->random_delay);
}

static int parse_boot_delay(const char *value, JobOptions *options) {
    return parse_count(value, DELAY_MINUTES_MAX, &options->boot_delay);
}

static int parse_hours_range(const char *value, JobOptions *options) {
    _cleanup_free_ char *copy = xstrdup(value);
    char *dash = strchr(copy, '-');
    uint64_t first, end;

    options->first_hour = options->end_hour = 0;
    if (!dash)
        return *value ? -EINVAL : 0;

    *dash = '\0';
    if (parse_unsigned(copy, 23, &first) < 0 || parse_unsigned(dash + 1, 24, &end) < 0 || end <= first)
        return -EINVAL;
    options->first_hour = (unsigned)first;
    options->end_hour = (unsigned)end;
    return 0;
}

static int parse_preferred_hour(const char *value, JobOptions *options) {
    int r = parse_count(value, 23, &options->preferred_hour);

    options->has_preferred_hour = *value && r >= 0;
    return r;
}

static int parse_no_mail(const char *value, JobOptions *options) {
    options->no_mail = *value;
    return 0;
}

static int parse_mail_success(const char *value, JobOptions *options) {
    if (streq(value, "always") || parse_boolean(value) > 0)
        options->mail = MAIL_ALWAYS;
    else if (streq(value, "never") || parse_boolean(value) == 0)
        options->mail = MAIL_FAILURES;
    else if (word_in(value, "nonempty non-empty"))
        options->mail = MAIL_NONEMPTY;
    else {
        options->mail = MAIL_AS_CRON;
        return !*value || streq(value, "inherit") ? 0 : -EINVAL;
    }
    return 0;
}

static int parse_mail_format(const char *value, JobOptions *options) {
    options->mail_metadata = streq(value, "normal");
    return !*value || word_in(value, "normal nometadata no-metadata inherit") ? 0 : -EINVAL;
}

#define SPAN_FIX "Write a span such as 300, 90s, 15m or 1h30m; a bare number counts seconds."
#define FLEET_FIX "Give a PostgreSQL connection string, such as postgresql://cron@db.example.org/ops or service=ops."
#define MINUTES_FIX "Give whole minutes from 0 to 1440."

static const Option all_options[] = {
    {"CRON_TZ", parse_zone, .fix = "Use a name from \"timedatectl list-timezones\", such as Europe/Berlin."},
    {"CRON_OVERLAP", parse_overlap, .fix = "Use allow, wait, skip or replace."},
    {"CRON_SUCCESS", parse_success, .fix = "List exit codes up to 255, as in 1,24."},
    {"CRON_DEADLINE", parse_deadline, .fix = SPAN_FIX},
    {"CRON_TIMEOUT", parse_timeout, .fix = SPAN_FIX},
    {"CRON_RETRIES", parse_retries, .fix = "Give a number from 0 to 100."},
    {"CRON_RETRY_DELAY", parse_retry_delay, .fix = SPAN_FIX},
    {"CRON_PING", parse_ping, .fix = "Give a URL that starts with https:// or http://."},
    {"CRON_NOTIFY", parse_targets, .fix = TARGETS_FIX, .common_word = true},
    {"CRON_NOTIFY_OUTPUT", parse_targets_get_output, .fix = "Use yes or no.", .common_word = true},
    {"CRON_EXCEPT", parse_except, .fix = "Give a path that starts with / or ~/.", .common_word = true},
    {"CRON_LOCK", parse_lock, .fix = "Give a name such as backup, or a name and a number of runs such as imports:4.",
     .common_word = true},
    {"CRON_FLEET", parse_fleet, .fix = FLEET_FIX},
    {"CRON_GRACE", parse_grace, .fix = SPAN_FIX},
    {"CRON_MAIL_SUCCESS", parse_mail_success, .fix = "Use never, always, nonempty or inherit."},
    {"CRON_MAIL_FORMAT", parse_mail_format, .fix = "Use normal, nometadata or inherit."},
    {"RANDOM_DELAY", parse_random_delay, .fix = MINUTES_FIX, .common_word = true},
    {"PERSISTENT", parse_persistent, .fix = "Use yes, all or no.", .common_word = true},
    {"BATCH", parse_batch, .fix = "Use yes or no.", .common_word = true},
    {"DELAY", parse_boot_delay, .fix = MINUTES_FIX, .common_word = true},
    {"START_HOURS_RANGE", parse_hours_range, .fix = "Give the first hour and the end, as in 3-22."},
    {"PREFERRED_HOUR", parse_preferred_hour, .fix = "Give an hour from 0 to 23.", .common_word = true},
    {"NO_MAIL_OUTPUT", parse_no_mail, .fix = "", .common_word = true},
};

const Option *option_find(const char *assignment) {
    FOREACH_ARRAY(option, all_options, ELEMENTSOF(all_options)) {
        const char *rest = startswith(assignment, option->name);

        if (rest && *rest == '=')
            return option;
    }
    return NULL;
}

const Option *option_at(size_t index) {
    return index < ELEMENTSOF(all_options) ? &all_options[index] : NULL;
}

int option_apply(const Option *option, const char *assignment, JobOptions *options) {
    return option->parse(assignment + strlen(option->name) + 1, options);
}
