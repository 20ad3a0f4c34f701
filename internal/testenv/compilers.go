package testenv

import "testing"

// EachFamily runs a parallel subtest with gcc and, in strict mode, one with clang.
func EachFamily(t *testing.T, test func(t *testing.T, compiler string)) {
	t.Helper()
	t.Parallel()
	compilers := []string{"gcc"}
	if Strict() {
		compilers = append(compilers, "clang")
	}
	for _, compiler := range compilers {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			Tool(t, compiler)
			test(t, compiler)
		})
	}
}
