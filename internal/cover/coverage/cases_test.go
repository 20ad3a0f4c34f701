package coverage

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestAwkwardPrograms(t *testing.T) {
	k := gcc(t)
	for _, c := range []struct {
		name                          string
		flags                         []string
		branches, covered, unmeasured int
	}{
		{"crashing-input", nil, 4, 3, 1},
		{"negative-count", nil, 6, 4, 1},
		{"inline-two-units", nil, 8, 5, 0},
		{"template-groups", nil, 14, 9, 0},
		{"same-basename", nil, 6, 4, 0},
		{"line-directive", nil, 6, 5, 0},
		{"spaces-in-path", nil, 2, 1, 0},
		{"huge-count", []string{"-O2"}, 2, 2, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if c.name == "negative-count" && runtime.GOARCH != "amd64" {
				t.Skip("division by zero traps on x86 only")
			}
			root := fixture(t, "cases/"+c.name)
			s := k.compile(t, root, must(doublestar.Glob(os.DirFS(root), "**/*.{c,cc}"))(t), c.flags...)
			d := must(NewDecoder(s.Program, Scope{}))(t)
			covered, unmeasured := map[uint32]bool{}, 0
			for input := range strings.Lines(string(must(os.ReadFile(filepath.Join(root, "tests.txt")))(t))) {
				prefix := s.run(t, strings.TrimSuffix(input, "\n"))
				if _, err := os.Stat(prefix + s.Objects[0].Counters); err != nil {
					unmeasured++
				} else if _, err := d.Decode(s.profile(t, prefix)); errors.Is(err, ErrNegativeCount) {
					unmeasured++
				} else {
					for _, hit := range s.checked(t, d, prefix).Branches {
						covered[hit.Index] = true
					}
				}
			}
			assertEqual(t, "branches, covered, unmeasured",
				[]int{c.branches, c.covered, c.unmeasured}, []int{len(d.Table().Branches), len(covered), unmeasured})
		})
	}
}
