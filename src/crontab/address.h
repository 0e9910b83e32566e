/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "base/dialect.h"
#include "base/text.h"

/* Whether the dialect's cron hands this MAILTO or MAILFROM to the mailer. */
static inline bool address_is_safe(const char *address, Dialect dialect) {
    return is_alphanumerical(*address) &&
           in_charset(address, dialect == DIALECT_DEBIAN ? ALPHANUMERICAL "@!:%-.,_+=/" : ALPHANUMERICAL "@!:%-.,_+");
}
