package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/callback"
)

func init() {
	observers = append(observers, builtins, hostEnd, clientEnd)
	readers["Profile"] = func(data []byte) (string, error) {
		profile, err := profiles.Parse(data)
		if err != nil {
			return "", err
		}
		return fmt.Sprint(profile.Timeout(), profile.Pin()), nil
	}
}

func builtins(facts map[string]string) error {
	for _, id := range profiles.Builtins() {
		_, err := profiles.Load(".", id)
		facts["profile "+id] = fmt.Sprintf("loadable (%t)", err == nil)
	}
	return nil
}

const answer = `echo '{"schema_version":"lifeloop.v0.2","status":"observed"}'`

// clients holds a shell script for each way of answering or failing.
var clients = map[string]string{
	"answers":                      answer,
	"answers and writes to stderr": answer + "; echo noise >&2",
	"answers and exits 1":          answer + "; exit 1",
	"prints nothing":               ":",
	"prints text":                  "echo ' text'",
	"prints bytes":                 `printf '\377'`,
	"is late":                      "exec sleep 60",
	"is missing":                   "",
}

// teller prints what a client is given, as lines of NAME=VALUE.
const teller = `printf '%s\n' "stdin=$(cat)" "folder=${PWD##*/}" "argument=$0"; env | grep ^LIFELOOP_`

func envelope(event contract.Event) *contract.DispatchEnvelope {
	return &contract.DispatchEnvelope{SchemaVersion: contract.SchemaVersion, Request: contract.CallbackRequest{
		SchemaVersion: contract.SchemaVersion, Event: event, EventID: "e", InvocationID: "i",
		AdapterID: "witness", AdapterVersion: "1", IntegrationMode: contract.ModeNativeHook,
		FrameContext: &contract.FrameContext{FrameID: "f", FrameClass: contract.FrameTopLevel},
		Metadata:     []byte(`{"budget_bytes":7}`),
	}}
}

func call(protocol profiles.Protocol, event contract.Event, script string) (*contract.CallbackResponse, error) {
	program, limit := "sh", time.Minute
	switch script {
	case clients["is missing"]:
		program = os.Args[0] + ".missing"
	case clients["is late"]:
		limit = 50 * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	profile := &profiles.Profile{ID: "witness", Protocol: protocol, Command: []string{program, "-c", script, "$HOME *"}}
	return (&callback.Command{Profile: profile, Dir: "project"}).Call(ctx, envelope(event))
}

func outcome(response *contract.CallbackResponse, err error) string {
	if err != nil {
		return string(router.Classify(err))
	}
	data, _ := contract.Encode(response)
	return string(data)
}

func hostEnd(facts map[string]string) error {
	if err := os.MkdirAll("project", 0o700); err != nil {
		return err
	}
	for _, protocol := range append(profiles.Protocol("").Values(), "") {
		for part, script := range clients {
			facts[fmt.Sprintf("protocol %q when the client %s", protocol, part)] = outcome(call(protocol, contract.EventFrameOpening, script))
		}
	}
	for _, event := range contract.Event("").Values() {
		facts[`protocol "text" at `+string(event)] = outcome(call(profiles.ProtocolText, event, clients["prints text"]))
	}
	told, err := call(profiles.ProtocolText, contract.EventFrameOpening, teller)
	if err != nil || len(told.ClientPayloads) == 0 {
		return errors.Join(errors.New("a text client was not heard"), err)
	}
	for line := range strings.Lines(*told.ClientPayloads[0].Body) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		facts["protocol client's "+name] = value
	}
	return nil
}

func clientEnd(facts map[string]string) error {
	valid, err := contract.Encode(envelope(contract.EventFrameOpening))
	for _, c := range []struct {
		name  string
		input []byte
		err   error
	}{
		{"nothing to say", valid, nil},
		{"an invalid envelope", []byte("{}"), nil},
		{"a plain error", valid, io.ErrNoProgress},
		{"a classed error", valid, &router.Error{Class: contract.FailureStateConflict, Err: io.ErrNoProgress}},
	} {
		var out bytes.Buffer
		failure := callback.Serve(bytes.NewReader(c.input), &out, func(*contract.DispatchEnvelope) (*contract.CallbackResponse, error) {
			return nil, c.err
		})
		var response contract.CallbackResponse
		failure = errors.Join(failure, contract.Decode(out.Bytes(), &response))
		response.Warnings = nil // their wording is free
		facts["profiles/callback.Serve with "+c.name] = outcome(&response, failure)
	}
	return err
}
