// Bench times whole processes beside a floor, interleaved in one run, and sets
// each figure against its target. scripts/bench.sh builds what it runs, and
// removes what it leaves in TMPDIR.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"slices"
)

var suites = map[string]func(rounds int){
	"hook":     benchHook,
	"tools":    benchTools,
	"clients":  benchClients,
	"growth":   benchGrowth,
	"large":    benchLarge,
	"receipts": benchReceipts,
}

func main() {
	log.SetFlags(0)
	rounds := flag.Int("rounds", 1000, "calls of each case")
	flag.Parse()
	names, all := flag.Args(), slices.Sorted(maps.Keys(suites))
	if len(names) == 0 {
		names = all
	}
	for _, name := range names {
		if suites[name] == nil {
			log.Fatalf("unknown suite %q; expected one of %s", name, all)
		}
		fmt.Printf("\n== %s\n", name)
		suites[name](max(1, *rounds))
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
