package schema

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"covpipe/internal/pipeline/spec"
	"covpipe/stage"
)

func checkOptions(t *testing.T, got, want stage.Options) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(reduceOptions{})); diff != "" {
		t.Errorf("options (-want +got):\n%s", diff)
	}
}

func TestValues(t *testing.T) {
	const timeout = stage.Duration(10 * time.Second)
	ints := []field{{Type: "int", Min: "-5"}}
	for entry, want := range map[string]stage.Options{
		`report`:  &reportOptions{Formats: []format{"text", "json"}},
		`report:`: &reportOptions{Formats: []format{"text", "json"}},
		`report: {formats: HTML, fail-under: 99.5}`:      &reportOptions{Formats: []format{"html"}, FailUnder: new(99.5)},
		`report: {formats: []}`:                          &reportOptions{Formats: []format{}},
		`generate: {n: 1e6, seed: 0}`:                    &generateOptions{N: 1_000_000, Values: ints},
		`generate: {n: 1_000, seed: 0xff}`:               &generateOptions{N: 1000, Seed: 255, Values: ints},
		`generate: {n: "7", seed: 18446744073709551615}`: &generateOptions{N: 7, Seed: 1<<64 - 1, Values: ints},
		`generate: {values: {type: choice, of: [1, 2.50, yes, "null", 010, 2001-01-01]}}`: &generateOptions{
			N: 100, Seed: 1, Values: []field{{Type: "choice", Of: []string{"1", "2.50", "yes", "null", "010", "2001-01-01"}}}},
		`generate: {values: [{type: list, min: 1e3, item: {type: int, min: -9223372036854775807}}, ` +
			`{type: int, min: +.5}]}`: &generateOptions{
			N: 100, Seed: 1, Values: []field{{Type: "list", Min: "1000", Item: &field{Type: "int", Min: "-9223372036854775807"}},
				{Type: "int", Min: "0.5"}}},
		`run: {args: -a -b, timeout: 2m, memory: 1KiB}`: &runOptions{
			Args: []string{"-a -b"}, Timeout: stage.Duration(2 * time.Minute), Memory: 1024},
		`run: {cmake: src, env: {A: 1.0, b.c: true, E: ""}}`: &runOptions{
			CMake: &cmake{Source: "src"}, Env: map[string]string{"A": "1.0", "b.c": "true", "E": ""}, Timeout: timeout},
		`run: {args: &a [x], cmake: {source: ., args: *a}}`: &runOptions{
			Args: []string{"x"}, CMake: &cmake{Source: ".", Args: []string{"x"}}, Timeout: timeout},
		`run: {env: {A: own, <<: [{A: first, B: first}, {B: second, C: second}]}}`: &runOptions{
			Env: map[string]string{"A": "own", "B": "first", "C": "second"}, Timeout: timeout},
		"generate\n- greedy-reduce: {k: 2.0, fill: Yes}": &reduceOptions{limits: limits{K: new(2)}, Fill: true},
		"generate\n- greedy-reduce: {fill: OFF}":         &reduceOptions{},
	} {
		t.Run(entry, func(t *testing.T) {
			steps, err := loadText("stages:\n- " + entry)
			if err != nil {
				t.Fatal(err)
			}
			checkOptions(t, steps[len(steps)-1].Options, want)
		})
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name: Zoë's café\nstages:\n  - run:\n      args: |\n        a\n        b\n      cmake: my src\n"
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"clean": clean, "CRLF": crlf, "CR": strings.ReplaceAll(clean, "\n", "\r"), "BOM": "\ufeff" + clean, "UTF-16": utf16,
		"no final newline": strings.TrimSpace(clean), "markers": "---\n" + clean + "...\n", "closing dashes": clean + "---\n",
	} {
		t.Run(name, func(t *testing.T) {
			p, err := Load(writeFile(t, content), nil, testStages)
			if err != nil {
				t.Fatal(err)
			}
			if p.Name != "Zoë's café" {
				t.Errorf("name %q", p.Name)
			}
			checkOptions(t, p.Steps[0].Options,
				&runOptions{Args: []string{"a\nb\n"}, CMake: &cmake{Source: "my src"}, Timeout: stage.Duration(10 * time.Second)})
		})
	}
}

