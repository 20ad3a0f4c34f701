package impact

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"covpipe/internal/run/measure"
	"covpipe/internal/suite"
)

// measured makes a baseline of one source, in which function n has all of line n.
func measured(path, text string) *Baseline {
	s := Source{Path: path, Text: []byte(text)}
	for line := 1; line <= strings.Count(text, "\n")+1; line++ {
		s.Starts, s.Code = append(s.Starts, Place{line, line}), append(s.Code, Place{line, line})
	}
	return &Baseline{Sources: []Source{s}}
}

func TestWhatAnEditConcerns(t *testing.T) {
	const none, all = "none", "all"
	for _, c := range []struct{ path, text, from, to, want string }{
		{"a.c", "int f() { return 1; }", "1;", "1 /* one */ ;", none},
		{"a.c", "#define A 1 // one\nint x;", "one", "uno", none},
		{"a.c", "#define A 1 + \\\n 2\nint x;", "\\\n", "", none},
		{"a.c", "#define A 1\n+ 2\n", "1\n", "1 ", all},
		{"a.c", "#define A(x) x\n", "A(", "A (", all},
		{"a.c", "int x; // a\nint y;", "// a", `// a\`, all},
		{"a.c", "int f() { return a + +b; }", "+ +", "++", "1"},
		{"a.c", `char *f() { return "a // b"; }`, "// b", "// c", "1"},
		{"a.c", "int f() { return '\"'; } /* \" */", `" */`, `" x */`, none},
		{"a.cpp", "int f() { return 1'000; } // it's", "it's", "it is", none},
		{"a.cpp", "const char *s = R\"(\n/* a */\n)\";", "a */", "b */", all},
		{"a.c", "int f() { return 1; }\nint g() { return 2; }", "2", "3", "2"},
		{"a.c", "int f() { return 1; }\nint g() { return __LINE__; }", "int f", "\nint f", "2"},
		{"a.c", "#define AT __LINE__\n#define LOG AT\nint g() { return LOG; }", "int g", "\nint g", "3"},
		{"a.c", "struct s *f(void) { return 0; }", "0", "1", "1"},
		{"a.c", "int f() { return 1; }", "{ ", "{\n#define B\n", all},
		{"a.c", "int f() { return 1; }", "{ ", "{\n#if X\ng();\n#endif\n", "1"},
		{"a.c", "int f() { return 1; }", "int f", "static int h() { return 0; } int f", none},
		{"a.c", "int f() { return h(); }", "int f", "static int h() { return 0; } int f", all},
		{"a.c", "int f() { return 1; }", "int f", "static void __attribute__((constructor)) h() {} int f", all},
		{"a.c", "int f() { return 1; }", "int f", "void *malloc(long n) { return 0; } int f", all},
		{"a.cpp", "int f() { return 1; }", "int f", "static void swap(A &, A &) {} int f", all},
		{"a.cpp", "A::A() : n(1) {}", "1", "2", "1"},
		{"a.cpp", "int f(int n = 1) { return n; }", "1", "2", all},
		{"a.cpp", "constexpr int f() { return 1; }", "1", "2", all},
		{"a.cpp", "#define FOLD constexpr\nFOLD int f() { return 1; }", "1", "2", all},
		{"a.cpp", "auto f() { return 1; }", "1", "1.0", all},
		{"a.cpp", "auto f() -> int { return 1; }", "1", "2", "1"},
		{"a.cpp", "auto f() -> decltype(auto) { return 1; }", "1", "1.0", all},
		{"a.cpp", "struct A { auto operator->() { return p; } };", " p;", " q;", all},
		{"a.cpp", "#if NEW\nconstexpr\n#endif\nint f() { return 1; }", "1", "2", all},
		{"a.cpp", "constexpr int f(A a = {}) { return 1; }", "1", "2", all},
		{"a.cpp", "BOOST_CONSTEXPR int f() { return 1; }", "1", "2", all},
		{"a.cpp", "#define FOLD constexpr\nint f() { return 1; }", "1", "2", "2"},
		{"a.cpp", "// as in R\"(\nint x = 1;\nauto s = R\"()\";", "1", "2", all},
		{"a.c", "// old line ends\rint x = 1;\r", "1", "2", all},
		{"a.cpp", "int x = []() { return 1; }();", "1", "2", all},
		{"a.h", "class API A {\n int n = 1;\n int f() { return 2; }\n};", "1", "3", all},
		{"a.h", "class API A {\n int n = 1;\n int f() { return 2; }\n};", "2", "3", "3"},
	} {
		b := measured(c.path, c.text)
		e := newEffect(b, suite.Lines)
		e.addSource(&b.Sources[0], []byte(strings.Replace(c.text, c.from, c.to, 1)))
		got := none
		if functions := slices.Sorted(maps.Keys(e.entered)); e.causes != nil {
			got = all
		} else if functions != nil {
			got = strings.Trim(fmt.Sprint(functions), "[]")
		}
		if got != c.want {
			t.Errorf("%q with %q for %q concerns %s, want %s %q", c.text, c.to, c.from, got, c.want, e.causes)
		}
	}
}

// Function 1 has all its code on the line of the head, as one instance of a template can.
func TestAnEditConcernsAnInstanceWithCodeOnlyBesideTheHead(t *testing.T) {
	const text = "template <bool B> int f() { if constexpr (B) return 1;\n else return 2; }"
	b := &Baseline{Sources: []Source{{
		Path: "a.cpp", Text: []byte(text), Starts: []Place{{1, 1}, {1, 2}}, Code: []Place{{1, 1}, {1, 2}, {2, 2}},
	}}}
	e := newEffect(b, suite.Lines)
	e.addSource(&b.Sources[0], []byte(strings.Replace(text, "1", "3", 1)))
	if e.causes != nil || e.entered[1] == "" {
		t.Errorf("entered %v, causes %q", e.entered, e.causes)
	}
}

func TestARemovedCaseDoesNotHideAnotherOfItsName(t *testing.T) {
	q := &Query{
		Baseline: &Baseline{}, Class: []uint32{0, 0, 0},
		Suite: suite.Of(suite.Doctest, []suite.Test{{Name: "twice"}, {Name: "once"}, {Name: "twice"}}),
		Runs:  func(yield func(measure.Run, error) bool) { yield(measure.Run{}, nil) },
	}
	var answer Answer
	err := q.nameTests(&effect{removed: []suite.Test{{Name: "twice"}, {Name: "once"}}}, nil, nil, &answer)
	if err != nil || len(answer.Tests) != 1 || answer.Tests[0].Name != "twice" {
		t.Errorf("named %v, error %v", answer.Tests, err)
	}
}

func TestNewAndRemovedCasesAreKnownByName(t *testing.T) {
	for form, texts := range map[suite.Form][2]string{
		suite.GoogleTest: {"TEST(a, old) { f(); }\n", "TEST_F(a, added) { g(); }\nTEST(a, DISABLED_b) {}\n"},
		suite.Catch2:     {"TEST_CASE(\"a.old\") { f(); }\n", "TEST_CASE(\"a.added\", \"[tag]\") {\n SECTION(\"s\") { g(); }\n}\n"},
		suite.Doctest:    {"TEST_CASE(\"a.old\") { f(); }\n", "TEST_CASE(\"a.added\") { g(); }\n"},
	} {
		b := measured("a.cpp", texts[0])
		e := newEffect(b, form)
		e.addSource(&b.Sources[0], []byte(texts[1]))
		if e.causes != nil || len(e.added) != 1 || e.added[0].Name != "a.added" || len(e.removed) != 1 || e.removed[0].Name != "a.old" {
			t.Errorf("%s: added %v, removed %v, causes %q", form, e.added, e.removed, e.causes)
		}
		// Where a test is a whole program, a new case changes it.
		e = newEffect(b, suite.CTest)
		e.addSource(&b.Sources[0], []byte(texts[0]+texts[1]))
		if e.causes == nil {
			t.Errorf("a new case of %s does not concern the tests of CTest", form)
		}
	}
}

func FuzzEdit(f *testing.F) {
	f.Add("int f() { return 1; }", "A::A() : n(1) {\n#if X\n}\n#endif")
	f.Add("TEST(a, b) { R\"x(", "#define A (\n{ } '")
	f.Fuzz(func(t *testing.T, old, now string) {
		b := measured("a.cpp", old)
		e := newEffect(b, suite.GoogleTest)
		e.addSource(&b.Sources[0], []byte(now))
		differ := firstDifference(tokenize([]byte(old)), tokenize([]byte(now))) > 0
		if differ && len(e.causes)+len(e.entered)+len(e.added)+len(e.removed) == 0 && !strings.Contains(old+now, "DISABLED_") {
			t.Error("a change of tokens concerns nothing")
		}
		for _, edit := range e.edits {
			if _, err := edit.unrun(nil); err != nil {
				t.Error(err)
			}
		}
	})
}

func FuzzPatch(f *testing.F) {
	f.Add("--- a/a.c\n+++ b/a.c\n@@ -1 +1 @@\n-int x;\n+int y;\n")
	f.Fuzz(func(t *testing.T, diff string) {
		patch, err := ReadPatch(strings.NewReader(diff))
		if err != nil {
			return
		}
		lf, fitsLF := apply([]byte("int x;\n"), patch.files)
		crlf, fitsCRLF := apply([]byte("int x;\r\n"), patch.files)
		if fitsLF != fitsCRLF || string(lf) != string(crlf) {
			t.Errorf("the line ends matter: %q and %q", lf, crlf)
		}
	})
}
