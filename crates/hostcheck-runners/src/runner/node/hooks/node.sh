# Puts the preload back where a script has replaced NODE_OPTIONS.
IFS= read -r _flag < "$hostcheck/flag"
case ${NODE_OPTIONS-} in
*"$_flag"*) ;;
*) export NODE_OPTIONS="$_flag ${NODE_OPTIONS-}" ;;
esac
# Under Node's permission model, the hooks must be readable and the reports writable.
for _word in "$@"; do
    case $_word in
    --permission | --experimental-permission)
        _run=${hostcheck%/*/*/*}
        exec node "--allow-fs-read=$_run/*" "--allow-fs-write=$_run/*" "$@"
        ;;
    -*) ;;
    *) break ;;
    esac
done
exec node "$@"
