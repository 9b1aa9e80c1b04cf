//go:build unix

package process_test

import (
	"context"
	"fmt"
	"os/exec"
	"time"

	"github.com/lifeloop-dev/lifeloop/profiles/process"
)

func ExampleRun() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	result, err := process.Run(ctx, exec.Command("tr", "a-z", "A-Z"), process.Options{Input: []byte("quiet")})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(string(result.Stdout))
	// Output: QUIET
}
