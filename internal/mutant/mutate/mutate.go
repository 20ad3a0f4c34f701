// Package mutate tests a suite against the mutants of its program, from the sources to the kills.
package mutate

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/build"
	"covpipe/internal/cc/variant"
	"covpipe/internal/cover/coverage"
	"covpipe/internal/lists"
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/kill"
	"covpipe/internal/mutant/operator"
	"covpipe/internal/mutant/schemata"
	"covpipe/internal/pathname"
	"covpipe/internal/run/measure"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// The kinds of error that a user can mend with an option.
var (
	ErrNoMatch   = errors.New("a pattern matches no file")
	ErrNoMutants = errors.New("there is nothing to mutate")
)

// Options say which mutants are made, and what kills them.
type Options struct {
	Operators []operator.Name
	// Include and Exclude are globs that narrow the files of the coverage table.
	Include, Exclude []string
	// SkipCalls are globs for the functions whose calls are left alone.
	SkipCalls []string
	// Limit, unless it is zero, is the size of a sample, which Seed chooses.
	Limit   int
	Seed    uint64
	Compare kill.Compare
}

// Job is a suite to be tested.
type Job struct {
	Options
	Program  *build.Program
	Table    *coverage.Table
	Suite    suite.Suite
	Settings measure.Settings
	// ID identifies the build, the suite and its coverage.
	ID string

	// Shard, unless it is zero, takes every nth mutant. The others get no status.
	Shard measure.Shard
	// Deadline, unless it is zero, is when Prepare, Run and a later Recheck should all be over.
	Deadline time.Time

	// Cache belongs to this package, and lasts between runs.
	Cache    string
	Jobs     int
	Progress func(done, total int)
	Status   func(text string)
}

// Mutation is a program that has been built with its mutants.
type Mutation struct {
	Job
	// result lists the mutants, which are invalid or undecided until Run.
	result *mutant.Result
	all    *schemata.Schemata
	// built is nil if the deadline came before the build's end.
	built *variant.Variant
	// dir holds what is known of these mutants on this suite.
	dir string
}

// Prepare finds the mutants, and builds them unless an earlier run has.
func Prepare(ctx context.Context, job Job) (*Mutation, error) {
	if err := sandbox.Require(ctx); err != nil {
		return nil, err
	}
	job.Status("reading the sources")
	found, err := findMutants(ctx, job)
	if err != nil {
		return nil, err
	}
	scope := digest(fmt.Sprintf("%q %q %#v", job.ID, job.Compare, found.edits))
	m := &Mutation{Job: job, result: found.result, dir: filepath.Join(job.Cache, "results", scope)}
	if err := os.MkdirAll(m.dir, 0o777); err != nil {
		return nil, err
	}
	m.all = schemata.New(found.edits, found.texts)
	job.Status("building " + text.Count(len(found.edits), "mutant"))
	if err := m.build(ctx, m.all.Build); err != nil && !errors.Is(err, errTimeUp) {
		return nil, err
	}
	return m, nil
}

func digest(content string) string {
	sum := sha256.Sum256([]byte(content))
	return fmt.Sprintf("%x", sum[:12])
}

// Search says how the mutants are tested.
type Search struct {
	// Again disregards what earlier runs have stored.
	Again bool
	// First lists the tests to try before all others.
	First []int
}

// Run looks for the tests that kill each mutant. Whatever ends it, the mutants that were decided are stored.
func (m *Mutation) Run(ctx context.Context, search Search) (result *mutant.Result, err error) {
	ctx, keepInputs, err := m.followInputs(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, keepInputs()) }()
	tests, err := m.Suite.All()
	if err != nil {
		return nil, err
	}
	session, err := m.Open(ctx, tests)
	if errors.Is(err, errTimeUp) {
		warning.Addf(ctx, "the time limit left %s undecided, as it passed before they were built",
			text.Count(m.result.Score(nil).Undecided, "mutant"))
		return m.result, m.noteShard()
	} else if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()

	results := filepath.Join(m.searches(), digest(fmt.Sprint(search.First)))
	query := kill.Query{Results: results, First: search.First, GrownFrom: m.Suite.GrownFrom, Again: search.Again}
	for id := range m.Shard.Members(len(m.result.Mutants)) {
		if m.result.Mutants[id].Status != mutant.Invalid {
			query.Mutants = append(query.Mutants, id)
		}
	}
	m.Status("testing " + text.Count(len(query.Mutants), "mutant"))
	outcomes, reused, err := session.Search(ctx, query)
	if err != nil {
		return nil, err
	}
	for i, id := range query.Mutants {
		decided := &m.result.Mutants[id]
		decided.Status, decided.KilledBy, decided.TimedOut = outcomes[i].Status, outcomes[i].KilledBy, outcomes[i].TimedOut
	}
	score := m.result.Score(nil)
	zerolog.Ctx(ctx).Info().Msgf("tested %s, reused %d: %d killed, %d unreached, %d invalid",
		text.Count(len(outcomes)-reused-score.Undecided, "mutant"), reused, score.Full, score.Unreached, score.Invalid)
	if m.Shard.Of > 0 {
		return m.result, m.noteShard()
	}
	m.warn(ctx, session, tests, score)
	return m.result, nil
}