func TestPathsFollowTheFile(t *testing.T) {
	path, err := filepath.EvalSymlinks(writeFile(t, "output: /srv/x/../out\nstages: [run]"))
	if err != nil {
		t.Fatal(err)
	}
	root, elsewhere := filepath.Dir(path), t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join(root, "sub"), filepath.Join(elsewhere, "link")); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(elsewhere, "link"))
	got, err := Load("../p.yaml", nil, testStages)
	if err != nil {
		t.Fatal(err)
	}
	got.Steps = nil
	want := &spec.Pipeline{File: path, Root: root, Workdir: filepath.Join(root, ".covpipe"), Output: "/srv/out"}
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("pipeline (-want +got):\n%s", diff)
	}
}

func TestUnreadableFiles(t *testing.T) {
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "pipeline.yaml"): "covpipe init",
		t.TempDir(): "is a folder",
		writeFile(t, strings.Repeat("#", maxFileBytes+1)): "p.yaml:1:1: the file is larger than the limit of 1.0 MiB",
	} {
		if _, err := Load(path, nil, testStages); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOverrides(t *testing.T) {
	const (
		file    = "stages:\n- run: {args: &a [x], cmake: {source: s, args: *a}, timeout: 1s}"
		timeout = stage.Duration(10 * time.Second)
	)
	for name, c := range map[string]struct {
		file string
		set  []string
		want runOptions
	}{
		"bare stage": {"stages: [run]", []string{"run.env.A.B=x=y", "run.args=[1, 2]"},
			runOptions{Args: []string{"1", "2"}, Env: map[string]string{"A.B": "x=y"}, Timeout: timeout}},
		"anchor": {file, []string{"run.args=y", "run.timeout=null"},
			runOptions{Args: []string{"y"}, CMake: &cmake{"s", []string{"x"}}, Timeout: timeout}},
		"alias": {file, []string{"run.cmake.args=y", "run.timeout="},
			runOptions{Args: []string{"x"}, CMake: &cmake{"s", []string{"y"}}, Timeout: timeout}},
		"shorthand": {"stages: [run: {cmake: s}]", []string{"run.cmake.args=-DX=1"},
			runOptions{CMake: &cmake{"s", []string{"-DX=1"}}, Timeout: timeout}},
		"last wins": {"stages: [run: {memory: wrong}]", []string{"run.memory=1", "run.memory=2"},
			runOptions{Memory: 2, Timeout: timeout}},
		"nothing to reset": {"stages: [run]", []string{"run.cmake.args=", "run.env.A="}, runOptions{Timeout: timeout}},
		"aliased mapping": {"stages: [run: {env: &e {source: s}, cmake: *e}]", []string{"run.env.source=t"},
			runOptions{Env: map[string]string{"source": "t"}, CMake: &cmake{Source: "s"}, Timeout: timeout}},
	} {
		t.Run(name, func(t *testing.T) {
			steps, err := loadText(c.file, c.set...)
			if err != nil {
				t.Fatal(err)
			}
			checkOptions(t, steps[0].Options, &c.want)
		})
	}
}

func FuzzLoad(f *testing.F) {
	f.Add("version: 1\nstages:\n  - generate: {n: 1e3, values: [{type: list, item: {type: int, min: -1}}]}\n  - greedy-reduce:\n      k: 5\n",
		"greedy-reduce.fill=yes")
	f.Add("stages:\n- run: {env: &e {A: b}, cmake: {<<: *e}, args: [\"@@\", *.c]}\r\n- report:\n", "run.cmake.args=[a]")
	f.Add("i: {<<: {x: 1}, [1]: 2}\n---\n\t- “a”", "run.env.A=")
	f.Fuzz(func(t *testing.T, content, override string) {
		var overrides []string
		if override != "" {
			overrides = append(overrides, override)
		}
		steps, err := loadText(content, overrides...)
		if err == nil {
			if len(steps) == 0 {
				t.Fatal("neither steps nor an error")
			}
			return
		}
		for line := range strings.SplitSeq(err.Error(), "\n") {
			if !errorLine.MatchString(line) {
				t.Fatalf("a line of the error has no position, or a control code: %q", line)
			}
		}
	})
}

func TestADashAloneIsAnItem(t *testing.T) {
	steps, err := loadText("stages: [run: {args: [-f, -]}]# standard input")
	if err != nil || !cmp.Equal(steps[0].Options.(*runOptions).Args, []string{"-f", "-"}) {
		t.Errorf("got %v and %v", steps, err)
	}
}
