package coverage

import (
	"fmt"
	"testing"

	"covpipe/internal/testenv"
)

// everything brings in the system headers, whose templates are the hardest test of all.
var everything = Scope{Include: []string{"/"}, IgnoreMarkers: true}

func TestEveryCompilerAgreesWithItsGcov(t *testing.T) {
	kits, named := allKits(t)
	seeds, inputs := uint64(1), []string{"199", "13"}
	if named {
		seeds, inputs = 3, []string{"199", "13", "4", "2006", "-3"}
	}
	for _, k := range kits {
		for _, level := range []string{"-O0", "-O2"} {
			name := fmt.Sprint(k.Compiler.Family, k.Compiler.Major, level)
			t.Run(name+"/C++", func(t *testing.T) {
				t.Parallel()
				k.compile(t, fixture(t, "medley"), []string{"main.cc", "jumps.cc", "library.cc"}, level).assertAgrees(t, inputs)
			})
			t.Run(name+"/generated", func(t *testing.T) {
				t.Parallel()
				for seed := range seeds {
					root := testenv.Files(t, map[string]string{"main.c": generateUnit(seed, "unit", 6) + generateMain("unit")})
					k.compile(t, root, []string{"main.c"}, level).assertAgrees(t, inputs)
				}
			})
		}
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
