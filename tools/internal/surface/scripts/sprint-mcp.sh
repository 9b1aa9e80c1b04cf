# A whole sprint, with its tools called on a real server.
packet
lifeloop-sprint freeze
upgrade
mkfifo ../replies

# ask ROLE METHOD PARAMS prints one reply. A server may drop it if stdin ends first.
ask() {
	{
		{
			echo '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"gate","version":"1"}}}'
			read -r reply
			echo '{"jsonrpc":"2.0","method":"notifications/initialized"}'
			echo '{"jsonrpc":"2.0","id":2,"method":"'"$2"'","params":'"$3"'}'
			read -r reply
			printf '%s\n' "$reply" >&4
		} <../replies | lifeloop-sprint mcp --role "$1" >../replies
	} 4>&1
}

# tool ROLE NAME [ARGUMENTS] compares the result of a call that must succeed.
tool() {
	role=$1 params='{"name":"'$2'","arguments":{'$3'}}'
	compare "$2" '(changed|status|state|verdict|artifact|settlement|dispatches|outcome)$' call
}

call() {
	result=$(ask "$role" tools/call "$params")
	case $result in
	*'"structuredContent"'*) printf '%s\n' "$result" ;;
	*) printf '%s\n' "$result" >&2 && return 1 ;;
	esac
}

compare 'the tools' . "ask root tools/list '{}'"
dispatch='"dispatch":"s1-d1"'
tool root freeze '"file":"sprint.toml"'
tool root prepare_route '"target":"executor","instructions":"Do factInstructions"'
tool root record_route_sent "$dispatch"',"observation":"Sent as factSent"'
tool root inbox_add '"text":"Mind factMessage"'
echo factEvidence >src/toggle
tool executor capture_complete_diff "$dispatch"
artifact='"artifact":"'$(on old "$old" 'lifeloop-sprint status --json' | artifact)'"'
tool executor stage_report "$dispatch,$artifact"',"verdict":"PASS","summary":"Did factSummary","risks":["A factRisk"]'
tool root report_recovery "$dispatch"
tool root verify
tool root ack_route_result "$dispatch,$artifact"
tool root prepare_finalization
tool executor status
compare 'a heartbeat' '' 'lifeloop-sprint heartbeat | lifeloop-sprint callback >&2 && lifeloop-sprint report'
tool root ack_finalization
tool root report '"sprint":1'
tool root create_successor
tool root revalidate
