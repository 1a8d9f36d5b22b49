"""Makes a virtual environment that sees this interpreter's packages and takes new ones itself."""

import importlib.util
import os
import shlex
import site
import subprocess
import sys
import sysconfig
import venv

folder = sys.argv[1]
python = os.path.join(folder, "bin", "python")
venv.create(folder, symlinks=True, with_pip=importlib.util.find_spec("pip") is None)

ask = "import sysconfig; print(sysconfig.get_path('purelib'))"
packages = subprocess.check_output([python, "-I", "-c", ask], universal_newlines=True).strip()
shared = site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
with open(os.path.join(packages, "borrowed.pth"), "w") as file:
    file.writelines("import site; site.addsitedir(%a)\n" % entry for entry in shared)

# A program's first line names the other interpreter, which would not see the new packages.
scripts = sysconfig.get_path("scripts")
for name in os.listdir(scripts):
    script, wrapper = os.path.join(scripts, name), os.path.join(folder, "bin", name)
    try:
        with open(script, "rb") as file:
            start = file.read(512)
    except OSError:
        continue
    names_python = b"python" in start.partition(b"\n")[0] or b"\n'''exec'" in start
    if start.startswith(b"#!") and names_python and not os.path.lexists(wrapper):
        with open(wrapper, "w") as file:
            file.write('#!/bin/sh\nexec %s %s "$@"\n' % (shlex.quote(python), shlex.quote(script)))
        os.chmod(wrapper, 0o755)
