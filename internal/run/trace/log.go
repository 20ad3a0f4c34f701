package trace

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"covpipe/internal/pathname"
)

// The kinds of entry in the log that accesses.c in package csrc writes.
const (
	readEntry      = 'r'
	probedEntry    = 'p'
	missedEntry    = 'm'
	writtenEntry   = 'w'
	temporaryEntry = 't'
	variableEntry  = 'v'
	startedEntry   = 's'
	killedEntry    = 'k'
)

// use is all that one test did with one path.
type use struct {
	path string
	// read, probed and missed count only before the test's own first write, and lookedAt at any time.
	read, probed, missed, lookedAt bool
	written, temporary             bool
}

// accesses is what a log says of one test.
type accesses struct {
	// uses and variables are in the order of their first use.
	uses      []*use
	variables []string
	// killed names, without their folders, the programs of the child processes that died of a signal.
	killed []string
}

// parseLog leaves out the test's temporary files, and what the test only looked for in a folder that it had made itself.
func parseLog(log []byte) (a accesses) {
	byPath := map[string]*use{}
	// By a process's id, started holds the last program that it started, and parents the program that saw it die.
	started, parents := map[string]string{}, map[string]string{}
	for entry := range bytes.SplitSeq(log, []byte{0}) {
		if len(entry) < 2 {
			continue
		}
		switch kind, name := entry[0], string(entry[1:]); kind {
		case variableEntry:
			a.variables = append(a.variables, name)
		case startedEntry:
			pid, program, _ := strings.Cut(name, " ")
			started[pid] = program
		case killedEntry:
			pid, program, _ := strings.Cut(name, " ")
			parents[pid] = program
		default:
			a.addUse(byPath, kind, pathname.Abs("", name))
		}
	}
	for pid, parent := range parents {
		a.killed = append(a.killed, filepath.Base(cmp.Or(started[pid], parent)))
	}
	return a
}

func (a *accesses) addUse(byPath map[string]*use, kind byte, path string) {
	ownFolder, u := madeAbove(byPath, path), byPath[path]
	if u == nil {
		u = &use{path: path, temporary: kind == temporaryEntry || ownFolder != nil && ownFolder.temporary}
		byPath[path] = u
		if !u.temporary {
			a.uses = append(a.uses, u)
		}
	}
	u.written = u.written || kind == writtenEntry
	u.lookedAt = u.lookedAt || kind != writtenEntry
	if !u.written && ownFolder == nil {
		u.read, u.probed, u.missed = u.read || kind == readEntry, u.probed || kind == probedEntry, u.missed || kind == missedEntry
	}
}

// madeAbove returns the nearest folder above path that the test has made, if there is one.
func madeAbove(byPath map[string]*use, path string) *use {
	for dir := filepath.Dir(path); len(dir) > 1; dir = filepath.Dir(dir) {
		if u := byPath[dir]; u != nil && (u.written || u.temporary) {
			return u
		}
	}
	return nil
}

// WithoutTemporaries shortens a log by the entries for temporary files and folders, and for what lies in those.
func WithoutTemporaries(log []byte) (shorter []byte) {
	kept := map[string]bool{}
	for _, u := range parseLog(log).uses {
		kept[u.path] = true
	}
	for entry := range bytes.SplitAfterSeq(log, []byte{0}) {
		if len(entry) > 2 && (entry[0] == variableEntry || kept[pathname.Abs("", string(entry[1:len(entry)-1]))]) {
			shorter = append(shorter, entry...)
		}
	}
	return shorter
}
