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

const (
	otherTools list = " lodash jquery sudo tailwind gh curl wget fd cmake gorm sqlc prisma drizzle testify redux mypy pyright sed awk "
	// What people ban with a bare "no".
	styleNouns list = " emoji emojis comments semicolons mocks mocking enums globals inline class classes ternaries abbreviations docstrings wildcard magic placeholders stubs fallbacks console.log any force trailing default "
	// What "... should always" may be said of. Of other things it specifies the product.
	codeNouns list = " code functions methods tests names commits messages imports comments files variables types classes components migrations prs branches timestamps constants docs scripts function test commit "
	// "This repo" reaches past the task; "this function" does not.
	wideNouns list = " repo repository project codebase monorepo machine team workspace company "

	// Verbs that add nothing to a topic: "don't add comments" is "no comments".
	lightVerbs list = " use add write run call create leave put include insert introduce import invoke execute install do make go stick prefer favor favour keep be have want need "
	workVerbs  list = " commit push edit modify change touch delete remove update check test lint format build ask answer reply respond explain wrap sign squash rebase merge mock log name indent pass activate read start open document follow pin bump deploy review validate handle return throw sort split quote mention show tell give skip amend verify work branch store escape prefix "
	// Verbs of conversation and of the past, which set no rule.
	idleVerbs list = " mind worry know think bother forget stop understand care see get like remember disturb hesitate believe recall seen been had got said heard saw knew did done thought told took gone went made ran wrote found felt came on happen seem feel matter hold wait "

	prepositions list = " in on to for with from into at by of inside through via as before after when whenever unless without while because since except if so that which you "
	emptyWords   list = " a an the any all some so many much more such too our my your their its every each own new existing ever always never again anymore please pls directly here there now just only also really even first instead everywhere anywhere it this that these those them anything something everything stuff things thing way me us i we and or not no is are be system statements statement lines command commands type project repo codebase redacted back like "
)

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

func (l list) hasVerb(word string) bool {
	if l.has(word) {
		return true
	}
	base, isGerund := strings.CutSuffix(word, "ing")
	return isGerund && base != "" && (l.has(base) || l.has(base+"e") || l.has(base[:len(base)-1]))
}

func isVerb(word string) bool { return lightVerbs.has(word) || workVerbs.has(word) }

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
