package client

import (
	"time"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
)

// Profile attaches Fixity to a harness.
const Profile = `{
  "schema_version": "lifeloop.profile.v1",
  "id": "` + clientID + `",
  "command": ["lifeloop-fixity", "callback"],
  "wire": "lifeloop.v0.4",
  "events": ["session.started", "frame.opening", "context.compacted", "tool.called", "frame.ended", "receipt.emitted"],
  "receipt_kinds": ["` + kindNotice + `"]
}
`

const (
	outdatedNotice = "Fixity's profile here is an old one. It still tells what it has, but from your prompts it now learns only a choice of tool. " +
		"To learn rules and fixes, save the output of `lifeloop-fixity profile` over it, and install it again with `lifeloop asset preview`."
	// remindAfter makes up for a notice that went to a headless run.
	remindAfter = 30 * 24 * time.Hour
)

// noteOldProfile tells the user of a profile on lifeloop.v0.2 what it no longer
// learns. It waits for a prompt, since some harnesses show no notice before one.
func (c *call) noteOldProfile(store *memory.Store, said *answer) error {
	if c.takesLessons() || !c.budgeted || !c.tracked() || !c.fromUser() || c.readOnly {
		return nil
	}
	// Each harness has its own copy of the profile, and a record in place of a session's.
	last, err := store.Session(memory.Digest("old profile", c.request.AdapterID))
	if err != nil || c.now.Sub(time.Unix(last.Last, 0)) < remindAfter {
		return err
	}
	said.notify("old-profile", outdatedNotice)
	last.Last = c.now.Unix()
	return store.PutSession(last)
}
