#!/bin/sh
# Stands first on the PATH, to put the preload back where a script has replaced NODE_OPTIONS.
here=${0%/*}
IFS= read -r flag < "$here/../flag"
case ${NODE_OPTIONS-} in
*"$flag"*) ;;
*) export NODE_OPTIONS="$flag ${NODE_OPTIONS-}" ;;
esac
# Off the PATH, it cannot be found again by a version manager's own stand-in.
rest=$PATH: PATH=
while [ -n "$rest" ]; do
    [ "${rest%%:*}" = "$here" ] || PATH=$PATH:${rest%%:*}
    rest=${rest#*:}
done
PATH=${PATH#:}
exec node "$@"
