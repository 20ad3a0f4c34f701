package build

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"covpipe/internal/pathname"
)

// An image is a program or a shared library. What it holds is the only sure
// account of its objects: an incremental build compiles just some of them.
type image struct {
	path string
	linkage
	// counters are the .gcda paths compiled into it.
	counters []string
	// strangers are those whose notes come from another compilation.
	strangers []string
}

func readImage(path string) (*image, error) {
	l, err := readLinkage(path)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	loaded, err := readLoaded(path)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	counters := counterPaths(loaded)
	return &image{path: path, linkage: l, counters: counters, strangers: strangers(loaded, counters)}, nil
}

const (
	countersExt = ".gcda"
	longestPath = 4096
)

func notesOf(counters string) string { return withExt(counters, ".gcno") }

// counterPaths finds the strings that are absolute paths of .gcda files.
func counterPaths(data []byte) []string {
	var paths []string
	for {
		before, after, found := bytes.Cut(data, []byte(countersExt+"\x00"))
		if !found {
			return sortedSet(paths)
		}
		before = before[max(0, len(before)-longestPath):]
		if path := pathAtEnd(string(before[bytes.LastIndexByte(before, 0)+1:]) + countersExt); path != "" {
			paths = append(paths, path)
		}
		data = after
	}
}

// pathAtEnd allows for other data, which may hold a slash, just before the string.
func pathAtEnd(s string) string {
	for i := range len(s) {
		if s[i] == '/' && pathname.IsFile(notesOf(s[i:])) {
			return s[i:]
		}
	}
	// The notes are missing, unless this is a format or a pattern of the program's own.
	if i := strings.IndexByte(s, '/'); i >= 0 && strings.Count(s, "/") > 1 && !strings.ContainsAny(s[i:], "%*") {
		return s[i:]
	}
	return ""
}

// A stamp is the word after a notes file's magic and version. The compiler
// puts the same one into the object.
type stamp [4]byte

func readStamp(notes string) (stamp, bool) {
	file, err := os.Open(notes)
	if err != nil {
		return stamp{}, false
	}
	defer file.Close()
	var s stamp
	_, err = file.ReadAt(s[:], 8)
	return s, err == nil
}

// strangers picks the counters whose notes have a stamp that is nowhere in data.
func strangers(data []byte, counters []string) []string {
	unseen := map[stamp][]string{}
	var mayStart [256][256]bool // spares a look-up at nearly every byte
	for _, path := range counters {
		if s, ok := readStamp(notesOf(path)); ok {
			unseen[s] = append(unseen[s], path)
			mayStart[s[0]][s[1]] = true
		}
	}
	for ; len(data) >= len(stamp{}) && len(unseen) > 0; data = data[1:] {
		if mayStart[data[0]][data[1]] {
			delete(unseen, stamp(data))
		}
	}
	var paths []string
	for _, sharing := range unseen {
		paths = append(paths, sharing...)
	}
	return sortedSet(paths)
}
