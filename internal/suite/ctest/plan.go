package ctest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"covpipe/internal/lists"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
)

// ErrNoExecutable is the error for tests whose program is not there.
var ErrNoExecutable = errors.New("CTest finds no executable")

// Tests returns the wanted entries of a whole listing, each with the fixtures and the other tests that it needs in a
// fresh tree. A fixture is a test of its own only if no other test brings it along. CTest is started in top.
func Tests(ctx context.Context, entries []Entry, wanted map[string]bool, top string) ([]suite.Test, error) {
	p := newPlan(entries, top)
	groups, fixtures := map[int]*group{}, map[int]bool{}
	// The ordinary tests come first, since they decide which fixtures are left over.
	for _, isFixture := range []bool{false, true} {
		for i, entry := range entries {
			props := entry.Properties
			if wanted[entry.Name] && !props.disabled && !fixtures[i] && isFixture == (len(props.setsUp)+len(props.cleansUp) > 0) {
				groups[i] = p.groupOf(i)
				maps.Copy(fixtures, groups[i].fixtures)
			}
		}
	}
	if err := p.check(ctx, groups); err != nil {
		return nil, err
	}
	var tests []suite.Test
	for _, i := range slices.Sorted(maps.Keys(groups)) {
		test, err := p.test(i, groups[i])
		if err != nil {
			return nil, err
		}
		tests = append(tests, test)
	}
	return tests, nil
}

// plan knows how the enabled entries of a listing relate. It refers to them by their indexes.
type plan struct {
	entries []Entry
	top     string
	// setups and cleanups hold the tests of each fixture.
	setups, cleanups map[string][]int
	// after holds, for each test, those that must end before it starts. CTest lists the order that fixtures imply as
	// DEPENDS too, so depends keeps only the tests that the project itself named.
	after   []map[int]bool
	depends [][]int
	// isDependency marks the tests that are in some list of depends.
	isDependency map[int]bool
}

func newPlan(entries []Entry, top string) *plan {
	p := &plan{
		entries: entries, top: top, setups: map[string][]int{}, cleanups: map[string][]int{},
		after: make([]map[int]bool, len(entries)), depends: make([][]int, len(entries)), isDependency: map[int]bool{},
	}
	byName := map[string][]int{}
	for i, entry := range entries {
		if entry.Properties.disabled {
			continue
		}
		byName[entry.Name] = append(byName[entry.Name], i)
		for _, fixture := range entry.Properties.setsUp {
			p.setups[fixture] = append(p.setups[fixture], i)
		}
		for _, fixture := range entry.Properties.cleansUp {
			p.cleanups[fixture] = append(p.cleanups[fixture], i)
		}
	}
	for i, entry := range entries {
		p.after[i] = map[int]bool{}
		for _, name := range entry.Properties.depends {
			for _, earlier := range byName[name] {
				p.after[i][earlier] = true
				if !fixturesOrder(entries[earlier].Properties, entry.Properties) {
					p.depends[i], p.isDependency[earlier] = append(p.depends[i], earlier), true
				}
			}
		}
	}
	return p
}

// fixturesOrder reports whether a fixture makes one test run before another.
func fixturesOrder(earlier, later properties) bool {
	share := func(a, b []string) bool {
		return slices.ContainsFunc(a, func(fixture string) bool { return slices.Contains(b, fixture) })
	}
	return share(earlier.setsUp, later.requires) || share(earlier.requires, later.cleansUp) || share(earlier.setsUp, later.cleansUp)
}

// group is a test and all that must run with it.
type group struct {
	members map[int]bool
	// fixtures are the members that CTest adds by itself, and setups are those among them that must pass.
	fixtures, setups map[int]bool
}

func (p *plan) groupOf(test int) *group {
	g := &group{members: map[int]bool{}, fixtures: map[int]bool{}, setups: map[int]bool{}}
	for todo := []int{test}; len(todo) > 0; todo = todo[1:] {
		i := todo[0]
		if g.members[i] {
			continue
		}
		g.members[i] = true
		todo = append(todo, p.depends[i]...)
		for _, fixture := range p.entries[i].Properties.requires {
			for _, setup := range p.setups[fixture] {
				g.setups[setup] = true
			}
			for _, added := range slices.Concat(p.setups[fixture], p.cleanups[fixture]) {
				g.fixtures[added], todo = true, append(todo, added)
			}
		}
	}
	return g
}

