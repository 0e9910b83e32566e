/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* All crontabs of a host: /etc/crontab, /etc/cron.d, /etc/anacrontab, the periodic directories and the spool. Loading
 * needs no user lookup, bus or /var, and gives up on a file that hangs, so a generator can do it. */

#include "base/map.h"
#include "crontab/names.h"
#include "crontab/snapshot.h"

typedef struct Host {
    const char *root; /* NULL for this host */
    Dialect dialect;
    time_t now;
    const Zone *zone;
    char machine_id[33];
    bool replace_anacron; /* set before loading, to see the host as it would be without anacron */
    bool hurried;         /* set before loading: a file that is late gets another chance, and is no failure */
    NameMemo *name_memo;  /* may be set before loading */
    bool has_anacron;

    Crontab **crontabs; /* a file that is refused is here too, with the reason and no jobs */
    size_t n_crontabs;
    Map crontabs_by_path;
    Job **jobs;
    size_t n_jobs;
    Map jobs_by_name;
    char **unread;       /* the crontabs and directories of which no text is known */
    bool clock_in_doubt; /* see stamp_apply() */
    bool partly_hidden;  /* the caller may not read some of it */
} Host;

/* A host without crontabs, for files from elsewhere. */
Host *host_new(const char *root, Dialect dialect, time_t now);
void host_free(Host *host);
DEFINE_CLEANUP(Host *, host_free);

/* Fails if a file or directory that should be readable is not. All the others are loaded even then. */
int host_load(Host *host);
int host_load_snapshot(Host *host, const Snapshot *snapshot);

/* What /etc/crontab passes on to all other crontabs, for one that is parsed without host_load(). May be NULL. */
char **host_inherited_variables(Host *host);

ParseContext host_parse_context(const Host *host, const char *path, Format format, const char *user);
/* Takes over the crontab, names its jobs and reads their stamps. */
void host_add(Host *host, Crontab *crontab);
