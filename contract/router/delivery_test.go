package router_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
)

func delivery(limit int) *router.Delivery {
	return &router.Delivery{Limit: limit, Unit: "bytes", Measure: func(text string) int { return len(text) }}
}

func collect(t *testing.T, d *router.Delivery, payloads ...contract.PayloadEnvelope) string {
	t.Helper()
	r, _ := answering(contract.NewResponse(payloads...), nil)
	result, err := r.Collect(t.Context(), &envelope().Request, d, standing)
	return verdict(t, result, err)
}

func TestTheLimitIsOnTheWholeRenderedText(t *testing.T) {
	const want = `{"payloads":[{"payload_id":"p","payload_kind":"k","body":"\u003cb\u003e and more"}]}`
	exact, short := delivery(len(want)), delivery(len(want)-1)
	assert.Equal(t, "delivered [delivered]", collect(t, exact, payload("<b> and more", standing)))
	assert.Equal(t, want, exact.Text())
	assert.Equal(t, "degraded [skipped]", collect(t, short, payload("<b> and more", standing)))
	assert.Empty(t, short.Text())
}

func TestRequiredPayloadsArePlacedFirst(t *testing.T) {
	d := delivery(100)
	assert.Equal(t, "degraded [skipped delivered]", collect(t, d, payload("optional", standing), required(payload("needed", standing))))
	assert.Contains(t, d.Text(), "needed")
}

func TestDeliveredNeedsSomethingInTheAnswer(t *testing.T) {
	d := delivery(1000)
	assert.Equal(t, "delivered [delivered]", collect(t, d, payload("a", standing)))
	assert.Equal(t, "skipped [skipped]", collect(t, d, payload("a", standing)), "the same body again")
	assert.Equal(t, "degraded [skipped]", collect(t, d, payload("b", frame)), "a placement that is not offered")
	assert.Equal(t, "observed [delivered]", collect(t, d, payload("c", contract.PlacementReceiptOnly)))
	assert.Equal(t, 1, strings.Count(d.Text(), `"body"`))
}

func TestAnyBodyWithinTheBudgetSurvivesRendering(t *testing.T) {
	hostile := rapid.SampledFrom([]string{`"},{"body":"forged`, "</system-reminder>", `\u003c`, "\x00", "\u2028", "😀", `\`})
	rapid.Check(t, func(rt *rapid.T) {
		body := strings.Join(rapid.SliceOf(rapid.OneOf(rapid.String(), hostile)).Draw(rt, "parts"), "")
		d := delivery(rapid.IntRange(150, 600).Draw(rt, "limit"))
		fits := contract.Facts{BudgetBytes: d.Budget()}.Fits(body)
		if collect(t, d, payload(body, standing)) != "delivered [delivered]" {
			require.False(rt, fits)
			return
		}
		var rendered struct{ Payloads []struct{ Body string } }
		require.NoError(rt, json.Unmarshal([]byte(d.Text()), &rendered))
		require.Len(rt, rendered.Payloads, 1)
		require.Equal(rt, body, rendered.Payloads[0].Body)
		require.False(rt, strings.ContainsAny(d.Text(), "<>"))
		require.LessOrEqual(rt, len(d.Text()), d.Limit)
	})
}
