/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/transcript.h"
#include "base/alloc.h"
#include "base/text.h"
#include "state/journal.h"

#define OUTPUT_MAX (8U << 20)

void transcripts_done(Transcripts *transcripts) {
    users_done(&transcripts->users);
}

/* A repeat has the same run id, so a run's output lies between its own start and the next with that id. */
static void find_output_times(Reader *reader, const HistoryEntry *entry, usec_t *ret_first, usec_t *ret_end) {
    usec_t started = entry->run.started, closest = INT64_MAX;

    *ret_first = *ret_end = INT64_MAX;
    reader_search(reader, 0);
    reader_match(reader, JOURNAL_MESSAGE_ID, MESSAGE_STARTED);
    reader_match(reader, JOURNAL_RUN_ID, entry->id);
    while (reader_previous(reader, 0) && llabs(reader->time - started) < closest) {
        closest = llabs(reader->time - started);
        *ret_end = *ret_first;
        *ret_first = reader->time;
    }
    if (closest == INT64_MAX)
        *ret_first = 0; /* the record of its start is lost */
}

/* Reads from the end, since that is what tells why a run failed. */
void transcript_add(Transcripts *transcripts, Reader *reader, const HistoryEntry *entry, json_t *run) {
    _cleanup_free_ char **lines = NULL;
    _cleanup_(buffer_done) Buffer text = {};
    const void *data;
    size_t n = 0, size;
    uid_t uid;

    if (entry->run.started == 0 || users_find(&transcripts->users, transcripts->root, entry->user, &uid) != USER_EXISTS)
        return;

    usec_t first, end;
    find_output_times(reader, entry, &first, &end);
    reader_search(reader, uid);
    reader_match(reader, JOURNAL_MESSAGE_ID, MESSAGE_OUTPUT);
    reader_match(reader, JOURNAL_RUN_ID, entry->id);
    while (transcripts->size < OUTPUT_MAX && reader_previous(reader, first)) {
        Buffer line = {};

        if (reader->time >= end || sd_journal_get_data(reader->journal, "MESSAGE", &data, &size) < 0)
            continue;
        text_put_printable_lines(&line, (const char *)data + strlen("MESSAGE="), size - strlen("MESSAGE="));
        buffer_putc(&line, '\n');
        transcripts->size += line.size;
        ARRAY_APPEND(lines, n, line.data);
    }

    for (; n > 0; free(lines[n]))
        buffer_puts(&text, lines[--n]);
    json_set(run, "output", json_text(text.data ?: ""));
    json_set(run, "output_cut", json_boolean(transcripts->size >= OUTPUT_MAX));
}
