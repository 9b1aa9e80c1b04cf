package handoff

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lifeloop-dev/lifeloop/clients/ccd/internal/worktree"
	"github.com/lifeloop-dev/lifeloop/contract"
)

const importer = "Build the CSV importer, with quoted fields"

// say opens a turn, and returns the session's goal after it.
func say(h *Handoff, session, prompt string) string {
	h.Apply(Opened(Turn{Session: session, Frame: fmt.Sprint(len(h.Turns)), Prompt: prompt}, "", ""))
	return goalOf(h, session)
}

func goalOf(h *Handoff, session string) string { return h.taskOf(session, "").Goal.Text }

func TestASessionWithATaskReplacesTheGoal(t *testing.T) {
	for _, prompt := range []string{
		"Add dark mode", "fix the login bug", "Añade un tema oscuro", "添加深色主题", "ログイン画面のバグを直して", "Добавь тёмную тему", "로그인 버그를 고쳐줘",
		"Set up continuous integration", "T-104 implement v2", "/fix the crash on the settings page",
		"Could you add a dark theme to the settings page, and remember the choice between visits?",
		"Add a Continue button to checkout", "fix the resume upload page", "データベースの接続エラーを直して", "Weiterleitung nach Login reparieren",
		"Continue with billing now: send each customer a monthly invoice by email",
	} {
		var h Handoff
		say(&h, "a", importer)
		say(&h, "b", "hello")
		assert.Equal(t, prompt, say(&h, "b", prompt))
		assert.Equal(t, prompt, say(&h, "c", "carry on"))
	}
}

func TestOtherPromptsLeaveTheGoal(t *testing.T) {
	for _, prompt := range []string{
		"carry on", "continúa", "继续", "続けてください", "продолжай, пожалуйста", "ok", "yes, please go ahead", "好的，谢谢", "👍", "1",
		"Pick up where we left off yesterday", "continue with the CSV importer and its quoted fields",
		"keep working on it", "finish what you started", "continúa donde lo dejamos", "continue là où tu t'es arrêté", "fahr bitte fort",
		"mach bitte da weiter, wo wir aufgehört haben", "riprendi da dove eravamo rimasti", "продолжи с того места, где остановились",
		"Hi there, good morning!", "hola, buenos días", "/review", "/model opus",
		"what time is it in Tokyo?", "¿qué hace esta función", "这个函数是做什么的？",
		"Traceback (most recent call last):\n  File \"csv.py\", line 3, in <module>\nKeyError: 'name'",
		"still broken\n```\nexpected three fields in the row but found only two\n```",
		"<ide_opened_file>The user opened the file csv.go in the editor.</ide_opened_file>\ngo on",
	} {
		for _, session := range []string{"a", "b"} {
			var h Handoff
			say(&h, "a", importer)
			assert.Equal(t, importer, say(&h, session, prompt), "%q in %s", prompt, session)
		}
	}
}

func TestALongSessionMovesOn(t *testing.T) {
	var h Handoff
	exchange(&h, "a", importer, "The parser reads rows. Shall I reject those with a missing header, and print their line numbers?")
	assert.Equal(t, importer, say(&h, "a", "also handle tabs"))
	assert.Equal(t, importer, say(&h, "a", "yes, reject rows with a missing header and print the line numbers too"))
	const billing = "Now billing: send each customer a monthly invoice by email, as an attached PDF document"
	assert.Equal(t, billing, say(&h, "a", billing))
}

func TestAnEditTellsWorkFromAnAside(t *testing.T) {
	const question = "can you add a dark theme?"
	for file, want := range map[string]string{"csv.go": importer, "theme.css": question} {
		var h Handoff
		say(&h, "a", importer)
		h.Apply(Edited("a", minute(0), []string{"csv.go"}))
		say(&h, "b", question)
		h.Apply(Edited("b", minute(1), []string{file}))
		assert.Equal(t, want, goalOf(&h, "b"))
	}
}

func TestAGoalThatMovesKeepsTheSessionsWork(t *testing.T) {
	for _, request := range []string{
		"large spreadsheets exported from accounting software load very slowly",
		"Can the CSV importer export quoted fields as JSON too?",
		"añade una factura mensual para cada cliente, enviada por correo",
		"给每个客户按月发送电子邮件账单",
	} {
		var h Handoff
		say(&h, "a", "hello")
		say(&h, "a", importer)
		h.Apply(Edited("a", minute(0), []string{"csv.go"}))
		require.NoError(t, h.AddNote(minute(1), "a", "It buffers."))
		say(&h, "a", request)
		h.Apply(Edited("a", minute(2), []string{"csv.go"}))
		for _, steer := range []string{"make it blue", "try again", "carry on", "commit each file separately, push the branch and open a pull request"} {
			assert.Equal(t, request, say(&h, "a", steer))
		}
		text, _ := h.Render("b", worktree.Status{}, 9000)
		assert.Contains(t, text, request+"\n\nThe latest session began with:\n- "+importer)
		assert.Regexp(t, `(?s)Notes, oldest first:\n[^\n]*It buffers.*- csv.go`, text)
	}
}

