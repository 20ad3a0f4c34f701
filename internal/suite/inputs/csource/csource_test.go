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
	hints := Skim(sample)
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

func FuzzSkim(f *testing.F) {
	f.Add(sample)
	f.Add("#define F(x) x*2\nenum {A=1,B};int g(int&n){switch(n){case A:break;default:n++;}return n?1:0;}int main(){int v[]={1,2},a;cin>>a;for(;a<F(3);)if(v[g(a)])exit(1);}")
	f.Add("struct S{int m;S(int a):m(a){}};int main(){unsigned a;cin>>a;S s(a);while(a){if(a%7==s.m)break;a/=10;}return min({a,2})<pow(a,2);}")
	f.Fuzz(func(t *testing.T, source string) {
		for _, c := range Skim(source).Conditions {
			if d := c.Distance()([]float64{1, -2}); d < 0 || math.IsNaN(d) {
				t.Errorf("distance is %v", d)
			}
		}
	})
}
