package impact

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/pathname"
)

// SetReaders takes what measure.Session.Readers returns, and notes the names in the folders that tests list.
func (b *Baseline) SetReaders(readers map[string][]int32, root string, own []string) {
	b.Readers, b.Listings = readers, map[string]string{}
	for name := range readers {
		if folder, listed := strings.CutSuffix(name, "/"); listed {
			b.Listings[folder] = listing(filepath.Join(root, folder), own)
		}
	}
}

// listing identifies the names in a folder, except those that covpipe adds.
func listing(folder string, own []string) string {
	hash := sha256.New()
	entries, _ := os.ReadDir(folder) // A test gets no names from a folder that cannot be listed either.
	for _, entry := range entries {
		if !slices.ContainsFunc(own, func(dir string) bool { return pathname.Within(dir, filepath.Join(folder, entry.Name())) }) {
			fmt.Fprintf(hash, "%q", entry.Name())
		}
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// unwatchListings keeps an edit inside a folder from concerning the tests that only list it, as a shell's wildcard does.
func (q *Query) unwatchListings() {
	for folder := range q.Baseline.Listings {
		if _, named := q.Baseline.Readers[folder]; !named && q.Watched[folder].Role == TestInput {
			delete(q.Watched, folder)
		}
	}
}

// findReaders gives the reason for each measured test that reads one of the inputs or a folder above it,
// or that lists a folder whose names have changed.
func (q *Query) findReaders(changes map[string]change, inputs []string, answer *Answer) map[int]string {
	reasons := map[int]string{}
	for _, folder := range slices.Sorted(maps.Keys(q.Baseline.Listings)) {
		differs := listing(q.abs(folder), q.Own) != q.Baseline.Listings[folder]
		for path, c := range changes {
			differs = differs || !c.onDisk && (c.isNew || c.gone) && slices.Contains(withFolders(path), folder)
		}
		for _, test := range q.Baseline.Readers[folder+"/"] {
			if differs {
				reasons[int(test)] = "it lists the folder " + folder
			}
		}
	}
	for _, path := range inputs {
		known, common := false, false
		for _, name := range withFolders(path) {
			tests, listed := q.Baseline.Readers[name]
			known, common = known || listed, common || listed && len(tests) == 0
			for _, test := range tests {
				reasons[int(test)] = "it reads " + path
			}
		}
		if common || !known {
			answer.Causes = append(answer.Causes, path+" changed, and any test may read it")
		}
	}
	return reasons
}
