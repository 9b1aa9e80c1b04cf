package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
)

func benchGrowth(rounds int) {
	small := talking("small", 0, opening)
	long := talking("100,000 receipts in the session", 0, opening).withLedger(1, 100_000).within(1.1, small)
	many := talking("10,000 sessions stored", 0, opening).withLedger(10_000, 1).within(1.1, small)
	checked := talking("standing context, checked", 0, started, opening).within(1.1, small)
	late := talking("after 1,000 turns", 0, started, opening).within(1.1, checked)
	for range 1000 {
		late.call()
	}
	// Both of the transcript's readers run here.
	short := talking("standing context and pressure", 0, started, opening, contract.EventContextPressureObserved)
	huge := talking("1 GB transcript", 1<<30, started, opening, contract.EventContextPressureObserved).within(1.1, short)
	interleave(rounds, small, long, many, checked, late, short, huge)

	// The check is what was timed only if it notices a conversation that starts over.
	checked.in.records = 0
	checked.call()
	if !strings.Contains(checked.in.run("", "lifeloop", "receipt", "list", "--json"), `"repeated"`) {
		log.Fatal("the history was not checked")
	}
}

// talking returns a frame opening in a session whose transcript starts after a
// hole of that size, and gains a turn before each call.
func talking(name string, hole int64, events ...contract.Event) *subject {
	p := newProject()
	s := p.hook(name, cat(events...))
	check(os.Truncate(p.transcript, 0))
	check(os.Truncate(p.transcript, hole))
	var answer struct {
		HookSpecificOutput struct{ AdditionalContext json.RawMessage }
	}
	if output := p.tell("SessionStart", ""); output != "" {
		check(json.Unmarshal([]byte(output), &answer))
		p.log(fmt.Sprintf(`"type":"attachment","attachment":{"type":"hook_additional_context","content":[%s]}`, answer.HookSpecificOutput.AdditionalContext))
	}
	s.input = func() string {
		p.log(asked)
		p.log(answered)
		return p.nextPrompt()
	}
	return s
}

// withLedger makes one real call, and copies its receipt into so many sessions,
// the call's own last.
func (s *subject) withLedger(sessions, receipts int) *subject {
	s.call()
	own := must(filepath.Glob(s.in.Path("state/sessions/*/ledger.jsonl")))[0]
	markers := must(filepath.Glob(s.in.Path("state/projects/*")))[0]
	before, after, _ := bytes.Cut(must(os.ReadFile(own)), []byte(`"sequence":1,`))
	var lines []byte
	for i := range receipts {
		lines = fmt.Appendf(lines, `%s"sequence":%d,%s`, before, i+1, after)
	}
	for i := range sessions - 1 {
		name := fmt.Sprintf("claude-%032x", i)
		s.in.write("../state/sessions/"+name+"/ledger.jsonl", string(lines))
		check(os.WriteFile(filepath.Join(markers, name), nil, 0o600))
	}
	check(os.WriteFile(own, lines, 0o600))
	return s
}

func benchReceipts(rounds int) {
	p := newProject().hook("filler", cat(opening)).withLedger(10_000, 100).in
	latest := p.prompted("list the latest of 10,000 sessions", "delivered", "lifeloop", "receipt", "list")
	named := p.prompted("list one of them by id", "delivered", "lifeloop", "receipt", "list", "--session", "bench-0")
	interleave(max(3, rounds/50), latest, named)
	atMost("list the latest session, ms", latest.median(), 100)
	atMost("list a session by id, ms", named.median(), 100)

	stats := p.prompted("stats", "notes", "lifeloop", "receipt", "stats", "--all")
	atMost("stats over a million receipts, s", stats.call().Seconds(), 8)
	atMost("stats over a million receipts, peak MB", stats.peakMB(), 100)
}

func benchLarge(rounds int) {
	for _, input := range []func(mb int) *subject{hermesInput, invokedPayload} {
		small, large := input(1), input(10)
		interleave(max(3, rounds/50), small, large.within(11, small))
		atMost(large.name+", peak MB", large.peakMB(), 70)
		fmt.Println()
	}
}

func hermesInput(mb int) *subject {
	message := fmt.Sprintf(`{"role":"tool","content":%q},`, strings.Repeat(line, 20))
	history := strings.Repeat(message, mb*1e6/len(message))
	s := newProject().hook(fmt.Sprintf("Hermes input, %d MB", mb), cat(opening))
	s.argv, s.input = hookCommand("hermes"), func() string {
		s.in.turns++
		return fmt.Sprintf(`{"hook_event_name":"pre_llm_call","session_id":"bench","extra":{"turn_id":"%d","user_message":%q,"conversation_history":[%s{}]}}`, s.in.turns, prompt, history)
	}
	return s
}

func invokedPayload(mb int) *subject {
	p := newProject()
	p.write("sink.sh", `cat > /dev/null; echo '{"schema_version":"`+contract.SchemaVersion+`","status":"observed"}'`)
	s := p.prompted(fmt.Sprintf("event invoke, %d MB payload", mb), `"delivered"`, "lifeloop", "event", "invoke", "--client-cmd", "sh", "--client-arg", "sink.sh")
	envelope := p.envelope(opening, "bulk", strings.Repeat(line, mb*1e6/len(line)))
	s.input = func() string { return envelope }
	return s
}
