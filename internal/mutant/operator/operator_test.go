package operator

import (
	"slices"
	"strings"
	"testing"
)

func editsIn(text string, cxx bool) []Edit {
	return NewProject(map[string]Source{"p": {Text: []byte(text), CXX: cxx}}).Edits("p", func(int) bool { return true })
}

// inFunction puts what follows a "|||" into a function's body.
func inFunction(code string) string {
	before, body, found := strings.Cut(code, "|||")
	if !found {
		before, body = "", code
	}
	return before + "\nint f(int a, int b, char *p, char *q) {\n" + body + "\n}\n"
}

func TestOperators(t *testing.T) {
	for _, c := range []struct {
		operator             Name
		language, code, want string
	}{
		{"relational", "c", "return a < b;", "a <= b, a != b"},
		{"relational", "c", "return a == 1;", "a <= 1, a >= 1"},
		{"relational", "c", "return p != NULL;", "p == NULL"},
		{"relational", "c++", "return it != end;", "it == end"},
		{"logical", "c", "return a && g(b);", "a || g(b), 1, ((g(b)) || 1)"},
		{"logical", "c", "return a || b || p;", "a || b && p, (a && b), 0, 0, 0"},
		{"condition", "c", "if (a) g(); while (b) g(); while (1) g();", "1, 0, 0"},
		{"condition", "c++", "if (int c = a) g(); if constexpr (N) g();", ""},
		{"negation", "c", "if (!a) b = -a; if (b) a = !b;", "a, a, !(b), !!b"},
		{"arithmetic", "c", "a = b / (a+-b) * 2;", "b / (a+-b) + 2, (b * (a+-b)), a- -b"},
		{"arithmetic", "c", "a += q - p; a++; p[b++] = 0;", "a -= q - p, b--"},
		{"arithmetic", "c++", `std::string s; s += p; s = s + "x";`, ""},
		{"bitwise", "c++", "out << a; b = a << 1 & b;", "a << 1 | b, (a >> 1)"},
		{"constant", "c", "g(0, 0x10u, 1.5f, 'a', 4294967295);", "1, (-1), 17u, 15u, 32u, 8u, 3.0f, 0.75f, 1.515f, 1.485f, 'b'"},
		{"constant", "c", "#define N (2 * M)\n#define M 3\nenum { E };||| int t[N]; g(E); return a > N;",
			"(E - 1), (N + 1), (N - 1), (N * 2), (N / 2)"},
		{"offset", "c", "g(a < b, a < 1, p < q); return 2 * a;", "(b + 1), (b - 1), (a + 1), (a - 1)"},
		{"width", "c", "long n = a; long double d = 1; return n * a + n + d / 2;", "(n % 2147483647)"},
		{"constant", "c", "g('}', '~');", "'~', '}'"},
		{"negation", "c", "return-a;", " a"},
		{"condition", "c++", "int t[2]; if (t[a]) g(); if (m[a]) g();", "1, 0, ((m[a]) ? 1 : 1), ((m[a]) ? 0 : 0)"},
		{"constant", "c++", "constexpr int g(int n) { return n; }||| const int k = g(2), m = g(a) + 1; char c[] = {0};", "2, 0, 1"},
		{"constant", "c++", "p = 0; constexpr int k = 1; static int s = 2; Box<3> box; switch (a) { case 4:; }", ""},
		{"statement", "c", "int u, v = 0; u = 1; v = 2; u = 3; free(p); assert(a); g();", "v = 2;, u = 3;, g();"},
		{"statement", "c", "int main() { if (g()) exit(0); exit(EXIT_SUCCESS); }|||", "exit(0);"},
		{"statement", "c", "switch (a) { case 1: break; default: break; }", "break;"},
		{"statement", "c", "#define ONE(x) do { g(x); } while (0)\n#define TWO(x) g(x); g(x)||| ONE(a); TWO(a); UNKNOWN(a);", "ONE(a);"},

		// Parentheses around these would change the program.
		{"arithmetic", "c", "#define SQUARE(x) x * x\n#define SHOW(x) puts(#x)||| SHOW(a + b); return SQUARE(a + b);", ""},
		{"arithmetic", "c", "#define SUM a + b||| return 2 * SUM * 3;", ""},
		{"arithmetic", "c", "#define SAFE(x) ((x) * 2)||| return SAFE(a + b);", "a - b"},

		{"relational", "c++", "#define API\nclass API Box { int g() { return n < 1; } };|||", "n <= 1, n != 1"},
		{"relational", "c++", "TEST(Suite, Case) { g(a < b); }\nTEST_CASE(\"name\") { g(a < b); }|||", ""},
		{"relational", "c", "FOREACH(a, p) { g(a > b); }\nb = a +;", "a >= b, a != b"},
	} {
		text := inFunction(c.code)
		var got []string
		for _, e := range editsIn(text, c.language == "c++") {
			if e.Operator == c.operator && e.Form >= Deleted {
				got = append(got, text[e.Start:e.End])
			} else if e.Operator == c.operator {
				got = append(got, e.Replacement)
			}
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%s in %s:\ngot  %s\nwant %s", c.operator, c.code, got, c.want)
		}
	}
}

