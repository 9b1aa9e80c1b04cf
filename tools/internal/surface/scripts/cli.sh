# A session is upgraded between two turns, with a client that names each event.
cat >gate.json <<'END'
{"schema_version": "lifeloop.profile.v1", "id": "gate", "protocol": "text", "timeout_ms": 60000,
 "command": ["sh", "-c", "echo factSaid at $LIFELOOP_EVENT"],
 "events": ["session.starting", "session.started", "frame.opening", "frame.opened", "context.pressure_observed",
  "context.compacted", "frame.ending", "frame.ended", "session.ending", "session.ended"]}
END

# hook NAME FIELDS
hook() {
	echo '{"session_id":"s","cwd":"'"$PWD"'","hook_event_name":"'"$1"'",'"$2"'}' |
		lifeloop hook --host claude --profile gate.json
}

hook SessionStart '"source":"startup"'
hook UserPromptSubmit '"prompt_id":"1","prompt":"Begin."'
hook Stop '"prompt_id":"1","last_assistant_message":"Begun."'
hook UserPromptSubmit '"prompt_id":"2","prompt":"Go on."'
upgrade

compare 'the receipts' . 'lifeloop receipt list --all --json'
rest() {
	hook Stop '"prompt_id":"2","last_assistant_message":"Gone on."' &&
		hook SessionStart '"source":"compact"' &&
		hook UserPromptSubmit '"prompt_id":"3","prompt":"End."' &&
		hook SessionEnd '"reason":"other"'
}
compare 'the rest of the session' '' rest
compare 'the receipts after it' '^\.(sequence|event|status)$' 'lifeloop receipt list --all --json'
