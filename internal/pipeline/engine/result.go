package engine

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"covpipe/internal/pipeline/artifact"
	"covpipe/internal/watch"
)

// result is the manifest of one finished step. It is a stored type, as are its parts.
type result struct {
	// Dir is the name of the folder that holds its files.
	Dir   string `cbor:"Dir"`
	Basis basis  `cbor:"Basis"`
	// Outputs holds the digest of each kind of artifact that it made.
	Outputs map[string]string `cbor:"Outputs"`
	// Stored and Guarded hold the digests of the files in Dir, and of its other files by absolute path.
	Stored  map[string]string `cbor:"Stored"`
	Guarded map[string]string `cbor:"Guarded"`

	Published []publishedFile `cbor:"Published"`
	Stdout    string          `cbor:"Stdout"`
	Rejection string          `cbor:"Rejection"`

	Warnings    []string          `cbor:"Warnings,omitempty"`
	Provisional string            `cbor:"Provisional,omitempty"`
	Disputes    map[string]string `cbor:"Disputes,omitempty"`
}

var resultFormat = artifact.Format[result]{Name: "result", Version: 1}

// publishedFile is kept compressed in the result's folder, under its digest.
type publishedFile struct {
	Name   string      `cbor:"Name"`
	Digest string      `cbor:"Digest"`
	Mode   fs.FileMode `cbor:"Mode"`
	// Original is the user's file that it is a copy of, if any.
	Original string `cbor:"Original,omitempty"`
}

func (f publishedFile) copyIn(dir string) string { return filepath.Join(dir, f.Digest+".zst") }

// verify checks, once, that the step's result is whole.
func (p *plan) verify(s *step) error {
	if s.result != nil && !s.verified {
		s.verified, s.damage = true, p.findDamage(s.result)
	}
	return s.damage
}

func (p *plan) findDamage(r *result) error {
	files := maps.Collect(maps.All(r.Guarded))
	for name, digest := range r.Stored {
		files[filepath.Join(p.store.dir(r), name)] = digest
	}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		switch watch.FileDigest(path) {
		case files[path]:
		case watch.Absent:
			return fmt.Errorf("%s is missing", p.env.Rel(path))
		default:
			return fmt.Errorf("%s is damaged or was replaced", p.env.Rel(path))
		}
	}
	return nil
}

func digestTree(dir string) (map[string]string, error) {
	digests := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			digests[strings.TrimPrefix(path, dir+string(filepath.Separator))] = watch.FileDigest(path)
		}
		return err
	})
	return digests, err
}

// digestLines does not depend on the order of the lines.
func digestLines(lines []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", slices.Sorted(slices.Values(lines))))
	return hex.EncodeToString(sum[:])
}

// digestArtifact covers the files of one kind of artifact, and is empty if there are none.
func digestArtifact(stored map[string]string, kind string) string {
	var lines []string
	for name, digest := range stored {
		if strings.HasPrefix(name, kind+".") {
			lines = append(lines, name+" "+digest)
		}
	}
	if lines == nil {
		return ""
	}
	return digestLines(lines)
}
