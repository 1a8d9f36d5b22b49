# Stands in for rustdoc. Doctests run in processes of their own, so its output is its own words.
if [ -z "$_rustdoc" ]; then
    _rustdoc=${CARGO%/*}/rustdoc
    [ -x "$_rustdoc" ] || _rustdoc=rustdoc
fi
case " $* " in
*" --test "*) ;;
*) exec "$_rustdoc" "$@" ;;
esac

_flag=
_is_format=
_kind=doctests
for _word do
    shift
    case $_flag:$_word in
    :--test-runtool | :--runtool | :--test-args)
        _flag=$_word
        continue
        ;;
    :*) set -- "$@" "$_word" ;;
    # Under a runner, rustdoc would run merged doctests in one process.
    --*runtool:*hostcheck-runner) [ -z "$_has_own_runner" ] || set -- "$@" "$_flag" "$_word" ;;
    --test-args:-q | --test-args:--quiet | --test-args:--nocapture | --test-args:--no-capture) ;;
    --test-args:--format=* | --test-args:--show-output) ;;
    --test-args:--format) _is_format=yes ;;
    --test-args:--list)
        _kind=
        set -- "$@" "$_flag" "$_word"
        ;;
    *)
        [ -n "$_is_format" ] || set -- "$@" "$_flag" "$_word"
        _is_format=
        ;;
    esac
    _flag=
done
[ -n "$_kind" ] && [ -z "$HOSTCHECK_NESTED" ] || exec "$_rustdoc" "$@"
export HOSTCHECK_NESTED=1
# Where only some tests are wanted, none of them may be a doctest.
case " $HOSTCHECK_ONLY_RUST_TESTS" in
" " | *" doc::"*) ;;
*) exit 0 ;;
esac

_record=$(mktemp -d "$hostcheck/records/XXXXXXXX") || exit
printf '%s\n' "$_kind" "$(pwd -P)" "$CARGO_CRATE_NAME" >"$_record/about"
"$_rustdoc" "$@" >"$_record/output"
_status=$?
echo "$_status" >"$_record/status"
cat "$_record/output"
exit "$_status"
