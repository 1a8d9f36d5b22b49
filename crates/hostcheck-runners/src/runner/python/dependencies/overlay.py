"""Makes a virtual environment that sees this interpreter's packages and takes new ones itself.

After its folder comes `shared`, for one that sees all of them; `isolated`, for one that sees only
pip; or `lend` and the names of more packages for an isolated one to see.
"""

import importlib.util
import os
import re
import shlex
import site
import subprocess
import sys
import sysconfig
import venv

folder, request = sys.argv[1:3]
python = os.path.join(folder, "bin", "python")
lent = os.path.join(folder, "lent", "site-packages")
try:
    from importlib import metadata
except ImportError:
    # Before Python 3.8 nothing says which files a package has.
    if request == "lend":
        sys.exit()
    request = "shared"
if request != "lend":
    venv.create(folder, symlinks=True, with_pip=importlib.util.find_spec("pip") is None)
    os.makedirs(lent)

ask = "import sysconfig; print(sysconfig.get_path('purelib'))"
packages = subprocess.check_output([python, "-I", "-c", ask], universal_newlines=True).strip()
shared = site.getsitepackages() + ([site.getusersitepackages()] if site.ENABLE_USER_SITE else [])
with open(os.path.join(packages, "borrowed.pth"), "w") as file:
    seen = shared if request == "shared" else [lent]
    file.writelines("import site; site.addsitedir(%a)\n" % entry for entry in seen)


def lend(names):
    """Links each package that the environment lacks, and gives the names of their programs."""
    programs, done = [], set()
    while names:
        name = re.sub(r"[-_.]+", "-", names.pop()).lower()
        if name in done or any(metadata.distributions(name=name, path=[packages])):
            continue
        done.add(name)
        for package in metadata.distributions(name=name, path=shared):
            tops = {path.parts[0] for path in package.files or ()} - {"..", "__pycache__", "/"}
            # A system's packages may have no list of files.
            tops.update((package.read_text("top_level.txt") or name).split())
            for top in tops:
                source, link = str(package.locate_file(top)), os.path.join(lent, top)
                if os.path.exists(source) and not os.path.lexists(link):
                    os.symlink(source, link)
            programs.extend(entry.name for entry in package.entry_points)
            needed = [line for line in package.requires or () if not re.search(r";.*\bextra\b", line)]
            names.extend(re.match(r"[\w.-]*", line).group() or name for line in needed)
            break
    return programs


# A program's first line names the other interpreter, which would not see the new packages.
scripts = sysconfig.get_path("scripts")
for name in os.listdir(scripts) if request == "shared" else lend(["pip"] + sys.argv[3:]):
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
