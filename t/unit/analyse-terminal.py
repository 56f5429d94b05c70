"""analyse-terminal.py [--type KEYS]... PROGRAM ARGUMENT... - runs a program on a terminal and prints what it shows.

Each KEYS, which may hold backslash escapes, is typed once a new prompt is there and the terminal is in raw mode."""
import os
import pty
import select
import signal
import sys
import termios

signal.alarm(60)
command, keys = sys.argv[1:], []
while command[0] == "--type":
    keys.append(command[1].encode().decode("unicode_escape").encode())
    del command[:2]
child, terminal = pty.fork()
if not child:
    os.execvp(command[0], command)
shown, typed_at = b"", 0
while True:
    try:
        if select.select([terminal], [], [], 0.05)[0]:
            shown += os.read(terminal, 4096)
    except OSError:
        break
    if keys and b"\n(ipp) " in shown[typed_at:] and not termios.tcgetattr(terminal)[3] & termios.ICANON:
        typed_at = len(shown)
        os.write(terminal, keys.pop(0))
os.waitpid(child, 0)
sys.stdout.buffer.write(shown)
