"""The generator on scratch trees. No command in them is ever run."""

import os
import random
import shutil
import subprocess

import pytest

JOB = "@daily root /bin/work\n"


@pytest.fixture
def generate(generator, tree, tmp_path):
    def run(*options):
        out = tmp_path / "units"
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()
        generator("--root", tree, "--now", "2027-01-01T00:00:00Z", *options, out, timeout=20)
        return {file.name: file.read_text() for file in out.iterdir()}

    return run


def origins(units):
    return sorted(name.split("-")[1] for name in units if name.endswith(".timer"))


def timer_lines(units):
    (text,) = [text for name, text in units.items() if name.endswith(".timer")]
    return text.split("AccuracySec=1us\n")[1].splitlines()


def verify(directory):
    """What systemd has to say about the units."""
    for service in directory.glob("*.service"):
        lines = service.read_text().splitlines()
        service.write_text("".join("ExecStart=/bin/true %N\n" if "ExecStart=" in s else s + "\n" for s in lines))
    call = ["systemd-analyze", "verify", "--man=no", *sorted(directory.iterdir())]
    result = subprocess.run(call, capture_output=True, text=True, check=False)
    return result.returncode, result.stdout + result.stderr


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("*/15 * * * *", ["OnUnitActiveSec=15min", "OnCalendar=*-*-* *:00,15,30,45:00 UTC"]),
        ("*/7 * * * *", ["OnUnitActiveSec=7min", "OnCalendar=*-*-* *:00,07,14,21,28,35,42,49,56:00 UTC"]),
        ("CRON_TZ=Asia/Kathmandu\n17 * * * *", ["OnUnitActiveSec=1h", "OnCalendar=*-*-* *:32:00 UTC"]),
        ("0 9-17 * * 1-5", ["OnCalendar=Mon..Fri *-*-* 09..17:00:00"]),
        ("0 8 13 * fri", ["OnCalendar=*-*-13 08:00:00", "OnCalendar=Fri *-*-* 08:00:00"]),
        ("CRON_TZ=Asia/Tokyo\n0 9 * * *", ["OnCalendar=*-*-* 09:00:00 Asia/Tokyo"]),
        ("CRON_TZ=America/New_York\n0 9 * * *", ["OnCalendar=*-*-* 09:00:00"]),
        (
            "30 2 * * *",
            [
                "OnCalendar=*-*-* 02:30:00",
                "OnCalendar=2027-03-14 07:00:00 UTC",
                "OnCalendar=2028-03-12 07:00:00 UTC",
            ],
        ),
        ("@every 8h", ["OnUnitActiveSec=8h", "OnCalendar=*-*-* 00,08,16:00:00 UTC"]),
        ("@300", ["OnActiveSec=5min", "OnUnitInactiveSec=5min"]),
    ],
)
def test_timer_forms(generate, tree, line, expected):
    tree.set_zone("America/New_York")
    tree.write("/etc/cron.d/site", f"{line} root /bin/work\n")
    assert timer_lines(generate()) == expected


def test_reboot_has_a_service_and_no_timer(generate, tree):
    tree.write("/etc/crontab", "# name: warm\n@reboot root /bin/work\n")
    assert list(generate()) == ["cron-crontab-warm.service"]


@pytest.mark.parametrize("dialect", ["debian", "cronie"])
def test_the_corpus_loads_and_verifies(generate, crontimer, tree, shared, tmp_path, dialect):
    tree.set_zone("America/New_York")
    spool = "/var/spool/cron/crontabs" if dialect == "debian" else "/var/spool/cron"
    for kind, directory in (("system", "/etc/cron.d"), ("user", spool)):
        for file in (shared / "corpus" / kind).iterdir():
            tree.write(f"{directory}/{file.name}", file.read_bytes())
            problems = crontimer.json("check", "--format", kind, "--dialect", dialect, file, status=None)
            assert any(p["severity"] == "error" for p in problems) == (file.name == "fedora-missing-user"), problems

    assert len(generate("--dialect", dialect)) > 700
    assert verify(tmp_path / "units") == (0, "")


@pytest.mark.parametrize(
    ("dialect", "loaded"),
    [("debian", ["executable", "link", "plain"]), ("cronie", ["link", "plain", "with.dot"])],
)
def test_names_and_modes_in_cron_d(generate, tree, dialect, loaded):
    for name in ("plain", "with.dot", "backup~", ".hidden", "old.rpmsave"):
        tree.write(f"/etc/cron.d/{name}", JOB)
    tree.write("/etc/cron.d/executable", JOB, 0o755)
    tree.write("/etc/cron.d/writable", JOB, 0o664)
    os.link(tree.write("/srv/shared", JOB), tree.path / "etc/cron.d/hardlink")
    (tree.path / "etc/cron.d/link").symlink_to(tree.write("/srv/target", JOB))
    assert origins(generate("--dialect", dialect)) == loaded


@pytest.mark.parametrize(
    ("dialect", "spool", "loaded"),
    [("debian", "/var/spool/cron/crontabs", ["alice"]), ("cronie", "/var/spool/cron", ["alice", "link", "open"])],
)
def test_modes_in_the_spool(generate, tree, dialect, spool, loaded):
    for name, mode in (("alice", 0o600), ("open", 0o644), ("writable", 0o660), ("tmp.X1", 0o600)):
        tree.write(f"{spool}/{name}", "@daily work\n", mode)
    (tree.path / spool[1:] / "link").symlink_to(tree.write("/srv/target", "@daily work\n", 0o600))
    assert origins(generate("--dialect", dialect)) == loaded


