package behavior

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/tools/internal/readiness/checkout"
	"github.com/lifeloop-dev/lifeloop/tools/internal/sandbox"
)

// Clients is the second gate: two unlike clients work through the same contract.
var Clients = []checkout.Check{
	clientClass{
		name: "CCD", program: "lifeloop-ccd", id: "ccd", takes: "instruction_frame", gives: "instruction_frame",
		placement: contract.PlacementDeveloperEquivalentFrame, body: "Next: the importer's flag.", echo: "the importer's flag",
	}.check(),
	clientClass{
		name: "Fixity", program: "lifeloop-fixity", id: "fixity", takes: "fixity.experience", gives: "fixity.context_signal",
		placement: contract.PlacementReceiptOnly, body: "use pnpm instead of npm", echo: "pnpm instead of npm",
	}.check(),
}

// A clientClass takes one kind of payload and, once it has had two, gives
// another that holds echo. So a client that ignores its payloads fails.
type clientClass struct {
	name, program, id string
	takes, gives      string
	placement         contract.Placement
	body, echo        string
}

func (c clientClass) check() checkout.Check {
	return newTrial(c.name, "mend the client, or the route that event invoke takes to it", func(ctx context.Context, t *trial) {
		t.Detail = c.takes + " in, " + c.gives + " out"
		t.try(ctx, c.program, func(box *sandbox.Sandbox) {
			box.Run(ctx, "", c.program+" profile > profile.json")
			var last exchange
			for i := range 2 {
				payload := contract.NewPayload(c.id, fmt.Sprint("payload-", i), c.takes, c.body, c.placement)
				last = exchange{}
				box.RunJSON(ctx, dispatch(ctx, box, fmt.Sprint("event-", i), payload), invokeLine, &last)
				wantReceipt(box, invokeLine, last.Receipt.PayloadReceipts, payload, contract.PayloadDelivered)
			}
			box.Want(last.Receipt.ClientID == c.id && last.Receipt.Status == contract.StatusDelivered,
				invokeLine, "gave the receipt %s", encode(last.Receipt))
			box.Want(slices.ContainsFunc(last.Response.ClientPayloads, func(p contract.PayloadEnvelope) bool {
				return p.PayloadKind == c.gives && p.Body != nil && strings.Contains(*p.Body, c.echo)
			}), invokeLine, "returned no %s that holds %q", c.gives, c.echo)
			box.Want(len(box.Receipts(ctx)) == 2, invokeLine, "did not record one receipt for each call")
		})
	})
}
