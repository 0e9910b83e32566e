/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/alloc.h"
#include "base/printable.h"
#include "base/text.h"
#include "cli/json.h"
#include "cli/migrate/compare.h"
#include "cli/terminal.h"

#define LINE_SHOWN_MAX 200

static const struct {
    const char *id, *label, *colour;
} fates[N_FATES] = {
    [FATE_SAME] = {"same", "the same", ANSI_GREEN},
    [FATE_DIFFERS] = {"differs", "differs", ANSI_BOLD},
    [FATE_STARTS] = {"starts", "never ran, starts paused", ANSI_YELLOW},
    [FATE_STOPS] = {"stops", "will not run", ANSI_RED},
};

static void print_findings(const Findings *findings) {
    FOREACH_ARRAY(finding, findings->items, findings->n) {
        _cleanup_free_ char *text = text_printable(finding->text);

        printf("  - %s\n", text);
    }
    (void)putchar('\n');
}

static void print_entry(const Entry *entry) {
    _cleanup_free_ char *path = text_printable(entry->path);
    char line[LINE_SHOWN_MAX];

    printf("%s:%u: %s%s%s", path, entry->line, ansi(fates[entry->fate].colour), fates[entry->fate].label,
           ansi(ANSI_NORMAL));
    if (entry->job)
        printf(" (%s)", entry->job->name);
    (void)putchar('\n');
    if (entry->text)
        printf("    %s\n", text_printable_into(skip_blanks(entry->text), line, sizeof line));
    print_findings(&entry->findings);
}

void comparison_print(const Comparison *comparison, bool all) {
    const Predecessor *old = &comparison->predecessor;
    const size_t *counts = comparison->counts;

    FOREACH_ARRAY(entry, comparison->entries, comparison->n_entries)
        if (all || entry->fate != FATE_SAME)
            print_entry(entry);
    if (comparison->settings.n > 0) {
        printf("%sFor the whole host:%s\n", ansi(ANSI_BOLD), ansi(ANSI_NORMAL));
        print_findings(&comparison->settings);
    }

    printf("From %s%s to crontimer: %zu the same, %zu different, %zu paused, %zu no longer run.\n", old->cron->name,
           old->anacron && !old->keeps_anacron ? " and anacron" : "", counts[FATE_SAME], counts[FATE_DIFFERS],
           counts[FATE_STARTS], counts[FATE_STOPS]);
    if (old->keeps_anacron)
        printf("anacron stays, and goes on running %s.\n", ANACRONTAB);
    if (counts[FATE_STARTS] > 0)
        (void)puts("After the switch, \"crontimer resume JOB\" lets a paused job run.");
}

static json_t *json_findings(const Findings *findings) {
    json_t *array = json_array();

    FOREACH_ARRAY(finding, findings->items, findings->n)
        json_add(array, json_pack("{s:s, s:o}", "id", finding->id, "text", json_text(finding->text)));
    return array;
}

void comparison_print_json(const Comparison *comparison) {
    json_t *jobs = json_array();

    FOREACH_ARRAY(entry, comparison->entries, comparison->n_entries) {
        json_t *object = entry->job ? json_job(entry->job) : json_object();

        json_set(object, "job", json_text(entry->job ? entry->job->name : NULL));
        json_set(object, "file", json_text(entry->path));
        json_set(object, "line", json_integer(entry->line));
        json_set(object, "text", json_text(entry->text));
        json_set(object, "change", json_text(fates[entry->fate].id));
        json_set(object, "differences", json_findings(&entry->findings));
        json_add(jobs, object);
    }
    json_print(json_pack("{s:s, s:b, s:o, s:o}", "cron", comparison->predecessor.cron->name, "anacron",
                         comparison->predecessor.anacron, "jobs", jobs, "host", json_findings(&comparison->settings)));
}
