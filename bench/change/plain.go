package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/pathname"
)

// observe builds without covpipe and runs every test. It returns each one's exit status, output and counters, by name.
func (c clone) observe() (map[string]string, error) {
	listed, err := c.shell("{ " + c.build + "\n} >&2 && " + c.list)
	if err != nil {
		return nil, err
	}
	seen, prefix, objects := map[string]string{}, filepath.Join(c.work, "counters"), map[string]*object{}
	for line := range strings.Lines(listed.output) {
		test := strings.TrimSuffix(line, "\n")
		ran, err := c.shell(`rm -rf "$2"; export GCOV_PREFIX="$2"; (`+c.run+`) 2>&1; echo "exit $?"`, test, prefix)
		if err != nil {
			return nil, err
		}
		var counts []string
		err = filepath.WalkDir(prefix, func(path string, _ fs.DirEntry, _ error) (err error) {
			if notes := pathname.WithExt(strings.TrimPrefix(path, prefix), ".gcno"); filepath.Ext(path) == ".gcda" {
				if objects[notes] == nil {
					objects[notes], err = c.readObject(notes)
				}
				if err == nil {
					counts, err = objects[notes].appendCounts(counts, path)
				}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		slices.Sort(counts)
		seen[test] = ran.output + strings.Join(counts, "\n")
	}
	return seen, nil
}

// object holds the names of the functions in scope, by their places in its notes.
type object struct {
	notes *gcov.Notes
	names map[uint64]string
}

func (c clone) readObject(path string) (*object, error) {
	notes, err := gcov.ReadNotesFile(path)
	if err != nil {
		return nil, err
	}
	o := &object{notes, map[uint64]string{}}
	for i, f := range notes.Summaries() {
		if !f.Hidden && pathname.Within(pathname.Abs(notes.Dir, notes.Files[f.Start.File]), filepath.Join(c.dir, c.scope)) {
			o.names[uint64(i)] = f.Name
		}
	}
	return o, nil
}

func (o *object) appendCounts(counts []string, path string) ([]string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	profile, err := o.notes.AppendProfile(nil, 0, data)
	for len(profile) > 0 && err == nil {
		var record gcov.Record
		if record, profile, err = profile.Next(); err == nil && o.names[record.Function] != "" {
			counts = append(counts, fmt.Sprint(o.names[record.Function], record.Values()))
		}
	}
	return counts, err
}
