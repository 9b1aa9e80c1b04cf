package notice

import "strings"

// Tools and styles that do one job, so that choosing one drops the others.
const families = `
 npm pnpm yarn bun
 node deno
 pip uv poetry pipenv conda pdm
 pytest unittest nose
 jest vitest mocha jasmine
 playwright cypress selenium puppeteer
 webpack vite rollup parcel
 eslint oxlint tslint
 prettier biome dprint
 ruff flake8 pylint
 docker podman nerdctl
 terraform tofu opentofu pulumi
 maven gradle bazel
 brew homebrew nix macports
 asdf mise nvm fnm volta
 bash zsh fish powershell
 axios fetch ky
 requests httpx aiohttp
 moment date-fns dayjs luxon
 zod yup joi valibot
 slog logrus zap zerolog
 grep rg ripgrep
 python python3
 javascript typescript
 postgres mysql sqlite
 tabs spaces
 camelcase snake_case kebab-case
 rebase merge
`

const otherTools list = " lodash jquery sudo tailwind gh curl wget fd cmake gorm sqlc prisma drizzle testify redux mypy pyright sed awk "

// Rivals returns the tools that do the same job as the topic.
func (t Topic) Rivals() []Topic {
	var rivals []Topic
	for line := range strings.Lines(families) {
		for _, name := range strings.Fields(line) {
			if Topic(name) == t {
				for _, rival := range strings.Fields(line) {
					if rival != name {
						rivals = append(rivals, Topic(rival))
					}
				}
			}
		}
	}
	return rivals
}

func isTool(word string) bool {
	return word != "" && (strings.Contains(families, " "+word+" ") || strings.Contains(families, " "+word+"\n") || otherTools.has(word))
}

// stem gives the forms of a word one spelling, which need not be a word.
func stem(word string) string {
	if isTool(word) || strings.ContainsAny(word, "0123456789") {
		return word
	}
	for _, suffix := range []string{"ing", "ies", "ed", "s", "e", "y"} {
		if base, ok := strings.CutSuffix(word, suffix); ok && len(base) >= 3 && !strings.HasSuffix(word, "ss") {
			word = base
		}
	}
	if n := len(word); n > 3 && word[n-1] == word[n-2] {
		return word[:n-1]
	}
	return word
}
