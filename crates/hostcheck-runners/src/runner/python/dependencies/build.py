"""Builds the project in the current folder, and unpacks what it would install.

Arguments: the folder to unpack in, the build backend or "" for setuptools, and its `backend-path`.
"""

import glob
import importlib.util
import os
import shutil
import subprocess
import sys
import zipfile

output, backend, *backend_path = sys.argv[1:]
sys.path[:0] = backend_path
wheels = output + "-wheels"
os.makedirs(wheels)

# The environment's own backend needs no network. An installer fetches one, or has it in its cache.
ways = []
if not backend and importlib.util.find_spec("setuptools"):
    bare = ["-c", "import setuptools; setuptools.setup()"]
    setup = ["setup.py"] if os.path.exists("setup.py") else bare
    ways.append([sys.executable, *setup, "-q", "build", "--build-lib", output])
elif backend and importlib.util.find_spec(backend.split(".")[0].split(":")[0]):
    load = f"import sys; sys.path[:0] = sys.argv[2:]; import {backend} as backend"
    call = f"{load}; backend.build_wheel(sys.argv[1])"
    ways.append([sys.executable, "-c", call, wheels, *backend_path])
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
