/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* tests/vm/scenarios/settings-rules.py holds these tables against each systemd that we test on. */

#include <limits.h>

#include "crontab/setting-rules.h"

#define SIZE "[1-9][0-9]{0,14}B?|([1-9][0-9]{0,5}(\\.[0-9]{1,3})?|0\\.[1-9][0-9]{0,2})[KMGT]"
#define RATE "[1-9][0-9]{0,14}|[1-9][0-9]{0,5}[KMGT]"
#define SHARE "(100|[1-9][0-9]?(\\.[0-9])?)%"
#define SPAN \
    "[0-9]{1,9}|([0-9]{1,5}(\\.[0-9]{1,3})? ?" \
    "(us|ms|s|sec|seconds?|m|min|minutes?|h|hr|hours?|d|days?|w|weeks?) ?){1,4}"
#define NAME "[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}"
#define ACCOUNT "[A-Za-z_][A-Za-z0-9_.-]{0,30}|0|[1-9][0-9]{0,3}|[1-5][0-9]{4}"
#define UNIT_STEM "[A-Za-z0-9:_.\\-]{1,150}"
#define UNIT \
    UNIT_STEM "((@[A-Za-z0-9:_.\\-]{0,80})?\\.(service|socket|target|timer|path)|" \
              "\\.(device|mount|automount|swap|slice))"
#define BASE64 "[A-Za-z0-9+/]"
#define VARIABLE "[A-Za-z_][A-Za-z0-9_]*"
#define PART "/[^:\\ \"']*" /* a path among other fields */
#define PATHS (FORM_SPECIFIERS | FORM_PATHS)
#define ITEMS (FORM_LIST | FORM_QUOTES)

/* clang-format off */
#define BOOLEAN {"Use yes or no.", .flags = FORM_BOOLEAN}
#define BOOLEAN_OR(list) {"Use yes, no, or one of: " list ".", list, .flags = FORM_BOOLEAN}
#define ONE_OF(list) {"Use one of: " list ".", list}
#define ONLY(word) {"Use " word ".", word}
#define YES {"Use yes.", "yes true on 1"}
#define NUMBER(from, to) {"Give a whole number from " #from " to " #to ".", .min = (from), .max = (to)}
#define COUNT {"Give a whole number.", .max = INT_MAX}
#define TIME {"Write a span such as 90s, 15min or 1h 30min.", "infinity", .pattern = SPAN}
#define MEMORY(others) {"Write a size such as 500M or 2G, or a share such as 25%.", others, .pattern = SIZE "|" SHARE}
#define TEXT {"Write %% for a percent sign.", .pattern = ".+", .flags = FORM_SPECIFIERS}
#define PATH(prefix) {"Give one absolute path, without quotes.", .pattern = prefix "/.*", .flags = PATHS}
#define PATH_LIST(prefix) \
    {"List absolute paths, with blanks between them.", .pattern = prefix "/.*", .flags = PATHS | ITEMS}
#define LIKE(example, regex, more) {"Write it as in " example ".", .pattern = (regex), .flags = (more)}
#define CONDITIONS(name) "Condition" name " Assert" name " "
#define RULES(array) {array, ELEMENTSOF(array)}

