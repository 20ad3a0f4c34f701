package build

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"covpipe/internal/pathname"
)

// A record is what a wrapper saw of one unit. Its file holds six fields, each
// ended by a zero byte, and then the compiler's -M rules.
type record struct {
	settings, compiler, dir, step, target, arguments string
	// files are the source, then its headers.
	files   []string
	written time.Time
}

// records are keyed by every place where a unit's notes may lie.
type records map[string][]*record

func readRecords(dir string) (records, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	all := records{}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if filepath.Ext(path) != ".unit" {
			continue
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		// Without its record, a unit is treated as one that the user compiled.
		if f := strings.Split(string(data), "\x00"); len(f) == 7 {
			for _, files := range parseRules(f[6], f[2]) {
				r := &record{f[0], f[1], f[2], f[3], f[4], f[5], files, modified(path)}
				for _, notes := range r.notesPaths() {
					all[pathname.Resolved(notes)] = append(all[pathname.Resolved(notes)], r)
				}
			}
		}
	}
	return all, nil
}

// notesPaths has several answers for a unit that was linked in the same step,
// since compilers and their versions disagree about those.
func (r *record) notesPaths() []string {
	name := stem(r.files[0]) + ".gcno"
	if r.step == "compile" {
		return []string{withExt(pathname.Abs(r.dir, cmp.Or(r.target, name)), ".gcno")}
	}
	binary := pathname.Abs(r.dir, cmp.Or(r.target, "a"))
	return []string{
		binary + "-" + name, withExt(binary, "") + "-" + name,
		filepath.Join(r.dir, name), filepath.Join(filepath.Dir(binary), name),
	}
}

// find gives the record that was written next after the notes, and nil if they
// were compiled since without a wrapper.
func (all records) find(notes string) *record {
	compiled := modified(notes)
	var found *record
	for _, r := range all[pathname.Resolved(notes)] {
		if !r.written.Before(compiled) && (found == nil || r.written.Before(found.written)) {
			found = r
		}
	}
	return found
}
