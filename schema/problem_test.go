package schema

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var errorLine = regexp.MustCompile(`^(p\.yaml:[1-9]\d*:[1-9]\d*: |--set | *\d* \| |and [\d,]+ more )\PC*$`)

// checkProblem wants exactly one problem, which starts with prefix and holds the mend.
func checkProblem(t *testing.T, err error, prefix, mend string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want %q", mend)
	}
	first, rest, _ := strings.Cut(err.Error(), "\n")
	if !strings.HasPrefix(first, prefix) || !strings.Contains(first, mend) || strings.Count(rest, "\n") > 1 {
		t.Errorf("want one problem at %q with %q, got:\n%v", prefix, mend, err)
	}
}

// checkMarked loads a file in which ‸ marks where the problem is.
func checkMarked(t *testing.T, marked, mend string) {
	t.Helper()
	before, after, _ := strings.Cut(marked, "‸")
	lines := strings.Split(before, "\n")
	position := fmt.Sprintf("p.yaml:%d:%d: ", len(lines), len([]rune(lines[len(lines)-1]))+1)
	for _, lineEnd := range []string{"\n", "\r\n"} {
		_, err := loadText(strings.ReplaceAll(before+after, "\n", lineEnd))
		checkProblem(t, err, position, mend)
	}
}

func TestWrongEntries(t *testing.T) {
	for entry, mend := range map[string]string{
		"‸gredy-reduce":                                   "did you mean `greedy-reduce`?",
		"‸Greedy_Reduce: {k: 1}":                          "did you mean `greedy-reduce`?",
		"‸reduce":                                         "did you mean `greedy-reduce`?",
		"‸frobnicate":                                     "the stages are `generate`, `run`",
		"‸k: 5":                                           "an option of `greedy-reduce`",
		"‸generate":                                       "listed twice",
		"‸[run]":                                          "expected a stage's name",
		"greedy-reduce: {‸K: 5}":                          "did you mean `k`?",
		"greedy-reduce: {‸seed: 5}":                       "an option of `generate`",
		"greedy-reduce: {‸zzz: 5}":                        "the options are `k`, `budget` and `fill`",
		"greedy-reduce: {k: ‸2.9}":                        "not a whole number",
		"greedy-reduce: {k: ‸010}":                        "no leading zero",
		"greedy-reduce: {k: ‸1.000}":                      "with no dot",
		"greedy-reduce: {k: 1,‸000}":                      "with no comma",
		"greedy-reduce:\n      k: ‸1,000":                 "with no comma",
		"greedy-reduce: {k: ‸five}":                       "not a number",
		"greedy-reduce: {k: ‸1e19}":                       "out of range",
		"greedy-reduce: {k: ‸0}":                          "greedy-reduce.k: must be at least 1, not 0",
		"greedy-reduce: {k: ‸[1]}":                        "takes one value, not a list",
		"greedy-reduce:\n      k:‸":                       "has no value",
		"greedy-reduce: {fill: ‸maybe}":                   "write `true` or `false`",
		"greedy-reduce: {k: 1, ‸k: 2}":                    "given twice, first on line 3",
		"greedy-reduce: {k: 1, budget: ‸2}":               "not both",
		"greedy-reduce: ‸5":                               "takes options",
		"greedy-reduce:\n      ‸- k: 5":                   "remove the dashes",
		"greedy-reduce:\n    ‸k: 5":                       "indent it further",
		"greedy-reduce:\n    ‸report:":                    "its own `- `",
		"greedy-reduce:\n‸k: 5":                           "an option of `greedy-reduce`",
		"greedy-reduce: {‸k:5}":                           "a colon and a space",
		"greedy-reduce:\n      ‸k=5":                      "a colon and a space",
		"‸greedy-reduce:{k: 5}":                           "a colon and a space",
		"report: {formats: [text, ‸jsno]}":                "did you mean `json`?",
		"report: {fail-under: ‸95%}":                      "leave out the `%`",
		"report: {fail-under: ‸.nan}":                     "not a number",
		"report: {fail-under: ‸1e999}":                    "out of range",
		"report: {fail-under: ‸0}":                        "must be more than 0",
		"run: {args: [é, ‸null, b]}":                      "put it in quotes",
		"run: {args: [‸“a”]}":                             "curly quotes",
		"run: {args: [‸!a b]}":                            "as a tag",
		"run: {args: [‸a: b]}":                            "put it in quotes",
		"run: {timeout: ‸10}":                             "with its unit",
		"run: {env: ‸[A=b]}":                              "{NAME: value}",
		"run: {env: {‸A=b}}":                              "a colon and a space",
		"run: {env: {<<: {x: 1}, ‸[1]: 2}}":               "a key must be a name",
		"run: {env: {<<: ‸5}}":                            "merges mappings",
		"run: {cmake: ‸{args: a}}":                        "run.cmake.source: is missing",
		"run: {cmake: {‸sorce: a}}":                       "did you mean `source`?",
		"run: {args: &a [‸*a]}":                           "inside the value that it stands for",
		"run: {args: ‸*.c}":                               "`\"*.c\"`",
		"run:\n      args: ‸**/*.c":                       "`\"**/*.c\"`",
		"run: {args: [‸*_test.c]}":                        "`\"*_test.c\"`",
		"run: {args: [‸*test]}":                           "no earlier anchor",
		"run: {args: [-f, ‸@@]}":                          "`\"@@\"`",
		"run:\n‸\targs: a":                                "a tab",
		"run\n‸\t- report":                                "a tab",
		"run: {args: ‸[a, b}":                             "`[` is not closed",
		"run: ‸{args: [a]\n  - report":                    "`{` is not closed",
		"run: {args: ‸[a[0].c]}":                          "quotes around text",
		"run: {args: ‸\"a}\n  - report":                   "quote is not closed",
		"run: {args: \"C:‸\\src\"}":                       "single quotes",
		"run‸\n      args: a":                             "needs a colon",
		"run:\n      args‸:a\n      cmake: b":             "a space after the colon",
		"run:\n      cmake: b\n      args‸:a\n  - report": "a space after the colon",
		"run:\n      cmake: b\n      ‸args a\n  - report": "add the colon",
		"run:\n      args: echo a‸: b":                    "a second `: `",
		"run:\n      args: ‸“a: b”":                       "curly quotes",
		"run:\n      args: a\n        ‸cmake: b":          "does not line up",
		"run:\n      args: a\n     ‸cmake: b":             "does not line up",
		"run\n ‸- report":                                 "does not line up",
		"run\n  ‸-report\n  - greedy-reduce":              "a space after the dash",
		"‸run\n   - report":                               "line up the dashes",
		"run: {args: a‸\x1b[2J}":                          "no control code",
		"run: {args: [a,‸,]}":                             "stray comma",
		"run\n‸\ufeffname: x":                             "byte-order mark",
		"run # caf‸\xe9":                                  "save it as UTF-8",
		"run\n‸---\nname: x":                              "a second YAML document",
	} {
		t.Run(entry, func(t *testing.T) { checkMarked(t, "stages:\n  - generate\n  - "+entry+"\n", mend) })
	}
}

