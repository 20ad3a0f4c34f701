package runner

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"covpipe/internal/suite"
)

// ctestPlan works out what CTest would run for each test if it were chosen alone.
type ctestPlan struct {
	entries []ctestEntry
	// setups and cleanups hold the enabled tests of each fixture.
	setups, cleanups map[string][]int
	// missing names the tests that are needed and have no executable.
	missing []string
}

func newCTestPlan(entries []ctestEntry) *ctestPlan {
	p := &ctestPlan{entries: entries, setups: map[string][]int{}, cleanups: map[string][]int{}}
	for i, entry := range entries {
		if entry.Properties.Disabled {
			continue
		}
		for _, fixture := range entry.Properties.SetsUp {
			p.setups[fixture] = append(p.setups[fixture], i)
		}
		for _, fixture := range entry.Properties.CleansUp {
			p.cleanups[fixture] = append(p.cleanups[fixture], i)
		}
	}
	return p
}

func (p *ctestPlan) newTest(test int) (suite.Test, error) {
	c := suite.Test{Name: p.entries[test].Name, Selector: strconv.Itoa(test + 1)}
	needed := map[int]role{test: subject}
	p.addFixtures(needed, test)
	for _, i := range p.inOrder(needed) {
		command, err := p.command(p.entries[i])
		if err != nil {
			return c, err
		}
		props := p.entries[i].Properties
		switch needed[i] {
		case setup:
			command.Expect = suite.Expect{AnyStatus: command.Expect != suite.Expect{}}
			c.Setup = append(c.Setup, command)
		case subject:
			c.Command = command
		case cleanup:
			c.Cleanup = append(c.Cleanup, command)
		}
		c.Serial = c.Serial || props.Serial
		c.Locks = append(c.Locks, props.Locks...)
		// Each test sets its fixtures up anew, so two must not use one at once.
		for _, fixture := range slices.Concat(props.Requires, props.SetsUp, props.CleansUp) {
			c.Locks = append(c.Locks, "fixture "+fixture)
		}
	}
	slices.Sort(c.Locks)
	c.Locks = slices.Compact(c.Locks)
	return c, nil
}

// role is the part that a CTest test plays in a case. Of two roles, the later constant wins.
type role int

const (
	cleanup role = iota
	setup
	subject
)

// addFixtures adds the tests of the fixtures that test requires, and of those that they require.
func (p *ctestPlan) addFixtures(needed map[int]role, test int) {
	add := func(tests []int, r role) {
		for _, i := range tests {
			known, seen := needed[i]
			needed[i] = max(known, r)
			if !seen {
				p.addFixtures(needed, i)
			}
		}
	}
	for _, fixture := range p.entries[test].Properties.Requires {
		add(p.setups[fixture], setup)
		add(p.cleanups[fixture], cleanup)
	}
}

// inOrder puts each test after those that it depends on. CTest has already
// written the order that fixtures imply into DEPENDS.
func (p *ctestPlan) inOrder(needed map[int]role) []int {
	tests := slices.Sorted(maps.Keys(needed))
	var order []int
	entered := map[int]bool{}
	var place func(test int)
	place = func(test int) {
		if entered[test] {
			return
		}
		entered[test] = true
		for _, other := range tests {
			if slices.Contains(p.entries[test].Properties.Depends, p.entries[other].Name) {
				place(other)
			}
		}
		order = append(order, test)
	}
	for _, test := range tests {
		place(test)
	}
	return order
}

func (p *ctestPlan) command(entry ctestEntry) (suite.Command, error) {
	if len(entry.Command) == 0 {
		if !slices.Contains(p.missing, entry.Name) {
			p.missing = append(p.missing, entry.Name)
		}
		return suite.Command{}, nil
	}
	props := entry.Properties
	env, err := newEnvChanges(props.Env, props.EnvChanges)
	if err != nil {
		return suite.Command{}, fmt.Errorf("the test %q: %w", entry.Name, err)
	}
	const longest = 365 * 24 * time.Hour
	command := suite.Command{
		Program: entry.Command[0], Args: entry.Command[1:], Dir: props.Dir,
		Timeout: time.Duration(min(props.Seconds, longest.Seconds()) * float64(time.Second)),
		Expect: suite.Expect{
			WillFail: props.WillFail, SkipStatus: props.SkipStatus,
			AnyStatus: len(props.PassPatterns)+len(props.SkipPatterns) > 0 || props.WillFail && len(props.FailPatterns) > 0,
		},
	}
	return env.apply(command)
}
