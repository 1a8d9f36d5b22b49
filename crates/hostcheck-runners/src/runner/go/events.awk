# Keeps the events of `go test -json`, and prints what the command would have without `-json`.
BEGIN { events = ENVIRON["HOSTCHECK_EVENTS"]; printf "" > events }
{
    at = index($0, "\"Output\":\"")
    text = substr($0, at + 10)
    is_frame = text ~ /^ *(=== (RUN|PAUSE|CONT|NAME)|--- PASS:) /
    # A suite may print without end: past a limit, only results and closing lines are kept.
    if (!at || text ~ /^((PASS|FAIL)\\n| *--- PASS: )/ || (!is_frame && (kept += length($0)) < 64000000)) {
        print > events
        if (!at) fflush(events)
    }
    if (raw || $0 !~ /^\{/) print
    else if (at) show(decoded(text), field("Package"), field("Test"))
    else if (field("Test") != "") delete held[field("Package") " " field("Test")]
    else if (field("Action") == "fail") failed = 1
}
END {
    release("")
    if (listed && failed) print "FAIL"
}

# Without `-v`, what a test prints is held back, and shown only if the test fails or never ends.
function show(text, package, test,    key) {
    key = package " " test
    if (verbose || test ~ /^Benchmark/ && !is_frame) printf "%s", text
    else if (is_frame) return
    else if (test == "") {
        if (text ~ /^FAIL/) release(key)
        if (!listed || text !~ /^(PASS\n|coverage: )/) printf "%s", text
    } else if (text ~ /^ *--- FAIL: /) {
        printf "%s%s", text, held[key]
        delete held[key]
    } else if (length(held[key]) < 65536) held[key] = held[key] text
}

function release(start,    key) {
    for (key in held) if (substr(key, 1, length(start)) == start) {
        printf "%s", held[key]
        delete held[key]
    }
}

function field(name) {
    if (!match($0, "\"" name "\":\"([^\"\\\\]|\\\\.)*\"")) return ""
    return substr($0, RSTART + length(name) + 4, RLENGTH - length(name) - 5)
}

function decoded(text,    count, parts, n) {
    sub(/"(,"[A-Za-z]+":"[a-z-]*")*}$/, "", text)
    gsub(/\\\\/, "\001", text)
    gsub(/\\n/, "\n", text); gsub(/\\t/, "\t", text); gsub(/\\"/, "\"", text)
    gsub(/\\u003c/, "<", text); gsub(/\\u003e/, ">", text); gsub(/\\u0026/, "\\&", text)
    count = split(text, parts, "\001")
    text = parts[1]
    for (n = 2; n <= count; n++) text = text "\\" parts[n]
    return text
}
