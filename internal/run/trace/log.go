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

// parseLog lists paths and variables in the order of their first use. It leaves out the test's
// temporary files, and what the test only looked for in a folder that it had made itself.
func parseLog(log []byte) (uses []*use, variables []string) {
	byPath := map[string]*use{}
	for entry := range bytes.SplitSeq(log, []byte{0}) {
		if len(entry) < 2 {
			continue
		}
		kind, name := entry[0], string(entry[1:])
		switch kind {
		case variableEntry:
			variables = append(variables, name)
			continue
		case startedEntry, killedEntry:
			continue
		}
		path := pathname.Abs("", name)
		made := madeAbove(byPath, path)
		u := byPath[path]
		if u == nil {
			u = &use{path: path, temporary: kind == temporaryEntry || made != nil && made.temporary}
			byPath[path] = u
			if !u.temporary {
				uses = append(uses, u)
			}
		}
		u.add(kind, made != nil)
	}
	return uses, variables
}

func (u *use) add(kind byte, inOwnFolder bool) {
	u.written = u.written || kind == writtenEntry
	u.lookedAt = u.lookedAt || kind != writtenEntry
	if !u.written && !inOwnFolder {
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

// killedPrograms names, without their folders, the programs of the child processes that died of a signal.
func killedPrograms(log []byte) (names []string) {
	started, killed := processes(log, startedEntry), processes(log, killedEntry)
	for pid, parent := range killed {
		names = append(names, filepath.Base(cmp.Or(started[pid], parent)))
	}
	return names
}

// processes gives the last program that entries of one kind name for each process id.
func processes(log []byte, kind byte) map[string]string {
	programs := map[string]string{}
	for entry := range bytes.SplitSeq(log, []byte{0}) {
		if len(entry) > 0 && entry[0] == kind {
			pid, program, _ := strings.Cut(string(entry[1:]), " ")
			programs[pid] = program
		}
	}
	return programs
}

// WithoutTemporaries shortens a log by the entries for temporary files and folders, and for what lies in those.
func WithoutTemporaries(log []byte) (shorter []byte) {
	uses, _ := parseLog(log)
	kept := map[string]bool{}
	for _, u := range uses {
		kept[u.path] = true
	}
	for entry := range bytes.SplitAfterSeq(log, []byte{0}) {
		if len(entry) > 2 && (entry[0] == variableEntry || kept[pathname.Abs("", string(entry[1:len(entry)-1]))]) {
			shorter = append(shorter, entry...)
		}
	}
	return shorter
}
