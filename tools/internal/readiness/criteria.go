package readiness

// A criterion is one check of a gate. It has a function, or tests and a remedy.
// Saved verdicts know it by its gate and name.
type criterion struct {
	gate, name string
	inspect    func(*checkout, *report)
	// Each of tests is a folder, a space and a pattern for go test -run.
	tests  []string
	remedy string
}

// lastGate stands on all the others.
const lastGate = "cutover"

const (
	script   = "tools/e2e TestScripts/"
	derived  = "tools/corpus TestDerivedFilesAreCurrent/files/"
	router   = "contract/router "
	evidence = "cli/internal/evidence "

	orDerive       = "; if the change is meant, run make corpus"
	clientRemedy   = "mend the client, or the route that event invoke takes to it"
	deliveryRemedy = "pass each payload on whole or not at all, and say which in its payload receipt" + orDerive
)

var criteria = []criterion{
	{gate: "evidence", name: "claims", tests: []string{evidence + "TestManifestsMatchEvidence/.+"},
		remedy: "claim only what the evidence shows, or capture it again with make evidence"},
	{gate: "evidence", name: "replay", tests: []string{evidence + "TestReplay/.+"},
		remedy: "restore the hook's behaviour, or capture the evidence again with make evidence"},

	{gate: "clients", name: "CCD", tests: []string{script + "ccd-invoke"}, remedy: clientRemedy},
	{gate: "clients", name: "Fixity", tests: []string{script + "fixity-invoke"}, remedy: clientRemedy},

	{gate: "delivery", name: "to the client", remedy: deliveryRemedy, tests: []string{
		script + "event-invoke", derived + "exchanges/.+", router + "TestInvokePlacesBeforeItCalls",
	}},
	{gate: "delivery", name: "to the harness", remedy: deliveryRemedy, tests: []string{
		derived + "answers/.+", derived + "answers/.+/unchanged", router + "TestAnyBodyWithinTheBudgetSurvivesRendering", router + "TestTheLimitIsOnTheWholeRenderedText",
	}},

	{gate: "assets", name: "nothing written", tests: []string{derived + "assets/.+/nothing_written", script + "asset-preview", script + "asset-refusals"},
		remedy: "print the change and write nothing; see docs/decisions/no-asset-writes.md"},
	{gate: "assets", name: "instruction files", tests: []string{derived + "assets/.+/no_prose"},
		remedy: "render only hook entries and plugins; see docs/decisions/instruction-files.md"},
	{gate: "assets", name: "other profiles", tests: []string{derived + "assets/.+", derived + "assets/.+/Fixity"},
		remedy: "render each profile from its own fields" + orDerive},

	{gate: "parity", name: "command lines", inspect: commandLines},
	{gate: "parity", name: "command reference", inspect: referenceIsCurrent},
	{gate: "parity", name: "names", inspect: names},
	{gate: "parity", name: "vocabulary values", inspect: vocabularyValues},
	{gate: "parity", name: "links", inspect: links},
	{gate: "parity", name: "unfinished work", inspect: unfinishedWork},
	{gate: "parity", name: "decisions", inspect: decisions},
	{gate: "parity", name: "imports", inspect: imports},
	{gate: "parity", name: "client words", inspect: clientWords},
	{gate: "parity", name: "vocabulary owners", inspect: vocabularyOwners},
	{gate: "parity", name: "copies in bridges", inspect: bridgeCopies},
	{gate: "parity", name: "copies in schemas", tests: []string{"tools/corpus TestSchemasHaveTheFieldsAndVocabulariesOfTheGoTypes"},
		remedy: "give the schema the fields and values of the Go type"},
	{gate: "parity", name: "copies in fixtures", tests: []string{script + "conformance-run", derived + "manifests/.+"},
		remedy: "make the corpus and the contract agree" + orDerive},

	{gate: lastGate, name: "old command lines", tests: []string{script + "ccd-cutover", script + "ccd-old-lines"},
		remedy: "keep lifeloop-ccd host-hook and ccd-compat as docs/ccd-cutover.md describes them"},
}
