package coverage

import (
	"fmt"
	"testing"

	"covpipe/internal/cc/toolchain"
	"covpipe/internal/testenv"
)

// everything brings in the system headers, whose templates are the hardest test of all.
var everything = Scope{Include: []string{"/"}, IgnoreMarkers: true}

// forEachBuild runs a test with every compiler at -O0 and -O2. Compilers that
// were merely found take turns at the levels, which keeps a plain run short.
func forEachBuild(t *testing.T, test func(t *testing.T, k kit, level string)) {
	kits := allKits(t)
	for i, k := range kits {
		for j, level := range []string{"-O0", "-O2"} {
			if named() || len(kits) == 1 || i%2 == j {
				t.Run(fmt.Sprint(k.Compiler.Family, k.Compiler.Major, level), func(t *testing.T) {
					t.Parallel()
					test(t, k, level)
				})
			}
		}
	}
}

// some returns all items if the compilers were named, and else the first.
func some[T any](items ...T) []T {
	if named() {
		return items
	}
	return items[:1]
}

func TestCxxAgreesWithGcov(t *testing.T) {
	forEachBuild(t, func(t *testing.T, k kit, level string) {
		s := k.compile(t, fixture(t, "medley"), []string{"main.cc", "jumps.cc", "library.cc"}, level)
		s.assertAgrees(t, some("201", "199", "13", "4", "-3"))
	})
}

func TestGeneratedCAgreesWithGcov(t *testing.T) {
	forEachBuild(t, func(t *testing.T, k kit, level string) {
		for _, seed := range some[uint64](1, 2, 3) {
			root := testenv.Files(t, map[string]string{"main.c": generateUnit(seed, "unit", 3) + generateMain("unit")})
			k.compile(t, root, []string{"main.c"}, level).assertAgrees(t, some("1", "20", "300", "4000"))
		}
	})
}

func TestUnusualFlowAgreesWithGcov(t *testing.T) {
	for _, k := range someKits(t) {
		t.Run(k.Compiler.Version, func(t *testing.T) {
			t.Parallel()
			flags := []string{"-fexceptions"}
			if k.Compiler.Family == toolchain.GCC {
				// These add records and counters between those of the arcs.
				for since, flag := range map[int]string{9: "-fprofile-values", 14: "-fcondition-coverage", 15: "-fpath-coverage"} {
					if k.Compiler.Major >= since {
						flags = append(flags, flag)
					}
				}
			}
			k.compile(t, fixture(t, "unusual"), []string{"main.c"}, flags...).assertAgrees(t, some("199", "13", "7", "4"))
		})
	}
}

// assertAgrees compares each run with gcov twice: the whole program through
// AskGcov, and each object with gcov's untouched output.
func (s subject) assertAgrees(t *testing.T, inputs []string) {
	whole := must(NewDecoder(s.Program, everything))(t)
	var prefixes []string
	for _, input := range inputs {
		prefix := s.run(t, input)
		if len(s.checked(t, whole, prefix).Branches) == 0 {
			t.Fatalf("the input %q took no branch", input)
		}
		prefixes = append(prefixes, prefix)
	}
	for i := range s.Objects {
		one := s.only(i)
		d := must(NewDecoder(one.Program, everything))(t)
		for _, prefix := range prefixes {
			one.assertRaw(t, d, prefix)
		}
	}
	narrow := Scope{DropThrows: true, MergeInstances: true}
	s.checked(t, must(NewDecoder(s.Program, narrow))(t), s.run(t, inputs...))
}
