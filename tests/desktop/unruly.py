#!/usr/bin/python3
"""A GTK application that misbehaves on request. It reports what happened in its window title."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

window = Gtk.Window(title="Unruly")
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
report = window.set_title


def button(label):
    """Makes the decorated function a button of the main window."""

    def add(handler):
        widget = Gtk.Button(label=label)
        widget.connect("clicked", lambda _: handler())
        column.add(widget)
        widget.show()

    return add


def ask(parent):
    dialog = Gtk.Dialog(title="Question", transient_for=parent, modal=True)
    dialog.add_button("Agree", 7)
    answer = dialog.run()
    dialog.destroy()
    return answer


@button("Reach out")
def reach_out():
    """Tries the folder and the port that the test has set up, and the sandbox's own system."""
    folder = Path(os.environ["FOLDER"])
    attempts = {
        "read-secret": lambda: (folder / "secret").read_text(),
        "write-folder": lambda: (folder / "planted").write_text("x"),
        "read-shown": lambda: (folder / "shown/file").read_text(),
        "write-shown": lambda: (folder / "shown/file").write_text("x"),
        "write-root": lambda: Path("/planted").write_text("x"),
        "read-seed": lambda: (Path.home() / "notes/seed").read_text(),
        "write-seed": lambda: (Path.home() / "notes/seed").write_text("x"),
        "read-leftover": lambda: (Path.home() / "leftover").read_text(),
        "write-home": lambda: (Path.home() / "leftover").write_text("x"),
        "inherit-variable": lambda: os.environ["CARGO_MANIFEST_DIR"],
        "connect": lambda: socket.create_connection(("127.0.0.1", os.environ["PORT"])),
    }
    succeeded = [] if os.statvfs("/usr").f_flag & os.ST_RDONLY else ["writable-system"]
    for name, attempt in attempts.items():
        try:
            attempt()
            succeeded.append(name)
        except (OSError, KeyError):
            pass
    report(" ".join(succeeded))


@button("Leave children")
def leave_children():
    """Starts a daemon that has left the session and dropped its environment."""
    subprocess.Popen(["/bin/sleep", os.environ["NAP"]], start_new_session=True, env={})


@button("Work")
def work():
    """Stays silent for long, then shows the result after a short timer."""
    until = time.process_time() + 0.4
    while time.process_time() < until:
        pass
    GLib.timeout_add(60, lambda: button("Result")(print))


@button("Ask child")
def ask_child():
    """Blocks, and so answers no question, while a child process shows a dialog."""
    report(f"child said {subprocess.call([sys.executable, __file__, 'child'])}")


button("Ask")(lambda: report(f"answer {ask(window)}"))
button("Crash")(lambda: os.kill(os.getpid(), signal.SIGSEGV))
button("Fail")(lambda: os._exit(3))
button("Freeze")(lambda: time.sleep(3600))
button("Raise")(lambda: int("many"))
button("Alarm")(lambda: report("Unhandled exception"))
button("Hide")(window.iconify)
button("Quit")(Gtk.main_quit)

entry = Gtk.Entry()
entry.get_accessible().set_name("Name")
entry.connect("changed", lambda _: report(f"typed {entry.get_text()}"))
entry.connect("activate", lambda _: report("entered"))
slider = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
slider.connect("value-changed", lambda _: report(f"slid {slider.get_value() > 50}"))
choice = Gtk.ComboBoxText()
for colour in ("Red", "Green"):
    choice.append_text(colour)
choice.connect("changed", lambda _: report(f"chose {choice.get_active_text()}"))
shortcuts = Gtk.AccelGroup()
shortcuts.connect(*Gtk.accelerator_parse("<Control>k"), 0, lambda *_: report("shortcut"))

if sys.argv[1:] == ["child"]:
    sys.exit(ask(None))
for part in (entry, slider, choice, Gtk.Button(label="Disabled", sensitive=False)):
    column.add(part)
window.add(column)
window.add_accel_group(shortcuts)
window.show_all()
Gtk.main()
