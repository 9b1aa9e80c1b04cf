// Package readiness runs the six gates that stand before v1.
package readiness

import (
	"context"
	"errors"

	"github.com/lifeloop-dev/lifeloop/tools/internal/check"
	"github.com/lifeloop-dev/lifeloop/tools/internal/repo"
)

// Run checks the working tree against the named gates, or against all six.
// It fails only for a name that is no gate's.
func Run(_ context.Context, _ *repo.Repo, _ ...string) ([]check.Result, error) {
	return []check.Result{check.Judge("v1", "all gates", "", nil, errors.New("the checks are not written"))}, nil
}
