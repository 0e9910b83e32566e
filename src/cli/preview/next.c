/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/alloc.h"
#include "base/log.h"
#include "cli/commands.h"
#include "cli/json.h"
#include "cli/preview/subject.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "crontab/except.h"

#define DEFAULT_COUNT 5
#define COUNT_MAX 100000

static Subject subject;
static const char *arg_count;
static bool arg_each;

typedef struct Start {
    time_t at;
    const Job *job;
    const Except *except; /* the job's */
} Start;

static bool is_before(const Start *a, const Start *b) {
    return a->at < b->at || (a->at == b->at && a->job < b->job);
}

static void sift_down(Start *heap, size_t n, size_t i) {
    for (size_t child; (child = 2 * i + 1) < n; i = child) {
        if (child + 1 < n && is_before(&heap[child + 1], &heap[child]))
            child++;
        if (!is_before(&heap[child], &heap[i]))
            return;

        Start parent = heap[i];
        heap[i] = heap[child];
        heap[child] = parent;
    }
}

/* Appends the first `count` starts of the jobs together, in order. */
static void merge_starts(Excepts *excepts, Job *const *jobs, size_t n_jobs, time_t from, size_t count, Start **starts,
                         size_t *n_starts) {
    _cleanup_free_ Start *heap = xcalloc(n_jobs, sizeof(Start));
    size_t n = 0;

    FOREACH_ARRAY(job, jobs, n_jobs) {
        heap[n] = (Start){.job = *job, .except = excepts_get(excepts, *job)};
        n += except_next(heap[n].except, *job, from, &heap[n].at) >= 0;
    }
    for (size_t i = n / 2; i-- > 0;)
        sift_down(heap, n, i);

    for (; n > 0 && count > 0 && heap[0].at < INSTANT_MAX; count--) {
        ARRAY_APPEND(*starts, *n_starts, heap[0]);
        if (except_next(heap[0].except, heap[0].job, heap[0].at, &heap[0].at) < 0)
            heap[0].at = INSTANT_MAX;
        sift_down(heap, n, 0);
    }
}

static void print_json(const Start *starts, size_t n) {
    Stream stream = {};

    FOREACH_ARRAY(start, starts, n) {
        json_t *object = json_start(start->job->zone, start->at);

        stream_add(&stream, subject.file ? json_with_job(object, start->job) : object);
    }
    stream_end(&stream);
}

static void print_table(const Start *starts, size_t n) {
    static const Column columns[] = {
        {.title = "START"}, {.title = "JOB"}, {"LINE", .right = true}, {"COMMAND", .shrinks = true}, {}};
    _cleanup_(table_freep) Table *table = table_new(columns);

    FOREACH_ARRAY(start, starts, n) {
        _cleanup_free_ char *line = xasprintf("%u", start->job->line);

        table_add(table, zone_format(start->job->zone, start->at).text, NULL);
        table_add(table, start->job->name, NULL);
        table_add(table, line, NULL);
        table_add(table, start->job->command, NULL);
    }
    table_print(table);
}

/* Returns whether any job has a CRON_EXCEPT. */
static bool report_excepts(Excepts *excepts, const Host *host) {
    const Except *last = NULL;

    FOREACH_ARRAY(job, host->jobs, host->n_jobs) {
        const Except *except = excepts_get(excepts, *job);

        if (except != last && except_trouble(except))
            log_warning("The CRON_EXCEPT file %s %s.", except_file(*job), except_trouble(except));
        last = except ?: last;
    }
    return last;
}

static int next_run(int n_operands, char **operands) {
    _cleanup_(host_freep) Host *host = NULL;
    _cleanup_(excepts_done) Excepts excepts = {.root = common.root, .as_caller = true};
    _cleanup_free_ Start *starts = NULL;
    uint64_t count = arg_each ? 1 : DEFAULT_COUNT;
    size_t n = 0;

    int status = arg_count ? input_count("-n", arg_count, COUNT_MAX, &count) : EXIT_SUCCESS;
    if (status == EXIT_SUCCESS)
        status = subject_load(&subject, n_operands, operands, &host);
    if (status != EXIT_SUCCESS)
        return status;
    if (arg_each && count * host->n_jobs > COUNT_MAX)
        return usage_error("That would be more than %i starts. Lower -n.", COUNT_MAX);

    if (arg_each)
        FOREACH_ARRAY(job, host->jobs, host->n_jobs)
            merge_starts(&excepts, job, 1, host->now, count, &starts, &n);
    else
        merge_starts(&excepts, host->jobs, host->n_jobs, host->now, count, &starts, &n);

    pager_open();
    status = input_report_errors(host);
    bool has_excepts = report_excepts(&excepts, host);
    if (common.json)
        print_json(starts, n);
    else if (n == 0 && has_excepts)
        log_info("CRON_EXCEPT leaves no start.");
    else if (n == 0)
        log_info(host->n_jobs > 0 ? "Nothing starts by the clock: @reboot starts once at each boot."
                                  : "There are no jobs.");
    else if (subject.file)
        print_table(starts, n);
    else
        FOREACH_ARRAY(start, starts, n)
            printf("%s  %s\n", zone_format(start->job->zone, start->at).text, format_utc(start->at).text);
    return status;
}

const Command next_command = {
    .name = "next",
    .operands = "(EXPR | --file FILE)",
    .summary = "Show when a schedule or a crontab's jobs start next",
    .flags =
        (const Flag[]){
            SUBJECT_FLAGS(subject),
            {"count", 'n', "N", "Show N starts (5)", .value = &arg_count},
            {"each", 0, NULL, "Show N starts of each job (1)", .set = &arg_each},
            {},
        },
    .max_operands = 1,
    .reads = true,
    .run = next_run,
};
