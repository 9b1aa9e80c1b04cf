package main

const (
	notesText    = "Run make test before each commit."
	notesProfile = `{"schema_version": "lifeloop.profile.v1", "id": "notes", "protocol": "text",
 "command": ["cat", "NOTES.md"], "events": ["session.started", "context.compacted"]}`
)

func notes(s *stage) {
	s.heading("1. One client, on two harnesses: cat NOTES.md")
	s.fail(s.box.Write("NOTES.md", notesText))
	s.attach(notesProfile)
	for _, host := range []string{"claude", "codex"} {
		s.open(host)
		s.play(beat{step: "start", caption: "A session starts.", want: notesText})
		s.play(beat{step: "resume", caption: "It is resumed. The model still has the note, so nothing is sent."})
		s.play(beat{step: "compaction", caption: "The context is compacted, and the note goes back in.", want: notesText})
		s.show("lifeloop", "receipt", "list", "--host", host, "--status", "delivered")
	}
}

func fixity(s *stage) {
	s.heading("2. Fixity: a correction made twice in Codex opens the next Claude session")
	s.attach(s.run("lifeloop-fixity", "profile"))
	s.open("codex")
	s.play(beat{step: "start", prompt: "No, use pnpm, not npm.", quiet: true})
	s.play(beat{step: "resume", prompt: "Stop using npm!", quiet: true})
	s.open("claude")
	s.play(beat{step: "start", caption: "A new session starts.", want: "use pnpm, not npm (2 times"})
}

func ccd(s *stage) {
	const note = "Next: the --dry-run flag."
	s.heading("3. CCD: work begun in Claude Code goes on in Codex")
	s.attach(s.run("lifeloop-ccd", "profile"))
	s.open("claude")
	s.play(beat{step: "start", prompt: "Build the CSV importer.", reply: "The parser is done."})
	s.play(beat{step: "resume", prompt: "Add its tests.", reply: "They pass."})
	s.play(beat{
		step: "pressure", prompt: "Go on.", reply: "I left a note.",
		caption: "The context is nearly full, so CCD asks for a note.", want: "handoff write",
	})
	s.show("lifeloop-ccd", "handoff", "write", note)
	s.open("codex")
	s.play(beat{step: "start", caption: "A new session starts.", want: note})
}
