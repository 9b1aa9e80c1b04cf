package hook

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness"
	"github.com/lifeloop-dev/lifeloop/cli/internal/native"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/cli/internal/session"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
)

// refuse records a call that never got as far as its client, since most
// harnesses hide a hook's stderr. It returns the cause, unless it could deny the
// tool call for a profile that fails closed.
func (c *call) refuse(cause error) error {
	receipt := c.ownReceipt(native.NoEvent)
	receipt.Fail(router.Classify(cause), cause.Error())
	if hook, denies := c.failsClosed(); denies {
		fmt.Fprintf(c.Err, "lifeloop: %s\n", screen.Line(cause.Error()))
		directive := session.FailClosed(c.profile.ID, cause.Error())
		// A harness obeys the answer only with exit 0.
		if _, cause = c.Out.Write(native.Render(c.Adapter, hook.Name, session.Answer{Directive: directive})); cause == nil {
			receipt.Degrade(session.FailedClosed())
		}
	}
	c.recordOwn(receipt)
	return cause
}

// refuseIfGuarding is refuse for a fault that is otherwise only an error.
func (c *call) refuseIfGuarding(cause error) error {
	if c == nil {
		return cause
	}
	if _, denies := c.failsClosed(); !denies {
		return cause
	}
	return c.refuse(cause)
}

// failsClosed returns the hook of a tool call that is to be denied. Input that
// could not be read counts as one if it starts as one does.
func (c *call) failsClosed() (harness.Hook, bool) {
	hooks := c.Adapter.HooksFor(harness.ToolCalls)
	i := slices.IndexFunc(hooks, func(hook harness.Hook) bool {
		named := hook.Name == c.input.Hook || c.input.Hook == "" && bytes.Contains(c.input.Head, []byte(`"`+hook.Name+`"`))
		return named && slices.Contains(hook.Directives, contract.ActionDeny)
	})
	if i < 0 || c.profile.OnFailure != profiles.OnFailureDeny || Disabled(c.profile.ID) {
		return harness.Hook{}, false
	}
	return hooks[i], true
}
