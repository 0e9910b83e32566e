/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Where crontimer keeps its own files. docs/internals/state.md describes them. */

#define GENERATOR_DIR "/run/systemd/generator"
/* In GENERATOR_DIR. A path unit misses edits made during a reload, so this has `apply` look once more after each. */
#define RELOADED_FLAG "crontimer.reloaded"
/* In GENERATOR_DIR, if the admin has set nothing on cron.service. */
#define NOTHING_INHERITED_FLAG "crontimer.inherits-nothing"

#define PAM_DIR "/etc/pam.d"

#define RUNTIME_DIR "/run/crontimer"
#define JOB_STORE_DIR RUNTIME_DIR "/jobs"
#define RUNTIME_LEDGER_DIR RUNTIME_DIR "/ledger"
#define RUNTIME_PAUSED_DIR RUNTIME_DIR "/paused"
#define AWAY_DIR RUNTIME_DIR "/away"
#define APPLIED_DIR RUNTIME_DIR "/applied"
#define MOVES_DIR RUNTIME_DIR "/moves"
#define PENDING_DIR RUNTIME_DIR "/pending"
#define REQUEST_DIR RUNTIME_DIR "/requests"
/* `apply` holds this for a whole pass. */
#define APPLY_LOCK RUNTIME_DIR "/apply.lock"
/* Exists while crontimer.service is active. */
#define ACTIVE_MARKER RUNTIME_DIR "/active"
/* A path unit starts `apply` while this exists. */
#define APPLY_WANTED_FLAG RUNTIME_DIR "/apply-wanted"
/* Made at boot by tmpfiles.d, and removed when the boot's work is noted for each job. */
#define BOOT_MARKER RUNTIME_DIR "/boot-pending"
/* Holds the last instant for which the cron before us started jobs, as UTC text. Later slots are ours. */
#define HANDOVER_FILE RUNTIME_DIR "/handover"

#define STATE_DIR "/var/lib/crontimer"
#define NAME_HOLDERS_FILE STATE_DIR "/names"
#define LEDGER_DIR STATE_DIR "/ledger"
#define PAUSED_DIR STATE_DIR "/paused"
