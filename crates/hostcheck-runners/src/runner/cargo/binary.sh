# Cargo starts each program that it built through this script, as the target's runner.
# A test binary is asked for its tests, and then logs their results where no test prints.
_binary=$1
shift
# `_own_runner`, defined above, starts a program as the project's configuration would.
# The rustc wrapper listed the binaries that were compiled as tests. Any other just runs.
_kind=
if [ -z "$HOSTCHECK_NESTED" ] && [ -f "$_test_binaries" ]; then
    while IFS='	' read -r _kind _crate _root _listed; do
        [ "$_listed" -ef "$_binary" ] && break
    done <"$_test_binaries"
fi
[ -n "$_kind" ] || {
    _own_runner "$_binary" "$@"
    exit
}
# macOS takes every DYLD_ variable from /bin/sh, and so the search path that cargo set for the
# binary. There the rustc wrapper has noted the folders. The last three are the loader's default.
_libraries=${_test_binaries%/*}/libraries-${_listed##*/}
if [ -z "$DYLD_FALLBACK_LIBRARY_PATH" ] && [ -f "$_libraries" ]; then
    IFS= read -r _libraries <"$_libraries"
    export DYLD_FALLBACK_LIBRARY_PATH="$_libraries:$HOME/lib:/usr/local/lib:/usr/lib"
fi
export HOSTCHECK_NESTED=1
unset CARGO_TARGET_DIR CARGO_BUILD_BUILD_DIR

for _word do
    case $_word in
    --list | --bench | --help | -h)
        _own_runner "$_binary" "$@"
        exit
        ;;
    --logfile | --logfile=* | json | junit | --format=json | --format=junit)
        case " $* " in *" --logfile"* | *" --format"*) _kind=program ;; esac
        ;;
    esac
done

# Where only some tests are wanted, the other binaries do not start.
if [ -n "$HOSTCHECK_ONLY_FILES" ]; then
    case "$HOSTCHECK_ONLY_FILES
" in
    *"/${_root#/}
"*) ;;
    *) exit 0 ;;
    esac
    # shellcheck disable=SC2086 # Each of the names is one word.
    case "$_kind $* " in
    program* | *" --exact "*) ;;
    *) [ -z "$HOSTCHECK_ONLY_RUST_TESTS" ] || set -- "$@" --exact $HOSTCHECK_ONLY_RUST_TESTS ;;
    esac
fi

_record=$(mktemp -d "$hostcheck/records/XXXXXXXX") || exit
printf '%s\n' "$_kind" "$CARGO_MANIFEST_DIR" "$_root" "$_crate" "$*" \
    "${NEXTEST_ATTEMPT:-$__NEXTEST_ATTEMPT}" >"$_record/about"
if [ "$_kind" = libtest ]; then
    _own_runner "$_binary" --list "$@" >"$_record/listed" 2>/dev/null
    # Only a listing tells modes apart, and only this listing sees the unstable switch.
    (
        export RUSTC_BOOTSTRAP=1
        _own_runner "$_binary" --list -Zunstable-options --exclude-should-panic "$@"
    ) >"$_record/normal" 2>/dev/null || rm "$_record/normal"
    set -- --logfile "$_record/log" "$@"
fi
_own_runner "$_binary" "$@"
_status=$?
echo "$_status" >"$_record/status"
exit "$_status"
