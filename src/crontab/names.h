/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Unit names: cron-ORIGIN-SLUG-HASH, or cron-ORIGIN-LABEL. They survive reordering, new lines and a changed schedule.
 */

#include "base/buffer.h"
#include "base/map.h"
#include "crontab/crontab.h"

#define JOB_NAME_PREFIX "cron-"
#define JOB_NAME_MAX 200

/* Names the crontab's jobs. `taken` holds the names of the crontabs before it, which keep theirs: so system files come
 * first. */
void names_assign(Crontab *crontab, Map *taken);

/* Most of the work of naming is the first name that is tried for a command. This carries those from one naming of a
 * host to the next, and changes no result. Start from {}. */
typedef struct NameMemo {
    Map earlier; /* by the crontab's path */
    Buffer text; /* for the next naming */
} NameMemo;

/* Takes in the `text` of an earlier memo, which must stay until the naming is done. */
void name_memo_recall(NameMemo *memo, const char *text, size_t size);
void name_memo_done(NameMemo *memo);

/* The users web-data and web_data have the same ORIGIN, and so have the user web and /etc/cron.d/web. A name brings
 * drop-ins with it, so a user's job gets none that `holders` maps to the path of another crontab. `memo` may
 * be NULL. */
void names_assign_unheld(Crontab *crontab, Map *taken, const Map *holders, NameMemo *memo);

/* For lines of a name, a space and a path. The values point into `text`, which is changed and may be NULL. */
Map names_parse_holders(char *text);

/* Whether `name` could have come from here, which makes it safe as a file and unit name. */
bool job_name_is_valid(const char *name);
