/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#define CRONTAB_SIZE_MAX (4U << 20)
/* The kernel takes 128 KiB for one argument or variable. */
#define CRONTAB_LINE_MAX (120U << 10)
#define CRONTAB_JOBS_MAX 10000U
#define CRONTAB_VARIABLES_MAX 1000U
/* All variables in force at one line. */
#define CRONTAB_ENVIRONMENT_MAX (256U << 10)
/* The same, summed over a file's jobs, each of which is stored with its own copy. */
#define CRONTAB_ENVIRONMENT_TOTAL_MAX (16U << 20)
#define CRONTAB_DIAGNOSTICS_MAX 1000U
/* Of one job. PID 1 reads them at each reload. */
#define JOB_SETTINGS_MAX 100U
#define SETTING_LENGTH_MAX 2048U

/* For everyone but root, since each job costs PID 1 memory and each firing costs it time. */
#define USER_JOBS_MAX 1000U
/* Those that are neither blank nor comments. Each costs time at every edit and reload, even if it gives no job. */
#define USER_LINES_MAX 10000U
#define USER_FIRINGS_PER_MINUTE_MAX 600U
