//go:build unix

// Bench times whole processes beside a floor, interleaved in one run, and sets
// each figure against its target. scripts/bench.sh builds what it runs.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
)

var suites = map[string]func(dir string, rounds int){
	"hook":     benchHook,
	"growth":   benchGrowth,
	"history":  benchHistory,
	"tools":    benchTools,
	"clients":  benchClients,
	"large":    benchLarge,
	"receipts": benchReceipts,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == peakArg {
		reportPeak(os.Args[2:])
		return
	}
	rounds := flag.Int("rounds", 1000, "calls of each case")
	flag.Parse()
	all := slices.Sorted(maps.Keys(suites))
	names := flag.Args()
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		if suites[name] == nil {
			log.Fatalf("unknown suite %q; expected one of %s", name, strings.Join(all, ", "))
		}
		fmt.Printf("\n== %s\n", name)
		dir := must(os.MkdirTemp("", "lifeloop-bench"))
		suites[name](dir, *rounds)
		check(os.RemoveAll(dir))
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