@pytest.mark.skipif(os.geteuid() != 0, reason="needs chown")
def test_system_files_must_be_roots(generate, crontimer, tree):
    os.chown(tree.write("/etc/cron.d/owned", JOB), 1234, 0)
    link = tree.path / "etc/cron.d/link"
    link.symlink_to(tree.write("/srv/target", JOB))
    os.lchown(link, 1234, 0)
    assert generate() == {}
    assert crontimer("check", "--root", tree, status=1).stdout.count("is not root's") == 2


def test_no_file_stops_the_others(generate, crontimer, tree):
    directory = tree.path / "etc/cron.d"
    tree.write("/etc/cron.d/good", JOB)
    tree.write("/etc/cron.d/binary", random.Random(1).randbytes(1 << 20))
    tree.write("/etc/cron.d/oneline", "@daily root " + "x" * (3 << 20))
    os.truncate(tree.write("/etc/cron.d/huge", JOB), 1 << 36)
    os.mkfifo(directory / "fifo")
    os.mkfifo(tree.path / "etc/crontab")
    (directory / "folder").mkdir()
    for name, target in (("dangling", "nowhere"), ("loop", "loop"), ("zero", "/dev/zero"), ("pipe", "fifo")):
        (directory / name).symlink_to(target)

    assert origins(generate()) == ["good"]
    reported = {problem["file"].rsplit("/")[-1] for problem in crontimer.json("check", "--root", tree, status=1)}
    assert reported >= {"binary", "oneline", "huge", "fifo", "crontab", "folder", "dangling", "loop", "zero", "pipe"}


def test_a_private_crontab_stays_out_of_the_units(generate, tree):
    text = "TOKEN=hunter2\n@daily root /bin/work --password hunter2%hunter2\n"
    tree.write("/etc/cron.d/private", text, 0o600)
    tree.write("/var/spool/cron/crontabs/alice", text.replace("root ", ""))
    (tree.path / "etc/cron.d/link").symlink_to(tree.write("/root/readable", text))
    assert "hunter2" not in str(generate())

    tree.write("/etc/cron.d/public", text)
    assert str(generate()).count("hunter2") == 1  # in the description; never the variable or the input
    (tree.path / "etc/cron.d").chmod(0o700)
    assert "hunter2" not in str(generate())


def test_text_stays_text_in_a_unit(generate, tree, tmp_path):
    commands = [
        b"a \\%n \\%h $HOME",
        b"b \\",
        b"c \\ \t",
        b"d \rExecStartPre=/bin/evil",
        b"e \xff\xef\xbf\xbf",
        b"f" * 5000,
    ]
    tree.write("/etc/cron.d/odd\n[Service]%n\\", b"".join(b"@daily root " + c + b"\n" for c in commands))
    units = generate("--dialect", "cronie")

    services = [text.splitlines() for name, text in sorted(units.items()) if name.endswith(".service")]
    assert len({tuple(line.split("=")[0] for line in lines) for lines in services}) == 1
    assert services[0][2] == "Description=a %%n %%h $HOME"
    assert not any(line.endswith("\\") for text in units.values() for line in text.splitlines())
    assert verify(tmp_path / "units") == (0, "")


def test_an_edit_leaves_other_lines_units_alone(generate, tree):
    tree.write("/etc/cron.d/site", "@daily root a\n@hourly root b\n")
    before = generate()
    tree.write("/etc/cron.d/site", "A=1\n@weekly root c\n@hourly root b\n@daily root a\n")
    assert before.items() < generate().items()


def test_inherited_variables_reach_other_crontabs(generate, tree):
    tree.write("/etc/crontab", "CRON_TZ=Asia/Tokyo\nCRON_INHERIT_VARIABLES=CRON_TZ MAILTO\n")
    tree.write("/var/spool/cron/crontabs/alice", "0 9 * * * work\n")
    assert timer_lines(generate()) == ["OnCalendar=*-*-* 09:00:00 Asia/Tokyo"]


def test_a_file_waits_while_it_is_open_for_writing(generate, tree):
    tree.write("/etc/cron.d/other", JOB)
    with tree.write("/etc/cron.d/slow", "").open("w") as file:
        file.write(JOB.rstrip())
        file.flush()
        assert origins(generate()) == ["other"]
    assert origins(generate()) == ["other", "slow"]


def test_a_name_stays_with_its_crontab(generate, tree):
    for user in ("web-data", "web_data"):
        tree.write(f"/var/spool/cron/crontabs/{user}", "# name: sync\n@reboot work\n", 0o600)
        tree.write("/var/lib/crontimer/names", f"cron-web_data-sync /var/spool/cron/crontabs/{user}\n")
        assert f"/{user}\n" in generate()["cron-web_data-sync.service"]
    assert len(generate()) == 2


@pytest.mark.parametrize(("entry", "expected"), [("script", ["run"]), ("0anacron", []), (".placeholder", [])])
def test_a_periodic_directory_gets_a_job_only_for_scripts(generate, tree, entry, expected):
    tree.write(f"/etc/cron.daily/{entry}", "")
    assert origins(generate()) == expected
