package command

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/gateway"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/machine"
	"github.com/lifeloop-dev/lifeloop/clients/sprint/internal/report"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// An app is what the commands share.
type app struct {
	in     io.Reader
	out    io.Writer
	errOut io.Writer
	dir    string
}

// run marks the errors of a command's body as failures. An interrupt ends the
// body's context, so that it can stop a predicate and clear its scratch folder.
func run(body func(context.Context, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second interrupt kills
		if err := body(ctx, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// A console is a person at the gateway, for the length of one command.
type console struct {
	*gateway.Gateway
	ctx context.Context
	// state is the latest that the command has seen.
	state machine.State
}

// act is run for a command that works on a sprint.
func (a *app) act(body func(*console, []string) error) func(*cobra.Command, []string) error {
	return run(func(ctx context.Context, args []string) error {
		if info, err := os.Stat(a.dir); err != nil || !info.IsDir() {
			return fmt.Errorf("--dir: %q is not a folder", a.dir)
		}
		g, err := gateway.Open(a.dir)
		if err != nil {
			return err
		}
		state, err := g.Store.State()
		if err != nil {
			return err
		}
		return body(&console{Gateway: g, ctx: ctx, state: state}, args)
	})
}

// step is act for a command that ends by printing the status.
func (a *app) step(body func(*console, []string) error) func(*cobra.Command, []string) error {
	return a.act(func(c *console, args []string) error {
		if err := body(c, args); err != nil {
			return err
		}
		return a.print(report.StatusOf(c.state).Text())
	})
}

func (c *console) do(op machine.Op) error { return c.request(gateway.Request{Op: op}) }

func (c *console) request(request gateway.Request) error {
	return c.as(machine.Actor{Role: machine.Person, Name: string(machine.Root)}, request)
}

func (c *console) as(actor machine.Actor, request gateway.Request) error {
	request.Actor = actor
	result, err := c.Do(c.ctx, request)
	if err == nil {
		c.state = result.State
	}
	return err
}

func (a *app) print(text string) error {
	_, err := io.WriteString(a.out, text)
	return err
}

func (a *app) warn(text string) {
	fmt.Fprintln(a.errOut, "lifeloop-sprint:", clientkit.Printable(text))
}

func (a *app) printJSON(value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return a.print(clientkit.PrintableJSON(text.String()))
}