// inOrder puts each member after those that it depends on, and the test as early as the setups allow.
func (p *plan) inOrder(test int, g *group) []int {
	members := slices.Sorted(maps.Keys(g.members))
	var order []int
	entered := map[int]bool{}
	var place func(int)
	place = func(i int) {
		if entered[i] {
			return
		}
		entered[i] = true
		for _, other := range members {
			if p.after[i][other] {
				place(other)
			}
		}
		order = append(order, i)
	}
	for _, i := range slices.Concat(slices.Sorted(maps.Keys(g.setups)), []int{test}, members) {
		place(i)
	}
	return order
}

func (p *plan) test(own int, g *group) (suite.Test, error) {
	test := suite.Test{Name: p.entries[own].Name, Selector: strconv.Itoa(own + 1)}
	for _, i := range p.inOrder(own, g) {
		entry, props := p.entries[i], p.entries[i].Properties
		command, err := entry.command(p.top)
		if err != nil {
			return test, err
		}
		if i != own && !g.setups[i] {
			command.Expect = suite.Expect{AnyStatus: true}
		}
		if i != own && !g.fixtures[i] {
			test.Needs = append(test.Needs, suite.Reference{Name: entry.Name, Selector: strconv.Itoa(i + 1)})
		}
		switch {
		case test.Program != "": // The test itself has been placed.
			test.Cleanup = append(test.Cleanup, command)
		case i == own:
			test.Setup, test.Command = append(test.Setup, requireFiles(props.files, command.Dir)...), command
		default:
			test.Setup = slices.Concat(test.Setup, requireFiles(props.files, command.Dir), []suite.Command{command})
		}
		test.Serial = test.Serial || props.serial || props.processors > 1
		test.Locks = append(test.Locks, props.locks...)
		// Each test runs its fixtures and dependencies anew, so two must not use one at once.
		for _, fixture := range slices.Concat(props.requires, props.setsUp, props.cleansUp) {
			test.Locks = append(test.Locks, "fixture "+fixture)
		}
		if p.isDependency[i] {
			test.Locks = append(test.Locks, "test "+entry.Name)
		}
	}
	test.Locks = lists.SortedSet(test.Locks)
	return test, nil
}

// requireFiles makes REQUIRED_FILES a setup step, since an earlier step may be what writes the files.
func requireFiles(files []string, dir string) []suite.Command {
	if len(files) == 0 {
		return nil
	}
	command := suite.ShellCommand(`for file; do test -e "$file" || exit; done`, files...)
	command.Dir = dir
	return []suite.Command{command}
}

// check refuses tests that cannot run, and warns of those that run otherwise than under CTest.
func (p *plan) check(ctx context.Context, groups map[int]*group) error {
	used := map[int]bool{}
	for _, g := range groups {
		maps.Copy(used, g.members)
	}
	var missing, dependent []string
	ignored := map[string][]string{}
	for _, i := range slices.Sorted(maps.Keys(used)) {
		name := text.Printable(p.entries[i].Name)
		if len(p.entries[i].Command) == 0 {
			missing = append(missing, name)
		}
		if g := groups[i]; g != nil && len(g.members) > len(g.fixtures)+1 {
			dependent = append(dependent, name)
		}
		for _, property := range p.entries[i].Properties.ignored {
			ignored[property] = append(ignored[property], name)
		}
	}
	if missing != nil {
		return fmt.Errorf("%w for %s", ErrNoExecutable, text.Some(missing, 10))
	}
	for _, property := range slices.Sorted(maps.Keys(ignored)) {
		warning.Addf(ctx, "the CTest property %s of %s is ignored: %s", property, text.Some(ignored[property], 3), whenIgnored[property])
	}
	if dependent != nil {
		warning.Addf(ctx, "a test with DEPENDS (%s) counts as one together with the tests that it depends on; "+
			"the files and the command of a pick that holds it name those too", text.Some(dependent, 3))
	}
	return nil
}
