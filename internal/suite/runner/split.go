package runner

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/suite"
	"covpipe/internal/suite/functions"
	"covpipe/internal/text"
)

// splitter divides the tests that a project declares into their cases.
type splitter struct {
	*lister
	// named holds the build's programs that each test names, and users counts the tests that name a program.
	named [][]string
	users map[string]int
	// frameworks holds the runner whose library is linked into a program, or nil.
	frameworks map[string]*Runner
	// isStarted marks the programs that a test starts itself, and does not just hand to a script among other arguments.
	isStarted map[string]bool
}

func (l *lister) newSplitter(declared []suite.Test) splitter {
	s := splitter{
		lister: l, named: lists.Map(declared, l.programsNamed),
		users: map[string]int{}, frameworks: map[string]*Runner{}, isStarted: map[string]bool{},
	}
	for i, test := range declared {
		for _, program := range s.named[i] {
			if s.users[program]++; s.users[program] == 1 {
				s.frameworks[program] = frameworkOf(l.Program.Layer.Find(program))
			}
			isShell := len(test.Args) > 0 && test.Args[0] == "-c"
			s.isStarted[program] = s.isStarted[program] || test.Program == program || isShell || s.endsIn(test, program)
		}
	}
	return s
}

// endsIn reports whether a program is the last word of a test's command, and so gets no arguments.
func (s splitter) endsIn(test suite.Test, program string) bool {
	words := s.withoutShell(test.Command).Argv()
	return filepath.Base(words[len(words)-1]) == filepath.Base(program)
}

// split keeps the order of the tests, and puts a test's cases in its place. A framework's own filter comes first,
// since that needs no patch.
func (l *lister) split(ctx context.Context, declared []suite.Test) ([]suite.Test, error) {
	s := l.newSplitter(declared)
	names := map[string]int{}
	for _, test := range declared {
		names[test.Name]++
	}
	parts := make([][]suite.Test, len(declared))
	var candidates []functions.Candidate
	var places []int
	for i, test := range declared {
		if names[test.Name] > 1 {
			test.Unsplit = "another test has its name"
		} else if parts[i], test.Unsplit = s.byFilter(ctx, test); parts[i] != nil {
			continue
		}
		if test.Unsplit == "" {
			test.Unsplit = s.whyNotByFunctions(s.named[i])
		}
		if parts[i] = []suite.Test{test}; test.Unsplit == "" {
			candidate := functions.Candidate{Test: test, Programs: s.named[i], IsBare: s.endsIn(test, s.named[i][0])}
			candidates, places = append(candidates, candidate), append(places, i)
		}
	}
	found, err := (&functions.Splitter{
		Program: l.Program, Globs: l.Functions, Cache: l.Cache, Scratch: l.scratch, Force: l.Force, Jobs: max(l.Jobs, 1), Run: l.tester(),
	}).Split(ctx, candidates)
	if err != nil {
		return nil, err
	}
	for i, cases := range found {
		parts[places[i]] = cases
	}
	logSplit(ctx, parts)
	tests := slices.Concat(parts...)
	for i := range tests {
		tests[i].Size = int64(len(tests[i].Name))
	}
	return tests, ctx.Err()
}

func logSplit(ctx context.Context, parts [][]suite.Test) {
	divided, cases := 0, 0
	for _, part := range parts {
		if part[0].Case != nil {
			divided, cases = divided+1, cases+len(part)
		} else {
			zerolog.Ctx(ctx).Debug().Msgf("%s stays whole: %s", text.Printable(part[0].Name), part[0].Unsplit)
		}
	}
	zerolog.Ctx(ctx).Info().Msgf("split %d of %s into %s", divided, text.Count(len(parts), "test"), text.Count(cases, "case"))
}

// frameworkOf returns the runner whose library a program holds, or nil.
func frameworkOf(program string) *Runner {
	image, _ := os.ReadFile(program) // A program that is missing fails as a test.
	for _, r := range All {
		if r.library != nil && r.library.isIn(image) {
			return r
		}
	}
	return nil
}

const dividedAlready = "the project already divides its program into tests"

