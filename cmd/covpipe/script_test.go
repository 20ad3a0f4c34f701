package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"covpipe/internal/testenv"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"covpipe": func() {
		testenv.Imitate()
		main()
	}, "extended": extended})
}

const repository = "../.."

type testKey struct{}

// TestScripts runs the transcripts in testdata. They have these commands beside testscript's own:
//
//	use FOLDER            copy a folder of the repository here
//	need TOOL...          skip without these; "slurm" is a running one
//	exits CODE COMMAND    run a command, which must end with this code
//	ran STAGE...          the last run did exactly these, clean aside
//	holds FILE LINE...    the file has exactly these lines
//	json FILE PATH=VALUE  the value at a path such as selected.0.gain or selected.length
//	await FILE            wait for a command in the background to make the file
func TestScripts(t *testing.T) {
	t.Parallel()
	runScripts(t, "testdata", testenv.ThisSystem())
}

// runScripts makes the machine look like one of testenv.Systems, whose name is then a condition.
func runScripts(t *testing.T, dir, system string) {
	cache := t.TempDir() // The scripts share it, so that the C helpers are compiled once.
	testscript.Run(t, testscript.Params{
		Dir: dir,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			env.Setenv("SLURM_CONF", os.Getenv("SLURM_CONF"))
			env.Setenv("XDG_CACHE_HOME", cache)
			env.Setenv(testenv.SystemVariable, system)
			repo, err := filepath.Abs(repository)
			env.Setenv("REPO", repo)
			return err
		},
		Condition: func(name string) (bool, error) {
			if _, known := testenv.Systems[name]; known {
				return name == system, nil
			}
			if name != "strict" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return testenv.Strict(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"use": positive(use), "need": positive(need), "exits": positive(exits), "ran": positive(ran),
			"holds": positive(holds), "json": positive(jsonValues), "await": positive(await),
		},
	})
}

func positive(command func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		command(ts, args)
	}
}

func use(ts *testscript.TestScript, args []string) {
	need(ts, []string{"gcc", "gcov"})
	ts.Check(copyProject(args[0], ts.MkAbs(".")))
}

// copyProject leaves out what running an example in place has made.
func copyProject(folder, to string) error {
	err := os.CopyFS(to, os.DirFS(filepath.Join(repository, folder)))
	return errors.Join(err, os.RemoveAll(filepath.Join(to, ".covpipe")), os.RemoveAll(filepath.Join(to, "out")))
}

func need(ts *testscript.TestScript, tools []string) {
	t := ts.Value(testKey{}).(testing.TB)
	for _, tool := range tools {
		if tool != "slurm" {
			testenv.Tool(t, tool)
		} else if ts.Getenv("SLURM_CONF") == "" {
			// Asking for the variable keeps the tests off a cluster that the machine merely belongs to.
			testenv.Missing(t, "a running Slurm, named by SLURM_CONF (see .ci/start-slurm),")
		}
	}
}

func exits(ts *testscript.TestScript, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

var doneLine = regexp.MustCompile(`(?m)^INF (\S+) +done in `)

func stagesDone(log string) (stages []string) {
	for _, match := range doneLine.FindAllStringSubmatch(log, -1) {
		if match[1] != "clean" {
			stages = append(stages, match[1])
		}
	}
	return stages
}

func ran(ts *testscript.TestScript, want []string) {
	if got := stagesDone(ts.ReadFile("stderr")); !slices.Equal(got, want) {
		ts.Fatalf("ran %v, want %v", got, want)
	}
}

func holds(ts *testscript.TestScript, args []string) {
	if got, want := ts.ReadFile(args[0]), strings.Join(args[1:], "\n")+"\n"; got != want {
		ts.Fatalf("%s holds %q, want %q", args[0], got, want)
	}
}

func jsonValues(ts *testscript.TestScript, args []string) {
	for _, claim := range args[1:] {
		path, want, _ := strings.Cut(claim, "=")
		got, err := valueAt(json.RawMessage(ts.ReadFile(args[0])), path)
		if err != nil || got != want {
			ts.Fatalf("%s is %s (%v), want %s", path, got, err, want)
		}
	}
}

// valueAt spells a string without its quotes.
func valueAt(value json.RawMessage, path string) (string, error) {
	for key := range strings.SplitSeq(path, ".") {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if json.Unmarshal(value, &object) == nil && object[key] != nil {
			value = object[key]
			continue
		}
		listErr := json.Unmarshal(value, &list)
		if key == "length" {
			return strconv.Itoa(len(list)), listErr
		}
		i, err := strconv.Atoi(key)
		if err != nil || i >= len(list) {
			return "", fmt.Errorf("there is no %q", key)
		}
		value = list[i]
	}
	spelled := string(value)
	if strings.HasPrefix(spelled, `"`) {
		return strconv.Unquote(spelled)
	}
	return spelled, nil
}

func await(ts *testscript.TestScript, args []string) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(ts.MkAbs(args[0])); err == nil {
			return
		}
	}
	ts.Fatalf("%s never appeared", args[0])
}
