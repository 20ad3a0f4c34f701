package suite_test

import (
	"slices"
	"sync"
	"testing"

	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

// The workers of a run ask at the same time.
func TestMentions(t *testing.T) {
	dir := testenv.Files(t, map[string]string{"a b": "", "in/1": "", "want": "", "p": ""})
	var workers sync.WaitGroup
	for line, want := range map[string][]string{
		`p "a b" --from=in/1 < want`: {"a b", "in/1", "want"},
		`p a\ b`:                     {"a b"},
		`p "in/$1" $(echo missing)`:  {"in"},
		`diff <(p in/1) want`:        {"want", "in/1"},
	} {
		workers.Go(func() {
			for range 300 {
				if got := suite.ShellCommand(line).Mentions(dir); !slices.Equal(got, want) {
					t.Errorf("%s: got %q, want %q", line, got, want)
					return
				}
			}
		})
	}
	workers.Wait()
}
