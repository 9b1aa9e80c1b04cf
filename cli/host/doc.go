// Package host lets a Go program stand where the lifeloop command does: as a
// coding harness's hook, or as the tool that installs one. It runs the command's
// own code, and so gives the same bytes.
//
// Start with [Lookup]. A [Harness] then does four jobs:
//
//   - [Harness.Decode] reads a native hook call, and [Call.Events] gives the
//     lifecycle events that it stands for.
//   - [Call.Answer] asks a [Client] about those events, and renders its payloads,
//     notices and directives as the harness's answer, with receipts.
//   - [Harness.Pressure] reads how full the context is from a transcript.
//   - [Harness.Preview] merges a profile's hooks into the harness's settings, or
//     takes them out.
//
// The package writes no file and starts no program: printing the answer, storing
// state and receipts, and applying a preview are the caller's. Its values are not
// changed by use, so goroutines may share them.
//
// Like the command, it expects the environment of a hook. Decoding, answering and
// reading pressure take the harness's variables, the home folder and the working
// folder from this process, to find that harness's settings. Where a harness writes
// its transcript late, decoding or answering may wait up to 2 seconds for it.
//
// # State
//
// A native call does not say all that it means. A prompt may also be the first
// sign that a session started, that its context was compacted, or that the last
// turn was cut short. Only what earlier calls showed can tell, so [Call.Events]
// and [Call.Answer] take the session's state and return the next [States].
//
// Keep one state for each harness, client and [Call.SessionID], and let one call
// at a time use it, since harnesses run hooks in parallel. A host that keeps none
// has each call taken for its session's first: session.started comes again at
// each prompt, lost context is not sent again, and continues are not counted.
//
// # Running as a hook
//
// A harness runs a hook with one JSON object on stdin, and reads the answer from
// stdout, so print nothing else there. Exit 0 after an answer and 1 after an
// error. Never exit 2, as a panic and package flag do: harnesses take it for an
// order to block.
//
// Three of the command's guards are the caller's: the switch LIFELOOP_DISABLE,
// skipping the calls of a harness that a client started, and denying a tool call
// whose input cannot be decoded.
package host