func TestWrongFiles(t *testing.T) {
	for file, mend := range map[string]string{
		"‸":                                                 "the file is empty",
		"‸# a comment\n":                                    "covpipe init",
		"‸- run\n":                                          "expected `stages:` but found a list",
		"‸name: x\n":                                        "stages: is missing",
		"‸stage: [run]\n":                                   "did you mean `stages`?",
		"stages:‸\n":                                        "`stages` is empty",
		"stages: ‸[]\n":                                     "`stages` is empty",
		"stages:\n  ‸run:\n  report:\n":                     "start each stage with `- `",
		"stages:\n  ‸-run\n  -report\n":                     "a space after the dash",
		"stages: [run]\n‸report:\n":                         "it is a stage",
		"stages: [run: {‸output: x}]":                       "top level",
		"version: ‸2\nnovelty: x\n":                         "upgrade covpipe",
		"version: ‸0\nstages: [run]":                        "must be at least 1",
		"output: ‸''\nstages: [run]":                        "cannot be empty",
		"output: ‸~/out\nstages: [run]":                     "full path",
		"sandbox: {writable: [‸'~']}\nstages: [run]":        "full path",
		"sandbox: {writable: [‸'']}\nstages: [run]":         "cannot be empty",
		"name:‸\u00a0x\nstages: [run]":                      "no-break space",
		"‸```yaml\nstages: [run]\n```":                      "Markdown",
		"name: ‸@home\nstages: [run]":                       "in quotes",
		"stages:\n‸\u00a0\u00a0- run":                       "no-break space",
		"stages: [‸greedy-reduce, generate]":                "move `generate` above it",
		"stages: [‸unheard, greedy-reduce]":                 "unknown stage",
		"stages: [generate: {seed: ‸-1}]":                   "from 0 to 18446744073709551615",
		"stages: [generate: {seed: ‸-1.5}]":                 "not a whole number",
		"stages: [generate: {seed: ‸18446744073709551616}]": "out of range",
		"stages: [generate: {n: ‸1e9}]":                     "at most 10,000,000",
		"stages: [generate: {values: ‸[]}]":                 "cannot be empty",
		"stages: [generate: {values: [‸int]}]":              "takes options",
		"stages: [generate: {values: [{type: list, item: {type: ‸itn}}]}]": "generate.values[0].item.type: must be " +
			"`int`, `choice` or `list`",
		"stages: [" + strings.Repeat("run, ", maxStages) + "‸run]":                 "limit of 100 stages",
		"name: " + strings.Repeat("[", 31) + "‸[" + strings.Repeat("]", 32) + "\n": "limit of 32 levels",
	} {
		t.Run(shorten(file, 50), func(t *testing.T) { checkMarked(t, file, mend) })
	}
}

