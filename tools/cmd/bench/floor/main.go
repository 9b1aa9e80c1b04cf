// Floor is the least that a hook can do: decode the input, run a client,
// append one line and print the answer.
//
// Usage: floor LOG CLIENT [ARG...]
package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
)

type input struct {
	Hook      string `json:"hook_event_name"`
	SessionID string `json:"session_id"`
	Prompt    string `json:"prompt"`
}

type answer struct {
	Output struct {
		Hook    string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	} `json:"hookSpecificOutput"`
}

func main() {
	var in input
	check(json.NewDecoder(os.Stdin).Decode(&in))
	request, err := json.Marshal(in)
	check(err)

	client := exec.Command(os.Args[2], os.Args[3:]...)
	client.Stdin = bytes.NewReader(request)
	text, err := client.Output()
	check(err)

	log, err := os.OpenFile(os.Args[1], os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	check(err)
	_, err = log.Write(append(request, '\n'))
	check(err)

	var out answer
	out.Output.Hook, out.Output.Context = in.Hook, string(text)
	check(json.NewEncoder(os.Stdout).Encode(out))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
