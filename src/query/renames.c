/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "query/renames.h"
#include "base/alloc.h"
#include "state/journal.h"

struct Rename {
    char *from, *to;
    usec_t time;
    int64_t pass;  /* the PID of `apply`, which makes all its renames at once */
    Rename *later; /* from the same name */
};

void renames_load(Renames *renames, Reader *reader, usec_t since) {
    reader_search(reader, 0);
    reader_match(reader, JOURNAL_MESSAGE_ID, MESSAGE_RENAMED);
    while (reader_previous(reader, since)) {
        void **oldest = map_slot(&renames->oldest_by_name, reader_text(reader, JOURNAL_OLD_JOB));
        Rename *rename = xcalloc(1, sizeof(Rename));

        *rename = (Rename){
            .from = xstrdup(reader_text(reader, JOURNAL_OLD_JOB)),
            .to = xstrdup(reader_text(reader, JOURNAL_JOB)),
            .time = reader->time,
            .pass = reader_number(reader, JOURNAL_PID, 0),
            .later = *oldest,
        };
        *oldest = rename;
        ARRAY_APPEND(renames->all, renames->n, rename);
    }
}

void renames_done(Renames *renames) {
    FOREACH_ARRAY(rename, renames->all, renames->n) {
        free((*rename)->from);
        free((*rename)->to);
        free(*rename);
    }
    free(renames->all);
    map_done(&renames->oldest_by_name);
}

void renames_match(const Renames *renames, Reader *reader, const char *name) {
    _cleanup_(map_done) Map names = {};

    *map_slot(&names, name) = &names;
    reader_match(reader, JOURNAL_JOB, name);
    FOREACH_ARRAY(rename, renames->all, renames->n)
        if (map_get(&names, (*rename)->to)) {
            *map_slot(&names, (*rename)->from) = &names;
            reader_match(reader, JOURNAL_JOB, (*rename)->from);
        }
}

const char *renames_follow(const Renames *renames, const char *name, usec_t time) {
    for (int64_t pass = -1;;) {
        const Rename *rename = map_get(&renames->oldest_by_name, name);

        while (rename && (rename->time <= time || rename->pass == pass))
            rename = rename->later;
        if (!rename)
            return name;
        name = rename->to;
        time = rename->time;
        pass = rename->pass;
    }
}
