package server

import (
	"cmp"
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/report"
)

type (
	noArguments       struct{}
	dispatchArguments struct {
		Dispatch string `json:"dispatch" jsonschema:"the dispatch's id, such as s1-d1"`
	}
	freezeArguments struct {
		File string `json:"file,omitempty" jsonschema:"the packet's file; the default is sprint.toml in the repository's root"`
	}
	routeArguments struct {
		Target       string `json:"target,omitempty" jsonschema:"the executor's name; the default is executor"`
		Instructions string `json:"instructions,omitempty" jsonschema:"what to say besides the packet"`
		RepairOf     string `json:"repair_of,omitempty" jsonschema:"the id of the last dispatch, for any but the first"`
	}
	sentArguments struct {
		dispatchArguments
		Observation string `json:"observation,omitempty" jsonschema:"what shows that it was sent, such as a message id"`
		Failure     string `json:"failure,omitempty" jsonschema:"the transport failure, if it was not sent"`
	}
	reportArguments struct {
		dispatchArguments
		Verdict  machine.Verdict `json:"verdict" jsonschema:"PASS, FAIL or BLOCKED"`
		Artifact string          `json:"artifact,omitempty" jsonschema:"the digest from capture_complete_diff; PASS needs it"`
		Summary  string          `json:"summary" jsonschema:"what you did and ran, or what stopped you"`
		Risks    []string        `json:"risks,omitempty" jsonschema:"what remains uncertain"`
	}
	ackArguments struct {
		dispatchArguments
		Artifact string `json:"artifact" jsonschema:"the digest of the artifact that was verified"`
	}
	finalizationArguments struct {
		Settlement machine.Settlement `json:"settlement,omitempty" jsonschema:"revise, repair, restore or inconclusive, if no result is accepted"`
	}
	messageArguments struct {
		Text string `json:"text" jsonschema:"the message"`
	}
	sprintArguments struct {
		Sprint int `json:"sprint,omitempty" jsonschema:"the sprint's number; the default is the latest"`
	}
)

func tools() []tool {
	type request = gateway.Request
	type op = machine.Op
	plain := func(noArguments) request { return request{} }
	onDispatch := func(a dispatchArguments) request { return request{Op: op{Dispatch: a.Dispatch}} }
	reading := func(name, description string) *mcp.Tool {
		return &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	}
	return []tool{
		newTool(reading("status", "The frozen packet, the current dispatch, the budget spent and the next step."),
			func(_ context.Context, s Session, _ noArguments) (report.Status, error) {
				state, err := s.Gateway.Store.State()
				return report.StatusOf(state), err
			}),
		newTool(reading("report", "A sprint's verification, settlement, remaining risks and metrics."),
			func(_ context.Context, s Session, a sprintArguments) (*report.Report, error) {
				return report.Build(s.Gateway, a.Sprint)
			}),
		operation("freeze", machine.Freeze,
			"Root only. Freeze a new sprint's packet. Changing a frozen one takes a person.",
			func(a freezeArguments) request { return request{PacketFile: a.File} }),
		operation("prepare_route", machine.PrepareRoute,
			"Root only. Put a dispatch in the outbox, and give its target the write lease.",
			func(a routeArguments) request {
				return request{Op: op{Target: cmp.Or(a.Target, string(machine.Executor)), Text: a.Instructions, Dispatch: a.RepairOf}}
			}),
		operation("record_route_sent", machine.RecordRouteSent,
			"Root only. Bind one send observation to a dispatch that Lifeloop did not deliver. Sending is not passing.",
			func(a sentArguments) request {
				return request{Op: op{Dispatch: a.Dispatch, Text: a.Observation, Failure: a.Failure}}
			}),
		operation("capture_complete_diff", machine.CaptureCompleteDiff,
			"Have the gateway take the sprint's whole git diff. The answer gives the artifact's digest, and any paths outside the write boundary.",
			onDispatch),
		operation("stage_report", machine.StageReport,
			"Executor only. Report on your dispatch, once. Capture the diff first, and change nothing afterwards.",
			func(a reportArguments) request {
				return request{Op: op{Dispatch: a.Dispatch, Verdict: a.Verdict, Artifact: a.Artifact, Text: a.Summary, Risks: a.Risks}}
			}),
		operation("report_recovery", machine.ReportRecovery,
			"Recover a lost reply with no second dispatch: return the staged report, or else ask the target for it at its next turn.",
			onDispatch),
		operation("verify", machine.Verify,
			"Root only. Run the packet's predicates on the reported artifact, and keep their output.",
			plain),
		operation("ack_route_result", machine.AckRouteResult,
			"Root only. Accept a result. It needs the current dispatch and artifact, a PASS report and a passed verify.",
			func(a ackArguments) request { return request{Op: op{Dispatch: a.Dispatch, Artifact: a.Artifact}} }),
		operation("prepare_finalization", machine.PrepareFinalization,
			"Root only. Settle the sprint and pause it, for a heartbeat to read back.",
			func(a finalizationArguments) request { return request{Op: op{Settlement: a.Settlement}} }),
		operation("ack_finalization", machine.AckFinalization,
			"Root only. End the sprint, once a heartbeat has read back PAUSED.",
			plain),
		operation("create_successor", machine.CreateSuccessor,
			"Root only. Open the sprint after a finalized one, with no leases and an empty outbox.",
			plain),
		operation("revalidate", machine.Revalidate,
			"Root only. Run the last accepted packet's predicates again: STILL_GREEN, REOPENED or INCONCLUSIVE.",
			plain),
		operation("resume", machine.Resume,
			"Root only. Resume a sprint that transport failures paused.",
			plain),
		operation("inbox_add", machine.InboxAdd,
			"Root only. Give the executor a message at the start of its next turn.",
			func(a messageArguments) request { return request{Op: op{Text: a.Text}} }),
	}
}