static const SettingRule unit[] = {
    {"Description", TEXT},
    {"JobTimeoutRebootArgument RebootArgument", LIKE("recovery", NAME, 0)},
    {"Documentation",
     LIKE("https://example.org/backup", "(https?://|file:/|man:|info:)[!-~]+", ITEMS | FORM_SPECIFIERS)},
    {"SourcePath", PATH("")},
    {"Requires Requisite Wants BindsTo Upholds Conflicts Before After OnSuccess OnFailure PropagatesReloadTo "
     "ReloadPropagatedFrom PropagatesStopTo StopPropagatedFrom PartOf JoinsNamespaceOf",
     {"List units by their full names, such as postgresql.service, with blanks between them.", .pattern = UNIT,
      .flags = FORM_LIST | FORM_SPECIFIERS}},
    {"RequiresMountsFor", PATH_LIST("")},
    {"WantsMountsFor", PATH_LIST(""), 256},
    {"StopWhenUnneeded RefuseManualStart RefuseManualStop AllowIsolate DefaultDependencies IgnoreOnIsolate", BOOLEAN},
    {"SurviveFinalKillSignal", BOOLEAN, 255},
    {"OnSuccessJobMode OnFailureJobMode",
     ONE_OF("fail replace replace-irreversibly isolate flush ignore-dependencies ignore-requirements")},
    {"JobTimeoutSec JobRunningTimeoutSec StartLimitIntervalSec", TIME},
    {"JobTimeoutAction StartLimitAction FailureAction SuccessAction",
     ONE_OF("none reboot reboot-force reboot-immediate poweroff poweroff-force poweroff-immediate exit exit-force")},
    {"StartLimitBurst", COUNT},
    {"FailureActionExitStatus SuccessActionExitStatus", NUMBER(0, 255)},
    {"CollectMode", ONE_OF("inactive inactive-or-failed")},
    {CONDITIONS("PathExists") CONDITIONS("PathExistsGlob") CONDITIONS("PathIsDirectory")
     CONDITIONS("PathIsSymbolicLink") CONDITIONS("PathIsMountPoint") CONDITIONS("PathIsReadWrite")
     CONDITIONS("PathIsEncrypted") CONDITIONS("DirectoryNotEmpty") CONDITIONS("FileNotEmpty")
     CONDITIONS("FileIsExecutable") CONDITIONS("NeedsUpdate"), PATH("\\|?!?")},
    {CONDITIONS("ACPower") CONDITIONS("FirstBoot"), {"Use yes or no.",
          .pattern = "\\|?!?(yes|no|true|false|on|off|1|0)"}},
    /* systemd reads these at each start, and does not start the service if it cannot. */
    {CONDITIONS("Architecture") CONDITIONS("Virtualization") CONDITIONS("Host") CONDITIONS("KernelCommandLine")
     CONDITIONS("KernelVersion") CONDITIONS("Credential") CONDITIONS("Security") CONDITIONS("Capability")
     CONDITIONS("Memory") CONDITIONS("CPUFeature") CONDITIONS("CPUs") CONDITIONS("Environment") CONDITIONS("User")
     CONDITIONS("Group") CONDITIONS("ControlGroupController") CONDITIONS("OSRelease") "ConditionFirmware", TEXT},
    {CONDITIONS("MemoryPressure") CONDITIONS("CPUPressure") CONDITIONS("IOPressure"),
     LIKE("20% or system.slice:20%/1min", "\\|?!?(" NAME "\\.slice:)?" SHARE "(/(10sec|1min|5min))?", 0)},
};

