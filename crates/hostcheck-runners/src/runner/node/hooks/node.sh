# Puts the preload back where a script has replaced NODE_OPTIONS.
IFS= read -r _flag < "$hostcheck/flag"
case ${NODE_OPTIONS-} in
*"$_flag"*) ;;
*) export NODE_OPTIONS="$_flag ${NODE_OPTIONS-}" ;;
esac
exec node "$@"