// byFilter returns the cases that a test's program lists. Without any, it may give a reason to leave the test whole.
func (s splitter) byFilter(ctx context.Context, whole suite.Test) (cases []suite.Test, unsplit string) {
	whole.Command = s.withoutShell(whole.Command)
	r, e := s.frameworks[whole.Program], whole.Expect
	// reduced.sh starts such a program itself, and knows only its exit status.
	if r == nil || e.WillFail || e.TAP || len(e.Pass)+len(e.Fail) > 0 {
		return nil, ""
	}
	own := *s.lister
	own.runner, own.Dir, own.env, own.Filter = r, pathname.Abs(s.Dir, whole.Dir), whole.Env, ""
	var declared []string
	for _, arg := range whole.Args {
		if filter, ok := strings.CutPrefix(arg, gtestFilter); ok {
			own.Filter, declared = filter, []string{arg}
		} else {
			own.args = append(own.args, arg)
		}
	}
	if s.users[whole.Program] > 1 && len(whole.Args) > 0 && !strings.ContainsAny(own.Filter, "*?:") {
		return nil, dividedAlready
	}
	listed, err := r.library.casesOf(ctx, &own, whole.Program)
	if err != nil {
		zerolog.Ctx(ctx).Debug().Msgf("%s lists no %s cases: %v", text.Printable(whole.Name), r.Form, err)
		return nil, ""
	}
	for _, c := range listed {
		test := whole
		test.Name, test.Source, test.Args = suite.CaseName(whole.Name, c.Name), c.Source, slices.Concat(own.args, c.Args)
		test.Case = &suite.Case{Of: whole.Name, Filter: &suite.Filter{Framework: r.Form, Args: c.Args, Declared: declared}}
		cases = append(cases, test)
	}
	return cases, ""
}

func (s splitter) whyNotByFunctions(programs []string) string {
	// Watching a test costs a whole run of it, and a script's cases are seldom functions.
	if len(programs) == 0 || len(s.Functions) == 0 && !slices.ContainsFunc(programs, func(p string) bool { return s.isStarted[p] }) {
		return "it is a script, or another program that the build did not make"
	}
	for _, program := range programs {
		isNamesake := func(other string) bool { return other != program && filepath.Base(other) == filepath.Base(program) }
		if s.frameworks[program] != nil && s.users[program] > 1 {
			return dividedAlready
		} else if slices.ContainsFunc(s.Program.Binaries, isNamesake) {
			return "another program of the build has the name of its program"
		}
	}
	return ""
}

// wholeTestLimit is for a test that has no limit of its own.
const wholeTestLimit = 10 * time.Minute

// tester returns a function that runs a test for its verdict. One that holds a lock runs alone.
func (l *lister) tester() func(context.Context, suite.Test, time.Duration) (functions.Outcome, error) {
	var turn sync.RWMutex
	slots := make(chan struct{}, max(l.Jobs, 1))
	return func(ctx context.Context, test suite.Test, limit time.Duration) (functions.Outcome, error) {
		slots <- struct{}{}
		defer func() { <-slots }()
		var lock sync.Locker = &turn
		if !test.Serial && len(test.Locks) == 0 {
			lock = turn.RLocker()
		}
		lock.Lock()
		defer lock.Unlock()

		own := *l
		if own.timeout = limit; limit == 0 {
			own.timeout = max(test.Timeout, wholeTestLimit)
		}
		words, began := test.Argv(), time.Now()
		if own.env = test.Env; len(test.Steps()) > 1 {
			own.env, words = nil, suite.ShellCommand(stepsLine(test, func(word string) string { return text.ShellWords(word) })).Argv()
		}
		out, err := own.run(ctx, pathname.Abs(l.Dir, test.Dir), words...)
		passed := false
		if err == nil { // Any other run has crashed, or has been stopped.
			output := out.stdout.String()
			if l.runner.Reads(test.Command) == WholeOutput {
				output += out.stderr.String()
			}
			passed = l.runner.Judge(test.Command, out.status, []byte(output)) != Failed
		}
		return functions.Outcome{Passed: passed, Time: time.Since(began)}, ctx.Err()
	}
}