static const SettingRule service[] = {
    /* The life of the service */
    {"ExecCondition ExecStartPre ExecStartPost ExecReload ExecStop ExecStopPost",
     {"Give one program and its arguments. Close each quote, and write %% for a percent sign.",
      .pattern = "-?:?(\\+|!)?(/[^\\\"']*[^/\\\"']|" NAME ")", .flags = PATHS | ITEMS | FORM_COMMAND}},
    {"Type", ONE_OF("simple exec idle oneshot")},
    {"ExitType", ONE_OF("main cgroup")},
    {"Restart", ONE_OF("no on-failure on-abnormal on-abort on-watchdog")},
    {"RestartSec TimeoutSec TimeoutStartSec TimeoutStopSec TimeoutAbortSec TimeoutCleanSec RuntimeMaxSec "
     "RuntimeRandomizedExtraSec WatchdogSec LogRateLimitIntervalSec CPUQuotaPeriodSec", TIME},
    {"RestartMaxDelaySec MemoryPressureThresholdSec", TIME, 254},
    {"RestartSteps", COUNT, 254},
    {"RestartMode", ONE_OF("normal direct"), 254},
    {"TimeoutStartFailureMode TimeoutStopFailureMode", ONE_OF("terminate abort kill")},
    {"RestartPreventExitStatus RestartForceExitStatus SuccessExitStatus",
     {"List exit codes or signals, as in 1 24 SIGTERM.", .max = 255, .knows = is_signal, .flags = FORM_LIST}},
    {"RootDirectoryStartOnly RemainAfterExit GuessMainPID NonBlocking SendSIGKILL SendSIGHUP IgnoreSIGPIPE", BOOLEAN},
    {"FileDescriptorStoreMax LogRateLimitBurst TTYRows TTYColumns", COUNT},
    {"FileDescriptorStorePreserve", BOOLEAN_OR("restart"), 254},
    {"NotifyAccess", ONE_OF("none main exec all")},
    {"OOMPolicy", ONE_OF("continue stop kill")},
    {"KillMode", ONE_OF("control-group mixed process")},
    {"KillSignal RestartKillSignal FinalKillSignal WatchdogSignal",
     {"Name a signal, such as SIGINT.", .knows = is_signal}},
    {"ReloadSignal", {"Name a signal, such as SIGHUP.", .knows = is_signal}, 253},
    {"OpenFile",
     LIKE("/etc/key:key:read-only", "(/" NAME ")+(:" NAME "(:(read-only|append|truncate)(,graceful)?)?)?",
          FORM_PATHS), 253},

    /* The process */
    {"User Group", {"Give one name or number.", .pattern = ACCOUNT, .flags = FORM_SPECIFIERS}},
    {"SupplementaryGroups", {"List groups, with blanks between them.", .pattern = ACCOUNT, .flags = FORM_LIST}},
    {"DynamicUser RemoveIPC CPUSchedulingResetOnFork", BOOLEAN},
    {"SetLoginEnvironment", BOOLEAN, 255},
    {"WorkingDirectory", {"Give one absolute path, or ~.", "~ -~", .pattern = "-?/.*", .flags = PATHS}},
    {"ExecSearchPath", LIKE("/opt/bin:/usr/bin", PART "(:" PART ")*", PATHS)},
    {"Nice", NUMBER(-20, 19)},
    {"OOMScoreAdjust", NUMBER(-1000, 1000)},
    {"CoredumpFilter", {"List kinds of memory, as in default private-dax.",
                        "default all private-anonymous shared-anonymous private-file-backed shared-file-backed "
                        "elf-headers private-huge shared-huge private-dax shared-dax", .flags = FORM_LIST}},
    {"IOSchedulingClass", ONE_OF("realtime best-effort idle")},
    {"IOSchedulingPriority", NUMBER(0, 7)},
    {"CPUSchedulingPolicy", ONE_OF("other batch idle fifo rr")},
    {"CPUSchedulingPriority", NUMBER(0, 99)},
    {"CPUAffinity NUMAMask AllowedCPUs StartupAllowedCPUs AllowedMemoryNodes StartupAllowedMemoryNodes",
     {"List numbers or ranges, as in 0-3,8.", .knows = is_cpu_range, .flags = FORM_LIST}},
    {"NUMAPolicy", ONE_OF("default preferred bind interleave local")},
    {"MemoryKSM", BOOLEAN, 254},
    {"TimerSlackNSec", LIKE("50000 or 1ms", "[0-9]{1,9}(ns|us|ms|s)?", 0)},
#ifdef __x86_64__
    {"Personality", ONE_OF("x86 x86-64")},
#endif
    {"UMask RuntimeDirectoryMode StateDirectoryMode CacheDirectoryMode LogsDirectoryMode ConfigurationDirectoryMode",
     {"Give an octal mode, such as 0027.", .pattern = "[0-7]{1,4}"}},
    {"LimitNOFILE LimitNPROC LimitLOCKS LimitSIGPENDING LimitRTPRIO",
     {"Give a number or infinity, or SOFT:HARD with the lower one first.", .knows = is_count_limit}},
    {"LimitFSIZE LimitDATA LimitSTACK LimitCORE LimitRSS LimitAS LimitMEMLOCK LimitMSGQUEUE",
     {"Give a size such as 2G or infinity, or SOFT:HARD with the lower one first.", .knows = is_size_limit}},
    {"LimitCPU",
     {"Give a span such as 10min or infinity, or SOFT:HARD with the lower one first.", .knows = is_time_limit}},
    {"LimitRTTIME", LIKE("500ms", "infinity|[0-9]{1,9}(us|ms|s)?", 0)},
    {"LimitNICE",
     {"Give a nice level with its sign, from -20 to +19.", .min = -20, .max = 40, .pattern = "\\+1?[0-9]"}},

    /* Variables, secrets and directories */
    {"Environment", {"List NAME=value, in quotes if it has blanks. Write %% for a percent sign, and no backslash.",
                     .pattern = VARIABLE "=.*", .flags = ITEMS | FORM_SPECIFIERS}},
    {"EnvironmentFile", PATH("-?")},
    {"PassEnvironment UnsetEnvironment", {"List the names of variables.", .pattern = VARIABLE, .flags = FORM_LIST}},
    {"LoadCredential LoadCredentialEncrypted", LIKE("token:/etc/backup/token", NAME "(:((/[^/]+)+|" NAME "))?", PATHS)},
    {"SetCredential", LIKE("name:text, without a backslash", NAME ":[^\\]+", 0)},
    {"SetCredentialEncrypted", LIKE("name:BASE64", NAME ": ?(" BASE64 "{4})*(" BASE64 "{4}|"
                                    BASE64 "{2}[AEIMQUYcgkosw048]=|" BASE64 "[AQgw]==)", 0)},
    {"ImportCredential", LIKE("backup.*", NAME "\\*?", 0), 254},
    {"RuntimeDirectory StateDirectory CacheDirectory LogsDirectory ConfigurationDirectory",
     {"List relative paths, such as backup.", .pattern = NAME "(/" NAME ")*", .except = "private(/.*)?",
      .flags = PATHS | ITEMS}},
    {"RuntimeDirectoryPreserve", BOOLEAN_OR("restart")},

    /* Output */
    {"StandardOutput StandardError",
     {"Use journal, null, inherit, or a file as in append:/var/log/backup.log.",
      "inherit null tty journal kmsg journal+console kmsg+console", .pattern = "(file|append|truncate):(/[^/]+)+",
      .flags = PATHS}},
    {"SyslogIdentifier UtmpIdentifier SELinuxContext AppArmorProfile SmackProcessLabel", TEXT},
    {"SyslogFacility", ONE_OF("kern user mail daemon auth syslog lpr news uucp cron authpriv ftp local0 local1 local2 "
                              "local3 local4 local5 local6 local7")},
    {"SyslogLevel LogLevelMax", ONE_OF("emerg alert crit err warning notice info debug")},
    {"SyslogLevelPrefix TTYReset TTYVHangup TTYVTDisallocate", BOOLEAN},
    {"LogExtraFields", LIKE("TEAM=storage", "[A-Z][A-Z0-9_]{0,63}=.*", ITEMS | FORM_SPECIFIERS)},
    {"LogFilterPatterns", LIKE("~debug.*, with no other operators", "~?\\^?([A-Za-z0-9 _:=,/.-][*+?]?)+\\$?", 0), 253},
    {"LogNamespace", LIKE("batch", NAME, 0)},
    {"UtmpMode", ONE_OF("init login user")},

    /* The sandbox */
    {"NoNewPrivileges MemoryDenyWriteExecute RestrictRealtime RestrictSUIDSGID LockPersonality PrivateTmp "
     "PrivateDevices PrivateNetwork PrivateUsers PrivateMounts PrivateIPC ProtectKernelTunables ProtectKernelModules "
     "ProtectKernelLogs ProtectClock ProtectControlGroups ProtectHostname MountAPIVFS", BOOLEAN},
    {"PrivatePIDs BindLogSockets", BOOLEAN, 257},
    {"PrivateTmp", ONLY("disconnected"), 257},
    {"PrivateUsers", ONE_OF("self identity"), 257},
    {"ProtectControlGroups", ONE_OF("private strict"), 257},
    {"ProtectSystem", BOOLEAN_OR("full strict")},
    {"ProtectHome", BOOLEAN_OR("read-only tmpfs")},
    {"ProtectProc", ONE_OF("noaccess invisible ptraceable default")},
    {"ProcSubset", ONE_OF("all pid")},
    {"KeyringMode", ONE_OF("inherit private shared")},
    {"MountFlags", ONE_OF("shared slave private")},
    {"SecureBits", {"List bits, as in noroot noroot-locked.",
                    "keep-caps keep-caps-locked no-setuid-fixup no-setuid-fixup-locked noroot noroot-locked",
                    .flags = FORM_LIST}},
    {"CapabilityBoundingSet AmbientCapabilities",
     {"List capabilities, such as CAP_DAC_READ_SEARCH, with blanks between them.", .knows = is_capability,
      .flags = FORM_LIST | FORM_INVERTIBLE | FORM_EMPTY}},
    {"SystemCallFilter SystemCallLog",
     {"List system calls, or groups such as @system-service, with blanks between them.", .knows = is_system_call,
      .flags = FORM_LIST | FORM_INVERTIBLE}},
    {"SystemCallFilter", {"", .knows = is_system_call_rule, .flags = FORM_LIST | FORM_INVERTED}},
    {"SystemCallErrorNumber", {"Name an error, such as EPERM.", "kill", .knows = is_error_name}},
    {"SystemCallArchitectures", {"Use native, or list architectures such as x86-64.",
                                 "native x86 x86-64 x32 arm arm64 ppc ppc64 ppc64-le s390 s390x", .flags = FORM_LIST}},
    {"RestrictNamespaces", {"Use yes or no, or list some of: cgroup ipc net mnt pid user uts.",
                            "cgroup ipc net mnt pid user uts", .flags = FORM_BOOLEAN | FORM_LIST | FORM_INVERTIBLE}},
    {"RestrictAddressFamilies", {"Use none, or list families such as AF_UNIX AF_INET AF_INET6.",
                                 .knows = is_address_family, .flags = FORM_LIST | FORM_INVERTIBLE}},
    {"RestrictAddressFamilies", ONLY("none")},
    {"RestrictFileSystems", {"List file systems such as ext4 and tmpfs, or groups such as @basic-api.",
                             "@basic-api @auxiliary-api @common-block @historical-block @network @privileged-api "
                             "@temporary @known btrfs cifs ext4 f2fs fuse nfs nfs4 overlay proc squashfs sysfs tmpfs "
                             "vfat xfs", .flags = FORM_LIST | FORM_INVERTIBLE}},
    {"ReadWritePaths ReadOnlyPaths InaccessiblePaths ExecPaths NoExecPaths", PATH_LIST("-?\\+?")},
    {"ExtensionDirectories ExtensionImages", {"List absolute paths, with blanks between them.", .pattern = "-?" PART,
                                              .except = "-?/+(dev|proc|sys)(/.*)?", .flags = PATHS | FORM_LIST}},
    {"BindPaths BindReadOnlyPaths",
     LIKE("/srv/data or /srv/data:/mnt", "-?" PART "(:" PART "(:(no)?rbind)?)?", PATHS | FORM_LIST)},
    {"TemporaryFileSystem", LIKE("/var:ro", PART "(:[A-Za-z0-9=,_]+)?", PATHS | FORM_LIST)},
    {"RootDirectory RootImage RootVerity TTYPath NetworkNamespacePath IPCNamespacePath "
     "IPIngressFilterPath IPEgressFilterPath", PATH("")},
    {"RootHash RootHashSignature", LIKE("/srv/root.hash", "/.+", FORM_PATHS)},
    {"RootImageOptions", LIKE("root:nosuid", "((root|usr|home|srv|tmp|var):)?[a-z0-9=,_]+", FORM_LIST)},
    {"RootEphemeral", BOOLEAN, 254},
    {"MountImages", LIKE("/srv/data.raw:/mnt", "-?" PART ":" PART, PATHS | FORM_LIST)},
    {"RootImagePolicy MountImagePolicy ExtensionImagePolicy",
     LIKE("root=verity+signed",
          "(root|usr)=(verity|signed|encrypted|unprotected)(\\+(signed|encrypted|absent))*", 0), 254},

    /* The control group */
    {"Slice", LIKE("system-batch.slice", "[A-Za-z0-9_]{1,40}(-[A-Za-z0-9_]{1,40}){0,4}\\.slice", 0)},
    {"CPUAccounting MemoryAccounting IOAccounting TasksAccounting IPAccounting", BOOLEAN},
    {"CPUWeight StartupCPUWeight", {"Give a whole number from 1 to 10000, or idle.", "idle", 1, 10000}},
    {"CPUQuota", {"Give a share of one CPU, such as 50% or 200%.", .pattern = "[1-9][0-9]{0,4}(\\.[0-9]{1,2})?%"}},
    {"MemoryHigh MemoryMax", MEMORY("infinity")},
    {"MemoryMin MemoryLow DefaultMemoryMin DefaultMemoryLow MemorySwapMax", MEMORY("infinity 0")},
    {"MemoryZSwapMax", MEMORY("infinity 0"), 253},
    {"StartupMemoryHigh StartupMemoryMax DefaultStartupMemoryLow", MEMORY("infinity"), 254},
    {"StartupMemoryLow StartupMemorySwapMax StartupMemoryZSwapMax", MEMORY("infinity 0"), 254},
    {"MemoryZSwapWriteback", BOOLEAN, 256},
    {"MemoryPressureWatch", ONE_OF("auto on off skip"), 254},
    {"TasksMax", {"Give a whole number, or a share such as 5%.", "infinity", 1, INT_MAX, SHARE}},
    {"IOWeight StartupIOWeight", NUMBER(1, 10000)},
    {"IODeviceWeight", LIKE("/dev/sda 50", PART " +([1-9][0-9]{0,3}|10000)", FORM_PATHS | FORM_SPECIFIERS)},
    {"IOReadBandwidthMax IOWriteBandwidthMax IOReadIOPSMax IOWriteIOPSMax",
     LIKE("/dev/sda 5M", PART " +(" RATE ")", PATHS)},
    {"IODeviceLatencyTargetSec", LIKE("/dev/sda 25ms", PART " +(" SPAN ")", PATHS)},
    {"DeviceAllow",
     LIKE("/dev/sda r", "(/dev(/[^/\\ \"']+)+|(char|block)-[A-Za-z0-9_*/-]+)( +(r|w|m|rw|rm|wm|rwm))?", PATHS)},
    {"DevicePolicy", ONE_OF("auto closed strict")},
    {"Delegate", {"Use yes or no, or list some of: cpu cpuset io memory pids.", "cpu cpuset io memory pids",
                  .flags = FORM_BOOLEAN | FORM_LIST}},
    {"DisableControllers",
     {"List some of: cpu cpuset io memory pids.", "cpu cpuset io memory pids", .flags = FORM_LIST}},
    {"DelegateSubgroup", LIKE("main", "[a-z][a-z0-9-]{0,63}", 0), 254},
    {"CoredumpReceive", BOOLEAN, 255},
    {"IPAddressAllow IPAddressDeny",
     {"List addresses or ranges such as 10.0.0.0/8, or any, localhost, link-local or multicast.",
      "any localhost link-local multicast", .knows = is_address_range, .flags = FORM_LIST}},
    {"SocketBindAllow SocketBindDeny",
     LIKE("any or ipv4:tcp:8080",
          "any|(ipv[46]:)?(tcp|udp)|ipv[46]|(ipv[46]:)?((tcp|udp):)?([1-9][0-9]{0,3}|[1-5][0-9]{4})", 0)},
    {"RestrictNetworkInterfaces", {"List interfaces, as in lo eth0.", .pattern = "[a-z][a-z0-9_.-]{1,14}",
                                   .except = "all|default", .flags = FORM_LIST | FORM_INVERTIBLE}},
    {"BPFProgram",
     LIKE("egress:/sys/fs/bpf/filter",
          "(ingress|egress|sock_create|sock_ops|device|sysctl|(bind|connect)[46]):" PART, PATHS)},
    {"NFTSet",
     LIKE("cgroup:inet:filter:backup",
          "(cgroup|user|group):(arp|bridge|inet|ip|ip6|netdev)(:[A-Za-z][A-Za-z0-9_]{0,30}){2}", FORM_LIST), 255},
    {"ManagedOOMSwap ManagedOOMMemoryPressure", ONE_OF("auto kill")},
    {"ManagedOOMMemoryPressureLimit", LIKE("60%", SHARE, 0)},
    {"ManagedOOMMemoryPressureDurationSec", LIKE("30s", "[1-9][0-9]{0,4}(s|min)?", 0), 257},
    {"ManagedOOMPreference", ONE_OF("none avoid omit")},
};

