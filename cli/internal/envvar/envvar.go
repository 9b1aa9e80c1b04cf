// Package envvar names the environment variables of the lifeloop command.
// Those that a client is given are in package callback.
package envvar

import "github.com/lifeloop-dev/lifeloop/profiles/clientkit"

// An operator may set these.
const (
	StateDir      = clientkit.EnvStateDir
	Disable       = "LIFELOOP_DISABLE"
	Debug         = "LIFELOOP_DEBUG"
	RetentionDays = "LIFELOOP_RETENTION_DAYS"
)

// One Lifeloop process sets these for another.
const (
	// Origin marks the receipts of a probe.
	Origin = "LIFELOOP_ORIGIN"
	// ParentHook is the process id of the hook that started a client.
	ParentHook = "LIFELOOP_PARENT_HOOK"
	// ProbeFill and ProbeCall pass a probe's orders to its client. The client fills
	// its budget once the file that ProbeFill names exists.
	ProbeFill = "LIFELOOP_PROBE_FILL"
	ProbeCall = "LIFELOOP_PROBE_CALL"
)

// OriginProbe is the value of [Origin] under the probe.
const OriginProbe = "probe"
