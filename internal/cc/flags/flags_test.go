package flags

import (
	"slices"
	"strings"
	"testing"

	"covpipe/internal/subprocess"
	"covpipe/internal/testenv"
)

func TestCalls(t *testing.T) {
	for line, want := range map[string]struct {
		sources, output string
		links           bool
	}{
		"-c a.c -MF b.c -include c.c -oa.o":     {"a.c", "a.o", false},
		"a.c b.o -x c++ c.txt -x none d.a -o p": {"a.c c.txt", "p", true},
		"-Xclang -include -Xclang h.h -c a.cc":  {"a.cc", "", false},
		"-x c-header all.c -o all.gch":          {"all.c", "all.gch", false},
		"a.o a.h -o p":                          {"a.h", "p", true},
		"a.h a.c -o p":                          {"a.h a.c", "p", true},
		"-Xlinker -o -lm":                       {"", "", true},
	} {
		call := ParseCall(strings.Fields(line))
		var sources []string
		for _, source := range call.Sources {
			sources = append(sources, call.Options[source.Index][0])
		}
		if strings.Join(sources, " ") != want.sources || call.Output != want.output || call.Links() != want.links || !call.HasInput {
			t.Errorf("%s: got %+v", line, call)
		}
	}
}

func TestMeasurable(t *testing.T) {
	given := "-s -std=c99 -flto=auto -Xlinker -s -fsanitize=fuzzer,address -ffile-prefix-map=a=b -l FuzzingEngine /x/libFuzzer.a -lMyFuzzer"
	const want = "-std=c99 -Xlinker -s -fsanitize=address -fmacro-prefix-map=a=b -lMyFuzzer"
	if got := strings.Join(Parse(strings.Fields(given)...).Measurable().Words(), " "); got != want {
		t.Errorf("got %s", got)
	}
}

func TestSideFiles(t *testing.T) {
	for given, want := range map[string]string{
		"a.o -Wl,-z,now,-Map=m,-s":               "a.o -Wl,-z,now,-s",
		"-Wl,-Map,m -Wl,-Map -Wl,m,-s a.o":       "-Wl,-s a.o",
		"-Xlinker -Map -Xlinker m -Xlinker -s":   "-Xlinker -s",
		"-Xlinker --dependency-file=d -Wl,-maps": "-Wl,-maps",
	} {
		if got := strings.Join(Parse(strings.Fields(given)...).WithoutSideFiles().Words(), " "); got != want {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
	if got := Parse("a.o", "-Wl,-Map=/dev/stdout").LinkInputs("/p"); !slices.Equal(got, []string{"/p/a.o"}) {
		t.Errorf("the inputs are %q", got)
	}
}

func TestResponseFilesAreReadAsGCCReadsThem(t *testing.T) {
	gcc := testenv.Tool(t, "gcc")
	t.Chdir(testenv.Files(t, map[string]string{
		"outer": `"-DA=a b" -DB='"c"'d\ e` + "\r\n\t@inner", "inner": `-DC=\"\\n$x\" '-DD=f;#'`, "p.c": "A|B|C|D",
	}))
	preprocess := func(words ...string) string {
		output, err := subprocess.Command{Words: slices.Concat([]string{gcc, "-E", "-P", "p.c"}, words)}.Output(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return string(output)
	}
	words := ParseCall([]string{"@outer"}).Options.Words()
	if got, want := preprocess(words...), preprocess("@outer"); got != want || len(words) != 4 {
		t.Errorf("the words %q give %q, and the file %q", words, got, want)
	}
}

func FuzzParseCall(f *testing.F) {
	f.Add("-c\n-x\nc\na.c\n-o\n-Wl,-L,x,-l,y\n-Xclang")
	f.Fuzz(func(t *testing.T, lines string) {
		// A response file could name a device.
		words := strings.Split(strings.ReplaceAll(lines, "@", ""), "\n")
		if got := Parse(words...).Words(); !slices.Equal(got, words) {
			t.Errorf("%q became %q", words, got)
		}
		call := ParseCall(words)
		call.Options.LinkInputs("/nowhere")
		for _, source := range call.Sources {
			if call.Options[source.Index][0] != source.Path {
				t.Errorf("%+v is not at its index", source)
			}
		}
	})
}
