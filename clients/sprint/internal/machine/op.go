package machine

import "github.com/lifeloop-dev/lifeloop/clients/sprint/internal/packet"

// A Kind names an operation.
type Kind string

// The operations.
const (
	Freeze              Kind = "FREEZE"
	Revise              Kind = "REVISE"
	PrepareRoute        Kind = "PREPARE_ROUTE"
	RecordRouteSent     Kind = "RECORD_ROUTE_SENT"
	CaptureCompleteDiff Kind = "CAPTURE_COMPLETE_DIFF"
	StageReport         Kind = "STAGE_REPORT"
	ReportRecovery      Kind = "REPORT_RECOVERY"
	Verify              Kind = "VERIFY"
	AckRouteResult      Kind = "ACK_ROUTE_RESULT"
	PrepareFinalization Kind = "PREPARE_FINALIZATION"
	AckFinalization     Kind = "ACK_FINALIZATION"
	CreateSuccessor     Kind = "CREATE_SUCCESSOR"
	Revalidate          Kind = "REVALIDATE"
	Heartbeat           Kind = "HEARTBEAT"
	Resume              Kind = "RESUME"
	RecordTurn          Kind = "RECORD_TURN"
	MeterTurn           Kind = "METER_TURN"
	InboxAdd            Kind = "INBOX_ADD"
	InboxAck            Kind = "INBOX_ACK"
	StripBaseline       Kind = "STRIP_BASELINE"
	StripRun            Kind = "STRIP_RUN"
	StripDecide         Kind = "STRIP_DECIDE"
	Claim               Kind = "CLAIM"
	Check               Kind = "CHECK"
	SendBack            Kind = "SEND_BACK"
)

// A Role is what an actor may do. It comes from how the process was started,
// never from a request.
type Role string

// The roles.
const (
	Executor Role = "executor" // does the work
	Root     Role = "root"     // dispatches, verifies and accepts
	Person   Role = "person"   // the command line: root, and what needs a person
	Host     Role = "host"     // Lifeloop's events
)

// An Actor asks for an operation.
type Actor struct {
	Role Role   `json:"role"`
	Name string `json:"name"`
}

// An Op is a request, with all that the gateway observed for it. The log is a
// list of them, so the JSON names are a stored format.
type Op struct {
	Kind  Kind  `json:"kind"`
	Actor Actor `json:"actor"`

	// Packet is what FREEZE and REVISE fix, and Source its path in the work tree.
	Packet      *packet.Packet `json:"packet,omitempty"`
	Source      string         `json:"source,omitempty"`
	ConfirmedBy string         `json:"confirmed_by,omitempty"`

	// Dispatch is the dispatch concerned; for PREPARE_ROUTE, the one to repair.
	Dispatch string `json:"dispatch,omitempty"`
	Target   string `json:"target,omitempty"`
	// Text is the reason, instructions, observation, summary or message.
	Text string `json:"text,omitempty"`
	// Failure is a transport failure.
	Failure string `json:"failure,omitempty"`

	// Tree is the git tree of the work tree when the operation was asked for.
	Tree string `json:"tree,omitempty"`
	// Artifact is the digest of a captured diff, and Files its number of paths.
	Artifact string `json:"artifact,omitempty"`
	Files    int    `json:"files,omitempty"`
	// Outside lists changed paths beyond the write boundary.
	Outside []string `json:"outside,omitempty"`

	Verdict Verdict  `json:"verdict,omitempty"`
	Risks   []string `json:"risks,omitempty"`
	// Run holds the results of running a packet's predicates.
	Run Run `json:"run,omitzero"`
	// Slow and Generated are what a CHECK adds to those of [Checking].
	Slow      []string `json:"slow,omitempty"`
	Generated []string `json:"generated,omitempty"`

	Settlement Settlement `json:"settlement,omitempty"`
	Components []string   `json:"components,omitempty"`
	Decision   Decision   `json:"decision,omitempty"`

	// Event identifies a heartbeat or a turn, so that it counts once.
	Event string `json:"event,omitempty"`
	// Session identifies the session that a turn was in.
	Session string `json:"session,omitempty"`
	// Tokens is a turn's cost, or 0 if the harness gave no figure.
	Tokens int64 `json:"tokens,omitempty"`
	// Messages lists the inbox messages that were delivered.
	Messages []int `json:"messages,omitempty"`
}
