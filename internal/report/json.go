package report

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"unicode/utf8"

	"covpipe/internal/goal/goalset"
	"covpipe/internal/lists"
	"covpipe/internal/mutant/faults"
	"covpipe/internal/report/lcov"
	"covpipe/internal/run/unmeasured"
	"covpipe/internal/setcover"
	"covpipe/internal/text"
)

const resultsVersion = 1

// results is results.json, but for the unmeasured tests. It holds no run times
// unless they are the cost, so that equal runs give equal bytes.
type results struct {
	Version   int                `json:"version"`
	Name      string             `json:"name,omitempty"`
	Criterion goalset.Name       `json:"criterion,omitempty"`
	Criteria  []goalset.Name     `json:"criteria,omitempty"`
	Rule      goalset.Name       `json:"rule,omitempty"`
	Goals     int                `json:"goals"`
	Algorithm string             `json:"algorithm"`
	Objective setcover.Objective `json:"objective"`
	CostUnit  setcover.Unit      `json:"cost_unit"`
	Full      suiteResult        `json:"full"`
	Reduced   suiteResult        `json:"reduced"`
	Selected  []selectedTest     `json:"selected"`
	Optimal   bool               `json:"optimal"`
	Bound     json.Number        `json:"bound"`
	TimedOut  bool               `json:"timed_out"`
	Verified  *bool              `json:"verified"`
	Faults    *faultResult       `json:"faults,omitempty"`
	Mutants   *mutantResult      `json:"mutants,omitempty"`
	*runResult
}

// runResult is what a bare matrix cannot tell.
type runResult struct {
	Failing       []failingTest `json:"failing"`
	Varying       []listedTest  `json:"varying"`
	Partial       []listedTest  `json:"partly_measured"`
	OnlyFull      []string      `json:"only_in_full_run"`
	Lost          []string      `json:"lost"`
	Additions     []listedTest  `json:"additions,omitempty"`
	LostBranches  []string      `json:"lost_branches"`
	LostLines     []string      `json:"lost_lines"`
	LostFunctions []string      `json:"lost_functions"`
	Untaken       []string      `json:"untaken"`
	Unstable      []string      `json:"unstable"`
	Compiler      string        `json:"compiler"`
	Scope         []string      `json:"scope"`
	Warnings      []string      `json:"warnings"`
	Commands      []string      `json:"commands"`
}

type suiteResult struct {
	Tests   int         `json:"tests"`
	Covered int         `json:"covered"`
	Cost    json.Number `json:"cost,omitempty"`
	// Seconds is the run time that the other reports give.
	Seconds       json.Number `json:"seconds,omitempty"`
	Lines         *tally      `json:"lines,omitempty"`
	Branches      *tally      `json:"branches,omitempty"`
	PlainBranches *tally      `json:"branches_without_throws,omitempty"`
	Functions     *tally      `json:"functions,omitempty"`
	Conditions    *tally      `json:"conditions,omitempty"`
	// Missed are the predicted goals that the verification did not find.
	Missed []string `json:"missed,omitempty"`
}

type tally struct {
	Covered int `json:"covered"`
	Total   int `json:"total"`
}

type listedTest struct {
	Number int    `json:"number"`
	Name   string `json:"name"`
	Source string `json:"source,omitempty"`
}

type selectedTest struct {
	listedTest
	Gain int `json:"gain"`
	// Alone counts the goals that no other test of the full suite covers.
	Alone *int `json:"alone,omitempty"`
}

type failingTest struct {
	listedTest
	Status uint8 `json:"status,omitempty"`
}

type unmeasuredTest struct {
	listedTest
	Reason string `json:"reason"`
}

type faultResult struct {
	Total    int          `json:"total"`
	Full     int          `json:"full"`
	Reduced  int          `json:"reduced"`
	Lost     []string     `json:"lost"`
	APFD     float64      `json:"apfd"`
	Broken   []string     `json:"broken"`
	Unsteady []listedTest `json:"unsteady"`
}

