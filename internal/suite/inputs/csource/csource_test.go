package csource

import (
	"math"
	"slices"
	"testing"
)

const sample = `#include <9.h>
// 8
int main() { /* 7 */ int a; scanf("a\tb", &a);
  if (a == -0x1F || a - 017 > 0b11) return 1'000ul + '\x41' + 2.5e1f + INT_MIN; }`

func TestLiterals(t *testing.T) {
	hints := Skim(Source{"p.cpp", []byte(sample)})
	var got []float64
	for _, n := range hints.Numbers {
		got = append(got, n.Real)
	}
	if want := []float64{-31, 15, 3, 1000, 65, 25, math.MinInt32}; !slices.Equal(got, want) {
		t.Errorf("numbers are %v, want %v", got, want)
	}
	if want := []string{"a\tb", "A"}; !slices.Equal(hints.Strings, want) {
		t.Errorf("strings are %q, want %q", hints.Strings, want)
	}
}

// Each program has a branch that only the words 7 and -3 lead to.
func TestConditionsFollowTheInput(t *testing.T) {
	const read = `int a, b; scanf("%d %d", &a, &b); `
	for path, code := range map[string]string{
		"template.cpp": "int main() {" + read + "if (a == 7) if (b < -2 && b > -4) f(); }",
		"untyped.c":    "main(argc, argv) int argc; char *argv[]; { if (atoi(argv[1]) == 7 && atoi(argv[2]) == -3) f(); }",
		"macro.c": "#define TWICE(x) ((x) * 2)\n#define N (10 + 4) // why\n" +
			"int main() {" + read + "if (TWICE(a) == N && b + 3 == 0) f(); }",
		"class.cpp": "struct P { int x; P(int v) : x(v + 1) {} }; int main() {" + read + "P p(a); if (p.x == 8 and b == -3) f(); }",
		"switch.c":  "enum { A = 6, B }; int main() {" + read + "switch (a) { case A: break; case B: if (-b == 3) f(); } }",
		"pointer.c": "void up(int *n) { ++*n; } int main() {" + read + "up(&a); if (a == 8 && b == -3) f(); }",
	} {
		found := slices.ContainsFunc(Skim(Source{path, []byte(code)}).Conditions, func(c Condition) bool {
			meets := func(a, b float64) bool { return c.Distance()([]float64{a, b}) == 0 }
			return meets(7, -3) && !meets(6, -3) && !meets(8, -3) && !meets(7, -2) && !meets(7, -4)
		})
		if !found {
			t.Errorf("%s: no condition singles out 7 and -3", path)
		}
	}
}

func FuzzSkim(f *testing.F) {
	f.Add(sample)
	f.Add("#define F(x) x*2\nenum {A=1,B};int g(int&n){switch(n){case A:break;default:n++;}return n?1:0;}" +
		"int main(){int v[]={1,2},a;cin>>a;for(;a<F(3);)if(v[g(a)])exit(1);}")
	f.Add("struct S{int m;S(int a):m(a){}};int main(){unsigned a;cin>>a;S s(a);" +
		"while(a){if(a%7==s.m)break;a/=10;}return min({a,2})<pow(a,2);}")
	f.Fuzz(func(t *testing.T, source string) {
		for _, c := range Skim(Source{"p.c", []byte(source)}, Source{"p.cpp", []byte(source)}).Conditions {
			if d := c.Distance()([]float64{1, -2}); d < 0 || math.IsNaN(d) {
				t.Errorf("distance is %v", d)
			}
		}
	})
}
