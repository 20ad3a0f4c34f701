package suite_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"covpipe/internal/suite"
	"covpipe/internal/testenv"
)

func TestAScriptIsStartedByItsFirstLine(t *testing.T) {
	for content, want := range map[string][]string{
		"":                              {"/bin/sh"},
		"echo a\n#!/bin/bash\n":         {"/bin/sh"},
		"#!\n":                          {"/bin/sh"},
		"#! /bin/bash\n":                {"/bin/bash"},
		"\ufeff#!/bin/bash\r\n":         {"/bin/bash"},
		"#!/usr/bin/env\t-S  a -b \r\n": {"/usr/bin/env", "-S  a -b"},
		"#!../lua\n":                    {"/usr/bin/env", "../lua"},
		"\x7fELF\x02\x01\x01\x00":       nil,
	} {
		root := testenv.Files(t, map[string]string{"t/a b": content})
		tests, err := collect(suite.ReadScripts(t.Context(), suite.FileSet{Root: root, Patterns: []string{"t", "t/a*"}}, nil))
		if err != nil || len(tests) != 1 || tests[0].Name != "t/a b" {
			t.Fatalf("%q: got %v, %v", content, tests, err)
		}
		if diff := cmp.Diff(append(want, root+"/t/a b"), tests[0].Argv()); diff != "" {
			t.Errorf("%q (-want +got):\n%s", content, diff)
		}
	}
}

func TestAShellLineMustBeAWholeCommand(t *testing.T) {
	for _, line := range []string{`p \`, `p 'a`, `p |`, `for a in b; do`, `p <<END`, `p $(q`} {
		if _, err := load(t, suite.ReadShell, "p\n"+line+"\n"); err == nil || !strings.Contains(err.Error(), ":2: the command does not end") {
			t.Errorf("%s: error %v", line, err)
		}
	}
	tests, err := load(t, suite.ReadShell, "\ufeff# note\r\n  \r\n"+`p \\`+"\r\np '\xff' | q # why\r\n")
	if err != nil || len(tests) != 2 || tests[1].Name != "p '\xff' | q # why" {
		t.Errorf("got %v, %v", tests, err)
	}
}

func TestUnsetStartsAProgramWhosePathHoldsAnEqualsSign(t *testing.T) {
	t.Setenv("A", "set")
	program := t.TempDir() + "/os=linux"
	if err := os.Symlink("/bin/sh", program); err != nil {
		t.Fatal(err)
	}
	command := suite.Command{Program: program, Args: []string{"-c", `echo "${A-unset}"`}}.Unset([]string{"A"})
	if output, err := exec.Command(command.Program, command.Args...).Output(); string(output) != "unset\n" {
		t.Errorf("got %q, %v", output, err)
	}
}
