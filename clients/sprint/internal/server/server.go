// Package server offers the gateway's operations as tools, over MCP or one
// call at a time.
package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/report"
)

// A Session is one actor at one gateway. No tool takes a role or a name.
type Session struct {
	Gateway *gateway.Gateway
	Actor   machine.Actor
}

// Serve speaks MCP until in ends. It lists every tool to every role, so that
// the gateway is the one place that refuses, and can say why.
func (s Session) Serve(ctx context.Context, version string, in io.Reader, out io.Writer) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "lifeloop-sprint", Version: version}, &mcp.ServerOptions{
		Instructions: fmt.Sprintf("You are %q, in the %s role of a sprint. Call status to see the packet and what comes next.", s.Actor.Name, s.Actor.Role),
	})
	for _, tool := range tools() {
		tool.register(server, s)
	}
	return server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: unclosed{out}})
}

type unclosed struct{ io.Writer }

func (unclosed) Close() error { return nil }

// Call runs one tool on a JSON object of arguments, and returns its answer.
func (s Session) Call(ctx context.Context, name string, arguments []byte) (any, error) {
	for _, tool := range tools() {
		if tool.name == name {
			return tool.call(ctx, s, arguments)
		}
	}
	return nil, fmt.Errorf("there is no tool %q", name)
}

// ToolNames lists the tools.
func ToolNames() []string {
	var names []string
	for _, tool := range tools() {
		names = append(names, tool.name)
	}
	return names
}

type tool struct {
	name     string
	register func(*mcp.Server, Session)
	call     func(context.Context, Session, []byte) (any, error)
}

func newTool[In, Out any](spec *mcp.Tool, run func(context.Context, Session, In) (Out, error)) tool {
	return tool{
		name: spec.Name,
		register: func(server *mcp.Server, s Session) {
			// An answer of type any has no output schema, which would cost every session its tokens.
			mcp.AddTool(server, spec, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (*mcp.CallToolResult, any, error) {
				out, err := run(ctx, s, in)
				return nil, out, err
			})
		},
		call: func(ctx context.Context, s Session, arguments []byte) (any, error) {
			var in In
			decoder := json.NewDecoder(bytes.NewReader(arguments))
			decoder.DisallowUnknownFields()
			err := decoder.Decode(&in)
			if err == nil && decoder.More() {
				err = errors.New("there is more than one JSON value")
			}
			if err = cmp.Or(err, checkCase(arguments)); err != nil {
				return nil, fmt.Errorf("the arguments of %s: %w", spec.Name, err)
			}
			return run(ctx, s, in)
		},
	}
}

// checkCase finds a key that the decoder would take for an argument in another case.
func checkCase(arguments []byte) error {
	var keys map[string]json.RawMessage
	_ = json.Unmarshal(arguments, &keys) // the decoder reports a fault
	for key := range keys {
		if strings.ContainsFunc(key, func(r rune) bool { return r != '_' && (r < 'a' || r > 'z') }) {
			return fmt.Errorf("unknown field %q", key)
		}
	}
	return nil
}

// An answer is the status after an operation, less the parts that it does not concern.
type answer struct {
	Changed bool `json:"changed"`
	report.Status
	// Results words a run of the predicates, with the output of those that did not pass.
	Results string `json:"results,omitempty"`
}

// operation returns the tool for one of the gateway's operations.
func operation[In any](name string, kind machine.Kind, description string, request func(In) gateway.Request) tool {
	spec := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{IdempotentHint: true}}
	return newTool(spec, func(ctx context.Context, s Session, in In) (answer, error) {
		r := request(in)
		r.Kind, r.Actor = kind, s.Actor
		result, err := s.Gateway.Do(ctx, r)
		if err != nil {
			return answer{}, err
		}
		out := answer{Changed: result.Changed, Status: report.StatusOf(result.State)}
		out.Packet, out.Experiment = nil, machine.Experiment{}
		if kind != machine.Revalidate {
			out.Revalidation = machine.Revalidation{}
		}
		out.Results = report.RunText(s.Gateway, result.State, result.RunOf(kind))
		return out, nil
	})
}
