# Stands in for a runtime such as bun, and has it run the hook in place of its test command.
# The host sets _program, _subcommand and _hook above these lines.
for _word in "$@"; do
    case $_word in --help | -h) _hook= ;; esac
done
for _word in "$@"; do
    case $_word in
    -*) continue ;;
    "${_subcommand:?}")
        if [ -z "${HOSTCHECK_NESTED-}" ] && [ -f "$_hook" ]; then
            # The project's preloads and variables are for its tests, not for the hook.
            exec "${_program:?}" --config=/dev/null --env-file=/dev/null "$_hook" "$@"
        fi
        ;;
    esac
    break
done
exec "${_program:?}" "$@"
