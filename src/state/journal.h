/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The records in the journal. Anyone can send these fields, so readers believe only records with _UID=0. Of a private
 * crontab they hold what a unit may, and the command that has started, as cron's log does. */

#include "crontab/job.h"
#include "state/run.h"

#define MESSAGE_STARTED "4c0f6f2d8a5b4e1c9d37b1a6e25c7f01"
#define MESSAGE_FINISHED "9b1e53c7d20a4f68a3c4e7f19d68b502"
#define MESSAGE_SKIPPED "e6a2d94b37c84d05b8f1025c6a93de03"
#define MESSAGE_RETRY "27d8b0e5f1c34a9e8b6d43a07c5f1204"
#define MESSAGE_BAD_LINE "71c5a38e0d6f42b7954e8b2d1f0a6c05"
#define MESSAGE_RENAMED "d3f07a19b84e4c62a1d59c3e8b274f06"
#define MESSAGE_REMOVED "58be21f6c93d47a0b2e7f4d605a18c07"
#define MESSAGE_PAUSED "c81f4b7a3e9d40568d2a7b15f0e6c309"
#define MESSAGE_RESUMED "3a6e90d4b7f2418ca5c08e63d1b9470a"
/* A job's output. It is sent as the job's user, so that the journal lets that user read it. */
#define MESSAGE_OUTPUT "a04d7c6e25b149f38c1a96e3d7b05208"

typedef struct Usage {
    usec_t cpu;
    uint64_t peak_memory; /* bytes, of the largest process */
    unsigned tries;
} Usage;

void log_to_journal(int priority, const char *message);
/* So that messages keep their priority. */
void log_to_journal_if_stderr_leads_there(void);

void journal_started(const Job *job, const Run *run);
/* `usage` may be NULL. */
void journal_finished(const Job *job, const Run *run, const Usage *usage);
void journal_retry(const Job *job, const Run *run, unsigned try, time_t delay);
/* `run` is the first of the slots, and `last` the last. `detail` may be NULL. */
void journal_skipped(const Job *job, const Run *run, time_t last, Skip reason, const char *detail);

void journal_bad_line(const char *path, unsigned line, const char *message);
void journal_renamed(const Job *job, const char *old_name);
/* `file_remains` tells a line that was taken out from a file that is gone. */
void journal_removed(const Job *job, bool file_remains);
/* `job` is NULL for all jobs. */
void journal_paused(const Job *job, bool paused, const char *by);

/* Whether rsyslog reads the journal by imjournal, which drops all that a host logs past 20,000 entries in ten minutes.
 * It counts before any rule can discard an entry. */
bool journal_has_one_limit_for_all(void);
/* Somebody has asked for `crontimer shell`. */
void journal_visit(const Job *job, const char *by);

void journal_output(const Job *job, const char *id, const char *text, size_t size);
