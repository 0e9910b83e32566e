/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* A list of steps that is shown, agreed to, and then carried out. */

#include "base/strv.h"
#include "cli/migrate/compare.h"

typedef struct SwitchOptions {
    char **packages; /* what to install in place of the usual; may be empty */
    bool dry_run, yes;
} SwitchOptions;

typedef enum Action {
    ACTION_COMMAND,
    ACTION_TAKE_OVER,
    ACTION_HAND_BACK,
    ACTION_ADOPT_ORPHANS,
} Action;

typedef struct Step {
    Action action;
    char **argv;
    bool may_fail;
} Step;

typedef struct Plan {
    const SwitchOptions *options;
    const Comparison *comparison;
    Step *steps;
    size_t n_steps;
} Plan;

void plan_done(Plan *plan);

/* A step stays valid until the next is added. */
Step *plan_add_action(Plan *plan, Action action);
Step *plan_add_command(Plan *plan, const char *const *words);

bool plan_asks(const Plan *plan);
/* Shows the steps. Returns 1 if they are to be run. */
int plan_agree(const Plan *plan);
int plan_run(const Plan *plan);

/* Returns its exit status. */
int run_program(const char *const *argv, bool quiet);
