# Runs `go test` uncached and with JSON events, keeps the events, and prints them as text.
[ -z "$HOSTCHECK_NESTED" ] || exec go "$@"
_folder=.
_expects=command
_raw=
_verbose=
_listed=
for _word do
    case $_expects:$_word in
    command:-C | flag:-C) _expects=${_expects}-folder ;;
    command:-C=* | flag:-C=*) _folder=${_word#-C=} ;;
    *-folder:*)
        _folder=$_word
        _expects=${_expects%-folder}
        ;;
    command:test) _expects=flag ;;
    command:build | command:install | flag:-c)
        _list_included "$@"
        exec go "$@"
        ;;
    command:run)
        _list_included "$@"
        # The program may start `go test`. A later `-exec` of the command's own wins over this one.
        case $1:$2:$hostcheck in
        run:-C* | *\"*) ;;
        run:*)
            shift
            exec go run -exec "\"$hostcheck/run\"" "$@"
            ;;
        esac
        exec go "$@"
        ;;
    command:* | flag:-n | flag:-h | flag:-help | flag:-list | flag:-list=*) exec go "$@" ;;
    flag:-json | flag:--json | flag:-json=true) _raw=yes ;;
    flag:-v | flag:--v | flag:-v=true | flag:-test.v | flag:-test.v=true) _verbose=yes ;;
    flag:. | flag:./* | flag:*...) _listed=yes ;;
    flag:-args | flag:--args) break ;;
    esac
done
[ "$_expects" = flag ] || exec go "$@"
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
    # These would take the tests' events away.
    flag:-v=false | flag:--v=false | flag:-test.v* | flag:-json=false) ;;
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
_list_included "$@" &
{
    go test -json -count=1 ${HOSTCHECK_ONLY_GO_TESTS:+"-run=$HOSTCHECK_ONLY_GO_TESTS"} "$@" 2>"$_record/errors"
    echo "$?" >"$_record/status"
} | HOSTCHECK_EVENTS=$_record/events LC_ALL=C awk -v raw="$_raw" -v verbose="$_verbose" \
    -v listed="$_listed" -f "$hostcheck/events.awk"
wait
cat "$_record/errors" >&2
read -r _status <"$_record/status" || _status=1
exit "$_status"