type mutantResult struct {
	Total     int `json:"total"`
	Invalid   int `json:"invalid"`
	Unreached int `json:"unreached"`
	Undecided int `json:"undecided"`
	Full      int `json:"full"`
	Reduced   int `json:"reduced"`
}

// MatrixJSON writes the part of results.json that a bare matrix has. Without names, a test's number is its name.
func MatrixJSON(w io.Writer, m *setcover.Matrix, names []string, s setcover.Selection) error {
	return pickResults(m, s, func(test int) testRef {
		if names == nil {
			return testRef{index: test, name: strconv.Itoa(test + 1)}
		}
		return testRef{index: test, name: names[test]}
	}).write(w, slices.Values([]unmeasuredTest(nil)))
}

// JSON writes results.json.
func (r *Report) JSON(w io.Writer) error {
	in := r.in
	out := pickResults(in.Matrix.Rows, in.Selection, func(test int) testRef { return r.tests.named[test] })
	out.Name, out.Criterion, out.Rule = lossless(in.Name), in.Goals[0].Criterion, "taken"
	if in.Goals.Has(goalset.Taken100) {
		out.Rule = goalset.Taken100
	}
	for _, set := range in.Goals {
		if set.Criterion != "" {
			out.Criteria = append(out.Criteria, set.Criterion)
		}
	}
	for i, test := range in.Selection.Tests {
		out.Selected[i].Alone = new(len(r.soleGoalsOf(test)))
	}
	r.addFigures(&out.Full, r.code.full)
	r.addFigures(&out.Reduced, r.code.reduced)
	if v := in.Verification; v != nil {
		out.Verified, out.Reduced.Missed = new(v.Passed()), r.goalNames(v.Reduced.Missing)
		out.Full.Missed = r.goalNames(v.FullMissing())
	}
	if unit := in.Selection.Unit; unit == setcover.UnitSeconds {
		full, reduced := r.runTimes()
		out.Full.Seconds, out.Reduced.Seconds = inUnit(full.Microseconds(), unit), inUnit(reduced.Microseconds(), unit)
	}
	out.Mutants = (*mutantResult)(r.mutants)
	if s := r.faults; s != nil {
		out.Faults = &faultResult{
			Total: s.Total, Full: s.Full, Reduced: s.Reduced, Lost: lists.Map(s.Lost, lossless), APFD: s.APFD,
			Broken:   lists.Map(in.Faults.Broken, func(b faults.Broken) string { return lossless(b.Name) }),
			Unsteady: lists.Map(r.tests.refs(in.Faults.Unsteady), testRef.listed),
		}
	}
	functions, lines, branches := r.losses()
	out.runResult = &runResult{
		Failing: lists.Map(r.tests.failing, func(t testRef) failingTest { return failingTest{t.listed(), r.outcomeOf(t.index).status} }),
		Varying: lists.Map(r.tests.refs(r.varying), testRef.listed), Partial: lists.Map(r.tests.refs(r.partial()), testRef.listed),
		OnlyFull:     r.goalNames(r.onlyFull()),
		LostBranches: names(branches.Locate, branches.goals), LostLines: names(lines.Locate, lines.goals),
		Additions:     lists.Map(r.tests.refs(in.Selection.Additions.Tests), testRef.listed),
		LostFunctions: names(functions.Locate, functions.goals),
		Lost:          r.goalNames(r.goals.lost()), Unstable: r.goalNames(in.Matrix.Unstable),
		Untaken:  names(branches.Locate, zeros(r.code.fullTests)),
		Compiler: in.Compiler, Scope: lists.Map(r.table.Scope, lossless),
		Warnings: lists.Map(r.warnings(), lossless), Commands: lists.Map(in.Commands, lossless),
	}
	return out.write(w, r.unmeasuredTests)
}

