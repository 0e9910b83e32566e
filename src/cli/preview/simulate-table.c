/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/preview/simulation.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "crontab/clock-changes.h"
#include "schedule/words.h"

/* Of a run of rows that are all alike, so many are shown before the rest is folded. The last is shown too. */
#define ALIKE_SHOWN 4

typedef struct Sheet {
    const Simulation *simulation;
    const Job *job;
    ForeignJob foreign_jobs[SCHEDULERS_MAX];
    Table *table;
    Row last;
    size_t n_rows, n_alike;
    size_t tally[SCHEDULERS_MAX][MARK_UNDOCUMENTED + 1];
} Sheet;

static void add_row(Sheet *sheet, const Row *row) {
    static const struct {
        const char *text, *colour;
    } cells[] = {
        [MARK_NONE] = {"-", ANSI_DIM},       [MARK_SAME] = {"start", NULL},
        [MARK_LOST] = {"lost", ANSI_RED},    [MARK_DOUBLED] = {"doubled", ANSI_RED},
        [MARK_EXTRA] = {"extra", ANSI_RED},  [MARK_LATER] = {"later", ANSI_YELLOW},
        [MARK_LATE] = {"late", ANSI_YELLOW}, [MARK_UNDOCUMENTED] = {"undocumented", ANSI_YELLOW},
    };

    table_add(sheet->table, zone_format(sheet->job->zone, row->at).text, NULL);
    table_add(sheet->table, row->ours ? "start" : "-", row->ours ? NULL : ANSI_DIM);
    for (size_t i = 0; i < sheet->simulation->n_schedulers; i++) {
        _cleanup_free_ char *several = row->counts[i] > 2 ? xasprintf("%u starts", row->counts[i]) : NULL;
        const char *text = sheet->foreign_jobs[i].reading == READING_UNKNOWN ? "unknown" : cells[row->marks[i]].text;

        table_add(sheet->table, several ?: text, cells[row->marks[i]].colour);
    }
}

static void add_remark(Sheet *sheet, const char *text) {
    table_add(sheet->table, text, ANSI_DIM);
    for (size_t i = 0; i <= sheet->simulation->n_schedulers; i++)
        table_add(sheet->table, "", NULL);
}

static void end_alike(Sheet *sheet) {
    if (sheet->n_alike > ALIKE_SHOWN + 1) {
        _cleanup_free_ char *text = xasprintf("... %zu more alike", sheet->n_alike - ALIKE_SHOWN - 1);

        add_remark(sheet, text);
    }
    if (sheet->n_alike > ALIKE_SHOWN)
        add_row(sheet, &sheet->last);
    sheet->n_alike = 0;
}

static void take_row(Sheet *sheet, const Row *row) {
    const Zone *zone = sheet->job->zone;

    if (sheet->simulation->unfolded || row->ours != sheet->last.ours ||
        memcmp(row->marks, sheet->last.marks, sizeof row->marks) != 0 ||
        zone_offset(zone, row->at) != zone_offset(zone, sheet->last.at))
        end_alike(sheet);
    if (++sheet->n_alike <= ALIKE_SHOWN)
        add_row(sheet, row);

    sheet->last = *row;
    sheet->n_rows++;
    for (size_t i = 0; i < sheet->simulation->n_schedulers; i++)
        sheet->tally[i][row->marks[i]] += row->counts[i] > 1 ? row->counts[i] - 1 : 1;
}

static void print_heading(const Simulation *simulation, const Job *job) {
    _cleanup_free_ char *schedule = job_schedule_words(job), *words = schedule_in_words(&job->schedule);
    _cleanup_free_ char *place = simulation->of_file ? xasprintf("%s:%u: ", job->source.path, job->line) : xstrdup("");
    _cleanup_free_ char *raw = xasprintf("%s%s%s%.60s", place, schedule, *job->command ? " " : "", job->command);
    _cleanup_free_ char *line = text_printable(raw);

    printf("%s%s%s\n%s, in %s\n", ansi(ANSI_BOLD), line, ansi(ANSI_NORMAL), words, zone_name(job->zone));
    if (simulation->until == 0 && changes_ahead(job->zone, simulation->host->now).n == 0)
        printf("No clock change is ahead in this zone.\n");
}

static void print_verdict(const ForeignJob *foreign, const size_t *tally) {
    static const Mark counted[] = {MARK_LOST, MARK_DOUBLED, MARK_EXTRA, MARK_LATE, MARK_UNDOCUMENTED};
    bool differs = false;

    printf("%s (%s):", foreign->scheduler->name, foreign->scheduler->title);
    if (foreign->reading != READING_UNKNOWN) {
        FOREACH_ARRAY(mark, counted, ELEMENTSOF(counted))
            if (tally[*mark] > 0) {
                printf("%s %zu %s", differs ? "," : "", tally[*mark], mark_to_string(*mark));
                differs = true;
            }
        printf(differs ? "." : " no difference in this span.");
    }
    if (foreign->remark)
        printf(" It %s.", foreign->remark);
    (void)putchar('\n');
}

static int print_job(const Simulation *simulation, const Column *columns, const Job *job) {
    _cleanup_(table_freep) Table *table = table_new(columns);
    Sheet sheet = {.simulation = simulation, .job = job, .table = table};
    size_t n_schedulers = simulation->n_schedulers;
    Spans spans = simulation_prepare(simulation, job, sheet.foreign_jobs);

    FOREACH_ARRAY(span, spans.items, spans.n) {
        Timeline timeline = timeline_begin(sheet.foreign_jobs, n_schedulers, *span);

        if (span != spans.items)
            add_remark(&sheet, "...");
        for (Row row; sheet.n_rows < simulation->count && timeline_next(&timeline, &row);) {
            if (sheet.n_rows == SIMULATED_STARTS_MAX)
                return simulation_too_long();
            take_row(&sheet, &row);
        }
        end_alike(&sheet);
    }

    print_heading(simulation, job);
    (void)putchar('\n');
    table_print(table);
    if (sheet.n_rows > 0)
        (void)putchar('\n');
    for (size_t i = 0; i < n_schedulers; i++)
        print_verdict(&sheet.foreign_jobs[i], sheet.tally[i]);
    return EXIT_SUCCESS;
}

int simulation_print_tables(const Simulation *simulation) {
    Column columns[SCHEDULERS_MAX + 3] = {{.title = "TIME"}, {.title = "crontimer"}};
    const Host *host = simulation->host;
    int status = EXIT_SUCCESS;

    for (size_t i = 0; i < simulation->n_schedulers; i++)
        columns[i + 2].title = simulation->schedulers[i]->name;

    if (host->n_jobs == 0)
        log_info("There are no jobs.");
    for (size_t i = 0; i < host->n_jobs && status == EXIT_SUCCESS; i++) {
        if (i > 0)
            (void)putchar('\n');
        status = print_job(simulation, columns, host->jobs[i]);
    }
    return status;
}