/* Left out are settings that name a path, a unit or an account, since PID 1 acts on those as root; lists of what is
 * allowed, since they add to an admin's; Limit*=, which could pass limits.conf; and those that mount /proc anew or
 * allow a device. An admin's drop-in replaces any of these, or adds to it. */
static const SettingRule user_limits[] = {
    {"MemoryHigh MemoryMax", MEMORY(NULL)},
    {"MemorySwapMax", MEMORY("0")},
    {"CPUQuota", {"", .pattern = ".*"}},
    {"CPUWeight", {"Give a whole number from 1 to 100, or idle.", "idle", 1, 100}},
    {"IOWeight", NUMBER(1, 100)},
    {"TasksMax", NUMBER(1, 512)},
    {"RuntimeMaxSec", {"Write a span such as 90s, 15min or 1h 30min.", .pattern = ".*[1-9].*"}},
    {"Nice", NUMBER(1, 19)},
    {"OOMScoreAdjust", NUMBER(1, 1000)},
    {"CPUSchedulingPolicy", ONE_OF("batch idle")},
    {"IOSchedulingClass", ONLY("idle")},
    {"ConditionACPower", {"Use yes or no.", .flags = FORM_BOOLEAN}},
    {"NoNewPrivileges", YES},
};

/* These change what a set-id program such as sudo finds, so they bring NoNewPrivileges=yes with them. */
static const SettingRule user_sandbox[] = {
    {"PrivateTmp PrivateDevices PrivateNetwork RestrictNamespaces RestrictRealtime RestrictSUIDSGID LockPersonality "
     "MemoryDenyWriteExecute", YES},
    {"ProtectSystem", {"Use yes, full or strict.", "yes true on 1 full strict"}},
    {"ProtectHome", {"Use yes, read-only or tmpfs.", "yes true on 1 read-only tmpfs"}},
    {"IPAddressDeny", {"", .pattern = ".*", .flags = FORM_LIST}},
};

const SettingRules unit_rules = RULES(unit), service_rules = RULES(service);
const SettingRules user_limit_rules = RULES(user_limits), user_sandbox_rules = RULES(user_sandbox);
/* clang-format on */