func TestProbes(t *testing.T) {
	for _, c := range []struct{ code, replacement, want string }{
		{"if (a + 7 < b) g();", "8", "a+(8)<b"},
		{"return a < b && b;", "a <= b", "(a<=b)&&b"},
		{"return p[a] > b && p[a];", "p[a] >= b", "(p[a]>=b)&&p[a]"},
		{"int get(void) { return table[0]; }||| return get() < b;", "get() <= b", "(get()<=b)"},
		// These stop short of what the mutated value could make trap.
		{"return a < b && p[a];", "a <= b", "(a<=b)"},
		{"return a / 1;", "0", "(0)"},
		{"return p[7];", "8", "(8)"},
		{"return p && *p;", "p || *p", ""},
		// These have side effects.
		{"return g() < b;", "g() <= b", ""},
		{"#define NEXT (a++)||| return NEXT < b;", "NEXT <= b", ""},
	} {
		edits := editsIn(inFunction(c.code), false)
		i := slices.IndexFunc(edits, func(e Edit) bool { return e.Replacement == c.replacement })
		if i < 0 {
			t.Errorf("%s has no edit %s", c.code, c.replacement)
		} else if got := strings.ReplaceAll(edits[i].Probe.Mutated, " ", ""); got != c.want {
			t.Errorf("the probe of %s in %s is %s, want %s", c.replacement, c.code, got, c.want)
		}
	}
}

func TestOnlyLinesWithCode(t *testing.T) {
	text := "int f(int a) {\n#if 0\n  return 1;\n#else\n  return 5;\n#endif\n}\n"
	edits := NewProject(map[string]Source{"p": {Text: []byte(text)}}).Edits("p", func(line int) bool { return line == 5 })
	if len(edits) != 4 || edits[0].Replacement != "6" {
		t.Errorf("got %+v", edits)
	}
}

func FuzzEdits(f *testing.F) {
	f.Add(inFunction("#define M(x) (x)||| int u; u = M(a) ? -b : 'c'; if (!p && *q < 1.5) return (a) - 1;"), true)
	f.Add("int f() { = 1; a.b = ; (); if () ; #define\n }", false)
	f.Fuzz(func(t *testing.T, text string, cxx bool) {
		for _, e := range editsIn(text, cxx) {
			if e.Start >= e.End || e.End > len(text) || strings.Contains(e.Code+e.Probe.Original+e.Probe.Mutated, "\n") {
				t.Errorf("%+v does not fit %q", e, text)
			}
		}
	})
}

func TestAMacroWithTwoDefinitionsGivesTheSameEditsInEveryRun(t *testing.T) {
	sources := map[string]Source{
		"a.h": {Text: []byte("#define get(x) (x)\n")}, "b.h": {Text: []byte("#define get other\n")},
		"p.c": {Text: []byte(inFunction("if (get(a)) g();"))},
	}
	edits := func() []Edit { return NewProject(sources).Edits("p.c", func(int) bool { return true }) }
	want := edits()
	for range 50 {
		if got := edits(); !slices.Equal(got, want) {
			t.Fatalf("got %+v, and before that %+v", got, want)
		}
	}
}
