/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "crontab/settings.h"
#include "base/alloc.h"
#include "base/strv.h"
#include "base/text.h"

const char *setting_section(const char *setting) {
    _cleanup_free_ char *key = xstrndup(setting, strcspn(setting, "="));
    bool of_unit = startswith(key, "Condition") || startswith(key, "Assert") ||
                   word_in(key, "Description Documentation Requires Requisite Wants BindsTo Upholds Conflicts Before "
                                "After OnSuccess OnFailure PropagatesReloadTo ReloadPropagatedFrom PropagatesStopTo "
                                "StopPropagatedFrom PartOf JoinsNamespaceOf RequiresMountsFor WantsMountsFor "
                                "StopWhenUnneeded RefuseManualStart RefuseManualStop AllowIsolate DefaultDependencies "
                                "OnSuccessJobMode OnFailureJobMode IgnoreOnIsolate JobTimeoutSec JobRunningTimeoutSec "
                                "JobTimeoutAction JobTimeoutRebootArgument StartLimitIntervalSec StartLimitBurst "
                                "StartLimitAction FailureAction SuccessAction FailureActionExitStatus "
                                "SuccessActionExitStatus RebootArgument CollectMode SourcePath SurviveFinalKillSignal");

    return of_unit ? "Unit" : "Service";
}

const char *setting_obstacle(const char *key, const char *value) {
    bool on = parse_boolean(value) > 0;

    if (streq(key, "ExecStart"))
        return "the command comes from the job's line";
    if (word_in(key, "StandardInput StandardInputText StandardInputData"))
        return "the input comes from the job's line, after a %";
    if (streq(key, "PAMName") && *value)
        return "every job has its PAM session already";
    if ((streq(key, "Type") && word_in(value, "forking dbus notify notify-reload")) ||
        (word_in(key, "BusName PIDFile") && *value))
        return "a job is no daemon, and its run lasts as long as its command";
    if ((streq(key, "RemainAfterExit") && on) || (streq(key, "Restart") && word_in(value, "always on-success")))
        return "a run that succeeds would never end";
    if (word_in(key, "RefuseManualStart RefuseManualStop StopWhenUnneeded") && on)
        return "crontimer starts and stops the service for each run";
    return NULL;
}

bool settings_are_plain_users(const Job *job) {
    return job->source.format == FORMAT_USER && !streq(job->user, "root");
}

void settings_put(const Job *job, Buffer *out) {
    STRV_FOREACH(section, WORDS("Unit", "Service")) {
        size_t n = 0;

        STRV_FOREACH(setting, job->settings) {
            if (!streq(setting_section(*setting), *section))
                continue;
            if (n++ == 0)
                buffer_printf(out, "\n[%s]\n", *section);
            buffer_printf(out, "%s\n", *setting);
        }
    }
}
