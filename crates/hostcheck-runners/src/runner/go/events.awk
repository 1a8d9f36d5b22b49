# Keeps the events of `go test -json`, and prints what they carry.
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
    else if (at && !is_frame) {
        sub(/"(,"[A-Za-z]+":"[a-z-]*")*}$/, "", text)
        gsub(/\\\\/, "\001", text)
        gsub(/\\n/, "\n", text); gsub(/\\t/, "\t", text); gsub(/\\"/, "\"", text)
        gsub(/\\u003c/, "<", text); gsub(/\\u003e/, ">", text); gsub(/\\u0026/, "\\&", text)
        count = split(text, parts, "\001")
        for (n = 1; n <= count; n++) printf "%s%s", (n > 1 ? "\\" : ""), parts[n]
    }
}
