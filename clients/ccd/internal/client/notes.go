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

const noteRequest = `The context is nearly full and will soon be compacted. In this turn, save a handoff note of up to 300 words: what is done, what was decided and why, what failed, and the next steps. Run:

%s <<'NOTE'
(the note)
NOTE

If you cannot run that, end your reply with a line "` + noteMarker + `" and then the note. Either way, go on with the user's request.`

// askForNote reports whether the request fitted.
func (c *call) askForNote() bool {
	body := fmt.Sprintf(noteRequest, c.writeCommand())
	if contract.RenderedSize(body) > c.budget() {
		return false
	}
	c.instruct("ccd.note_request", body, contract.PlacementPrePromptFrame)
	c.audit(auditRecord{Action: noteRequested})
	return true
}

// writeCommand names both folders, because the agent's shell has neither the
// hook's working folder nor its environment.
func (c *call) writeCommand() string {
	program := os.Args[0]
	if executable, err := os.Executable(); err == nil && filepath.Base(program) != program {
		program = executable
	}
	state, _ := clientkit.StateDir() // the open store is in it
	return shellquote.Join(program, "handoff", "write", "--path", c.tree, "--state-dir", state)
}

// takeNoteFromReply saves the note that a reply ends with, and returns the rest.
func (c *call) takeNoteFromReply(h *handoff.Handoff) (rest string) {
	reply, at := c.facts.Reply, 0
	for line := range strings.Lines(reply) {
		// Models dress the marker as a heading or in bold.
		if bare := strings.TrimLeft(line, "#*_ "); len(bare) >= len(noteMarker) && strings.EqualFold(bare[:len(noteMarker)], noteMarker) {
			note := strings.TrimLeft(reply[at+len(line)-len(bare)+len(noteMarker):], "*_")
			if h.AddNote(c.now, handoff.Excerpt(note, handoff.MaxNoteBytes)) != nil {
				break
			}
			c.audit(auditRecord{Action: noteSaved})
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
			err = h.AddNote(c.now, fmt.Sprintf("See %s (%d bytes, not read by CCD).", payload.BodyRef, payload.ByteSize))
		case payload.ContentEncoding == "utf8":
			err = h.AddNote(c.now, *payload.Body)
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
