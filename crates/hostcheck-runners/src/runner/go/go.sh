# Runs `go test` uncached and with JSON events, keeps the events, and prints them as text.
_folder=.
_expects=command
_raw=
for _word do
    case $_expects:$_word in
    command:-C | flag:-C) _expects=${_expects}-folder ;;
    command:-C=* | flag:-C=*) _folder=${_word#-C=} ;;
    *-folder:*)
        _folder=$_word
        _expects=${_expects%-folder}
        ;;
    command:test) _expects=flag ;;
    command:* | flag:-c | flag:-n | flag:-h | flag:-help | flag:-list | flag:-list=*) exec go "$@" ;;
    flag:-json | flag:--json | flag:-json=true) _raw=yes ;;
    flag:-args | flag:--args) break ;;
    esac
done
[ "$_expects" = flag ] && [ -z "$HOSTCHECK_NESTED" ] || exec go "$@"
export HOSTCHECK_NESTED=1

# `-C` must be the first flag, so the shell changes folder in its place.
_expects=command
for _word do
    shift
    case $_expects:$_word in
    rest:*) set -- "$@" "$_word" ;;
    *-folder:*) _expects=${_expects%-folder} ;;
    *:-C) _expects=${_expects}-folder ;;
    command:test) _expects=flag ;;
    *:-C=* | flag:-failfast | flag:--failfast | flag:-failfast=true) ;;
    flag:-args | flag:--args)
        set -- "$@" "$_word"
        _expects=rest
        ;;
    *) set -- "$@" "$_word" ;;
    esac
done
CDPATH= cd -- "$_folder" || exit

_record=$(mktemp -d "$hostcheck/records/XXXXXXXX") || exit
pwd -P >"$_record/about"
{
    go test -json -count=1 "$@" 2>"$_record/errors"
    echo "$?" >"$_record/status"
} | HOSTCHECK_EVENTS=$_record/events LC_ALL=C awk -v raw="$_raw" -f "$hostcheck/events.awk"
cat "$_record/errors" >&2
read -r _status <"$_record/status" || _status=1
exit "$_status"