func TestBombsAreRefused(t *testing.T) {
	laughs, merges := "a0: &a0 [x]\n", "a0: &a0 {x: 1}\n"
	for i := range 9 {
		aliases := strings.Repeat(fmt.Sprintf("*a%d, ", i), 10)
		laughs += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i+1, aliases)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [%s]}\n", i+1, aliases)
	}
	longText := "a: &a " + strings.Repeat("x", 100_000) + "\nb: [" + strings.Repeat("*a, ", 100) + "]"
	for _, file := range []string{laughs, merges, longText, strings.Repeat("[", 100_000)} {
		_, err := loadText(file)
		checkProblem(t, err, "p.yaml:", "passes the limit")
	}
}

func TestWrongOverrides(t *testing.T) {
	for argument, mend := range map[string]string{
		"k=5":                    "stage.option=value",
		"greedy-reduce.k":        "stage.option=value",
		"gredy-reduce.k=5":       "did you mean `greedy-reduce`?",
		"report.formats=text":    "has no `report` stage",
		"greedy-reduce.fil=":     "did you mean `fill`?",
		"greedy-reduce.k=2.9":    "not a whole number",
		"greedy-reduce.k=0":      "at least 1",
		"greedy-reduce.k.x=1":    "no parts",
		"greedy-reduce.budget=1": "not both",
		"run.args=*.c":           "`\"*.c\"`",
		"run.args=@@":            "`\"@@\"`",
		"run.args=#1":            "`\"#1\"`",
		"run.args[0]=a":          "set as a whole",
		"run.args.0=a":           "set as a whole",
		"run.cmake.args=a":       "run.cmake.source: is missing",
	} {
		t.Run(argument, func(t *testing.T) {
			_, err := loadText("stages: [generate, run, greedy-reduce: {k: 1}]", argument)
			checkProblem(t, err, "--set "+argument+": ", mend)
		})
	}
}

func TestAClashWithTheFileNamesTheOverride(t *testing.T) {
	_, err := loadText("stages: [generate, greedy-reduce: {budget: 1}]", "greedy-reduce.k=1")
	checkProblem(t, err, "p.yaml:1:44: ", "not both (with --set greedy-reduce.k=1)")
}

func TestAllProblemsAtOnceInOrder(t *testing.T) {
	_, err := loadText("stages:\n  - gredy-reduce: {k:\t0}\n  - generate: {n: 2.5}\nnaem: x\n", "generate.seed=x")
	want := strings.ReplaceAll(`p.yaml:2:5: 'greedy-reduce' needs the suite, which 'generate' makes only later; move 'generate' above it
    2 |   - gredy-reduce: {k:\t0}
      |     ^
p.yaml:2:5: unknown stage 'gredy-reduce'; did you mean 'greedy-reduce'?
    2 |   - gredy-reduce: {k:\t0}
      |     ^
p.yaml:2:23: greedy-reduce.k: must be at least 1, not 0
    2 |   - gredy-reduce: {k:\t0}
      |                        ^
p.yaml:3:19: generate.n: '2.5' is not a whole number; round it
    3 |   - generate: {n: 2.5}
      |                   ^
p.yaml:4:1: unknown key 'naem'; did you mean 'name'?
    4 | naem: x
      | ^
--set generate.seed=x: generate.seed: 'x' is not a number; write it in digits, like 5 or 1000`, "'", "`")
	if diff := cmp.Diff(want, fmt.Sprint(err)); diff != "" {
		t.Errorf("error (-want +got):\n%s", diff)
	}
}

func TestLongErrorsAreCut(t *testing.T) {
	_, err := loadText("stages: [run: {args: [" + strings.Repeat(strings.Repeat("x", 500)+", ~, ", 60) + "]}]")
	lines := strings.Split(fmt.Sprint(err), "\n")
	if last := lines[len(lines)-1]; last != "and 10 more problems" {
		t.Errorf("last line %q", last)
	}
	if excerpt := []rune(lines[1]); len(excerpt) > 140 || excerpt[strings.Index(lines[2], "^")] != '~' {
		t.Errorf("want a short excerpt with the caret under ~, got:\n%s\n%s", lines[1], lines[2])
	}
}
