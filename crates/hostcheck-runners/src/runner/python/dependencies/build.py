"""Builds the project in the current folder, and unpacks what it would install.

Arguments: the folder to unpack in, and the build backend unless that is setuptools.
"""

import glob
import importlib.util
import os
import shutil
import subprocess
import sys
import zipfile

output, backend = sys.argv[1], "".join(sys.argv[2:])
wheels = output + "-wheels"
os.makedirs(wheels)

# The environment's own backend needs no network. An installer fetches one, or has it in its cache.
ways = []
if not backend and importlib.util.find_spec("setuptools"):
    bare = ["-c", "import setuptools; setuptools.setup()"]
    setup = ["setup.py"] if os.path.exists("setup.py") else bare
    ways.append([sys.executable, *setup, "-q", "build", "--build-lib", output])
elif backend and importlib.util.find_spec(backend.split(".")[0].split(":")[0]):
    call = f"import sys, {backend} as backend; backend.build_wheel(sys.argv[1])"
    ways.append([sys.executable, "-c", call, wheels])
if shutil.which("uv"):
    ways.append(["uv", "build", "-q", "--wheel", "--python", sys.executable, "--out-dir", wheels])
elif importlib.util.find_spec("pip"):
    pip = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--retries", "1"]
    ways.append([*pip, "--wheel-dir", wheels, "."])

if not ways:
    sys.exit(f"{sys.executable} has neither {backend or 'setuptools'} nor pip, and uv is not there")
if all(subprocess.call(way) for way in ways):
    sys.exit(1)
for wheel in glob.glob(os.path.join(glob.escape(wheels), "*.whl")):
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(output)
