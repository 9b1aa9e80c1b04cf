package machine

import (
	"errors"
	"fmt"
	"strings"
)

// A Code says why an operation was refused.
type Code string

// The codes.
const (
	Invalid        Code = "invalid"
	WrongRole      Code = "wrong_role"
	WrongSender    Code = "wrong_sender"
	WrongStatus    Code = "wrong_status"
	WrongDigest    Code = "wrong_digest"
	SelfAcceptance Code = "self_acceptance"
	Stale          Code = "stale"
	Conflict       Code = "conflict"
	NotPassed      Code = "not_passed"
	Unattested     Code = "unattested"
	OutOfBoundary  Code = "out_of_boundary"
	OverBudget     Code = "over_budget"
	NotRevalidated Code = "not_revalidated"
	WorkStopped    Code = "reopened"
	NoHeartbeat    Code = "no_heartbeat"
	Unsafe         Code = "unsafe"
)

// A Refusal is the error of an operation that the rules do not allow.
type Refusal struct {
	Code   Code
	Reason string
}

func (r *Refusal) Error() string { return fmt.Sprintf("refused (%s): %s", r.Code, r.Reason) }

func refuse(code Code, format string, args ...any) error {
	return &Refusal{code, fmt.Sprintf(format, args...)}
}

// errRepeat is how a rule says that the state already holds the operation's effect.
var errRepeat = errors.New("repeat")

// The limits that keep a state, and so a hook call, small.
const (
	maxTextBytes = 2000
	maxListLen   = 20
)

func checkLimits(op *Op) error {
	for _, list := range [][]string{op.Risks, op.Components, {op.Text, op.Failure, op.Target, op.ConfirmedBy, op.Actor.Name}} {
		if len(list) > maxListLen {
			return refuse(Invalid, "a list of %d entries is over the limit of %d", len(list), maxListLen)
		}
		for _, text := range list {
			if len(text) > maxTextBytes {
				return refuse(Invalid, "the text %.20q... has %d bytes, over the limit of %d", text, len(text), maxTextBytes)
			}
		}
	}
	return nil
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// Abridge cuts a list of paths to what a state may hold, and says what it cut.
func Abridge(paths []string) []string {
	if len(paths) <= maxListLen {
		return paths
	}
	return append(paths[:maxListLen:maxListLen], fmt.Sprintf("and %d more", len(paths)-maxListLen))
}
