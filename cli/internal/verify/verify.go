// Package verify looks for deliveries in a harness's own transcript, which
// shows what the model was given and not only what the hook printed.
package verify

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/lifeloop-dev/lifeloop/cli/internal/harness/registry"
	"github.com/lifeloop-dev/lifeloop/cli/internal/ledger"
	"github.com/lifeloop-dev/lifeloop/cli/internal/receipts"
	"github.com/lifeloop-dev/lifeloop/contract"
)

// A Verdict is what a transcript shows of a delivery.
type Verdict string

// The verdicts.
const (
	Whole        Verdict = "whole"        // the rendered string is there, byte for byte
	Cut          Verdict = "cut"          // its start is there, and not the rest
	Absent       Verdict = "absent"       // the model answered later, and it is not there
	Unverifiable Verdict = "unverifiable" // there is no transcript, or it shows too little
)

// A Result is the verdict on one receipt.
type Result struct {
	ReceiptID      string         `json:"receipt_id"`
	AdapterID      string         `json:"adapter_id"`
	SessionID      string         `json:"harness_session_id"`
	ClientID       string         `json:"client_id"`
	Event          contract.Event `json:"event"`
	AtEpochS       uint64         `json:"at_epoch_s"`
	RenderedBytes  int            `json:"rendered_bytes"`
	TranscriptPath string         `json:"transcript_path,omitempty"`
	Verdict        Verdict        `json:"verdict"`
	// Reason explains any verdict but Whole.
	Reason string `json:"reason,omitempty"`
}

// A delivery is the string that one hook call injected, for one receipt or more.
type delivery struct {
	entry      ledger.Entry // its first
	payloadIDs []string
	// answered is a time by which the hook had certainly answered.
	answered time.Time
	// unread says what is wrong with a line that could hold it and was passed over.
	unread string

	verdict Verdict
	reason  string
}

// Delivers reports whether a receipt put a payload in the model's context.
func Delivers(entry ledger.Entry) bool { return entry.RenderedDigest != "" }

// Each checks the deliveries that a query selects, a session at a time.
func Each(query *receipts.Query, visit func(Result) error) error {
	var session []ledger.Entry
	flush := func() error {
		for _, result := range Check(session) {
			if err := visit(result); err != nil {
				return err
			}
		}
		session = nil
		return nil
	}
	err := query.Each(func(entry *ledger.Entry) (err error) {
		if len(session) > 0 && session[0].Receipt.HarnessSessionID != entry.Receipt.HarnessSessionID {
			err = flush()
		}
		if Delivers(*entry) {
			session = append(session, *entry)
		}
		return err
	})
	if err != nil {
		return err
	}
	return flush()
}

// Check returns a result for each entry that [Delivers], in order. It reads each
// transcript once, and only the stretches that follow a delivery.
func Check(entries []ledger.Entry) []Result {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e ledger.Entry) bool { return !Delivers(e) })
	byInvocation := map[string]*delivery{}
	byTranscript := map[string][]*delivery{}
	paths := map[string]string{} // from where a transcript was to where it is
	for _, entry := range entries {
		d := byInvocation[entry.Receipt.InvocationID]
		if d == nil {
			d = &delivery{entry: entry}
			byInvocation[entry.Receipt.InvocationID] = d
			if _, known := paths[entry.TranscriptPath]; !known {
				paths[entry.TranscriptPath] = locate(entry)
			}
			d.entry.TranscriptPath = paths[entry.TranscriptPath]
			byTranscript[d.entry.TranscriptPath] = append(byTranscript[d.entry.TranscriptPath], d)
		}
		for _, payload := range entry.Receipt.PayloadReceipts {
			d.payloadIDs = append(d.payloadIDs, payload.PayloadID)
		}
		// A receipt's time is rounded down to the second.
		answered := time.Unix(int64(entry.Receipt.AtEpochS)+1, entry.LatencyUS*int64(time.Microsecond))
		if answered.After(d.answered) {
			d.answered = answered
		}
	}
	for path, deliveries := range byTranscript {
		slices.SortStableFunc(deliveries, func(a, b *delivery) int { return cmp.Compare(a.entry.TranscriptOffset, b.entry.TranscriptOffset) })
		host, _ := registry.Lookup(deliveries[0].entry.Receipt.AdapterID)
		reason := "the harness names no transcript"
		if path != "" && host.Record != nil {
			reason = "the transcript holds no later reply yet"
			if err := scan(path, host.Record, deliveries); err != nil {
				reason = "the transcript cannot be read: " + err.Error()
			}
		}
		for _, d := range deliveries {
			switch {
			case d.unread != "" && d.verdict != Whole:
				d.verdict, d.reason = Unverifiable, "the text may be in a line of the transcript that "+d.unread
			case d.verdict == "":
				d.verdict, d.reason = Unverifiable, reason
			}
		}
	}

	results := make([]Result, len(entries))
	for i, entry := range entries {
		r, d := entry.Receipt, byInvocation[entry.Receipt.InvocationID]
		results[i] = Result{
			r.ReceiptID, r.AdapterID, r.HarnessSessionID, r.ClientID, r.Event, r.AtEpochS,
			entry.RenderedBytes, d.entry.TranscriptPath, d.verdict, d.reason,
		}
	}
	return results
}

// locate returns where a delivery's transcript is now.
func locate(entry ledger.Entry) string {
	path := entry.TranscriptPath
	host, _ := registry.Lookup(entry.Receipt.AdapterID)
	if _, err := os.Stat(path); path != "" && host.Moved != nil && errors.Is(err, fs.ErrNotExist) {
		if moved, ok := host.Moved(path); ok {
			return moved
		}
	}
	return path
}
