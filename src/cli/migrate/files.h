/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

/* The small text files that a switch reads and writes. */

/* A file's lines without their outer blanks, less empty lines and comments. NULL if it cannot be read. */
char **read_setting_lines(const char *root, const char *path);

/* Makes the directory if need be, and syncs the file. Logs a failure. */
int write_setting(const char *directory, const char *name, const char *text);
