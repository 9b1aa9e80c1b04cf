package client

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/memory"
	"github.com/lifeloop-dev/lifeloop/clients/fixity/internal/notice"
	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/profiles/clientkit"
)

// An experience is the JSON form of a fixity.experience body, for a sender that
// already knows what it saw.
type experience struct {
	Kind      memory.Kind
	Text, Fix string
}

// UnmarshalJSON takes each key only as it is spelled, where a struct's would match in any case.
func (e *experience) UnmarshalJSON(data []byte) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(data, &fields); err != nil {
		return err
	}
	read := func(key string, into *string) error {
		if fields[key] != nil && json.Unmarshal(fields[key], into) != nil {
			return fmt.Errorf("its %q is not a string", key)
		}
		return nil
	}
	return cmp.Or(read("kind", (*string)(&e.Kind)), read("text", &e.Text), read("fix", &e.Fix))
}

func (c *call) readPayload(payload *contract.PayloadEnvelope) {
	if payload.PayloadKind != kindExperience {
		return
	}
	warn := func(code, message string) { c.warn(code, fmt.Sprintf("payload %q %s", payload.PayloadID, message)) }
	seen := c.occurrence(sourcePayload, c.request.EventID, payload.PayloadID)
	if payload.Body == nil {
		ref := clientkit.Redact(payload.BodyRef)
		c.report(memory.Reference, notice.Report{Text: notice.Shorten("body_ref " + ref), Topic: notice.Topic(ref)}, "", seen)
		warn("body_ref_noted", "has a body_ref, which was noted and not followed")
		return
	}
	if err := c.readExperience(payload, seen); err != nil {
		c.degraded = true
		warn("experience_unreadable", "was not read: "+err.Error())
	}
}

func (c *call) readExperience(payload *contract.PayloadEnvelope, seen memory.Occurrence) error {
	body := strings.TrimSpace(strings.TrimPrefix(*payload.Body, "\ufeff"))
	switch {
	case payload.ContentEncoding != "utf8":
		return fmt.Errorf("its content_encoding is %q; send utf8", payload.ContentEncoding)
	case len(body) > contract.MaxTextBytes:
		return fmt.Errorf("it has %d bytes, and the limit is %d", len(body), contract.MaxTextBytes)
	case !strings.HasPrefix(body, "{"):
		c.correct(correctionsIn(body), seen)
		return nil
	}
	var told experience
	if err := json.Unmarshal([]byte(body), &told); err != nil {
		return fmt.Errorf("it starts as JSON, but %w", err)
	}
	text, fix := clientkit.Redact(told.Text), notice.Fix(clientkit.Redact(told.Fix))
	if notice.TopicOf(text) == "" {
		return errors.New(`it has no "text"`)
	}
	switch told.Kind {
	case "":
		c.correct(notice.Corrections(text), seen)
	case memory.Correction:
		found := notice.Corrections(text)
		if found == nil {
			rule, err := notice.Rule(text)
			if err != nil {
				return err
			}
			found = append(found, rule)
		}
		c.correct(found, seen)
	case memory.Error:
		c.report(memory.Error, notice.Error(text), fix.Text, seen)
		if fix.Text != "" {
			c.report(memory.Fix, fix, "", seen)
		}
	case memory.Fix:
		c.report(memory.Fix, notice.Fix(text), "", seen)
	default:
		return fmt.Errorf("its kind is %.40q; expected correction, error or fix", told.Kind)
	}
	return nil
}

func (c *call) report(kind memory.Kind, report notice.Report, fix string, seen memory.Occurrence) {
	c.findings = append(c.findings, func(store *memory.Store, _ *answer) error { return store.Report(kind, report, fix, seen) })
}
