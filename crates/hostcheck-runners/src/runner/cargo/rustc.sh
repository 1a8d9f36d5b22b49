#!/bin/sh
# Cargo's rustc wrapper: the arguments are the compiler and its own. Each compilation that
# succeeds leaves a record beside this script, which compiler.rs reads.
_folder=${0%/*}
_crate='' _root='' _out='' _build='' _metadata='' _emit='' _cfg='' _settings='' _kind='' _last=''
_searched='' _uses='' _is_incremental=''

_note() {
    case $_last:$1 in
    --crate-name:*) _crate=$1 ;;
    --out-dir:*) _out=$1 ;;
    --crate-type:proc-macro) _set proc_macro ;;
    --cfg:*) _set "$1" ;;
    --target:*) _settings="$_settings --target=$1" ;;
    --extern:*=*) _uses="${_uses}library ${1#*=}
" ;;
    -L:*) _searched=$_searched${1#*=}: ;;
    -[CZ]:*) _option "$_last" "$1" ;;
    *:--cfg=*) _set "${1#*=}" ;;
    *:--emit=*) _emit=$1 ;;
    *:--test) _set test && _kind=libtest ;;
    *:-[CZ]?*) _option "${1%"${1#??}"}" "${1#??}" ;;
    *:-O | *:--target=*) _settings="$_settings $1" ;;
    *:-*) ;;
    *:*.rs) _root=${_root:-$1} ;;
    esac
    _last=$1
}

# A target with `harness = false` is compiled with `--cfg test`, and without `--test`.
_set() {
    _cfg="${_cfg}cfg $1
"
    [ "$1" != test ] || _kind=${_kind:-program}
}

_option() {
    case $1$2 in
    -Cextra-filename=*) _build=${2#*=} ;;
    -Cincremental=*) _is_incremental=yes ;;
    -Cmetadata=*) _metadata=${2#*=} ;;
    -Copt-level* | -Cdebug-assertions* | -Coverflow-checks* | -Cpanic* | -Ctarget-* | -Zsanitizer*)
        _settings="$_settings $1$2"
        ;;
    esac
}

# The platform's own cfg values. Starting the compiler takes longer than all else here, so it is
# asked once for each set of options that can change them.
_platform() {
    _answer=$_folder/platform-$(echo "$1$_settings" | cksum)
    if [ ! -f "$_answer" ]; then
        # shellcheck disable=SC2086 # Each of the settings is one word.
        "$1" --print cfg $_settings >"$_answer.$$" 2>/dev/null && mv "$_answer.$$" "$_answer" || return
    fi
    while IFS= read -r _line; do _set "$_line"; done <"$_answer"
}

# Where a test binary's shared libraries are: those of its dependencies, and the standard library,
# to which the tests of a proc-macro crate are linked dynamically.
_libraries() {
    # shellcheck disable=SC2086 # Each of the settings is one word.
    printf '%s\n' "$_searched$_out:$("$1" --print target-libdir $_settings)"
}

for _word do
    case $_word in
    @*) while IFS= read -r _line; do _note "$_line"; done <"${_word#@}" ;;
    *) _note "$_word" ;;
    esac
done

# Cargo's questions about the compiler, and a build script's trials of it, build no target.
if [ -z "$_out" ] || [ -z "$_crate" ] || [ "$_crate" != "${CARGO_CRATE_NAME-}" ]; then
    exec ${HOSTCHECK_RUSTC_WRAPPER:+"$HOSTCHECK_RUSTC_WRAPPER"} "$@"
fi
# Each build gets a folder of its own for incremental state, so that it can be kept by itself.
if [ -n "${HOSTCHECK_INCREMENTAL-}" ] && [ -n "$_build" ] && [ -n "$_is_incremental" ] &&
    [ -z "${HOSTCHECK_NESTED-}" ]; then
    for _word do
        shift
        case $_word in incremental=*) _word=incremental=$HOSTCHECK_INCREMENTAL/${_build#-} ;; esac
        set -- "$@" "$_word"
    done
fi
${HOSTCHECK_RUSTC_WRAPPER:+"$HOSTCHECK_RUSTC_WRAPPER"} "$@" || exit

_linked=no
case $_emit in
*link*)
    [ -z "$_kind" ] || printf '%s\t%s\t%s\t%s\n' "$_kind" "$_crate" "$_root" "$_out/$_crate$_build" \
        >>"$_folder/test-binaries"
    # A workspace wrapper, such as clippy, comes before the compiler.
    case $2 in [!-@]*) shift ;; esac
    _platform "$1" && _linked=yes
    if [ -n "$_kind" ] && [ "$(uname 2>/dev/null)" = Darwin ]; then
        _libraries "$1" >"$_folder/libraries-$_crate$_build"
    fi
    ;;
esac
{
    printf '%s %s\n' name "${CARGO_PKG_NAME-}" version "${CARGO_PKG_VERSION-}" folder "$(pwd -P)" \
        build "${_build#-}" output "$_out" generated "${OUT_DIR-}" linked "$_linked" \
        temporary "${CARGO_TARGET_TMPDIR-}"
    printf '%s' "$_cfg$_uses"
    sed -n -e 's/^# env-dep:/variable /p' -e t -e 's/^\([^#].*\):$/input \1/p' "$_out/$_crate$_build.d" &&
        echo 'whole yes'
} >"$_folder/compilations/$_crate-$_metadata$_build" 2>/dev/null
exit 0
