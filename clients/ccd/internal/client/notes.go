package client

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/handoff"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// noteMarker opens a note in a reply, for an agent whose sandbox cannot write to
// the state folder or that may run no command.
const noteMarker = "Handoff note:"

const noteRequest = `The context is nearly full and will soon be compacted. Before your next step, save a handoff note of up to 300 words: the task, what is done, what was decided and why, what failed, and the next steps. Run this once:

%s <<'%[2]s'
(the note)
%[2]s

Then go on with the user's request, even if the command fails; do not end your turn for this. If you cannot run it, or it fails, end your last reply with a line "` + noteMarker + `" and then the note.`

// askForNote asks a session for a note, if one is due and the request fits.
func (c *call) askForNote(session *handoff.Session, placements ...contract.Placement) {
	if session.NoteRequest != handoff.NoteDue {
		return
	}
	if body := fmt.Sprintf(noteRequest, c.writeCommand(), c.noteEnd()); contract.RenderedSize(body) <= c.budget() {
		session.NoteRequest = handoff.NoteAsked
		c.instruct("ccd.note_request", body, placements...)
		c.audit(auditRecord{Action: noteRequested})
	}
}

// writeCommand names both folders, because the agent's shell has neither the
// hook's working folder nor its environment.
func (c *call) writeCommand() string {
	program := os.Args[0]
	if executable, err := os.Executable(); err == nil && filepath.Base(program) != program {
		program = executable
	}
	state, _ := clientkit.StateDir() // the open store is in it
	return shellquote.Join(program, "handoff", "write", "--path", c.tree, "--state-dir", state, "--session", c.session)
}

// noteEnd closes the note in that command. It is no word that a note could have
// on a line, since the shell would run what follows.
func (c *call) noteEnd() string { return "NOTE_" + c.session }

// noteInCommand returns the note in a command that does as this session was
// asked. Reading it there saves it even if a sandbox made the command fail.
func (c *call) noteInCommand(command string) (note string, ok bool) {
	_, rest, _ := strings.Cut(command, c.noteEnd())
	_, rest, _ = strings.Cut(rest, "\n")
	note, _, ok = strings.Cut(rest+"\n", "\n"+c.noteEnd()+"\n")
	return note, ok
}

// saveNote keeps a note from the agent, which is cut rather than refused.
func (c *call) saveNote(h *handoff.Handoff, note string) bool {
	if h.AddNote(c.now, c.session, handoff.Excerpt(note, handoff.MaxNoteBytes)) != nil {
		return false
	}
	c.audit(auditRecord{Action: noteSaved})
	return true
}

// takeNoteFromReply saves the note that a reply ends with, and returns the rest.
func (c *call) takeNoteFromReply(h *handoff.Handoff) (rest string) {
	reply, at := c.facts.Reply, 0
	for line := range strings.Lines(reply) {
		// Models dress the marker as a heading or in bold.
		if bare := strings.TrimLeft(line, "#*_ "); len(bare) >= len(noteMarker) && strings.EqualFold(bare[:len(noteMarker)], noteMarker) {
			note := strings.TrimLeft(reply[at+len(line)-len(bare)+len(noteMarker):], "*_")
			if !c.saveNote(h, note) {
				break
			}
			return reply[:at]
		}
		at += len(line)
	}
	return reply
}

// takeNotes saves each instruction_frame that came with the event. A reference
// is noted, and never followed.
func (c *call) takeNotes(h *handoff.Handoff, incoming []contract.PayloadEnvelope) error {
	saved := false
	for _, payload := range incoming {
		expiry := payload.ExpiresAtEpochS
		if payload.PayloadKind != kindInstruction || expiry != nil && *expiry <= uint64(c.now.Unix()) {
			continue
		}
		var err error
		switch {
		case payload.Body == nil:
			err = h.AddNote(c.now, c.session, fmt.Sprintf("See %s (%d bytes, not read by CCD).", payload.BodyRef, payload.ByteSize))
		case payload.ContentEncoding == "utf8":
			err = h.AddNote(c.now, c.session, *payload.Body)
		default:
			err = fmt.Errorf("its content_encoding is %.32q; send a note as utf8", payload.ContentEncoding)
		}
		if err != nil {
			return &router.Error{Class: contract.FailurePayloadRejected, Err: fmt.Errorf("payload %.64q: %w", payload.PayloadID, err)}
		}
		saved = true
	}
	if saved {
		c.audit(auditRecord{Action: noteSaved})
	}
	return nil
}
