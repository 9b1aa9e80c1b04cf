package main

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A subject is one command to time.
type subject struct {
	name  string
	in    *project
	argv  []string
	input func() string
	// want must be in every call's output, so that a failure cannot pass as speed.
	// If it is empty, so must the output be.
	want string
	// Its target, if it has one, is a median of at most so many times its base's.
	base  *subject
	limit float64

	times []time.Duration
}

func (s *subject) within(limit float64, base *subject) *subject {
	s.limit, s.base = limit, base
	return s
}

// call runs the subject once, under a launcher if one is given.
func (s *subject) call(launcher ...string) time.Duration {
	argv := slices.Concat(launcher, s.argv)
	cmd := s.in.Command(context.Background(), argv[0], argv[1:]...)
	if s.input != nil {
		cmd.Stdin = strings.NewReader(s.input())
	}
	began := time.Now()
	output, err := cmd.CombinedOutput()
	took := time.Since(began)
	if err != nil || !bytes.Contains(output, []byte(s.want)) || s.want == "" && len(output) > 0 || bytes.Contains(output, []byte("systemMessage")) {
		log.Fatalf("%s: want %q in the output, got %.500q and the error %v", s.name, s.want, output, err)
	}
	return took
}

// interleave calls each subject once a round, in a shuffled order, so that a
// change in the machine's load falls on all alike. Then it judges their targets.
func interleave(rounds int, subjects ...*subject) {
	const warmUp = 3
	order, random := slices.Clone(subjects), rand.New(rand.NewPCG(1, 1))
	check(exec.Command("sync").Run())
	for range warmUp + rounds {
		random.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
		for _, s := range order {
			s.times = append(s.times, s.call())
		}
	}
	fmt.Printf("%-44s %9s %9s %8s\n", strconv.Itoa(rounds)+" calls each", "median ms", "p99 ms", "peak MB")
	for _, s := range subjects {
		s.times = slices.Sorted(slices.Values(s.times[warmUp:]))
		fmt.Printf("%-44s %9.2f %9.2f %8.1f\n", s.name, s.median(), s.percentile(99), s.peakMB())
	}
	fmt.Println()
	for _, s := range subjects {
		if s.base != nil {
			atMost(s.name+" / "+s.base.name, s.median()/s.base.median(), s.limit)
		}
	}
}

func (s *subject) median() float64 { return s.percentile(50) }

func (s *subject) percentile(pct int) float64 {
	return s.times[(len(s.times)*pct+99)/100-1].Seconds() * 1000
}

// peakMB asks GNU time. A child's peak memory counts its parent's from before
// the exec, and the benchmark's own is large.
func (s *subject) peakMB() float64 {
	s.call("time", "--format=%M", "--output=../peak")
	return must(strconv.ParseFloat(strings.TrimSpace(s.in.run("", "cat", "../peak")), 64)) * 1024 / 1e6
}

func atMost(what string, got, target float64) {
	verdict := "met"
	if got > target {
		verdict = "MISSED"
	}
	fmt.Printf("%-72s %7.2f  at most %-6.3g %s\n", what, got, target, verdict)
}
