// Package record keeps what compilers were asked to do, so that covpipe can
// tell what a program was made from, and can make it again.
package record

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"covpipe/internal/cc/flags"
	"covpipe/internal/pathname"
)

// Unit is the compilation of one source. Its paths are absolute unless noted.
type Unit struct {
	// Source is spelled as the compiler got it, in Dir.
	Source, Dir string
	// Compiler and Flags compile the source without counters, once -c and -o are added.
	Compiler, Flags []string
	// Coverage are the flags that added the counters.
	Coverage []string
	// Env holds the variables that bear on a compiler, as NAME=value.
	Env []string
	// Object is where the result went, and Digest identifies its bytes.
	Object, Digest string
	// Code is where the object can be read after the build, unless the build has removed it.
	Code string
	// Files are the source and then its headers. In a build.Program the system's headers are left out.
	Files []string
}

// Link is the linking of a program or a shared library.
type Link struct {
	Dir, Output string
	// Flags hold the inputs too, and no -o.
	Compiler, Flags, Env []string
	// Prebuilt, in a build.Program, identifies the inputs that come from no recorded compilation, if there are any.
	Prebuilt string
}

// Inputs lists the files that the link may read. Not all of them need exist.
func (l Link) Inputs() []string { return flags.Parse(l.Flags...).LinkInputs(l.Dir) }

// Compiled is a unit, with the state of its files when it was compiled.
type Compiled struct {
	Unit
	// Settings identifies all that covpipe chose for the compilation.
	Settings string
	// Contents holds a digest for each of Files.
	Contents []string
	// Notes is the path of the .gcno file, and NotesDigest identifies its bytes.
	Notes, NotesDigest string
	// Optimised is set if the source could be built only with the project's own -O.
	Optimised bool
	// Origin is the project's folder, if the object was compiled while that had another path.
	Origin string
	// Build is when the build began, and Generated lists the Files that it had written since.
	Build     time.Time
	Generated []string
}

// Respell rewrites every path in the record.
func (c *Compiled) Respell(spell func(string) string) {
	respell(spell, []*string{&c.Source, &c.Dir, &c.Object, &c.Notes}, c.Compiler, c.Flags, c.Env, c.Files, c.Generated)
}

// Respell rewrites every path in the link.
func (l *Link) Respell(spell func(string) string) {
	respell(spell, []*string{&l.Dir, &l.Output}, l.Compiler, l.Flags, l.Env)
}

func respell(spell func(string) string, words []*string, lists ...[]string) {
	for _, word := range words {
		*word = spell(*word)
	}
	for _, list := range lists {
		for i := range list {
			list[i] = spell(list[i])
		}
	}
}

// Linked is a link, with what it made and when.
type Linked struct {
	Link
	// Digest identifies the output, which the build may have moved or copied since.
	Digest string
	Time   time.Time
}

// Variables are those that change what a compiler reads or makes.
var Variables = []string{
	"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH",
	"COMPILER_PATH", "GCC_EXEC_PREFIX", "SDKROOT", "SOURCE_DATE_EPOCH",
}

// Env picks the Variables out of this process's environment.
func Env() []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(os.Environ())), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.Contains(Variables, name)
	})
}

// Store is a folder of records, with one file for each output. Records are only
// a cache: one that cannot be read counts as missing.
type Store string

// SaveCompiled replaces the record of an object.
func (s Store) SaveCompiled(c Compiled) error { return Save(s.path(c.Object, ".unit"), c) }

// KeepGenerated copies a unit's generated sources and headers, since make deletes intermediate files once it has used them.
func (s Store) KeepGenerated(c Compiled, spell func(string) string) error {
	for _, file := range c.Generated {
		content, err := os.ReadFile(file)
		if err := errors.Join(err, os.WriteFile(s.CopyOf(spell(file)), content, 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// CopyOf gives the path of KeepGenerated's copy of a file.
func (s Store) CopyOf(file string) string { return s.path(file, ".copy") }

// SaveLinked replaces the record of a program or a library.
func (s Store) SaveLinked(l Linked) error { return Save(s.path(l.Output, ".link"), l) }

// All gives every record. The links are in the order in which they were made.
func (s Store) All() (units []*Compiled, links []*Linked) {
	entries, _ := os.ReadDir(string(s)) // The folder is missing until something is compiled.
	for _, entry := range entries {
		path := filepath.Join(string(s), entry.Name())
		switch filepath.Ext(path) {
		case ".unit":
			units = append(units, Load[Compiled](path))
		case ".link":
			links = append(links, Load[Linked](path))
		}
	}
	units = slices.DeleteFunc(units, func(c *Compiled) bool { return c == nil })
	links = slices.DeleteFunc(links, func(l *Linked) bool { return l == nil })
	slices.SortFunc(links, func(a, b *Linked) int { return a.Time.Compare(b.Time) })
	return units, links
}

func (s Store) path(output, ext string) string { return filepath.Join(string(s), Digest(output)+ext) }

// Save writes a value. A write that was cut short cannot be loaded.
func Save[T any](path string, value T) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(value); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}

// Load reads what Save wrote, and gives nil if it cannot.
func Load[T any](path string) *T {
	var value T
	data, err := os.ReadFile(path)
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&value) != nil {
		return nil
	}
	return &value
}

// Digest gives a short hash of a list of strings.
func Digest(parts ...string) string { return DigestBytes([]byte(strings.Join(parts, "\x00")))[:16] }

// DigestBytes gives what DigestFile would for a file with this content.
func DigestBytes(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// DigestFile gives the SHA-256 of a file's content. It is empty for a file that cannot be read.
func DigestFile(path string) string {
	digest, _ := pathname.Digest(path)
	return digest
}

// Digests reads each file once. It is safe for concurrent use.
type Digests struct{ known sync.Map }

// Of is like DigestFile.
func (d *Digests) Of(path string) string {
	digest, ok := d.known.Load(path)
	if !ok {
		digest, _ = d.known.LoadOrStore(path, DigestFile(path))
	}
	return digest.(string)
}

// Matcher finds the unit that an input of a link was compiled from.
type Matcher struct{ byDigest, byPath map[string]int }

// NewMatcher returns a Matcher whose answers are indexes of units.
func NewMatcher(units []Unit) Matcher {
	m := Matcher{map[string]int{}, map[string]int{}}
	for i, u := range units {
		m.byDigest[u.Digest], m.byPath[u.Object] = i, i
	}
	return m
}

// ByPath finds the unit whose object was written to path.
func (m Matcher) ByPath(path string) (int, bool) {
	i, ok := m.byPath[path]
	return i, ok
}

// ByContent finds the unit of an object that was moved, or put into an archive.
func (m Matcher) ByContent(object []byte) (int, bool) {
	i, ok := m.byDigest[DigestBytes(object)]
	return i, ok
}
