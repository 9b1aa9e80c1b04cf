package callback

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// A Command runs a profile's client as a subprocess.
type Command struct {
	// Profile must pass [profiles.Profile.Validate].
	Profile *profiles.Profile
	// Dir is the project root. If empty, it is the working folder.
	Dir string
	// Env is added to this process's environment.
	Env []string
	// Log, if set, gets the whole of a failure at an event about a tool. There the
	// error that is returned quotes nothing that the client printed, since it goes
	// into a receipt and could hold a command or a file's content.
	Log io.Writer
}

// Program returns the path of the program that the profile names, or of its file.
func (c *Command) Program() (string, error) {
	if c.Profile.File != "" {
		return c.file(), nil
	}
	program, err := c.programName()
	if err != nil {
		return "", err
	}
	return exec.LookPath(program)
}

// programName returns a bare name or an absolute path. A program such as a virtual
// environment's python finds its files by that name, and a path from the profile's
// folder may be wrong from c.Dir.
func (c *Command) programName() (string, error) {
	if c.Profile.Protocol == profiles.ProtocolClaude {
		return "", errors.New("only the lifeloop command runs a hooks file")
	}
	program := c.Profile.Expand(c.Profile.Command[0])
	if filepath.Base(program) == program || filepath.IsAbs(program) {
		return program, nil
	}
	return filepath.Abs(filepath.Join(filepath.Dir(c.Profile.Path), program))
}

// Call runs the client for one event, and suits [router.Router.Call].
//
// When ctx ends, the client's tree of processes is killed. Descendants that outlive
// the client get none of the host's own descriptors. One that holds its output open
// is waited for briefly, and then the response gets the warning output_left_open.
// Output over [contract.MaxDocumentBytes] is refused.
func (c *Command) Call(ctx context.Context, envelope *contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
	request := &envelope.Request
	if c.Profile.File != "" {
		return c.fileResponse(request)
	}
	input, err := contract.Encode(envelope)
	if err != nil {
		return nil, &router.Error{Class: contract.FailureInvalidRequest, Err: err}
	}
	// Metadata is the sender's own: where it is not in our terms, there is no budget.
	var facts struct {
		BudgetBytes uint64    `json:"budget_bytes"`
		Tool        *struct{} `json:"tool"`
	}
	_ = json.Unmarshal(request.Metadata, &facts)
	aboutTool := facts.Tool != nil && request.SchemaVersion != contract.SchemaVersion
	if aboutTool && len(input) > contract.MaxDocumentBytes {
		err := fmt.Errorf("the tool call is over the limit of %d MiB, so the client cannot be shown it whole", contract.MaxDocumentBytes>>20)
		return nil, &router.Error{Class: contract.FailurePayloadTooLarge, Err: err}
	}
	cmd, err := c.command(request.Event, facts.BudgetBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot start the client: %w", err)
	}
	var response *contract.CallbackResponse
	result, err := run(ctx, cmd, input)
	if err == nil {
		response, err = c.read(request, result.Stdout)
	} else {
		err = c.explain(ctx, err)
	}
	if aboutTool {
		response, err = withoutQuotes(response, err, c.Log)
	}
	switch {
	case result == nil || !result.LeftOpen:
	case err != nil:
		err = fmt.Errorf("%w; %s", err, leftOpen.Message)
	default:
		response.Warnings = append(response.Warnings, leftOpen)
	}
	return response, err
}

// command leaves finding the program to the start, which the deadline covers.
func (c *Command) command(event contract.Event, budget uint64) (*exec.Cmd, error) {
	program, err := c.programName()
	if err != nil {
		return nil, err
	}
	cmd := &exec.Cmd{Args: []string{program}, Dir: c.Dir}
	for _, arg := range c.Profile.Command[1:] {
		cmd.Args = append(cmd.Args, c.Profile.Expand(arg))
	}
	cmd.Env = append(append(cmd.Environ(), c.Env...),
		EnvEvent+"="+string(event),
		EnvBudgetBytes+"="+strconv.FormatUint(budget, 10))
	if c.Profile.Path != "" {
		cmd.Env = append(cmd.Env, EnvProfileDir+"="+filepath.Dir(c.Profile.Path))
	}
	return cmd, nil
}

// explain puts a likely cause before a client's failure. A late client gets none,
// since its files may be what hangs.
func (c *Command) explain(ctx context.Context, err error) error {
	if _, missing := errors.AsType[*exec.Error](err); missing || ctx.Err() != nil {
		return err
	}
	if cause := c.Check(); cause != nil {
		return fmt.Errorf("%w; %w", cause, err)
	}
	return err
}
