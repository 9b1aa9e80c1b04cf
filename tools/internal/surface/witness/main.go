// Witness reports how the module that it is built into behaves. The freeze gate
// builds it into the baseline and into the working tree, so it may use only
// what every release exports.
//
// It reads a JSON array of probes and prints a verdict on each or, given none,
// the facts that it sees.
package main

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
)

type verdict struct {
	Refusal string
	// Reading is a digest of what an accepted document was taken to mean.
	Reading string
}

// Each module's file sets these, and is built without the others.
var (
	observers []func(facts map[string]string) error
	readers   = map[string]func(data []byte) (reading string, err error){}
)

func main() {
	log.SetFlags(0)
	var probes []struct {
		Kind string
		Data []byte
	}
	err := json.NewDecoder(os.Stdin).Decode(&probes)
	report := struct {
		Facts    map[string]string
		Verdicts []verdict
	}{Facts: map[string]string{}}
	for _, probe := range probes {
		report.Verdicts = append(report.Verdicts, judge(probe.Kind, probe.Data))
	}
	if len(probes) == 0 {
		for _, observe := range observers {
			err = errors.Join(err, observe(report.Facts))
		}
	}
	if err := errors.Join(err, json.NewEncoder(os.Stdout).Encode(report)); err != nil {
		log.Fatal(err)
	}
}

func judge(kind string, data []byte) verdict {
	for other := range readers {
		if kind == "" && judge(other, data).Refusal == "" {
			return verdict{}
		}
	}
	read, ok := readers[kind]
	if !ok {
		return verdict{Refusal: "there is no document " + kind}
	}
	reading, err := read(data)
	if err != nil {
		return verdict{Refusal: err.Error()}
	}
	return verdict{Reading: fmt.Sprintf("%x", sha256.Sum256([]byte(reading)))}
}
