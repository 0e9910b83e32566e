"""One boot, from power on to power off, with instructions counted as time and idle time skipped."""

import os
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from .debian import boot_files
from .disk import DISK_OFFSET_MB, Disk
from .host import HarnessError
from .slots import held_slot

# QEMU's status when guest/vmctl.c has cut the power: twice its code, plus one.
POWER_CUT = 33
TIMED_OUT = (124, 137)

SKIPPED_INITCALLS = (
    "trace_eval_init",
    "tracer_init_tracefs",
    "init_kprobe_trace",
    "ftrace_check_for_weak_functions",
    "jent_mod_init",
    "cubictcp_register",
    "i8042_init",
    "slab_sysfs_init",
)
KERNEL_OPTIONS = (
    "console=ttyS0 quiet panic=-1 systemd.show_status=error",
    # With the same addresses in every process, QEMU translates a program's code only once.
    "norandmaps",
    # Work at boot that protects or tests nothing here.
    "mitigations=off init_on_alloc=0 cryptomgr.notests apparmor=0 mce=off no_timer_check",
    "initcall_blacklist=" + ",".join(SKIPPED_INITCALLS),
    # Calibrating the local APIC's timer is a busy loop that takes a third of a boot. The HPET needs none.
    "nolapic_timer tsc_early_khz=1000000",
    # Periodic wake-ups, which are all that idle time costs.
    "nowatchdog tsc=reliable psi=0 transparent_hugepage=never",
    "sysctl.vm.stat_interval=86400 sysctl.vm.compaction_proactiveness=0",
)


@dataclass(frozen=True)
class PowerOff:
    clock: datetime
    output: str
    report: str
    host_cpu_seconds: float


def command(disk: Disk, clock: datetime, parameters: list[str], logs: Path) -> list[str]:
    files = boot_files(disk.guest.suite)
    options = [
        ("-accel", "tcg"),
        # Without RDRAND the kernel spins for a second to gather entropy. The seed keeps runs alike.
        ("-cpu", "qemu64,+rdrand"),
        ("-seed", "1"),
        ("-icount", "shift=0,sleep=off"),
        ("-rtc", f"base={clock.astimezone(UTC):%Y-%m-%dT%H:%M:%S},clock=vm"),
        ("-machine", "pc,memory-backend=ram"),
        ("-m", f"{disk.total_mb}M"),
        ("-object", f"memory-backend-file,id=ram,size={disk.total_mb}M,share=on,mem-path={disk.path}"),
        ("-kernel", f"{files}/vmlinux"),
        ("-initrd", f"{files}/initrd"),
        ("-append", " ".join([f"memmap={disk.guest.disk_mb}M!{DISK_OFFSET_MB}M", *KERNEL_OPTIONS, *parameters])),
        ("-display", "none"),
        ("-nic", "none"),
        ("-serial", f"file:{logs}/console"),
        ("-serial", f"file:{logs}/output"),
        ("-serial", f"file:{logs}/report"),
        ("-debugcon", f"file:{logs}/power-off"),
        ("-device", "isa-debug-exit,iobase=0xf4"),
    ]
    return ["qemu-system-x86_64", "-nodefaults", "-no-reboot", *(word for option in options for word in option)]


def boot(disk: Disk, step: str, clock: datetime, *, cut_at: datetime | None, timeout: int, logs: Path) -> PowerOff:
    parameters = [f"SCENARIO_STEP={step}", "audit=1 lsm=selinux" if disk.guest.selinux else "audit=0 lsm=capability"]
    if cut_at:
        parameters.append(f"SCENARIO_CUT={cut_at.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}")
    logs.mkdir(parents=True)
    dies_with_parent = ["setpriv", "--pdeathsig", "KILL"]
    argv = [*dies_with_parent, "timeout", "--foreground", "--kill-after=5", str(timeout), *dies_with_parent]
    argv += command(disk, clock, parameters, logs)

    with held_slot() as slot, (logs / "qemu").open("w") as log:
        process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, pass_fds=[slot.fileno()])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)

    def read(name: str) -> str:
        return (logs / name).read_text(errors="replace")

    if process.returncode in TIMED_OUT:
        raise HarnessError(f"{step} was still running after {timeout} s")
    if process.returncode != POWER_CUT:
        raise HarnessError(f"The guest crashed in {step} (QEMU's status is {process.returncode})\n{read('qemu')}")
    cpu = usage.ru_utime + usage.ru_stime
    return PowerOff(datetime.fromisoformat(read("power-off")), read("output"), read("report"), cpu)
