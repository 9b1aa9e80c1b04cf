package receipts

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/screen"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const timelineRow = "%3s %-8s %-17s %-10s %s %10s %5s  %s"

// An earlier release stored warnings of any number and size.
const (
	shownWarnings, shownCharacters = 40, 2 << 10
	seeWhole                       = " (see `lifeloop receipt show`)"
)

// A Timeline prints receipts one to a row, under a heading for each session.
type Timeline struct {
	Out io.Writer

	session, day string
}

// Print adds one receipt.
func (t *Timeline) Print(entry *ledger.Entry) error {
	out := bufio.NewWriterSize(t.Out, 512)
	write := func(text string) { _, _ = out.WriteString(text) } // Flush reports a failure
	colours, receipt := screen.PaletteFor(t.Out), &entry.Receipt
	at := time.Unix(int64(receipt.AtEpochS), 0)
	if session := heading(receipt); session != t.session {
		if t.session != "" {
			write("\n")
		}
		t.session, t.day = session, ""
		write(colours.Bold(screen.Line(session)))
		write("\nin " + screen.Line(entry.ProjectDir) + "\n")
	}
	if day := at.Format("06-01-02"); day != t.day {
		t.day = day
		header := fmt.Sprintf("%-12s %-17s %-10s %-9s %10s %5s  %s", at.Format(time.DateOnly), "EVENT", "CLIENT", "STATUS", "BYTES/ROOM", "TOOK", "CONTEXT")
		write(colours.Dim(header) + "\n")
	}
	number := "-"
	if receipt.Sequence != nil {
		number = strconv.FormatUint(*receipt.Sequence, 10)
	}
	row := fmt.Sprintf(timelineRow, number, at.Format(time.TimeOnly), clip(string(receipt.Event), 17), clip(receipt.ClientID, 10),
		paintStatus(colours, receipt.Status), size(entry), duration(entry.LatencyUS), contextBar(receipt.TelemetrySummary))
	write(strings.TrimRight(row, " ") + "\n")
	if receipt.Status != contract.StatusDelivered && receipt.Status != contract.StatusObserved || len(receipt.PayloadReceipts) == 0 {
		hidden := max(0, len(receipt.Warnings)-shownWarnings)
		if hidden > 0 {
			write("    └ … " + screen.Count(hidden, "earlier warning") + seeWhole + "\n")
		}
		for _, warning := range receipt.Warnings[hidden:] {
			message := fmt.Sprintf("%.*s", shownCharacters, warning.Message)
			if len(message) < len(warning.Message) {
				message += "…" + seeWhole
			}
			write(screen.Wrap("    └ ", message))
		}
	}
	return out.Flush()
}

// Empty reports whether nothing has been printed.
func (t *Timeline) Empty() bool { return t.session == "" }

func heading(receipt *contract.LifecycleReceipt) string {
	if receipt.HarnessSessionID == "" && receipt.HarnessRunID != "" {
		return receipt.AdapterID + " run " + receipt.HarnessRunID
	}
	return receipt.AdapterID + " session " + cmp.Or(receipt.HarnessSessionID, "(none)")
}

func paintStatus(colours screen.Palette, status contract.Status) string {
	padded := fmt.Sprintf("%-9s", status)
	switch status {
	case contract.StatusDelivered:
		return colours.Good(padded)
	case contract.StatusFailed:
		return colours.Bad(padded)
	case contract.StatusObserved:
		return colours.Dim(padded)
	}
	return colours.Warn(padded)
}

// size gives the bytes that the client offered, against the room that it had.
func size(entry *ledger.Entry) string {
	var offered uint64
	for _, payload := range entry.Receipt.PayloadReceipts {
		if payload.Placement != contract.PlacementReceiptOnly {
			offered += payload.ByteSize
		}
	}
	switch {
	case offered == 0:
		return ""
	case entry.Origin == ledger.OriginInvoke:
		return count(offered)
	}
	return count(offered) + "/" + count(entry.BudgetBytes)
}

func contextBar(summary json.RawMessage) string {
	var pressure contract.PressureObservation
	_ = json.Unmarshal(summary, &pressure) // what is not ours shows nothing
	switch {
	case pressure.ContextUsedPct != nil:
		pct := int(min(100, *pressure.ContextUsedPct))
		filled := (pct + 10) / 20
		return fmt.Sprintf("%s%s %d%%", strings.Repeat("█", filled), strings.Repeat("░", 5-filled), pct)
	case pressure.TotalTokens != nil:
		return count(*pressure.TotalTokens) + " tok"
	}
	return ""
}
