package suite_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func TestCommands(t *testing.T) {
	for _, c := range []struct {
		line, stdin string
		args        []string
	}{
		{`a 'b c' "d e" f\ g '' ""`, "", []string{"a", "b c", "d e", "f g", "", ""}},
		{`'<' "<x" \< <in/1`, "in/1", []string{"<", "<x", "<"}},
		{`< 'my file' -v # why`, "my file", []string{"-v"}},
		{`0<in[1`, "in[1", nil},
		{`</dev/null`, "", nil},
		{`$x "${y:-z} $1" * ~ [ a[0 {a,b} $ a#b`, "", []string{"$x", "${y:-z} $1", "*", "~", "[", "a[0", "{a,b}", "$", "a#b"}},
		{`a=b c`, "", []string{"a=b", "c"}},
		{`if ! { then`, "", []string{"if", "!", "{", "then"}},
		{`'$(x); |' "\$(x) \a\\"`, "", []string{"$(x); |", `$(x) \a\`}},
		{`a$'\t%s'b \$'\t' c$'&'`, "", []string{"a\t%sb", `$\t`, "c$&"}},
		{"é\u00a0à \xe9 \\\xff", "", []string{"é\u00a0à", "\xe9", "\xff"}},
	} {
		got, err := load(t, suite.ReadCommands, "# a comment\r\n  \r\n"+c.line+"\r\n")
		if err != nil || len(got) != 1 {
			t.Errorf("%s: %d tests, %v", c.line, len(got), err)
		} else if g := got[0]; !slices.Equal(g.Args, c.args) || g.StdinFile != c.stdin || g.Name != c.line || g.Source != "t.txt:3" {
			t.Errorf("%s: got %#v", c.line, g)
		}
	}
}

func TestCommandsThatNeedAShell(t *testing.T) {
	for line, want := range map[string]string{
		"a | b": "a pipe", "a; b": "`;`", "a;": "`;`", "a &": "`&`", "a && b": "`&&`", "a || b": "`||`",
		"$(a)": "substitution", "\"`a`\"": "substitution", "${x:-$(a)}": "substitution", "$((1))": "substitution",
		"< $(a)": "substitution", "a > out": "`>`", "a 2>&1": "`2>&`", "a 3<in": "`3<`", "a <<END": "one line",
		"<a <b": "one standard input", "< ''": "is empty", "a <": "one line", "'a": "closing quote",
		"a \\": "next line", "a\x00": "NUL", "(a)": "single quotes", "() { a; }": "`(`",
		strings.Repeat("$(", 1<<20): "limit",
	} {
		_, err := load(t, suite.ReadCommands, "fine\n"+line+"\n")
		wantError(t, err, "t.txt:2: ", want)
	}
	_, err := load(t, suite.ReadCommands, "# nothing\n\n")
	wantError(t, err, "only 2 empty or comment lines")
}

func TestQuotingAgreesWithTheShell(t *testing.T) {
	sh := testenv.Tool(t, "sh")
	piece := rapid.SampledFrom([]string{
		"a", "é", " ", "\t", "=", "!", "x#", "[", "''", `""`, `\ `, `\\`, `\'`, `\"`, `\$`, `\a`, `\#`,
		`'\'`, `'"'`, `'$x <|;'`, `"'"`, `"\a"`, `"\\"`, `"\""`, `"\$x"`, "\"\\`\"", `"a $"`, `" <&"`,
	})
	rapid.Check(t, func(rt *rapid.T) {
		line := "w" + strings.Join(rapid.SliceOf(piece).Draw(rt, "pieces"), "")
		want, err := exec.CommandContext(t.Context(), sh, "-fc", `printf '%s\0' `+line).Output()
		if err != nil {
			rt.Fatal(err)
		}
		got, err := load(t, suite.ReadCommands, line)
		if err != nil || strings.Join(got[0].Args, "\x00")+"\x00" != string(want) {
			rt.Fatalf("got %#v, %v; the shell gives %q", got, err, want)
		}
	})
}

func FuzzArgsReadBack(f *testing.F) {
	for _, seed := range []string{"", "\x00", "a b\x00it's\x00#", "a\nb\r\x00\\\n$\n", "\ufeffx\x00\xff", "$(a)\x00<b\x00\\"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, joined string) {
		var args []string
		if joined != "" {
			args = strings.Split(joined, "\x00")
		}
		name := suite.ArgsTest(args).Name
		got, err := load(t, suite.ReadCommands, name+"\n")
		if err != nil || len(got) != 1 || !slices.Equal(got[0].Args, args) || got[0].StdinFile != "" {
			t.Errorf("%q reads back as %#v, %v", name, got, err)
		}
		// As a file of its own, the text may be refused, but only by name.
		if _, err := load(t, suite.ReadCommands, joined); err != nil {
			wantError(t, err, "t.txt")
		}
	})
}