func (m *Mutation) warn(ctx context.Context, session *kill.Session, tests []suite.Test, score mutant.Score) {
	describe := func(indexes []int) string {
		names := lists.Map(indexes, func(i int) string { return fmt.Sprintf("%.60q", tests[i].Name) })
		return text.Count(len(indexes), "test") + " (" + text.Some(names, 3) + ")"
	}
	if failing := session.Failing(); len(failing) > 0 {
		warning.Addf(ctx, "no mutant counts as killed by what fails on the original: %s", describe(failing))
	}
	if varying := session.Varying(); len(varying) > 0 && m.all.Disturbs() {
		warning.Addf(ctx, "no mutant counts as killed by what varies while no mutant is on: %s; "+
			"the program behaves otherwise when it is built again, as one may that reads unset memory", describe(varying))
	} else if len(varying) > 0 {
		warning.Addf(ctx, "no mutant counts as killed by what varies while no mutant is on: %s", describe(varying))
	}
	if session.IgnoresStatus() {
		warning.Addf(ctx, "no mutant counts as killed by an exit status, which varies while no mutant is on; does main return a value?")
	}
	if untried := session.Untried(); len(untried) > 0 {
		warning.Addf(ctx, "the time limit left no time for %s", describe(untried))
	}
	if score.Undecided > 0 {
		warning.Addf(ctx, "the time limit left %s undecided", text.Count(score.Undecided, "mutant"))
	}
	if score.Unreached == score.Total {
		warning.Addf(ctx, "no test reaches any mutant; check that the tests run the code that is mutated")
	}
}

// noteShard notes that a shard has run to its end.
func (m *Mutation) noteShard() error {
	if m.Shard.Of == 0 {
		return nil
	}
	return os.WriteFile(m.doneFile(m.Shard), nil, 0o666)
}

func (m *Mutation) doneFile(shard measure.Shard) string {
	return filepath.Join(m.dir, fmt.Sprintf("shard-%d-of-%d", shard.Index, shard.Of))
}

// Unfinished lists, from 1, which of so many shards have not run to their end.
func (m *Mutation) Unfinished(shards int) (unfinished []int) {
	for index := 1; index <= shards; index++ {
		if _, err := os.Stat(m.doneFile(measure.Shard{Index: index, Of: shards})); err != nil {
			unfinished = append(unfinished, index)
		}
	}
	return unfinished
}

// Forget drops the kills that are stored, and the notes of which shards have run.
func (m *Mutation) Forget() error { return errors.Join(os.RemoveAll(m.dir), os.Mkdir(m.dir, 0o777)) }

// Prune drops the shards' programs, and what is stored for other builds, suites and mutants.
func (m *Mutation) Prune() error {
	if err := os.RemoveAll(filepath.Join(m.Cache, shardsFolder)); err != nil {
		return err
	}
	return pathname.RemoveEntries(filepath.Dir(m.dir), func(name string) bool { return name != filepath.Base(m.dir) })
}

// Recheck runs the chosen tests again on some of the mutants of an earlier result, and returns those that they still kill.
func (m *Mutation) Recheck(ctx context.Context, earlier *mutant.Result, chosen, mutants []int) (killed []int, err error) {
	sameEdit := func(a, b mutant.Mutant) bool {
		return a.Path == b.Path && a.Start == b.Start && a.Replacement == b.Replacement
	}
	if !slices.EqualFunc(earlier.Mutants, m.result.Mutants, sameEdit) {
		return nil, errors.New("the mutants are no longer those that were tested; run the whole pipeline again")
	}
	// Only the tests that are to kill something need to run.
	cited := map[int]bool{}
	for _, id := range mutants {
		for _, test := range earlier.Mutants[id].KilledBy {
			cited[test] = true
		}
	}
	chosen = slices.DeleteFunc(slices.Clone(chosen), func(test int) bool { return !cited[test] })
	tests, err := m.Suite.Pick(chosen)
	if err != nil {
		return nil, err
	}
	places := map[int]int{}
	for place, test := range chosen {
		places[test] = place
	}
	claims := make([]kill.Claim, len(mutants))
	for i, id := range mutants {
		claims[i].Mutant = id
		for _, test := range earlier.Mutants[id].KilledBy {
			if place, ok := places[test]; ok {
				claims[i].Tests = append(claims[i].Tests, place)
			}
		}
	}
	job := m.killJob(m.built, tests)
	job.SkipProbes = true
	session, err := kill.Open(ctx, job)
	if err != nil {
		return nil, err
	}
	m.Status("testing " + text.Count(len(claims), "mutant") + " again")
	holds, err := session.Recheck(ctx, claims)
	for i, id := range mutants {
		if holds[i] {
			killed = append(killed, id)
		}
	}
	return killed, errors.Join(err, session.Close())
}
