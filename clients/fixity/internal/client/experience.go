package client

import (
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
	Kind memory.Kind `json:"kind"`
	Text string      `json:"text"`
	Fix  string      `json:"fix"`
}

func (c *call) readPayload(payload *contract.PayloadEnvelope) {
	if payload.PayloadKind != kindExperience {
		return
	}
	warn := func(code, message string) {
		c.warnings = append(c.warnings, contract.Warning{Code: code, Message: fmt.Sprintf("payload %q %s", payload.PayloadID, message)})
	}
	seen := c.occurrence(sourcePayload, payload.PayloadID)
	if payload.Body == nil {
		ref := clientkit.Redact(payload.BodyRef)
		c.add(lesson{seen: seen, references: []notice.Report{{Text: notice.Shorten("body_ref " + ref), Topic: notice.Topic(ref)}}})
		warn("body_ref_noted", "has a body_ref, which was noted and not followed")
		return
	}
	found, err := readExperience(payload, seen)
	if err != nil {
		c.degraded = true
		warn("experience_unreadable", "was not read: "+err.Error())
		return
	}
	c.add(found)
}

func readExperience(payload *contract.PayloadEnvelope, seen memory.Occurrence) (lesson, error) {
	body := strings.TrimSpace(strings.TrimPrefix(*payload.Body, "\ufeff"))
	switch {
	case payload.ContentEncoding != "utf8":
		return lesson{}, fmt.Errorf("its content_encoding is %q; send utf8", payload.ContentEncoding)
	case len(body) > contract.MaxTextBytes:
		return lesson{}, fmt.Errorf("it has %d bytes, and the limit is %d", len(body), contract.MaxTextBytes)
	case !strings.HasPrefix(body, "{"):
		return noticeIn(body, seen), nil
	}
	var told experience
	if err := json.Unmarshal([]byte(body), &told); err != nil {
		return lesson{}, fmt.Errorf("it starts as JSON, but %w", err)
	}
	text, fix := clientkit.Redact(told.Text), clientkit.Redact(told.Fix)
	if notice.TopicOf(text) == "" {
		return lesson{}, errors.New(`it has no "text"`)
	}
	found := lesson{seen: seen}
	switch told.Kind {
	case "":
		return noticeIn(text, seen), nil
	case memory.Correction:
		if found.corrections = notice.Corrections(text); found.corrections == nil {
			stated, err := notice.Stated(text)
			if err != nil {
				return lesson{}, err
			}
			found.corrections = append(found.corrections, stated)
		}
	case memory.Error:
		found.errors = append(found.errors, notice.Error(text))
		if strings.TrimSpace(fix) != "" {
			found.fixes = append(found.fixes, notice.Fix(fix))
		}
	case memory.Fix:
		found.fixes = append(found.fixes, notice.Fix(text))
	default:
		return lesson{}, fmt.Errorf("its kind is %.40q; expected correction, error or fix", told.Kind)
	}
	return found, nil
}