func pickResults(m *setcover.Matrix, s setcover.Selection, ref func(test int) testRef) results {
	out := results{
		Version: resultsVersion, Goals: m.Goals(), Algorithm: s.Algorithm, Objective: s.Objective, CostUnit: s.Unit,
		Full:     suiteResult{Tests: m.Tests(), Covered: m.Covered()},
		Reduced:  suiteResult{Tests: len(s.Tests), Covered: s.Covered, Cost: inUnit(s.Cost, s.Unit)},
		Selected: make([]selectedTest, len(s.Tests)),
		Optimal:  s.Optimal, Bound: inUnit(s.Bound, s.Unit), TimedOut: s.TimedOut,
	}
	if s.Objective == setcover.MaxCoverage {
		out.Bound = json.Number(strconv.FormatInt(s.Bound, 10))
	}
	for i, test := range s.Tests {
		out.Selected[i] = selectedTest{listedTest: ref(test).listed(), Gain: s.Gains[i]}
	}
	return out
}

// inUnit turns the solver's microseconds into seconds; other costs are whole numbers already.
func inUnit(cost int64, unit setcover.Unit) json.Number {
	if unit == setcover.UnitSeconds {
		return json.Number(strconv.FormatFloat(float64(cost)/1e6, 'f', -1, 64))
	}
	return json.Number(strconv.FormatInt(cost, 10))
}

func (r *Report) addFigures(to *suiteResult, sums lcov.Counts) {
	f := figuresOf(r.table, sums)
	to.Lines, to.Functions = f.lines.tally(), f.functions.tally()
	to.Branches, to.PlainBranches = f.branches.tally(), f.plainBranches.tally()
	if f.conditions.whole > 0 {
		to.Conditions = f.conditions.tally()
	}
}

func (s share) tally() *tally { return &tally{Covered: s.part, Total: s.whole} }

// unmeasuredTests merges the groups back into the suite's order.
func (r *Report) unmeasuredTests(yield func(unmeasuredTest) bool) {
	rest := map[unmeasured.Reason][]testRef{}
	for _, group := range r.tests.unmeasured {
		rest[group.reason] = group.tests
	}
	for _, class := range r.in.Coverage.Class {
		reason := r.code.outcomes[class].unmeasured
		if reason == unmeasured.None {
			continue
		}
		if !yield(unmeasuredTest{rest[reason][0].listed(), reason.String()}) {
			return
		}
		rest[reason] = rest[reason][1:]
	}
}

func (r *Report) goalNames(goals []uint32) []string { return names(r.in.Goals.Locate, goals) }

func names(locate func(uint32) goalset.Goal, goals []uint32) []string {
	return lists.Map(goals, func(goal uint32) string { return lossless(locate(goal).String()) })
}

func (t testRef) listed() listedTest {
	return listedTest{Number: t.index + 1, Name: lossless(t.name), Source: lossless(t.source)}
}

// lossless spells out the bytes that JSON cannot hold, where the encoder would replace them.
func lossless(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return text.Printable(s)
}

// write ends the object with the unmeasured tests, one at a time: a whole suite can crash.
func (out results) write(w io.Writer, unmeasured iter.Seq[unmeasuredTest]) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(out); err != nil {
		return err
	}
	stream := bufio.NewWriter(w)
	fmt.Fprintf(stream, "%s,\n  \"unmeasured\": [", bytes.TrimSuffix(encoded.Bytes(), []byte("\n}\n")))
	encoder.SetIndent("", "")
	separator, end := "", "]"
	for test := range unmeasured {
		encoded.Reset()
		if err := encoder.Encode(test); err != nil {
			return err
		}
		fmt.Fprintf(stream, "%s\n    %s", separator, bytes.TrimSpace(encoded.Bytes()))
		separator, end = ",", "\n  ]"
	}
	fmt.Fprintf(stream, "%s\n}\n", end)
	return stream.Flush()
}
