package native

import (
	"context"
	"fmt"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// NoEvent names the receipt of a fault that belongs to no event.
var NoEvent = session.Event{Name: contract.EventCapabilityDegraded}

// Foreign returns why the input is not its adapter's to answer, if it is not.
func (in *Input) Foreign() (why contract.Warning, foreign bool) {
	switch {
	case in.Skip != "":
		return contract.Warning{Code: "foreign_input", Message: in.Skip}, true
	case in.Spec.Name == "":
		return contract.Warning{Code: "unknown_hook", Message: fmt.Sprintf("the %s adapter has no hook %.64q", in.adapter.ID, in.Hook)}, true
	}
	return why, false
}

// Describe puts the call in the terms of the rules. Entry tells apart the installs
// of one profile.
func (in *Input) Describe(profile *profiles.Profile, entry string, at time.Time, log Transcript) session.Call {
	channel := in.adapter.Channel(in.Spec)
	channel.Refusal = in.Refusal
	// A bridge that reports no history has no use for marks, and keeps its old answer.
	channel.Bridged = channel.Bridged && in.History != nil
	if in.Limit != nil {
		channel.Limit, channel.NoteLimit = *in.Limit, channel.Limit.Max
	}
	return session.Call{
		Profile: profile, Channel: channel, Signals: in.Signals,
		Input: in.digest, Entry: entry, At: at,
		Subagent: in.Subagent, Transcript: in.Transcript,
		HasTranscript: log.exists, TranscriptSize: log.Size, EventsInTranscript: in.adapter.ReadsEvents,
		Usage: in.Usage, UsageFrame: in.UsageFrame, PressurePct: in.adapter.PressurePct,
	}
}

// A LateError is the deadline that a client missed.
type LateError time.Duration

func (e LateError) Error() string {
	return fmt.Sprintf("no answer within %v; raise the profile's timeout_ms, or make the client faster", time.Duration(e))
}

func (LateError) Unwrap() error { return context.DeadlineExceeded }
