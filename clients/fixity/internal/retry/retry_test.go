package retry

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// mends reports whether the last command makes a fix of the first, which failed.
func mends(commands ...string) bool {
	var pending Pending
	var fix *Fix
	for i, command := range commands {
		fix = pending.Ran(command, i == 0)
	}
	return fix != nil
}

func TestNearVariants(t *testing.T) {
	for _, commands := range [][]string{
		{"pytest -q", "uv run pytest -q"},
		{"pytest -q", "ls -a | head", "python3 --version", "python3 -m pytest -q 2>&1"},
		{"cd api && python a.py", "cd api && .venv/bin/python3 a.py"},
		{"python a.py", "source .venv/bin/activate && python a.py"},
		{"go build ./...", "CGO_ENABLED=0 go build ./..."},
		{"go test ./...", "go test -tags sqlite ./..."},
		{"npm install", "npm install --legacy-peer-deps"},
		{"npm test", "pnpm test"},
		{"wrap make test", "make test"},
		{"npm lint", "npm run lint"},
		{"docker-compose up", "docker compose up"},
		{"pytest -v", "uv run pytest -q"},
		{"pytest", "grep -E 'pytest|uv' pyproject.toml", "command -v uv >/dev/null 2>&1", "uv run pytest"},
		{"make", "env | grep CC", "env CC=clang make"},
		{"gradle build", "./gradlew build"},
	} {
		assert.True(t, mends(commands...), commands)
	}
}

func TestWhatIsNoFix(t *testing.T) {
	for _, commands := range [][]string{
		{"pytest -q", "pytest -q"},
		{"pytest a.py", "pytest b.py"},
		{"pytest", "pytest tests/a.py"},
		{"pytest", "pytest -k parser"},
		{"pytest", "pytest --version"},
		{"pytest", "pytest | tail -5"},
		{"pytest", "pytest || true"},
		{"make | tail -5", "make | tail -9"},
		{"pytest", "uv add pytest"},
		{"pytest", "pip install pytest", "python -m pytest"},
		{"python a.py", "cat a.py"},
		{"./a1.sh now", "./a2.sh now"},
		{"npm run build", "npm run lint"},
		{"git commit -m x", "git commit --no-verify -m x"},
		{"git push", "git push --force"},
		{"git commit -m x", "HUSKY=0 git commit -m x"},
		{"git commit -m x", "export SKIP=ruff && git commit -m x"},
		{"npm ci", "npm ci --ignore-scripts"},
		{"rm build", "rm -rf build"},
		{"pytest", "pytest -m unit"},
		{"pytest", "pytest -q"},
		{"pytest", "echo 'a|b' > conftest.py", "uv run pytest"},
		{"apt update", "sudo apt update"},
		{"grep foo a", "grep -i foo a"},
	} {
		assert.False(t, mends(commands...), commands)
	}
}
