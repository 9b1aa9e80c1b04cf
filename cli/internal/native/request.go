package native

import (
	"crypto/rand"
	"strconv"
	"strings"
	"sync"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// Requests makes the requests of one call to one client.
type Requests struct {
	Input    *Input
	Wire     contract.Wire
	Manifest func() *contract.AdapterManifest
	// Root is the project's.
	Root string

	// Event and Facts are those of the latest request.
	Event session.Event
	Facts contract.Facts

	// These are set at the first request, which most calls never make.
	invocation string
	repoDir    string
	count      int
}

// ManifestOf returns a harness's manifest, which is read at its first use.
func ManifestOf(adapterID string, wire contract.Wire) func() *contract.AdapterManifest {
	return sync.OnceValue(func() *contract.AdapterManifest {
		adapter, _ := wire.Adapter(adapterID) // the registries are tested to agree
		return &adapter.Manifest
	})
}

// Request is that of [session.Client].
func (r *Requests) Request(event session.Event, facts contract.Facts) *contract.CallbackRequest {
	if r.count == 0 {
		r.invocation = strings.ToLower(rand.Text()[:20])
		if tree, repo := clientkit.Locate(r.Root); tree != repo {
			r.repoDir = repo
		}
	}
	r.count++
	request := &contract.CallbackRequest{
		SchemaVersion:    string(r.Wire),
		Event:            event.Name,
		EventID:          "evt_" + r.invocation + "_" + strconv.Itoa(r.count),
		AdapterID:        r.Input.adapter.ID,
		AdapterVersion:   r.Manifest().AdapterVersion,
		IntegrationMode:  r.Manifest().IntegrationModes[0],
		InvocationID:     "inv_" + r.invocation,
		HarnessSessionID: event.SessionID(r.Input.SessionID),
		FrameContext:     event.Frame,
	}
	facts.ProjectDir, facts.RepoDir = r.Root, r.repoDir
	facts.Cwd, facts.TranscriptPath = r.Input.Cwd, r.Input.Transcript
	r.Event, r.Facts = event, facts
	_ = request.SetFacts(facts) // they hold no raw JSON but our own
	return request
}
