# The worker's half of one command. `session.rs` is the other half, and `script.rs` adds the
# function `variables` and the call of `main`.
#
#   the harness sends                            the worker says
#                                                ready
#   a byte, then the folders in chunks           running
#                                                (the command's output)
#   a byte now and then, to show that it lives   alive, amid whatever else is on its way
#   `t` to terminate the command, `k` to kill    ended STATUS HOW LEFTOVERS
#                                                (an archive of what changed)
#                                                done
#   the end of its input                         (removes its folder, and exits)
#
# Standard error is for faults. Nothing but `proof` is written or removed outside job folders.

say() { printf '%s %s\n' "$token" "$*"; }

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

# Reads exactly $1 bytes from the harness, unless that is gone or silent.
take() { timeout --foreground "$patience" head -c "$1" <&3; }

remove() { rm -rf -- "$1" 2>/dev/null || { chmod -R u+rwX -- "$1" && rm -rf -- "$1"; }; }

# The command's processes, those that left its group too.
marked() { grep -lsxzF -- "$marker" /proc/[0-9]*/environ | cut -d/ -f3; }

# Fails where there is no such process.
signal_marked() {
  processes=$(marked)
  for process in $processes; do kill -s "$1" "$process" 2>/dev/null; done
  [ -n "$processes" ]
}

kill_command() {
  if [ -s pid ] && read -r leader <pid; then
    kill -s KILL -- "$leader" "-$leader" 2>/dev/null
  fi
  rounds=0
  while signal_marked KILL && [ $((rounds += 1)) -lt 100 ]; do sleep 0.02; done
}

clean_up() {
  trap '' HUP INT TERM PIPE
  cd / && remove "$job"
}

# A live job touches its folder, so one that is an hour old was left by a worker that crashed.
collect_abandoned() {
  find "$jobs/" -maxdepth 1 -name 'hostcheck-job.??????????' -type d -uid "$(id -u)" -mmin +60 \
    -exec chmod -R u+rwX {} \; -exec rm -rf {} \; 2>/dev/null
}

# Each chunk has its length before it in eight digits, so that tar reads nothing past the archive.
receive() {
  while length=$(take 8) && [ "${length:-0}" -gt 0 ] && take "$length"; do touch .; done
  [ "$length" = 00000000 ] && true >received
}

# A record for each writable file, which differs once the file does.
list() {
  find w \( -type f -o -type d -o -type l \) -printf '%i:%C@:%s:%m:%y %T@ %p\0' >"$1" &&
    sort -z -o "$1" "$1"
}

# Two lists, then the files: the paths that are gone, and the times and paths of those that changed.
send_changes() {
  find w \( -type f ! -perm -400 -o -type d ! -perm -500 \) -exec chmod u+rX {} \; &&
    list after &&
    for when in before after; do
      cut -z -d ' ' -f 3- "$when" >"$when.paths" && sort -z -o "$when.paths" "$when.paths" || return
    done &&
    comm -z -23 before.paths after.paths >gone &&
    comm -z -13 before after >changed &&
    sort -z -t ' ' -k 3 -o changed changed &&
    { printf 'gone\0changed\0' && cut -z -d ' ' -f 3- changed; } >members &&
    tar -c -f - --format=gnu --hard-dereference --no-recursion --no-unquote --null -T members
}

# Obeys the harness. Once that is gone, or this job is told to end, it ends the command.
listen() {
  trap 'hang_up' HUP INT TERM
  while order=$(take 1) && [ -n "$order" ]; do
    case $order in
      t) true >stop && signal_marked TERM ;;
      k) kill_command ;;
      # In the background, since it blocks where the harness does not read.
      *) touch -c "$job"; say alive & ;;
    esac
  done
  hang_up
}

# The relay goes first, so that the status of a command that is killed here reaches nobody.
hang_up() {
  trap '' HUP INT TERM
  kill -s KILL "$relay"
  true >stop
  [ -e over ] || kill_command
  exit
}

# In the foreground, since a shell makes a background command ignore SIGINT and SIGQUIT. Of this and
# the listener each writes its file before it reads the other's, so no order to stop is missed.
run() (
  variables
  exec /bin/sh -c 'echo $$ >pid; [ ! -e stop ] || exit; exec setsid "$@"' sh "$@" \
    </dev/null 3<&- 4>state
)

main() {
  token=$1 marker=$2 patience=$3 jobs=${4:-${TMPDIR:-/tmp}} proof=$5
  shift 5
  export LC_ALL=C PATH="${PATH:+$PATH:}/usr/local/bin:/usr/bin:/bin"
  unset TAR_OPTIONS CDPATH
  exec 3<&0 </dev/null
  say ready
  /usr/bin/env -S 'timeout --foreground 9 true' || fail "the worker needs GNU coreutils 8.30 or later"
  [ -n "$(take 1)" ] || exit

  jobs=$(cd -- "$jobs" && pwd) || fail "the worker has no folder for jobs"
  collect_abandoned
  job=$(mktemp -d "$jobs/hostcheck-job.XXXXXXXXXX") || exit
  trap clean_up EXIT
  trap 'fail "the job was told to end"' HUP INT TERM
  trap 'exit 1' PIPE
  cd "$job" && mkfifo output || exit
  if [ -n "$proof" ]; then
    rm -- "$proof" || fail "the worker does not share the command's folders"
  else
    command -v bwrap >/dev/null || fail "the worker needs bubblewrap (bwrap)"
    mkdir w r tmp || exit
    receive | { tar -x -p -f - --no-same-owner --warning=no-timestamp && cat >/dev/null; } &&
      [ -e received ] && list before || exit
  fi

  # Through a pipe of the job's own, so that a leftover process cannot hold the connection open.
  cat output 3<&- &
  relay=$!
  exec >output
  listen 2>/dev/null &
  listener=$!
  say running
  run "$@"
  status=$?

  how=by-itself leftovers=none
  [ ! -e stop ] || how=stopped
  if [ -n "$proof" ] && [ -n "$(marked)" ]; then
    leftovers=some
    # Time for a `tee` to finish writing.
    sleep 0.5
  fi
  kill_command
  true >over
  rm -f pid
  read -r start <state
  case $how:$start in
    stopped:* | *:started) ;;
    *:no-folder | *:no-program) how=$start ;;
    *) fail "the command could not be started on the worker" ;;
  esac
  if [ "$status" != 0 ] && [ -z "$proof" ]; then
    [ $(($(stat -f -c '%a * %S' .))) -ge 1048576 ] || fail "the worker's disk of $jobs is full"
  fi
  say ended "$status" "$how" "$leftovers"
  [ -n "$proof" ] || send_changes || fail "the worker could not pack what the command changed"
  say 'done'
  wait "$listener"
  exit 0
}
