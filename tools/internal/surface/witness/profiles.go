package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/lifeloop-dev/lifeloop/contract"
	"github.com/lifeloop-dev/lifeloop/contract/router"
	"github.com/lifeloop-dev/lifeloop/profiles"
	"github.com/lifeloop-dev/lifeloop/profiles/callback"
)

func init() {
	if len(os.Args) > 1 {
		actAsClient(os.Args[1])
	}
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

const answer = `{"schema_version":"lifeloop.v0.2","status":"observed"}`

// actAsClient is the child that hostEnd runs.
func actAsClient(part string) {
	switch part {
	case "tells":
		input, _ := io.ReadAll(os.Stdin)
		dir, _ := os.Getwd()
		fmt.Printf("stdin=%s\nfolder=%s\narguments=%q\n", bytes.TrimSpace(input), filepath.Base(dir), os.Args[1:])
		for _, variable := range os.Environ() {
			if strings.HasPrefix(variable, "LIFELOOP_") {
				fmt.Println(variable)
			}
		}
	case "answers":
		fmt.Println(answer)
	case "answers and writes to stderr":
		fmt.Println(answer)
		fmt.Fprintln(os.Stderr, "noise")
	case "answers and exits 1":
		fmt.Println(answer)
		os.Exit(1)
	case "prints text":
		fmt.Print(" text\n")
	case "prints bytes":
		fmt.Print("\xff")
	case "is late":
		time.Sleep(time.Minute)
	}
	os.Exit(0)
}

func envelope(event contract.Event) *contract.DispatchEnvelope {
	return &contract.DispatchEnvelope{SchemaVersion: contract.SchemaVersion, Request: contract.CallbackRequest{
		SchemaVersion: contract.SchemaVersion, Event: event, EventID: "e", InvocationID: "i",
		AdapterID: "witness", AdapterVersion: "1", IntegrationMode: contract.ModeNativeHook,
		FrameContext: &contract.FrameContext{FrameID: "f", FrameClass: contract.FrameTopLevel},
		Metadata:     []byte(`{"budget_bytes":7}`),
	}}
}

func call(protocol profiles.Protocol, event contract.Event, part string) (*contract.CallbackResponse, error) {
	program, limit := os.Args[0], time.Minute
	switch part {
	case "is missing":
		program += ".missing"
	case "is late":
		limit = 50 * time.Millisecond
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	profile := &profiles.Profile{ID: "witness", Protocol: protocol, Command: []string{program, part, "$HOME *"}}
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
		for _, part := range []string{
			"answers", "answers and writes to stderr", "answers and exits 1", "prints nothing",
			"prints text", "prints bytes", "is late", "is missing",
		} {
			facts[fmt.Sprintf("protocol %q when the client %s", protocol, part)] = outcome(call(protocol, contract.EventFrameOpening, part))
		}
	}
	for _, event := range contract.Event("").Values() {
		facts[`protocol "text" at `+string(event)] = outcome(call(profiles.ProtocolText, event, "prints text"))
	}
	told, err := call(profiles.ProtocolText, contract.EventFrameOpening, "tells")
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
