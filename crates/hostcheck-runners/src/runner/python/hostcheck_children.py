"""Hands the hooks on where tox, nox or a script starts a process with variables of its own.

This holds only until a runner starts. What a test gives its own child processes is left alone.
"""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_undo: "Any" = []


def install(finder: "Any", hooks: str) -> None:
    ours = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("HOSTCHECK_") or name == "PYTHONDONTWRITEBYTECODE"
    }

    def with_hooks(given: "Any") -> "Any":
        variables = {os.fsdecode(name): os.fsdecode(value) for name, value in given.items()}
        folders = variables.get("PYTHONPATH", "").split(os.pathsep)
        others = [folder for folder in folders if folder and folder != hooks]
        return {**ours, **variables, "PYTHONPATH": os.pathsep.join([hooks, *others])}

    def attach(subprocess: "Any") -> None:
        popen, start = subprocess.Popen, subprocess.Popen.__init__

        def start_with_hooks(process: "Any", *arguments: "Any", **named: "Any") -> None:
            # `env` is the eleventh parameter, and is hardly ever given by position.
            if len(arguments) < 11:
                given = named.get("env")
                named["env"] = with_hooks(os.environ if given is None else given)
            start(process, *arguments, **named)

        popen.__init__ = start_with_hooks
        _undo.append(lambda: setattr(popen, "__init__", start))

    _undo.append(lambda: finder.after_import.pop("subprocess", None))
    finder.on_import("subprocess", attach)


def stop() -> None:
    while _undo:
        _undo.pop()()
