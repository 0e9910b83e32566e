/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <dlfcn.h>
#include <errno.h>
#include <selinux/get_context_list.h>
#include <selinux/selinux.h>

#include "base/alloc.h"
#include "base/strv.h"
#include "selinux/kernel.h"
#include "selinux/policy.h"

/* clang-format off */
#define FUNCTIONS(each) \
    each(get_default_context_with_rolelevel) \
    each(get_ordered_context_list_with_level) \
    each(getcon_raw) \
    each(getfilecon_raw) \
    each(getpeercon_raw) \
    each(getseuserbyname) \
    each(is_selinux_enabled) \
    each(security_compute_av_raw) \
    each(security_compute_create_raw) \
    each(selinux_trans_to_raw_context) \
    each(setfscreatecon_raw) \
    each(string_to_av_perm) \
    each(string_to_security_class)
/* clang-format on */
#define DECLARE(name) typeof(&(name)) name;
#define RESOLVE(name) complete &= !!(library.name = dlsym(handle, #name));

static struct { FUNCTIONS(DECLARE) } library;

/* The library does not set errno on every path. */
#define CALL(call) (errno = 0, library.call < 0 ? -(errno ?: EINVAL) : 0)

int policy_open(void) {
    if (selinux_mode() == SELINUX_OFF)
        return 0;

    void *handle = dlopen("libselinux.so.1", RTLD_NOW);
    if (!handle)
        return -ELIBACC;

    bool complete = true;
    FUNCTIONS(RESOLVE)
    return complete ? library.is_selinux_enabled() > 0 : -ELIBACC;
}

int policy_own_context(char **ret) {
    return CALL(getcon_raw(ret));
}

int policy_peer_context(int connection, char **ret) {
    return CALL(getpeercon_raw(connection, ret));
}

int policy_file_label(const char *path, char **ret) {
    return CALL(getfilecon_raw(path, ret));
}

int policy_raw_context(const char *context, char **ret) {
    return CALL(selinux_trans_to_raw_context(context, ret));
}

int policy_account_contexts(const char *account, char ***ret) {
    _cleanup_free_ char *user = NULL, *level = NULL;
    _cleanup_(strv_freep) char **found = NULL, **contexts = NULL;

    int r = CALL(getseuserbyname(account, &user, &level));
    if (r >= 0)
        r = CALL(get_ordered_context_list_with_level(user, level, /* fromcon= */ NULL, &found));
    if (r < 0)
        return r;

    STRV_FOREACH(context, found) {
        char *raw;

        r = policy_raw_context(*context, &raw);
        if (r < 0)
            return r;
        strv_consume(&contexts, raw);
    }
    if (!contexts)
        return -ENOENT;
    *ret = TAKE_PTR(contexts);
    return 0;
}

int policy_role_context(const char *user, const char *role, char **ret) {
    _cleanup_free_ char *context = NULL;

    int r = CALL(get_default_context_with_rolelevel(user, role, /* level= */ NULL, /* fromcon= */ NULL, &context));
    return r < 0 ? r : policy_raw_context(context, ret);
}

bool policy_allows(const char *source, const char *target, const char *class, const char *permission) {
    security_class_t number = library.string_to_security_class(class);
    access_vector_t bit = number != 0 ? library.string_to_av_perm(number, permission) : 0;
    struct av_decision decision;

    return bit != 0 && library.security_compute_av_raw(source, target, number, bit, &decision) >= 0 &&
           (decision.allowed & bit);
}

int policy_new_context(const char *source, const char *path, const char *class, char **ret) {
    _cleanup_free_ char *label = NULL;

    int r = policy_file_label(path, &label);
    return r < 0 ? r : CALL(security_compute_create_raw(source, label, library.string_to_security_class(class), ret));
}

int policy_label_new_files(const char *label) {
    return CALL(setfscreatecon_raw(label));
}
