package functions

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// observation is what a test does.
type observation struct {
	*trace
	whole       Outcome
	passesAlone map[*node]bool
}

// observe traces all that a test calls. Each case must be tried alone in any event, so where it can, it puts the
// trace together from those runs and spares a whole one. The first run skips the likely cases, and so finds them quickly.
func (s *search) observe(ctx context.Context) (*observation, error) {
	for _, path := range s.Program.Libraries {
		functions, _ := s.image(path) // One that cannot be read is not traced.
		for _, f := range functions {
			s.nodes = append(s.nodes, &node{function: f, isTestCode: testPath.MatchString(s.shortPath(f.file))})
		}
	}
	isLikely := func(n *node) bool { return n.body != nil && n.isNamedTest() && !fixtureName.MatchString(n.name) }
	text, first, err := s.traceAll(ctx, "s", isLikely)
	if err != nil {
		return nil, err
	}
	o := &observation{readTrace(text, s.nodes), first, map[*node]bool{}}
	skipped := slices.DeleteFunc(slices.Clone(o.entered), func(n *node) bool { return !n.byPointer || !isLikely(n) })
	if len(skipped) == 0 {
		return o, nil
	}
	if first.Passed && isAffordable(first.Time, len(skipped)) && !slices.ContainsFunc(skipped, (*node).isCallback) {
		rest, err := s.traceEach(ctx, skipped, o)
		if err != nil || o.whole.Passed {
			o.trace = readTrace(text+rest, s.nodes)
			return o, err
		}
	}
	text, o.whole, err = s.traceAll(ctx, "", func(*node) bool { return false })
	o.trace = readTrace(text, s.nodes)
	return o, err
}

// traceAll runs the test once, with a special action for some functions.
func (s *search) traceAll(ctx context.Context, action string, isSpecial func(*node) bool) (string, Outcome, error) {
	if err := s.listForTracing(action, isSpecial); err != nil {
		return "", Outcome{}, err
	}
	return s.traced(ctx, "all", 0)
}

// traceEach runs each of the cases alone, and adds their outcomes to the observation.
func (s *search) traceEach(ctx context.Context, cases []*node, o *observation) (string, error) {
	ids := map[*node]string{}
	for _, n := range cases {
		ids[n] = traceID(slices.Index(s.nodes, n))
	}
	if err := s.listForTracing("k", func(n *node) bool { return ids[n] != "" }); err != nil {
		return "", err
	}
	texts, outcomes := make([]string, len(cases)), make([]Outcome, len(cases))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(s.Jobs)
	for i, n := range cases {
		group.Go(func() (err error) {
			// A case may wait for ever for an earlier one. One that is only slow is tried again after a whole run.
			texts[i], outcomes[i], err = s.traced(ctx, ids[n], 2*time.Minute)
			return err
		})
	}
	err := group.Wait()
	for i, alone := range outcomes {
		o.passesAlone[cases[i]], o.whole = alone.Passed, Outcome{o.whole.Passed && alone.Passed, o.whole.Time + alone.Time}
	}
	return strings.Join(texts, ""), err
}

// traceID has one length for all functions, so that no ID is a part of another.
func traceID(index int) string { return fmt.Sprintf("%07d", index) }

func (s *search) listForTracing(action string, isSpecial func(*node) bool) error {
	lines := make([]listed, len(s.nodes))
	for i, n := range s.nodes {
		lines[i] = listed{n.symbol, traceID(i), "p"}
		if isSpecial(n) {
			lines[i].action = action
		} else if n.isTestCode || n.body != nil {
			lines[i].action = "t"
		}
	}
	return writeLists(filepath.Join(s.scratch, "traced"), lines)
}

func (s *search) traced(ctx context.Context, kept string, limit time.Duration) (string, Outcome, error) {
	test, log := s.Test, filepath.Join(s.scratch, "trace-"+kept)
	test.Env = append(keeping(test.Env, s.libraryPath(), filepath.Join(s.scratch, "traced"), []string{kept}), traceVariable+log)
	outcome, err := s.Run(ctx, test, limit)
	if err != nil {
		return "", outcome, err
	}
	text, _ := os.ReadFile(log) // There is none if nothing was traced.
	return string(text), outcome, os.RemoveAll(log)
}
