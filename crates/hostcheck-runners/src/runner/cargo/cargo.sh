# Makes `cargo test` and `cargo nextest run` go on after a failure, so that no result is hidden.
# A wrapper that the command chose would take the place of ours, so ours starts it.
case ${RUSTC_WRAPPER-hostcheck-rustc} in
*hostcheck-rustc) ;;
*) [ -z "$CARGO_BUILD_RUSTC_WRAPPER" ] || {
    export HOSTCHECK_RUSTC_WRAPPER="$RUSTC_WRAPPER"
    unset RUSTC_WRAPPER
} ;;
esac
[ -z "$HOSTCHECK_NESTED" ] || exec cargo "$@"
for _word do
    case $_word in
    --) break ;;
    --no-fail-fast | --nff | --fail-fast | --ff | --max-fail* | --no-run) exec cargo "$@" ;;
    esac
done
_expects=command
for _word do
    shift
    set -- "$@" "$_word"
    case $_expects:$_word in
    command:test | command:t | action:run | action:r)
        set -- "$@" --no-fail-fast
        _expects=nothing
        ;;
    command:nextest) _expects=action ;;
    command:--color | command:--config | command:-Z | command:-C) _expects=value ;;
    command:[-+]*) ;;
    value:*) _expects=command ;;
    *) _expects=nothing ;;
    esac
done
exec cargo "$@"
