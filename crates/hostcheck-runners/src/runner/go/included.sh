# Defines `_list_included`, which asks go for the files that the build constraints let in. It takes
# the arguments of a command that builds, and answers for that command's tags and platform.
_list_included() (
    _last=''
    for _word do
        shift
        case $_last:${_word#-} in
        rest:*) continue ;;
        -C:*) CDPATH='' cd -- "$_word" || exit ;;
        -tags:* | -mod:* | -modfile:*) set -- "$@" "$_last=$_word" ;;
        *:C=*) CDPATH='' cd -- "${_word#*=}" || exit ;;
        *:args | *:-args) [ "$_word" = args ] || _word=rest ;;
        *)
            case $_word in --*) _word=${_word#-} ;; esac
            case $_word in
            -tags=* | -mod=* | -modfile=* | -race | -race=* | -msan | -asan) set -- "$@" "$_word" ;;
            esac
            ;;
        esac
        _last=$_word
    done
    _answer=$(mktemp "${hostcheck:?}/included/XXXXXXXX") || exit
    _modules=$(go list -m -f '{{.Dir}}') || exit
    while IFS= read -r _module; do
        set -- "$@" "$_module/..."
        printf 'module %s\n' "$_module" >>"$_answer"
    done <<END
$_modules
END
    _template=''
    for _kind in Go Cgo TestGo XTestGo C CXX S; do
        _template="$_template{{range .${_kind}Files}}file {{\$.Dir}}/{{println .}}{{end}}"
    done
    go list -e -find -f "$_template" "$@" >>"$_answer" && echo 'whole yes' >>"$_answer"
) >/dev/null 2>&1 </dev/null
