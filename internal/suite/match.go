package suite

import (
	"fmt"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"covpipe/internal/lists"
)

// Match finds the tests that the patterns name. A test's exact name stands for
// its first test alone; anything else is a glob, whose * also spans a slash.
func (s Suite) Match(patterns []string) ([]int, error) {
	exact, globbed := map[string]int{}, map[string][]int{}
	index := 0
	for test, err := range s.Tests {
		if err != nil {
			return nil, err
		}
		for _, pattern := range patterns {
			if _, seen := exact[pattern]; !seen && pattern == test.Name {
				exact[pattern] = index
			} else if matches(pattern, test.Name) {
				globbed[pattern] = append(globbed[pattern], index)
			}
		}
		index++
	}
	var found []int
	for _, pattern := range patterns {
		if first, isName := exact[pattern]; isName {
			found = append(found, first)
		} else if globbed[pattern] != nil {
			found = append(found, globbed[pattern]...)
		} else {
			return nil, fmt.Errorf("%q names no test; give a test's name as the reports show it, or a glob", pattern)
		}
	}
	return lists.SortedSet(found), nil
}

func matches(pattern, name string) bool {
	flat := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	return doublestar.MatchUnvalidated(pattern, name) || doublestar.MatchUnvalidated(flat(pattern), flat(name))
}
