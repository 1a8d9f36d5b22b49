#!/bin/sh
# Starts the program of `go run`, which put the real go first on the PATH, with the stand-in first again.
PATH=${0%/*}/bin:$PATH
exec "$@"
