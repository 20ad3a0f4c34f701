package objfile

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"covpipe/internal/pathname"
)

// Image is a program or a shared library. What it holds is the only sure
// account of its objects, since an incremental build compiles just some of them.
type Image struct {
	Path string
	Linkage
	// Counters are the .gcda paths compiled into it, sorted.
	Counters []string
	// Mismatched are those whose notes come from another compilation.
	Mismatched []string
	// Digest covers the code and data but not the stamps, which differ between equal compilations.
	Digest string
}

// ReadImage reads a program or a shared library, and the stamps of its notes. find tells where a file is that the compiler wrote.
func ReadImage(path string, find func(path string) string) (*Image, error) {
	linkage, err := ReadLinkage(path)
	loaded, loadErr := readLoaded(path)
	if err := cmp.Or(err, loadErr); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	image := &Image{Path: path, Linkage: linkage, Counters: counterPaths(loaded, find)}
	image.Mismatched = eraseStamps(loaded, image.Counters, find)
	image.Digest = fmt.Sprintf("%x", sha256.Sum256(loaded))
	return image, nil
}

const (
	countersEnd = ".gcda\x00"
	longestPath = 4096
)

// GCC's runtime replaces %p and %q{NAME} in the path of the counters, and has no escape for them.
var (
	hideVariables = strings.NewReplacer("%p", "%P", "%q", "%Q")
	showVariables = strings.NewReplacer("%P", "%p", "%Q", "%q")
)

// CountersOf gives the path that the counters have in a linked file, after ProtectCounters.
func CountersOf(notes string) string {
	counters := strings.TrimSuffix(notes, ".gcno") + ".gcda"
	if runtime.GOOS == "darwin" {
		return counters
	}
	return hideVariables.Replace(counters)
}

// NotesOf gives the path of the notes that belong to a path of counters.
func NotesOf(counters string, find func(path string) string) string {
	notes := strings.TrimSuffix(counters, ".gcda") + ".gcno"
	if original := showVariables.Replace(notes); original != notes && pathname.IsFile(find(original)) {
		return original
	}
	return notes
}

// ProtectCounters respells the paths of counters in a linked file, if the coverage runtime would change them.
func ProtectCounters(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	protected := data
	for _, counters := range counterPaths(data, filepath.Clean) {
		if safe := CountersOf(NotesOf(counters, filepath.Clean)); safe != counters {
			protected = bytes.ReplaceAll(protected, []byte(counters), []byte(safe))
		}
	}
	if bytes.Equal(protected, data) {
		return nil
	}
	return WriteExecutable(path, protected)
}

// counterPaths finds the strings that are absolute paths of .gcda files.
func counterPaths(data []byte, find func(string) string) []string {
	paths := map[string]bool{}
	for {
		before, after, found := bytes.Cut(data, []byte(countersEnd))
		if !found {
			return slices.Sorted(maps.Keys(paths))
		}
		before = before[max(0, len(before)-longestPath):]
		if path := pathAtEnd(string(before[bytes.LastIndexByte(before, 0)+1:])+".gcda", find); path != "" {
			paths[path] = true
		}
		data = after
	}
}

// pathAtEnd finds the path of counters that s ends in. Other data may come right before it, and may hold a slash too.
func pathAtEnd(s string, find func(string) string) string {
	for i := range len(s) {
		if s[i] == '/' && pathname.IsFile(find(NotesOf(s[i:], find))) {
			return s[i:]
		}
	}
	// No notes file fits. Either it is missing, or the string is a format or a glob of the program's own.
	if i := strings.IndexByte(s, '/'); i >= 0 && strings.Count(s, "/") > 1 && !strings.ContainsAny(s[i:], "%*") {
		return s[i:]
	}
	return ""
}

// A stamp is the word after a notes file's magic and version. The compiler puts the same one into the object.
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

// eraseStamps overwrites the stamps in data with zeros, and returns the counters whose stamp was not there.
func eraseStamps(data []byte, counters []string, find func(string) string) (mismatched []string) {
	stamps, seen := map[string]stamp{}, map[stamp]bool{}
	var mayStart [256][256]bool // This spares a look-up at nearly every byte.
	for _, path := range counters {
		if s, ok := readStamp(find(NotesOf(path, find))); ok {
			stamps[path], seen[s], mayStart[s[0]][s[1]] = s, false, true
		}
	}
	for ; len(data) >= len(stamp{}); data = data[1:] {
		if !mayStart[data[0]][data[1]] {
			continue
		}
		if _, isStamp := seen[stamp(data)]; isStamp {
			seen[stamp(data)] = true
			clear(data[:len(stamp{})])
		}
	}
	for path, s := range stamps {
		if !seen[s] {
			mismatched = append(mismatched, path)
		}
	}
	return mismatched
}
