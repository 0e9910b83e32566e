/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <arpa/inet.h>
#include <dlfcn.h>
#include <limits.h>
#include <regex.h>
#include <signal.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/map.h"
#include "base/text.h"
#include "crontab/setting-values.h"

#define ERRNO_MAX 255
#define CPU_NUMBER_MAX 1023

static bool matches(const char *pattern, const char *text) {
    static Map compiled; /* a crontab may use one pattern thousands of times */
    regex_t **slot = (regex_t **)map_slot(&compiled, pattern);

    if (!*slot) {
        _cleanup_free_ char *whole = text_join("^(", pattern, ")$", NULL);

        *slot = xcalloc(1, sizeof(regex_t));
        if (regcomp(*slot, whole, REG_EXTENDED | REG_NOSUB) != 0)
            out_of_memory();
    }
    return regexec(*slot, text, 0, NULL, 0) == 0;
}

static bool in_range(const char *text, int min, int max) {
    const char *digits = text + (*text == '-');
    uint64_t size;

    /* systemd reads 010 as 8. */
    if (parse_unsigned(digits, INT_MAX, &size) < 0 || (*digits == '0' && text[1]))
        return false;

    int number = digits > text ? -(int)size : (int)size;
    return number >= min && number <= max;
}

/* Puts something of the same shape for each specifier. NULL for one that systemd might not know, or leave empty. */
static char *without_specifiers(const char *text) {
    _cleanup_(buffer_done) Buffer out = {};

    for (; *text; text++)
        if (*text != '%')
            buffer_putc(&out, *text);
        else if (!*++text || !strchr("%CELSTVdhtGHNUbglmnpu", *text))
            return NULL;
        else if (strchr("CELSTVdht", *text))
            buffer_puts(&out, "/x");
        else
            buffer_puts(&out, *text == '%' ? "%" : *text == 'n' ? "x.service" : "x");
    return buffer_take(&out);
}

/* Without "." and "..", and without a name that is too long for a file. */
static bool has_plain_paths(const char *text) {
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "/:");
        if (length > NAME_MAX || (length > 0 && length <= 2 && strspn(text, ".") == length))
            return false;
    }
    return true;
}

static bool takes_item(const Form *form, const char *written) {
    _cleanup_free_ char *item = form->flags & FORM_SPECIFIERS ? without_specifiers(written) : xstrdup(written);

    if (!item || ((form->flags & FORM_PATHS) && !has_plain_paths(item)) ||
        (form->except && matches(form->except, item)))
        return false;
    return (form->words && word_in(item, form->words)) ||
           (form->min < form->max && in_range(item, form->min, form->max)) ||
           (form->pattern && matches(form->pattern, item)) || (form->knows && form->knows(item));
}

/* Cuts the next item off *text. NULL if a quote is left open, or for an escape, which each setting reads its own way.
 */
static char *take_item(const char **text, FormFlags flags) {
    _cleanup_(buffer_done) Buffer item = {};
    const char *p = *text;
    char quote = 0;

    for (; *p && (quote || !strchr(BLANKS, *p)); p++)
        if ((flags & FORM_QUOTES) && *p == '\\') {
            if (!(flags & FORM_COMMAND) || !p[1] || !strchr("\\\"'nst", *++p))
                return NULL;
            buffer_putc(&item, '\\'); /* so that it cannot pass for a program's name */
        } else if ((flags & FORM_QUOTES) && (quote ? *p == quote : *p == '"' || *p == '\''))
            quote = quote ? '\0' : *p;
        else
            buffer_putc(&item, *p);
    *text = skip_blanks(p);
    return quote ? NULL : buffer_take(&item);
}

bool form_takes(const Form *form, const char *value) {
    static const Form argument = {.pattern = "[^;].*|;.+|", .flags = FORM_SPECIFIERS | FORM_COMMAND};

    if (!*value)
        return form->flags & FORM_EMPTY;
    if ((form->flags & FORM_BOOLEAN) && parse_boolean(value) >= 0)
        return true;
    if ((form->flags & (FORM_INVERTIBLE | FORM_INVERTED)) && *value == '~')
        value = skip_blanks(value + 1);
    else if (form->flags & FORM_INVERTED)
        return false;
    if (!(form->flags & FORM_LIST))
        return takes_item(form, value);

    /* systemd 252 reads the gap as an empty item. */
    if ((form->flags & FORM_PATHS) && !(form->flags & FORM_QUOTES) && strstr(value, "  "))
        return false;

    const Form *next = form;
    do {
        _cleanup_free_ char *item = take_item(&value, form->flags);

        if (!item || !takes_item(next, item))
            return false;
        next = form->flags & FORM_COMMAND ? &argument : form;
    } while (*value);
    return true;
}

