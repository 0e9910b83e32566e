/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* What an admin has put beside the units of jobs, found by the rules of systemd.unit(5). The directory that we write to
 * is left out. */

#include "crontab/job.h"

typedef struct DropIn {
    char *path;            /* to open; it starts with the root */
    const char *host_path; /* its end, as the host sees it */
    /* NULL for a .conf file. For a link in UNIT.wants and the like, "Wants", "Requires" or "Upholds"; the link's name
     * is the unit. */
    const char *dependency;
    bool type_wide; /* it is for all services, or all timers */
} DropIn;

typedef struct UnitDropIns {
    /* The .conf files in the order in which they apply, then the links. None is overridden, masked or empty. */
    DropIn *items;
    size_t n;
    char *replacement; /* the host's path of a unit file that systemd loads in place of ours; may be NULL */
    bool masked;       /* that file is empty, or a link to /dev/null */
} UnitDropIns;

/* An index, for asking about many units. */
typedef struct DropIns DropIns;

/* Lists each unit directory once. `root` may be NULL. */
DropIns *drop_ins_load(const char *root);
/* An index of nothing. */
DropIns *drop_ins_none(void);
void drop_ins_free(DropIns *index);
DEFINE_CLEANUP(DropIns *, drop_ins_free);

/* The root that it was loaded below; "" for the host, also if `index` is NULL. */
const char *drop_ins_root(const DropIns *index);

/* The host's paths of all that the index holds for jobs: unit files, and directories such as cron-a-.service.d. */
char *const *drop_ins_paths(const DropIns *index);

/* `type` is "service" or "timer". With a NULL index it looks on the host, which is cheaper for a single unit. */
UnitDropIns drop_ins_find(const DropIns *index, const char *name, const char *type);
/* The .conf files of any unit, whose `names` are its own and its aliases, without the type. It sets `found` also after
 * an error, and then `unreadable` to the host's path of that directory. */
int drop_ins_search(const char *root, char *const *directories, const char *const *names, const char *type,
                    UnitDropIns *found, char **unreadable);
void unit_drop_ins_done(UnitDropIns *found);

/* Whether its line has settings, or a drop-in that is not type-wide applies to its service. `index` may be NULL. */
bool job_has_settings(const Job *job, const DropIns *index);
/* Whether it is a plain user's job, and root has given its service settings on this host. */
bool job_is_confined_by_admin(const Job *job);
