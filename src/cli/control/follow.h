/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* Shows a run as its runner tells of it on `fd`, and has Ctrl-C stop it. Returns the exit status of `run`. */
int follow_run(int fd);
