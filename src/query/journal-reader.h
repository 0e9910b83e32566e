/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Reads our records from the journal, newest first. Anyone can send our fields, but journald itself sets _UID, so every
 * search names the one user whom it believes. */

#include <systemd/sd-journal.h>

#include "base/clock.h"

typedef enum JournalField {
    JOURNAL_MESSAGE_ID,
    JOURNAL_PID,
    JOURNAL_JOB,
    JOURNAL_OLD_JOB,
    JOURNAL_USER,
    JOURNAL_FILE,
    JOURNAL_LINE,
    JOURNAL_RUN_ID,
    JOURNAL_SLOT,
    JOURNAL_LAST_SLOT,
    JOURNAL_TRIGGER,
    JOURNAL_LATENESS,
    JOURNAL_RESULT,
    JOURNAL_EXIT_STATUS,
    JOURNAL_SIGNAL,
    JOURNAL_DURATION,
    JOURNAL_CPU,
    JOURNAL_MEMORY,
    JOURNAL_TRIES,
    JOURNAL_REASON,
    JOURNAL_REFUSAL,
    N_JOURNAL_FIELDS,
} JournalField;

typedef struct Reader {
    sd_journal *journal;
    bool searching;
    usec_t time;    /* of the current entry */
    usec_t awaited; /* of the search's first entry, until that is met */
    char *fields[N_JOURNAL_FIELDS];
} Reader;

typedef enum Reach {
    REACH_RECENT, /* the last few files of the system journal, so that its length does not matter */
    REACH_SYSTEM,
    REACH_USERS, /* their files too */
} Reach;

/* `root` may be NULL. Reports its own failure. */
int reader_open(Reader *reader, const char *root, Reach reach);
void reader_done(Reader *reader);

/* Starts a search for what `sender` sent. Matches on one field are alternatives; all fields must match. */
void reader_search(Reader *reader, uid_t sender);
/* A NULL value adds nothing. */
void reader_match(Reader *reader, JournalField field, const char *value);
/* The same for any field, and any journal. */
void journal_match(sd_journal *journal, const char *name, const char *value);

/* Steps to the previous entry that is not from before `since`. */
bool reader_previous(Reader *reader, usec_t since);

/* Empty if the entry lacks it. */
const char *reader_text(const Reader *reader, JournalField field);
int64_t reader_number(const Reader *reader, JournalField field, int64_t fallback);
