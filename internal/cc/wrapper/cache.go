package wrapper

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
)

// A cacheEntry is the place of an object in the cache. It is named after all that decides the object, and not after
// dates or the project's path. So a build may start from nothing, or in a fresh checkout, and compiles only what differs.
type cacheEntry struct {
	*call
	path string
}

// cached is what is kept beside the object's own file.
type cached struct {
	// Added are the flags that it took to compile the source, and Origin is the project's folder at the time.
	Added  []string
	Origin string
	Digest string
	Notes  []byte
	// Rules is the dependency file that the build asked for, in portable form.
	Rules string
}

func (s *Set) objectsFolder() string { return filepath.Join(s.Cache, "kept") }

// PruneObjects drops the objects that no record refers to, or all of them.
func (s *Set) PruneObjects(all bool) error {
	used := map[string]bool{}
	units, _ := s.Records.All()
	for _, u := range units {
		used[pathname.WithExt(filepath.Base(u.Code), "")] = !all
	}
	unused := func(name string) bool { return !used[pathname.WithExt(name, "")] }
	return cmp.Or(os.MkdirAll(s.objectsFolder(), 0o777), pathname.RemoveEntries(s.objectsFolder(), unused))
}

var (
	// The assembler reads files that the preprocessor does not list.
	assemblerInput = regexp.MustCompile(`\.(incbin|include)\b`)
	// These options read or write further files.
	sideEffects = strings.Fields("-save-temps -aux-info -MJ -Wa,-a -gsplit-dwarf -fstack-usage -fdump- -fmodule -fplugin -ftime-trace -specs")
)

// entryFor takes the preprocessed code of a unit too. That shows what __has_include found, and any path that the object will hold.
func (c *call) entryFor(u record.Compiled, code []byte, known bool) cacheEntry {
	parts := slices.Concat(c.compiler, c.Options.Words(), u.Coverage, c.own.Words(), u.Env, u.Files, u.Contents)
	key := record.Digest(c.portable(strings.Join(append(parts, u.Dir), "\x00")), record.DigestBytes(code), pathname.Short(c.Root, c.Cache),
		fmt.Sprint(c.C.Identity(), c.CXX.Identity(), record.Modified(c.compiler[0]).Unix()))
	if !known || assemblerInput.Match(code) || len(slices.Concat(c.Options, c.own).Only(sideEffects...)) > 0 {
		key = rand.Text() // No later call will find this entry.
	}
	return cacheEntry{c, filepath.Join(c.objectsFolder(), key)}
}

// places pairs the folders that differ between checkouts with marks that no path holds. One may start with a later one.
func (s *Set) places() []string {
	return []string{s.Site + s.Root, "\x01", s.Cache, "\x02", s.Root, "\x03"}
}

func (s *Set) portable(text string) string { return strings.NewReplacer(s.places()...).Replace(text) }

func (s *Set) local(text string) string {
	pairs := s.places()
	slices.Reverse(pairs)
	return strings.NewReplacer(pairs...).Replace(text)
}

func (e cacheEntry) code() string { return e.path + ".code" }

// rulesFile gives the path of the dependency file that the call writes, if it writes one.
func (e cacheEntry) rulesFile(object string) string {
	if named := e.Options.Values("-MF", "-Wp,-MD,", "-Wp,-MMD,"); len(named) > 0 {
		path, _, _ := strings.Cut(named[len(named)-1], ",-M")
		return path
	}
	if e.Options.Has("-MD", "-MMD") {
		return pathname.WithExt(object, ".d")
	}
	return ""
}

// restore writes all that the compiler would, if the cache has it.
func (e cacheEntry) restore(object string) (cached, bool) {
	kept := record.Load[cached](e.path)
	code, err := os.ReadFile(e.code())
	if kept == nil || err != nil || record.DigestBytes(code) != kept.Digest {
		return cached{}, false
	}
	err = errors.Join(os.WriteFile(object, code, 0o666), os.WriteFile(pathname.WithExt(object, ".gcno"), kept.Notes, 0o666))
	if rules := e.rulesFile(object); rules != "" {
		err = errors.Join(err, os.WriteFile(rules, []byte(e.local(kept.Rules)), 0o666))
	}
	return *kept, err == nil
}

func (e cacheEntry) store(made cached, object string) error {
	code, err := os.ReadFile(object)
	if err != nil {
		return nil //nolint:nilerr // Some calls that look like compilations make nothing.
	}
	// A file that is missing is one that this compiler does not write.
	made.Notes, _ = os.ReadFile(pathname.WithExt(object, ".gcno"))
	rules, _ := os.ReadFile(e.rulesFile(object))
	made.Digest, made.Rules = record.DigestBytes(code), e.portable(string(rules))
	return errors.Join(record.Save(e.path, made), os.WriteFile(e.code(), code, 0o666))
}
