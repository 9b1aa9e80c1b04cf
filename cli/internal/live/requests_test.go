//go:build live

package live

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/lifeloop-dev/lifeloop/cli/internal/probe"
	"github.com/lifeloop-dev/lifeloop/cli/internal/standin"
)

const selectorUsage = "[-n N] [-role ROLE] [-count N]"

// A selector picks one request of the latest turn, and says what to expect in it.
type selector struct {
	n, count int
	role     string
}

func (c *call) selector() *selector {
	var s selector
	c.flags.IntVar(&s.n, "n", 0, "")
	c.flags.IntVar(&s.count, "count", -1, "")
	c.flags.StringVar(&s.role, "role", "", "")
	return &s
}

// pick ends the script if there is no such request, so that a negated check
// cannot pass for want of one.
func (s *selector) pick(c *call) standin.Request {
	all := c.box.TurnRequests(c.earlier)
	if len(all) < max(s.n, 1) {
		c.Fatalf("the latest turn made %d model requests", len(all))
	}
	if s.n == 0 {
		return all[len(all)-1]
	}
	return all[s.n-1]
}

func (s *selector) takes(message standin.Message) bool { return s.role == "" || s.role == message.Role }

func (s *selector) judge(c *call, request standin.Request, found int) error {
	ok := found == s.count || s.count < 0 && found > 0
	if ok == c.negated {
		for _, message := range request.Messages {
			c.Logf("%s: %.300q", message.Role, message.Text)
		}
		c.Logf("found %d times", found)
	}
	if !ok {
		return fmt.Errorf("found %d times in model request %d", found, request.Number)
	}
	return nil
}

func request(c *call) error {
	s, raw := c.selector(), c.flags.Bool("raw", false, "")
	args := c.parse(0, selectorUsage+" [-raw] [REGEXP]")
	request := s.pick(c)
	messages := request.Messages
	if *raw {
		messages = []standin.Message{{Role: s.role, Text: string(request.Body)}}
	}
	var texts []string
	for _, message := range messages {
		if s.takes(message) {
			texts = append(texts, message.Text)
		}
	}
	if len(args) == 0 {
		for _, text := range texts {
			fmt.Fprintln(c.Stdout(), text)
		}
		return nil
	}
	pattern, err := regexp.Compile("(?m)" + args[0])
	c.Check(err)
	found := 0
	for _, text := range texts {
		found += len(pattern.FindAllStringIndex(text, -1))
	}
	return s.judge(c, request, found)
}

func payload(c *call) error {
	s, file := c.selector(), c.flags.String("file", "", "")
	args := c.parse(0, selectorUsage+" [-file FILE | REGEXP]")
	matches := func(string) bool { return true }
	if *file != "" {
		want := c.ReadFile(*file)
		matches = func(body string) bool { return body == want }
	} else if len(args) > 0 {
		pattern, err := regexp.Compile("(?m)" + args[0])
		c.Check(err)
		matches = pattern.MatchString
	}
	request := s.pick(c)
	found := 0
	for _, payload := range probe.Payloads(request) {
		if s.takes(request.Messages[payload.Message]) && matches(payload.Body) {
			found++
			fmt.Fprint(c.Stdout(), payload.Body)
		}
	}
	return s.judge(c, request, found)
}

func requests(c *call) error {
	want, err := strconv.Atoi(c.parse(1, "N")[0])
	c.Check(err)
	if got := len(c.box.TurnRequests(c.earlier)); got != want {
		return fmt.Errorf("the latest turn made %d model requests, not %d", got, want)
	}
	return nil
}
