/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <inttypes.h>
#include <langinfo.h>

#include "base/buffer.h"
#include "base/text.h"
#include "cli/monitor/chart.h"
#include "cli/terminal.h"
#include "cli/view.h"
#include "query/load.h"

#define LEVELS 8
#define STRIP_MAX 60
#define ROWS_MAX 4
#define MARGIN 5
#define LABEL_DISTANCE 12

static const char *bar(int64_t level) {
    static const char *const blocks[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const plain[] = {" ", "_", "_", "o", "o", "o", "O", "O", "#"};

    return (streq(nl_langinfo(CODESET), "UTF-8") ? blocks : plain)[MIN(MAX(level, 0), LEVELS)];
}

static const char *mark_of(const json_t *run, usec_t longest) {
    const char *result = get_text(run, "result");

    if (json_is_true(json_object_get(run, "failed")))
        return "x";
    if (streq(result, "success"))
        return bar(1 + get_number(run, "duration_usec") * (LEVELS - 1) / MAX(longest, 1));
    return word_in(result, "running waiting") ? ">" : streq(result, "skipped") ? "." : "?";
}

void chart_print_strip(const json_t *runs) {
    size_t n = json_array_size(runs), first = n - MIN(n, STRIP_MAX), good = 0, failed = 0, skipped = 0;
    usec_t shortest = INT64_MAX, longest = 0;

    for (size_t i = first; i < n; i++) {
        const json_t *run = json_array_get(runs, i);

        failed += json_is_true(json_object_get(run, "failed"));
        skipped += streq(mark_of(run, INT64_MAX), ".");
        if (streq(get_text(run, "result"), "success")) {
            good++;
            shortest = MIN(shortest, get_number(run, "duration_usec"));
            longest = MAX(longest, get_number(run, "duration_usec"));
        }
    }

    for (size_t i = first; i < n; i++) {
        const json_t *run = json_array_get(runs, i);

        printf("%s%s%s", ansi(view_colour(run)), mark_of(run, longest), ansi(ANSI_NORMAL));
    }
    printf("%s%zu ok", n - first > STRIP_MAX / 3 ? "\n" : "  ", good);
    if (good > 1)
        printf(" in %s to %s", view_duration(shortest).text, view_duration(longest).text);
    if (failed > 0)
        printf(", %zu failed (x)", failed);
    if (skipped > 0)
        printf(", %zu skipped (.)", skipped);
    (void)putchar('\n');
}

static void print_bars(const json_t *steps, size_t width, int64_t peak) {
    int64_t rows = MIN(peak, ROWS_MAX);
    size_t share = LOAD_STEPS / width;

    for (int64_t row = rows - 1; row >= 0; row--) {
        _cleanup_(buffer_done) Buffer line = {};

        if (row == rows - 1)
            buffer_printf(&line, "%*" PRIi64 " |", MARGIN - 1, peak);
        else
            buffer_printf(&line, "%*s|", MARGIN, "");
        for (size_t column = 0; column < width; column++) {
            int64_t most = 0;

            for (size_t i = 0; i < share; i++)
                most = MAX(most, json_integer_value(json_array_get(steps, column * share + i)));
            buffer_puts(&line, bar((most * rows * LEVELS + peak - 1) / peak - row * LEVELS));
        }
        printf("%.*s\n", (int)length_without_trailing_blanks(line.data, line.size), line.data);
    }
}

/* Labels stand at round local times: hours, or days where the picture is too long for those. */
static void print_axis(const Zone *zone, time_t since, time_t length, size_t width) {
    static const int minutes[] = {1, 5, 15, 30, 60, 120, 240, 360, 720};
    time_t least = length * LABEL_DISTANCE / (time_t)width, distance = (least / SEC_PER_DAY + 1) * SEC_PER_DAY;
    char ticks[LOAD_STEPS + 1] = "";
    int printed = 0;
    _cleanup_(buffer_done) Buffer labels = {};

    for (size_t i = ELEMENTSOF(minutes); i-- > 0 && minutes[i] * SEC_PER_MINUTE >= least;)
        distance = minutes[i] * SEC_PER_MINUTE;

    memset(ticks, '-', width);
    for (time_t wall = (floor_div(zone_wall(zone, since), distance) + 1) * distance;; wall += distance) {
        int column = (int)((zone_instant(zone, wall) - since) * (time_t)width / length);
        TimeText iso = format_utc(wall);
        const char *label = strchr(iso.text, 'T') + (distance < SEC_PER_DAY ? 1 : -(int)strlen("06-01"));

        if (column + (int)strlen("00:00") > (int)width)
            break;
        if (column < printed)
            continue;
        ticks[column] = '+';
        buffer_printf(&labels, "%*s%.5s ", column - printed, "", label);
        printed = (int)labels.size;
    }
    printf("%*s+%s\n%*s%.*s\n", MARGIN, "", ticks, MARGIN + 1, "", MAX(printed - 1, 0), labels.data ?: "");
}

void chart_print_load(const json_t *history, const Zone *zone) {
    const json_t *load = json_object_get(history, "load"), *names = json_object_get(load, "peak_jobs");
    time_t since = get_time(history, "since");
    int64_t peak = get_number(load, "peak");
    _cleanup_(buffer_done) Buffer text = {};
    size_t width = LOAD_STEPS;

    if (peak <= 0)
        return;
    while (width > LOAD_STEPS / 4 && width + MARGIN + 1 > (terminal_columns() ?: 80))
        width /= 2;

    printf("Runs at once, since %s:\n", zone_format(zone, since).text);
    print_bars(json_object_get(load, "steps"), width, peak);
    print_axis(zone, since, MAX(get_time(history, "until") - since, 1), width);
    if (peak == 1)
        return;

    buffer_printf(&text, "%" PRIi64 " at %s:", peak, zone_format(zone, get_time(load, "peak_time")).text);
    JSON_FOREACH(name, names) {
        buffer_printf(&text, "%s %s", name_index > 0 ? "," : "", json_string_value(name));
    }
    if (peak > (int64_t)json_array_size(names))
        buffer_puts(&text, ", ...");
    view_paragraph("Most: ", MARGIN + 1, NULL, text.data);
}
