# The start of every script here. A script uses the baseline's programs as their
# user would, calls upgrade, and then calls compare for each command to check.
# It may use only what every release has.
#
# A word such as factGoal is a mark. Each mark that the baseline prints, the
# working tree must print too, so give each stored fact its own.
set -e
utilities=$PATH
PATH=$old:$utilities
state=$LIFELOOP_STATE_DIR
exec 3>&1 >/dev/null # only compare reports

# upgrade gives each side its own copy of the state folder.
upgrade() {
	cp -Rp "$state" "$state.old"
	mv "$state" "$state.new"
}

# compare NAME EXACT COMMAND runs a command line on each side. If EXACT is not
# empty, each JSON field must stay, and each value at a path that it matches.
compare() {
	printf '\036%s\037%s\037' "$1" "$2"
	on old "$old" "$3" || { cat "$state.err" >&2 && exit 1; }
	printf '\037'
	on new "$new" "$3" && printf '\037' || printf '\037exit code %s: %s' $? "$(cat "$state.err")"
} >&3

# on SIDE FOLDER COMMAND puts the side's state where the baseline wrote it.
on() {
	mv "$state.$1" "$state"
	(PATH=$2:$utilities && eval "$3") 2>"$state.err" && code=0 || code=$?
	mv "$state" "$state.$1"
	return "$code"
}

# event PROGRAM SESSION TURN EVENT [FACTS] gives a client an event, as the hook would.
event() {
	case $4 in
	frame.*) frame=',"frame_context":{"frame_id":"'$2-$3'","frame_class":"top_level"}' ;;
	*) frame= ;;
	esac
	"$1" callback <<-END
		{"schema_version":"lifeloop.v0.2","request":{"schema_version":"lifeloop.v0.2",
		"event":"$4","event_id":"$2-$3-$4","invocation_id":"$2-$3-$4","harness_session_id":"$2",
		"adapter_id":"claude","adapter_version":"0.1.0","integration_mode":"native_hook"$frame,
		"metadata":{"project_dir":"$PWD"${5:+,$5}}}}
	END
}

# turn PROGRAM SESSION TURN PROMPT REPLY
turn() {
	event "$1" "$2" "$3" frame.opening '"prompt_origin":"user","prompt":"'"$4"'"' &&
		event "$1" "$2" "$3" frame.ended '"outcome":"completed","reply":"'"$5"'"'
}

# packet commits a project, and writes a packet for Sprint.
packet() {
	mkdir src
	cat >sprint.toml <<-END
		schema_version = "lifeloop.sprint.packet.v1"
		id = "toggle"
		version = 1
		deliverable = "A factDeliverable"
		out_of_scope = ["The factScope"]
		write_boundary = ["src/"]
		stop_conditions = ["It needs factStop"]
		budget = { turns = 20, tokens = 2_000_000, repairs = 2 }
	END
	for id in One Two Three; do
		cat >>sprint.toml <<-END
			[[predicates]]
			id = "$(echo $id | tr OT ot)"
			claim = "It has fact$id"
			command = "cat src/toggle # $id"
			runtime_path = "src/toggle"
			expected_evidence = "It prints factEvidence"
		END
	done
	git add sprint.toml
	git -c user.name=gate -c user.email=gate@example.com commit -qm Start
}

# artifact reads Sprint's status, and prints the digest of the captured diff.
artifact() {
	digest=$(tr -d ' \n')
	digest=${digest#*\"artifact\":*\"digest\":\"}
	echo "${digest%%\"*}"
}
