/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A ledger lives in two files. The one in /var outlasts the boot. The one in /run counts while it exists, so a full,
 * frozen or read-only disk stops no job, and it carries the locks. Both are rewritten in place: a run holds them open,
 * and so follows its job through a rename. */

#include "state/ledger.h"

typedef struct LedgerFile {
    int runtime_fd, persistent_fd;
    const char *name;
    Ledger ledger;
    bool damaged; /* neither copy could be read, so the ledger may not know of slots that were taken */
} LedgerFile;

#define LEDGER_FILE_CLOSED ((LedgerFile){.runtime_fd = -1, .persistent_fd = -1})

int ledger_file_open(LedgerFile *file, const char *name);
void ledger_file_close(LedgerFile *file);

/* Locks the file and reads it. A damaged record is reported, and leaves the one that was last read, if any. */
void ledger_file_begin(LedgerFile *file);

typedef enum Saving {
    SAVE_LATER, /* by the next ledger_save_unsaved() */
    SAVE_NOW,   /* it is on disk at the return, unless the disk fails or stalls */
    SAVE_NEVER, /* the change means nothing after this boot */
} Saving;

/* Writes it to /run and unlocks it. Failures are reported. */
void ledger_file_commit(LedgerFile *file, Saving saving);
void ledger_file_unlock(LedgerFile *file);

/* Brings /var up to date, if some ledger could not be written there. The caller holds no ledger's lock. */
void ledger_save_unsaved(void);

/* Each supervisor holds a lock at a place that gives its PID, so the kernel knows which runs are alive. */
typedef enum Presence {
    PRESENCE_RUNNING,
    PRESENCE_WAITING,        /* for a slot; a newer slot takes its place */
    PRESENCE_WAITING_MANUAL, /* keeps its place */
    N_PRESENCES,
} Presence;

int ledger_file_enter(LedgerFile *file, Presence presence);
void ledger_file_leave(LedgerFile *file);
/* How many others have that presence. Sends them `signal`, unless it is 0. A run whose supervisor was killed is running
 * for as long as its leader lives, and any signal for it is a SIGTERM to the leader's process group. */
unsigned ledger_file_signal(const LedgerFile *file, Presence presence, int signal);
bool ledger_file_is_alive(const LedgerFile *file, const Run *run);

/* Takes or gives up the right to start the job's service, which is number 0, or one of its twins. Returns false if
 * another supervisor has it. */
bool ledger_file_claim(LedgerFile *file, unsigned number, bool take);

/* The name that the job has now. */
char *ledger_file_current_name(const LedgerFile *file);

/* For reports: writes nothing. Open runs that are not alive get RESULT_INTERRUPTED. -ENOENT if
 * the job has no ledger. */
int ledger_peek(const char *root, const char *name, Ledger *ret);
