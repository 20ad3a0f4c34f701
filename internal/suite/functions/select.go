// Package functions takes the functions of a test program as its cases. It finds them by watching a run, runs one alone
// by making the others return at once, and writes the patch that does the same to the user's sources.
package functions

import (
	"slices"
	"strings"

	"covpipe/internal/lists"
	"covpipe/internal/suite"
)

// A case's command ends in three variables: LD_PRELOAD with the library that cases.c makes, and then these two.
const (
	listVariable = "COVPIPE_CASES=" // the file that lists all cases of the suite
	keepVariable = "COVPIPE_KEEP="  // the IDs of those that are to run
	ownVariables = 3
)

// Without returns the variables that the whole test of a case has.
func Without(env []string) []string { return slices.Clip(env[:len(env)-ownVariables]) }

// Patched makes runs behave as they will after the patch for the chosen tests, which concerns whole tests too.
func Patched(runs, chosen []suite.Test) []suite.Test {
	first := slices.IndexFunc(chosen, isCase)
	if first < 0 {
		return runs
	}
	own := slices.Clone(chosen[first].Env[len(chosen[first].Env)-ownVariables:])
	own[ownVariables-1] = keepVariable + strings.Join(kept(chosen), " ")
	for i := range runs {
		runs[i].Env = slices.Concat(runs[i].Env, own)
	}
	return runs
}

func isCase(t suite.Test) bool { return t.Case != nil && t.Case.Function != nil }

// kept lists the IDs of the functions that a pick runs.
func kept(chosen []suite.Test) (ids []string) {
	for _, test := range chosen {
		if isCase(test) {
			ids = append(ids, test.Case.Function.ID)
			for _, needed := range test.Case.Function.Needs {
				ids = append(ids, needed.ID)
			}
		}
	}
	return lists.SortedSet(ids)
}
