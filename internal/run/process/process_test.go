package process

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"covpipe/internal/csrc"
	"covpipe/internal/sandbox"
	"covpipe/internal/testenv"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startShell starts a server for sh, which is as good a program to fork as any.
func startShell(t *testing.T, fork bool, setup Setup) *Server {
	scratch, err := sandbox.NewScratch()
	check(t, err)
	t.Cleanup(func() { check(t, scratch.Close()) })
	tools := csrc.NewToolkit([]string{testenv.Tool(t, "gcc"), "--coverage", "-std=c++17"}, "", scratch.Dir)
	setup.Env = MergeEnv(os.Environ(), setup.Env...)
	var server *Server
	if fork {
		server, err = Fork(t.Context(), tools, "/bin/sh", "/", setup)
	} else {
		server, err = Launch(t.Context(), tools, setup)
	}
	check(t, err)
	t.Cleanup(server.Close)
	return server
}

func script(dir, text string) Request {
	return Request{Path: "/bin/sh", Argv: []string{"sh", "-c", text}, Dir: dir, Capture: Stdout, Keep: 1000}
}

func forEachServer(t *testing.T, test func(t *testing.T, fork bool)) {
	t.Run("exec", func(t *testing.T) { test(t, false) })
	t.Run("fork", func(t *testing.T) { test(t, true) })
}

func TestRequests(t *testing.T) {
	forEachServer(t, func(t *testing.T, fork bool) {
		scratch, err := sandbox.NewScratch()
		check(t, err)
		defer scratch.Close()
		dir := filepath.Join(scratch.Dir, "tests")
		check(t, os.Mkdir(dir, 0o777))
		setup := Setup{Env: []string{"A=server"}, InputPath: filepath.Join(dir, "input")}
		for _, name := range []string{"never", "empty", "large"} {
			setup.Harvest = append(setup.Harvest, filepath.Join(dir, name))
		}
		server := startShell(t, fork, setup)

		withInput, withEnv, lingering := script(dir, "cat"), script(dir, "echo $A $B"), script(dir, ": > empty")
		withInput.Input, withInput.Stdin = "a\x00b", setup.InputPath
		wholeBatch := script(dir, "wc -c < input")
		wholeBatch.Input = strings.Repeat("x", 2_000_000)
		withEnv.Env, lingering.Linger = []string{"B=request"}, true
		both, flood, hoard := script(dir, "echo a; echo b >&2; echo c"), script(dir, "yes"), script(dir, "exec yes > ../hoard")
		spin := script(dir, "while :; do :; done")
		spin.CPU = 10 * time.Millisecond
		both.Capture, flood.Output, flood.Keep, hoard.FileSize = Stdout|Stderr, 1<<20, 4, 1<<20
		cases := []struct {
			request Request
			want    string
		}{
			{script(dir, "pwd; exit 3"), "exit 3: " + dir + "\n"},
			{wholeBatch, "exit 0: 2000000\n"},
			{withInput, "exit 0: a\x00b"},
			{withEnv, "exit 0: server request\n"},
			{script(dir, "echo $A $B; cat; echo lost >&2"), "exit 0: server\n"},
			{script(dir, "ulimit -Hc; kill -SEGV $$"), "SIGSEGV: 0\n"},
			{script(dir, "nproc"), fmt.Sprintln("exit 0:", runtime.NumCPU())},
			{both, "exit 0: a\nb\nc\n"},
			{flood, "too much output: y\ny\n"},
			{hoard, "SIGXFSZ: "},
			{spin, "timeout: "},
			{lingering, "exit 0: "},
			{script(dir, "head -c 1048576 /dev/zero > large"), "exit 0: [1 0][2 1048576]"},
			{script(dir, "ls"), "exit 0: input\n"},
			{script(filepath.Join(dir, "none"), ":"), "no such file or directory: "},
		}
		var requests []Request
		for _, c := range cases {
			requests = append(requests, c.request)
		}
		check(t, server.Run(requests, func(i int, o *Outcome) error {
			got := fmt.Appendf(nil, "%v: %s", o.Ending, o.Output)
			for _, file := range o.Files {
				got = fmt.Append(got, []int{file.Index, bytes.Count(file.Data, []byte{0})})
			}
			if string(got) != cases[i].want {
				t.Errorf("%q gave %q, want %q", requests[i].Argv[2], got, cases[i].want)
			}
			return nil
		}))
	})
}

func TestAMaskIsFoundAcrossWrites(t *testing.T) {
	const stream, mask = "a /tmp/x b /tmp/x/tmp/x /tmp/y /tmp", "/tmp/x"
	want := sha256.Sum256([]byte(strings.ReplaceAll(stream, mask, "")))
	m := maskedHash{hash: sha256.New()}
	for size := 1; size <= len(stream); size++ {
		for part := range slices.Chunk([]byte(stream), size) {
			m.write(part, mask)
		}
		if m.finish() != [16]byte(want[:]) {
			t.Errorf("writes of %d bytes give another digest", size)
		}
	}
}

func await(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

// The test runs itself again, as the owner that is killed.
func TestKillingTheOwnerLeavesNothing(t *testing.T) {
	forEachServer(t, func(t *testing.T, fork bool) {
		if dir := os.Getenv("OWNER_DIR"); dir != "" {
			server := startShell(t, fork, Setup{Sandbox: sandbox.Spec{Writable: []string{dir}}})
			hang := script(dir, `trap '' TERM HUP; setsid sleep 1000 & echo $$ $! > noted; mv noted pids; wait`)
			t.Fatal(server.Run([]Request{hang}, func(int, *Outcome) error { return nil }))
		}
		testenv.Tool(t, "setsid")
		dir, temporary := t.TempDir(), t.TempDir()
		t.Setenv("TMPDIR", temporary)
		owner := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
		owner.Env = append(os.Environ(), "OWNER_DIR="+dir)
		check(t, owner.Start())
		var pids []byte
		await(t, "the test to start", func() bool {
			pids, _ = os.ReadFile(filepath.Join(dir, "pids"))
			return pids != nil
		})
		scratches := func() int {
			sandbox.Sweep()
			entries, _ := os.ReadDir(temporary)
			return len(entries)
		}
		if scratches() == 0 {
			t.Error("a folder in use was swept")
		}

		check(t, owner.Process.Kill())
		_ = owner.Wait()
		for word := range strings.FieldsSeq(string(pids)) {
			pid, err := strconv.Atoi(word)
			check(t, err)
			await(t, "process "+word+" to end", func() bool { return syscall.Kill(pid, 0) != nil })
		}
		if scratches() != 0 {
			t.Error("an abandoned folder was left")
		}
	})
}

func TestPreloadable(t *testing.T) {
	dir := testenv.Files(t, map[string]string{"main.c": "int main(void) { return 0; }\n"})
	for flag, want := range map[string]string{"-O0": "<nil>", "-static": "static binary", "-fsanitize=address": "sanitizer"} {
		t.Run(flag, func(t *testing.T) {
			program := filepath.Join(dir, "program")
			if exec.Command(testenv.Tool(t, "gcc"), flag, filepath.Join(dir, "main.c"), "-o", program).Run() != nil {
				testenv.Missing(t, "the library for "+flag)
			}
			if got := fmt.Sprint(Preloadable(program)); !strings.Contains(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func TestPreloadKeepsTheUsersLibraries(t *testing.T) {
	if got := Preload([]string{"LD_PRELOAD=theirs", "A=1"}, "ours"); !slices.Equal(got, []string{"A=1", "LD_PRELOAD=theirs:ours"}) {
		t.Errorf("got %q", got)
	}
}
