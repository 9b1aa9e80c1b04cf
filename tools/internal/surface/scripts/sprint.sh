# A sprint is upgraded with a report staged, and a message in its inbox.
packet
lifeloop-sprint freeze --dispatch
event lifeloop-sprint one 1 frame.opening '"prompt_origin":"user","prompt":"Begin."'
echo factEvidence >src/toggle
lifeloop-sprint call record_route_sent '{"dispatch":"s1-d1","observation":"Sent as factSent"}' --role root
artifact=$(lifeloop-sprint call capture_complete_diff '{"dispatch":"s1-d1"}' --role executor | artifact)
lifeloop-sprint call stage_report --role executor \
	'{"dispatch":"s1-d1","verdict":"PASS","artifact":"'"$artifact"'","summary":"Did factSummary","risks":["A factRisk"]}'
lifeloop-sprint inbox add 'Mind factMessage'
upgrade

compare 'the status' . 'lifeloop-sprint status --json'
compare 'the report' . 'lifeloop-sprint report --json'
compare 'the log' . 'lifeloop-sprint log'
compare 'what the agent is given' '' "event lifeloop-sprint one 2 frame.opening '\"prompt_origin\":\"user\",\"prompt\":\"Go on.\"'"
finish() {
	lifeloop-sprint verify >&2 && lifeloop-sprint accept >&2 && lifeloop-sprint status --json
}
compare 'the accepted result' '(status|state|verdict|artifact|settlement|dispatches|outcome|accepted)$' finish
