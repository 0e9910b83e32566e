/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <systemd/sd-journal.h>
#include <systemd/sd-messages.h>

#include "base/alloc.h"
#include "base/text.h"
#include "cli/migrate/cron-log.h"
#include "query/journal-reader.h"
#include "systemd/unit-text.h"

/* Root's records of this boot. NULL where there is no journal. */
static sd_journal *open_journal(void) {
    sd_journal *journal;
    sd_id128_t boot;

    if (sd_id128_get_boot(&boot) < 0 || sd_journal_open(&journal, SD_JOURNAL_LOCAL_ONLY | SD_JOURNAL_SYSTEM) < 0)
        return NULL;
    journal_match(journal, "_BOOT_ID", SD_ID128_TO_STRING(boot));
    journal_match(journal, "_UID", "0");
    return journal;
}

static char *read_field(sd_journal *journal, const char *field) {
    size_t size, skip = strlen(field) + 1;
    const void *data;

    return sd_journal_get_data(journal, field, &data, &size) < 0 ? xstrdup("")
                                                                 : xstrndup((const char *)data + skip, size - skip);
}

/* When it was sent, since a busy journal may file it much later. */
static time_t read_time(sd_journal *journal) {
    _cleanup_free_ char *text = read_field(journal, "_SOURCE_REALTIME_TIMESTAMP");
    uint64_t usec = 0;

    if (parse_unsigned(text, INT64_MAX, &usec) < 0)
        (void)sd_journal_get_realtime_usec(journal, &usec);
    return (time_t)(usec / USEC_PER_SEC);
}

static void match_starts(sd_journal *journal) {
    journal_match(journal, "_PID", "1");
    journal_match(journal, "JOB_RESULT", "done");
    journal_match(journal, "JOB_TYPE", "start");
}

/* Moves to the last start or stop of the units that were matched, and returns its time if it is a stop. */
static time_t find_stop(sd_journal *journal) {
    match_starts(journal);
    journal_match(journal, "JOB_TYPE", "stop");
    if (sd_journal_seek_tail(journal) < 0 || sd_journal_previous(journal) <= 0)
        return 0;

    _cleanup_free_ char *type = read_field(journal, "JOB_TYPE");
    return streq(type, "stop") ? read_time(journal) : 0;
}

time_t cron_log_stop_of(const char *unit) {
    _cleanup_(sd_journal_closep) sd_journal *journal = open_journal();

    if (!journal)
        return 0;
    journal_match(journal, "UNIT", unit);
    return find_stop(journal);
}

time_t cron_log_first_start(const char *unit, time_t since) {
    _cleanup_(sd_journal_closep) sd_journal *journal = open_journal();
    time_t first = 0;

    if (!journal)
        return 0;
    journal_match(journal, "UNIT", unit);
    match_starts(journal);
    for (int r = sd_journal_seek_tail(journal);
         r >= 0 && sd_journal_previous(journal) > 0 && read_time(journal) >= since;)
        first = read_time(journal);
    return first;
}

const Cron *cron_log_last_cron(time_t *ret_stopped) {
    _cleanup_(sd_journal_closep) sd_journal *journal = open_journal();

    if (!journal)
        return NULL;
    journal_match(journal, "UNIT", MAIN_SERVICE);
    for (const Cron *cron = crons; cron->name; cron++)
        journal_match(journal, "UNIT", cron->unit);

    time_t stopped = find_stop(journal);
    if (stopped == 0)
        return NULL;

    _cleanup_free_ char *unit = read_field(journal, "UNIT");
    for (const Cron *cron = crons; cron->name; cron++)
        if (streq(cron->unit, unit)) {
            *ret_stopped = stopped;
            return cron;
        }
    return NULL;
}

static bool tells_of_start(sd_journal *journal, const Cron *cron) {
    if (cron->kind == CRON_SYSTEMD) {
        _cleanup_free_ char *unit = read_field(journal, "UNIT");

        return startswith(unit, "cron-") && endswith(unit, ".service") && !strchr(unit, '@') &&
               !streq(unit, "cron-update.service");
    }

    /* We log in cron's words too. PAM speaks even where the daemon's own logging is off. */
    _cleanup_free_ char *message = read_field(journal, "MESSAGE"), *job = read_field(journal, "CRONTIMER_JOB");
    _cleanup_free_ char *program = read_field(journal, "_COMM");
    return !*job && !startswith(program, "crontimer") &&
           (strstr(message, ") CMD (") || strstr(message, ":session): session opened"));
}

time_t cron_log_last_start(const Cron *cron) {
    static const char *const identifiers[] = {"CRON", "CROND", "cron", "crond"};
    _cleanup_(sd_journal_closep) sd_journal *journal = open_journal();

    if (!journal)
        return 0;
    if (cron->kind == CRON_SYSTEMD) {
        journal_match(journal, "_PID", "1");
        journal_match(journal, "MESSAGE_ID", SD_MESSAGE_UNIT_STARTING_STR);
    } else
        FOREACH_ARRAY(identifier, identifiers, ELEMENTSOF(identifiers))
            journal_match(journal, "SYSLOG_IDENTIFIER", *identifier);

    for (int r = sd_journal_seek_tail(journal); r >= 0 && sd_journal_previous(journal) > 0;)
        if (tells_of_start(journal, cron))
            return read_time(journal);
    return 0;
}

time_t last_instant_served(const Cron *cron, time_t stopped, time_t last_start) {
    time_t second = floor_mod(stopped, SEC_PER_MINUTE), minute = stopped - second;

    /* A cron that has logged no start at all may have its logging off. Then a loss is better than a double. */
    bool served = second >= cron->latest || (last_start != 0 ? last_start >= minute : second >= cron->earliest);
    return served ? stopped : minute - 1;
}