bool is_capability(const char *name) {
    name = startswith(name, "CAP_");
    return name && word_in(name, "AUDIT_CONTROL AUDIT_READ AUDIT_WRITE BLOCK_SUSPEND BPF CHECKPOINT_RESTORE CHOWN "
                                 "DAC_OVERRIDE DAC_READ_SEARCH FOWNER FSETID IPC_LOCK IPC_OWNER KILL LEASE "
                                 "LINUX_IMMUTABLE MAC_ADMIN MAC_OVERRIDE MKNOD NET_ADMIN NET_BIND_SERVICE "
                                 "NET_BROADCAST NET_RAW PERFMON SETFCAP SETGID SETPCAP SETUID SYSLOG SYS_ADMIN "
                                 "SYS_BOOT SYS_CHROOT SYS_MODULE SYS_NICE SYS_PACCT SYS_PTRACE SYS_RAWIO SYS_RESOURCE "
                                 "SYS_TIME SYS_TTY_CONFIG WAKE_ALARM");
}

bool is_address_family(const char *name) {
    name = startswith(name, "AF_");
    return name && word_in(name, "ALG APPLETALK ATMPVC ATMSVC AX25 BLUETOOTH BRIDGE CAN IB IEEE802154 INET INET6 IPX "
                                 "ISDN IUCV KCM KEY LLC LOCAL MPLS NETLINK NETROM NFC PACKET PHONET PPPOX QIPCRTR RDS "
                                 "ROSE RXRPC SMC TIPC UNIX VSOCK X25 XDP");
}

bool is_signal(const char *name) {
    for (int number = 1; number < SIGRTMIN; number++)
        if (streq_ptr(sigabbrev_np(number), startswith(name, "SIG") ?: name))
            return number != SIGPOLL; /* systemd has another name for it */
    return false;
}

bool is_error_name(const char *name) {
    for (int number = 1; number <= ERRNO_MAX; number++)
        if (streq_ptr(strerrorname_np(number), name))
            return true;
    return false;
}

bool is_system_call(const char *name) {
    static int (*resolve)(const char *name);

    if (*name == '@')
        return word_in(name + 1, "aio basic-io chown clock cpu-emulation debug default file-system io-event ipc "
                                 "keyring known memlock module mount network-io obsolete pkey privileged process "
                                 "raw-io reboot resources setuid signal swap sync system-service timer");

    /* The library that systemd asks. Linking it would cost every firing. */
    if (!resolve) {
        void *library = dlopen("libseccomp.so.2", RTLD_LAZY);

        resolve = library ? (typeof(resolve))dlsym(library, "seccomp_syscall_resolve_name") : NULL;
    }
    return resolve && resolve(name) != -1;
}

/* Returns what follows the separator, or NULL, and sets *ret_head to what comes before it. */
static const char *split_at(const char *text, char separator, char **ret_head) {
    const char *end = strchrnul(text, separator);

    *ret_head = xstrndup(text, (size_t)(end - text));
    return *end ? end + 1 : NULL;
}

bool is_system_call_rule(const char *rule) {
    _cleanup_free_ char *name = NULL;
    const char *action = split_at(rule, ':', &name);

    return is_system_call(name) && (!action || streq(action, "kill") || is_error_name(action));
}

bool is_address_range(const char *text) {
    _cleanup_free_ char *address = NULL;
    const char *length = split_at(text, '/', &address);
    bool v6 = strchr(address, ':');
    struct in6_addr parsed;

    return inet_pton(v6 ? AF_INET6 : AF_INET, address, &parsed) > 0 && (!length || in_range(length, 0, v6 ? 128 : 32));
}

bool is_cpu_range(const char *text) {
    _cleanup_free_ char *copy = xstrdup(text);

    for (char *rest = copy, *range; (range = strsep(&rest, ","));) {
        _cleanup_free_ char *first = NULL;
        const char *last = split_at(range, '-', &first);

        if (!in_range(first, 0, CPU_NUMBER_MAX) ||
            (last && !in_range(last, (int)strtol(first, NULL, 10), CPU_NUMBER_MAX)))
            return false;
    }
    return true;
}

/* Each gives a limit's size, or -1. */
static int64_t count_of(const char *text) {
    return in_range(text, 0, INT_MAX) ? strtol(text, NULL, 10) : -1;
}

static int64_t size_of(const char *text) {
    static const char units[] = "KMGT";
    char *unit;

    if (!matches("0|[1-9][0-9]{0,14}|[1-9][0-9]{0,5}[KMGT]", text))
        return -1;

    int64_t number = strtoll(text, &unit, 10);
    return *unit ? number << (10 * (strchr(units, *unit) - units + 1)) : number;
}

static int64_t time_of(const char *text) {
    time_t seconds;

    return matches("[0-9]+|([0-9]+(s|m|min|h|d))+", text) && parse_duration(text, &seconds) >= 0 ? seconds : -1;
}

static bool is_limit(const char *text, int64_t (*measure)(const char *text)) {
    _cleanup_free_ char *soft = NULL;
    const char *hard = split_at(text, ':', &soft) ?: soft;
    int64_t low = streq(soft, "infinity") ? INT64_MAX : measure(soft);

    return low >= 0 && (streq(hard, "infinity") || low <= measure(hard));
}

bool is_count_limit(const char *text) {
    return is_limit(text, count_of);
}

bool is_size_limit(const char *text) {
    return is_limit(text, size_of);
}

bool is_time_limit(const char *text) {
    return is_limit(text, time_of);
}
