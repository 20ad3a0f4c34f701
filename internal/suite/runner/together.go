package runner

import (
	"slices"

	"covpipe/internal/lists"
	"covpipe/internal/suite"
	"covpipe/internal/suite/functions"
)

// Together turns a pick into the tests that run it as the user will: one for each group, with its chosen cases, and the
// others as they are. For each of those, members holds the indexes of the chosen tests that it runs.
func Together(chosen []suite.Test) (runs []suite.Test, members [][]int) {
	for _, group := range groups(chosen) {
		cases := lists.Map(group, func(i int) suite.Test { return chosen[i] })
		run := whole(cases[0])
		switch c := cases[0].Case; {
		case c == nil:
		case c.Record != nil:
			run.Stdin = suite.JoinRecords(cases)
		case c.Filter != nil:
			// One argument has room for only so many names.
			for _, part := range withinArgumentLimit(cases) {
				own := run
				own.Args = slices.Concat(argsBeforeFilter(cases[0]), For(c.Filter.Framework).library.selectAll(filters(part)))
				runs, members = append(runs, own), append(members, group[:len(part)])
				group = group[len(part):]
			}
			continue
		}
		runs, members = append(runs, run), append(members, group)
	}
	return functions.Patched(runs, chosen), members
}

// AsDeclared turns all the tests of a suite into those that the project itself runs. members is as for Together.
func AsDeclared(all []suite.Test) (runs []suite.Test, members [][]int) {
	members = groups(all)
	return lists.Map(members, func(group []int) suite.Test {
		run := whole(all[group[0]])
		if c := all[group[0]].Case; c != nil && c.Record != nil {
			run.Stdin = suite.JoinRecords(lists.Map(group, func(i int) suite.Test { return all[i] }))
		}
		return run
	}), members
}

// groups lists the indexes of each group's tests, in the order of their first. A test that is no case is alone.
func groups(tests []suite.Test) (members [][]int) {
	places := map[string]int{}
	for i, test := range tests {
		place, known := places[test.Group()]
		if !known || test.Case == nil {
			place, members = len(members), append(members, nil)
			places[test.Group()] = place
		}
		members[place] = append(members[place], i)
	}
	return members
}

// whole gives the test that a case is a part of. That of a record still lacks the other records.
func whole(t suite.Test) suite.Test {
	switch c := t.Case; {
	case c == nil:
		return t
	case c.Filter != nil:
		t.Args = slices.Concat(argsBeforeFilter(t), c.Filter.Declared)
	case c.Function != nil:
		t.Env = functions.Without(t.Env)
	}
	t.Name, t.Source, t.Case = t.Case.Of, "", nil
	return t
}

func argsBeforeFilter(t suite.Test) []string { return t.Args[:len(t.Args)-len(t.Case.Filter.Args)] }

// filters gives each case with only the arguments that select it.
func filters(cases []suite.Test) []suite.Test {
	return lists.Map(cases, func(t suite.Test) suite.Test {
		if t.Case != nil {
			t.Args = t.Case.Filter.Args
		}
		return t
	})
}

// withinArgumentLimit divides cases so that the filter of each part is an argument that Linux takes.
func withinArgumentLimit(cases []suite.Test) (parts [][]suite.Test) {
	const limit = 120 << 10
	start, size := 0, 0
	for i, test := range cases {
		length := len(test.Case.Filter.Args[0]) + 1
		if size += length; size > limit && i > start {
			parts, start, size = append(parts, cases[start:i]), i, length
		}
	}
	return append(parts, cases[start:])
}
