# shellcheck shell=bash
# Sourced by .ci/check-scripts. Installs the pinned linters into the user's cache, once for each
# version of this file, and puts them on PATH.

linters="${XDG_CACHE_HOME:-$HOME/.cache}/hostcheck-tools/linters-$(git hash-object .ci/lint/install.bash | cut -c1-12)"
PATH="$linters/python/bin:$linters/node_modules/.bin:$linters/shellcheck/bin:$PATH"

if [ ! -e "$linters/.ready" ]; then
  mkdir -p "$linters"
  python3 -m venv "$linters/python"
  # Later versions of mypy and pytest do not know Python 3.8.
  pip install --quiet --disable-pip-version-check ruff==0.17.8 mypy==1.15.0 pytest==8.3.5
  npm install --prefix "$linters" --silent --ignore-scripts --no-audit --no-fund \
    eslint@10.17.0 @eslint/js@10.0.1 globals@17.15.1 typescript@5.9.3 @types/node@20.19.25
  if command -v micromamba >/dev/null; then
    micromamba create -qy -p "$linters/shellcheck" -c conda-forge shellcheck=0.11.0
    micromamba create -qy -p "$linters/oldest-python" -c conda-forge python=3.6
  fi
  command -v shellcheck >/dev/null || {
    echo "install shellcheck, or micromamba to have it installed" >&2
    exit 1
  }
  touch "$linters/.ready"
fi