func TestABriefFromATemplateMovesTheGoal(t *testing.T) {
	brief := func(part string) string { return "Specify " + part + ". Read it all, then proceed.\n" + plan(20) }
	for _, session := range []string{"a", "b"} {
		var h Handoff
		say(&h, "a", brief("billing"))
		assert.Equal(t, brief("search"), say(&h, session, brief("search")))
	}
}

func TestSessionsOnOneTaskKeepTheirOwnGoals(t *testing.T) {
	const billing = "Send each customer a monthly invoice by email"
	var h Handoff
	say(&h, "a", importer)
	say(&h, "b", "carry on")
	say(&h, "b", billing)
	text, _ := h.Render("new", worktree.Status{}, 9000)
	assert.Contains(t, text, billing+"\n\nThe latest session began with:\n- "+importer)

	say(&h, "c", "carry on")
	for session, want := range map[string]string{"a": importer, "b": billing, "c": billing} {
		text, _ := h.Render(session, worktree.Status{}, 9000)
		assert.Regexp(t, `Goal:\n.*`+want, text, session)
	}
}

func TestAnEditOutsideTheWorktreeDecidesNothing(t *testing.T) {
	var h Handoff
	say(&h, "a", importer)
	say(&h, "b", "how big is a goroutine?")
	h.Apply(Edited("b", minute(0), []string{"/tmp/scratch.go"}))
	assert.Equal(t, importer, goalOf(&h, "b"))
	assert.Equal(t, []string{"/tmp/scratch.go"}, h.Tasks[0].Files)
}

func TestAGreetingStandsInUntilThereIsATask(t *testing.T) {
	var h Handoff
	assert.Equal(t, "hi", say(&h, "a", "hi"))
	assert.Equal(t, importer, say(&h, "a", importer))
	assert.Len(t, h.Tasks, 1)
}

func TestAGoalThatWasSetStays(t *testing.T) {
	var h Handoff
	say(&h, "a", importer)
	require.NoError(t, h.SetGoal(minute(0), "Ship the CSV importer"))
	assert.Len(t, h.Tasks, 1, "it names the same work")
	assert.Equal(t, "Ship the CSV importer", say(&h, "b", "Add a dark theme"))
	require.NoError(t, h.SetGoal(minute(1), "Send invoices"))
	assert.Len(t, h.Tasks, 2)
	assert.Equal(t, "Send invoices", say(&h, "a", "carry on"))
}

func TestCarryOnMeansTheTaskOfTheBranch(t *testing.T) {
	var h Handoff
	h.Apply(Opened(Turn{Session: "a", Prompt: importer}, "import", ""))
	h.Apply(Opened(Turn{Session: "b", Prompt: "Add a dark theme"}, "theme", ""))
	h.Join("c", "import")
	assert.Equal(t, importer, say(&h, "c", "carry on"))
}

func TestABusySessionDoesNotPushOutAParallelOne(t *testing.T) {
	var h Handoff
	exchange(&h, "a", importer, "A-REPLY")
	require.NoError(t, h.AddNote(minute(0), "a", "A-NOTE"))
	for i := range 20 {
		exchange(&h, "b", fmt.Sprint("Add a dark theme, part ", i), plan(200))
		require.NoError(t, h.AddNote(minute(i), "b", fmt.Sprint("note ", i)))
	}
	text, _ := h.Render("a", worktree.Status{}, 9000)
	assert.Regexp(t, `(?s)Goal:\n[^\n]*importer.*Notes, oldest first:\n[^\n]*A-NOTE.*A-REPLY`, text)
}

func TestEachTaskKeepsItsOwn(t *testing.T) {
	var h Handoff
	say(&h, "a", importer)
	say(&h, "b", "Add a dark theme")
	require.NoError(t, h.AddNote(minute(0), "a", "A-NOTE"))
	h.AddSummary(minute(0), "a", "A-SUMMARY")
	h.Apply(Edited("a", minute(0), []string{"A-FILE"}))
	h.Apply(Ran("a", minute(0), &contract.Tool{Command: "A-CHECK", ExitCode: new(1)}))

	h.Join("c", "")
	text, _ := h.Render("c", worktree.Status{}, 9000)
	assert.Regexp(t, `(?s)Goal:\n[^\n]*importer.*A-NOTE.*A-CHECK.*A-FILE.*A-SUMMARY.*Other tasks.*dark theme`, text)

	text, _ = h.Render("b", worktree.Status{}, 9000)
	own, others, _ := strings.Cut(text, "Other tasks")
	assert.Regexp(t, `Goal:\n.*dark theme`, own)
	assert.NotRegexp(t, "A-|importer", own)
	assert.Regexp(t, `not on this goal:\n.*A-NOTE`, others)
}
