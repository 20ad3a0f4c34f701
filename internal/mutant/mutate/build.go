package mutate

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/rs/zerolog"

	"covpipe/internal/cc/variant"
	"covpipe/internal/lists"
	"covpipe/internal/mutant"
	"covpipe/internal/mutant/kill"
	"covpipe/internal/mutant/schemata"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// shardsFolder, in the cache, holds the programs of each shard.
const shardsFolder = "shards"

var errTimeUp = errors.New("the time limit passed while the mutants were built")

// build makes the program, and marks the mutants that it does not hold.
func (m *Mutation) build(ctx context.Context, how func(context.Context, schemata.Job) (*variant.Variant, error)) (err error) {
	if !m.Deadline.IsZero() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, m.Deadline, errTimeUp)
		defer cancel()
	}
	// Shards share the objects: the first compiles them, and the others find that done.
	// Each links its own programs, since a link would take them away from a shard that is running them.
	job := schemata.Job{Program: m.Program, Dir: filepath.Join(m.Cache, "build"), Memo: m.dir, Jobs: m.Jobs, Progress: m.Progress}
	if m.Shard.Of > 0 {
		job.Programs = filepath.Join(m.Cache, shardsFolder, fmt.Sprintf("%d-of-%d", m.Shard.Index, m.Shard.Of))
	}
	lock := flock.New(filepath.Join(m.Cache, "build.lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	defer lock.Close()
	m.built = nil
	if _, err = lock.TryLockContext(ctx, 100*time.Millisecond); err == nil {
		m.built, err = how(ctx, job)
	}
	for id := range m.result.Mutants {
		m.result.Mutants[id].Status = mutant.Undecided
		if !m.all.Valid(id) {
			m.result.Mutants[id].Status = mutant.Invalid
		}
	}
	if err != nil && errors.Is(context.Cause(ctx), errTimeUp) {
		return errTimeUp
	}
	return err
}

func (m *Mutation) killJob(built *variant.Variant, tests []suite.Test) kill.Job {
	return kill.Job{
		Program: m.Program, Mutated: built, Mutants: len(m.result.Mutants),
		Form: m.Suite.Form, Tests: tests, Settings: m.Settings, Compare: m.Compare,
		Cache: m.Cache, Jobs: m.Jobs, Progress: m.Progress,
	}
}

// Open runs the tests with no mutant on. If switches change the program even so, it drops their mutants and starts again.
func (m *Mutation) Open(ctx context.Context, tests []suite.Test) (*kill.Session, error) {
	const mostVettings = 3
	for vettings, found := 0, true; m.built != nil; vettings++ {
		m.Status("running the tests with no mutant on")
		job := m.killJob(m.built, tests)
		job.Deadline = m.Deadline
		session, err := kill.Open(ctx, job)
		if err != nil {
			return nil, err
		}
		var disturbed []int
		if found && vettings < mostVettings && !m.all.Disturbs() {
			disturbed, err = session.Disturbed(ctx)
		}
		if err == nil && disturbed == nil {
			if err = m.check(session); err == nil {
				return session, nil
			}
		}
		if err := errors.Join(err, session.Close()); err != nil {
			return nil, err
		}
		// A few tests are better lost than many mutants.
		thorough := len(session.Varying()) > len(tests)/4
		if found, err = m.vet(ctx, lists.Map(disturbed, func(test int) suite.Test { return tests[test] }), thorough); err != nil {
			return nil, err
		}
	}
	return nil, errTimeUp
}

func (m *Mutation) check(session *kill.Session) error {
	if session.Check() != nil && m.all.Disturbs() {
		return errors.New("the program behaves otherwise whenever it is built again, so no test can tell a mutant from it; " +
			"look for a read of unset memory, or for output that holds an address, its own path or the time of its build")
	}
	return session.Check()
}

// vet drops the mutants whose switches disturb the tests, and reports whether it found any.
func (m *Mutation) vet(ctx context.Context, tests []suite.Test, thorough bool) (found bool, err error) {
	m.Status("looking for mutants that change the program while they are off")
	before := m.result.Score(nil).Invalid
	err = m.build(ctx, func(ctx context.Context, job schemata.Job) (*variant.Variant, error) {
		return m.all.Vet(ctx, job, thorough, func(built *variant.Variant) (bool, error) {
			session, err := kill.Open(ctx, m.killJob(built, tests))
			if err != nil {
				return false, err
			}
			return session.Agrees(), session.Close()
		})
	})
	dropped := m.result.Score(nil).Invalid - before
	if dropped > 0 {
		zerolog.Ctx(ctx).Info().Msgf("dropped %s that changed the program even while off", text.Count(dropped, "mutant"))
	}
	return dropped > 0, err
}

// Valid lists the mutants that the build holds.
func (m *Mutation) Valid() (ids []int) {
	for id := range m.result.Mutants {
		if m.all.Valid(id) {
			ids = append(ids, id)
		}
	}
	return ids
}
