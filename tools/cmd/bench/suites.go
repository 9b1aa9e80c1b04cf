//go:build unix

package main

import (
	"fmt"
	"strings"

	"github.com/lifeloop-dev/lifeloop/contract"
)

const (
	opening  = contract.EventFrameOpening
	pressure = contract.EventContextPressureObserved
)

func benchHook(dir string, rounds int) {
	p := newProject(dir)
	p.write("lefthook.yml", "no_auto_install: true\noutput: [execution_out]\nprompt:\n  commands:\n    notes:\n      run: cat NOTES.md\n")
	floor, hook := p.floor(), p.cat("frame opening, cat as client", opening)
	lefthook := p.prompted("lefthook running cat", marker, "lefthook", "run", "prompt", "--no-tty")
	empty := p.prompted("empty Go program", "", "empty")
	idle := newProject(dir).cat("no client runs", contract.EventSessionStarted, contract.EventContextCompacted)
	idle.in.run(idle.in.input("SessionStart", ""), idle.argv...)
	idle.want = ""
	start := p.prompted("lifeloop version, for start-up alone", "lifeloop", "lifeloop", "version")

	interleave(rounds, floor, hook, lefthook, p.prompted("jq .", prompt, "jq", "."), empty, idle, start)
	atMost("frame opening / floor, median", hook.median()/floor.median(), 1.3)
	atMost("frame opening / floor, p99", hook.percentile(99)/floor.percentile(99), 2)
	atLeast("lefthook / frame opening", lefthook.median()/hook.median(), 3.5)
	atMost("frame opening, peak MB", hook.peakMB(), 20)
	atMost("no client / empty program", idle.median()/empty.median(), 1.5)
}

func benchGrowth(dir string, rounds int) {
	small := newProject(dir).cat("small", opening)
	long := newProject(dir).cat("100,000 receipts in the session", opening)
	long.in.fillLedger(1, 100_000)
	many := newProject(dir).cat("10,000 sessions stored", opening)
	many.in.fillLedger(10_000, 1)
	short := newProject(dir).cat("pressure, 100 kB transcript", opening, pressure)
	huge := newProject(dir).cat("pressure, 1 GB transcript", opening, pressure)
	huge.in.growTranscript(1 << 30)

	interleave(rounds, small, long, many, short, huge)
	atMost("100,000 receipts / small", long.median()/small.median(), 1.1)
	atMost("10,000 sessions / small", many.median()/small.median(), 1.1)
	atMost("1 GB transcript / 100 kB", huge.median()/short.median(), 1.1)
}

func benchLarge(dir string, rounds int) {
	const line = "a line of a tool's output, with \"quotes\"\n"
	message := fmt.Sprintf(`{"role":"tool","content":%q},`, strings.Repeat(line, 20))
	var subjects []*subject
	for _, mb := range []int{1, 10} {
		p := newProject(dir)
		hermes := p.cat(fmt.Sprintf("Hermes input, %d MB", mb), opening)
		history := strings.Repeat(message, mb*1e6/len(message))
		hermes.argv, hermes.input = hookCommand("hermes"), func() []byte {
			p.turns++
			return fmt.Appendf(nil, `{"hook_event_name":"pre_llm_call","session_id":"bench","extra":{"turn_id":"%d","user_message":%q,"conversation_history":[%s{}]}}`, p.turns, prompt, history)
		}
		envelope := p.envelope(opening, "bulk", strings.Repeat(line, mb*1e6/len(line)))
		p.write("sink.sh", `cat > /dev/null; echo '{"schema_version":"`+contract.SchemaVersion+`","status":"observed"}'`)
		subjects = append(subjects, hermes, &subject{
			name: fmt.Sprintf("event invoke, %d MB payload", mb), in: p, want: `"delivered"`, input: func() []byte { return envelope },
			argv: []string{"lifeloop", "event", "invoke", "--client-cmd", "sh", "--client-arg", "sink.sh"},
		})
	}
	interleave(max(3, rounds/50), subjects...)
	for i, large := range subjects[2:] {
		atMost(large.name+" / 1 MB", large.median()/subjects[i].median(), 11)
		atMost(large.name+", peak MB", large.peakMB(), 70)
	}
}

func benchReceipts(dir string, rounds int) {
	p := newProject(dir)
	p.cat("", opening)
	p.fillLedger(10_000, 100)
	latest := &subject{name: "list the latest of 10,000 sessions", in: p, want: "delivered", argv: []string{"lifeloop", "receipt", "list"}}
	named := &subject{name: "list one of them by id", in: p, want: "delivered", argv: []string{"lifeloop", "receipt", "list", "--session", "bench-0"}}
	interleave(max(3, rounds/50), latest, named)
	atMost("list the latest session, ms", latest.median(), 100)
	atMost("list a session by id, ms", named.median(), 100)

	stats := &subject{name: "stats", in: p, argv: []string{"lifeloop", "receipt", "stats", "--all"}}
	output, took := stats.call(stats.argv...)
	fmt.Printf("\n%s", output)
	atMost("stats over a million receipts, s", took.Seconds(), 8)
	atMost("stats over a million receipts, peak MB", stats.peakMB(), 100)
}
