"""Runs a program with a terminal as its output."""

import contextlib
import fcntl
import os
import pty
import struct
import subprocess
import termios

from conftest import Program


def on_terminal(program: Program, columns: int, *arguments: object, **variables: str) -> str:
    reader, writer = pty.openpty()
    fcntl.ioctl(writer, termios.TIOCSWINSZ, struct.pack("4H", 50, columns, 0, 0))
    command = [str(program.path), *map(str, arguments)]
    output = b""
    with subprocess.Popen(command, stdout=writer, env={"TERM": "xterm", "LANG": "C.UTF-8", **variables}):
        os.close(writer)
        with contextlib.suppress(OSError):  # how a terminal ends
            while chunk := os.read(reader, 65536):
                output += chunk
    os.close(reader)
    return output.decode().replace("\r\n", "\n")
