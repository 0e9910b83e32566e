/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Drop-ins and settings that do not do what they seem to. No message quotes a value, since a drop-in may be private. */

#include "crontab/host.h"
#include "systemd/unit-file.h"

/* Start with `index`, `report` and `data` alone. */
typedef struct DropInReview {
    const DropIns *index;
    /* Called once for each fault, with the first job that has it, or NULL. Nothing in `fault` outlives the call. */
    void (*report)(const Diagnostic *fault, const Job *job, void *data);
    void *data;
    Map reported;
    const DropIns *type_wide_seen; /* the index whose type-wide drop-ins need no second look */
} DropInReview;

void drop_in_review_done(DropInReview *review);

void drop_in_review_job(DropInReview *review, const Job *job);
/* Those that apply to none of the host's jobs. */
void drop_in_review_strays(DropInReview *review, const Host *host);
