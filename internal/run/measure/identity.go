package measure

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/pathname"
	"covpipe/internal/run/chunk"
	"covpipe/internal/suite"
	"covpipe/internal/text"
)

// formatVersion changes with the meaning of a stored result or of its key.
const formatVersion = 1

// maxWarnings bounds the missing files that are logged one by one.
const maxWarnings = 20

// maxAbsent bounds the arguments that are watched in case they become files.
const maxAbsent = 10_000

// likeFileName asks for a folder or an extension, which leaves out numbers and plain words.
var likeFileName = regexp.MustCompile(`^[\pL\d_./][\pL\d_./ -]*(/[\pL\d_-]+|\.\pL\w*)$`)

// identifier names tests by all that decides what they do, but not by where
// the project is, nor by where in the suite they stand.
type identifier struct {
	commands
	log *zerolog.Logger
	// digests holds the files that tests read; that of a missing one is empty.
	digests map[string]string
	// absent holds what arguments seem to name, where there is no file.
	absent map[string]bool
	// listings holds the names in a folder, which spares most arguments a system call.
	listings map[string]map[string]bool
	missing  int
	content  []byte
}

func newIdentifier(c commands, log *zerolog.Logger) *identifier {
	return &identifier{commands: c, log: log, digests: map[string]string{}, absent: map[string]bool{}, listings: map[string]map[string]bool{}}
}

// scope identifies the build and the settings.
func (id *identifier) scope(buildID string, notes []*gcov.Notes) string {
	id.content = id.content[:0]
	id.add(fmt.Sprint(formatVersion, id.Isolate, id.Timeout, id.Memory, id.Repeat, id.MeasureAborts, id.Mode), buildID)
	id.addPaths(id.dir)
	id.addPaths(id.Args...)
	id.addPaths(id.Env...)
	for _, object := range notes {
		id.add(strconv.Itoa(object.Counters()))
	}
	digest := sha256.Sum256(id.content)
	return fmt.Sprintf("%x", digest[:12])
}

// keys returns a different key for every test, duplicates too.
func (id *identifier) keys(ctx context.Context, scope string, s suite.Suite) ([]chunk.Key, error) {
	id.content = id.content[:0]
	id.add(scope, string(s.Form))
	id.addFiles(id.dir, id.Args)
	common := len(id.content)

	keys, seen := make([]chunk.Key, 0, s.Len), make(map[chunk.Key]uint32, s.Len)
	for t, err := range s.Tests {
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		id.content = id.content[:common]
		if err := id.addTest(t); err != nil {
			return nil, err
		}
		key := id.key()
		earlier := seen[key]
		seen[key]++
		if earlier > 0 {
			id.add(strconv.Itoa(int(earlier)))
			key = id.key()
		}
		keys = append(keys, key)
	}
	if id.missing > maxWarnings {
		id.log.Warn().Msgf("%s missing in all", text.Count(id.missing, "input file"))
	}
	return keys, nil
}

func (id *identifier) key() chunk.Key {
	digest := sha256.Sum256(id.content)
	return chunk.Key(digest[:])
}

func (id *identifier) addTest(t suite.Test) error {
	if _, err := id.binary(t); err != nil {
		return err
	}
	args := t.Args
	if t.Program != "" {
		args = nil // they are added with the steps
	}
	// A binary goes by its number: each build of one fingerprint has another folder.
	id.addPaths(strconv.Itoa(t.Binary), t.StdinFile)
	id.addPaths(args...)
	id.add(t.Stdin, t.FileDigest)
	id.addFiles(id.dir, args)
	if id.hasMark && t.File != "" {
		id.addPaths(pathname.Abs(id.program.Root, t.File))
	}
	if t.StdinFile != "" {
		id.add(id.stdinDigest(t))
	}
	if t.Program != "" {
		id.add(fmt.Sprint(len(t.Setup), t.Expect.WillFail, t.Expect.SkipStatus, t.Expect.AnyStatus))
		for _, step := range t.Steps() {
			id.addPaths(step.Dir, step.Timeout.String())
			id.addPaths(id.numberBinaries(step.Argv())...)
			id.addPaths(step.Env...)
			id.addFiles(pathname.Abs(id.dir, step.Dir), step.Argv())
		}
	}
	return nil
}

func (id *identifier) numberBinaries(argv []string) []string {
	argv = slices.Clone(argv)
	for i, word := range argv {
		if number := slices.Index(id.program.Binaries, word); number >= 0 {
			argv[i] = "\x00binary " + strconv.Itoa(number)
		}
	}
	return argv
}

func (id *identifier) add(words ...string) {
	id.content = binary.AppendUvarint(id.content, uint64(len(words)))
	for _, word := range words {
		id.content = appendField(id.content, word)
	}
}

// addPaths adds words that may hold the project's own path.
func (id *identifier) addPaths(words ...string) {
	id.content = binary.AppendUvarint(id.content, uint64(len(words)))
	for _, word := range words {
		// A build tree lies in the workdir, which need not be in the root.
		if tree := id.program.Tree; tree != "" {
			word = strings.ReplaceAll(word, tree, "\x00tree")
		}
		id.add(strings.ReplaceAll(word, id.program.Root, "\x00root"))
	}
}

// addFiles adds the content of the files that arguments name.
func (id *identifier) addFiles(dir string, args []string) {
	for _, arg := range args {
		paths := pathsIn(arg)
		if len(arg) > len("-f") && arg[0] == '-' && arg[1] != '-' {
			paths = append(paths, arg[len("-f"):])
		}
		for _, path := range paths {
			digest := ""
			if id.mayExist(dir, path) {
				digest = id.digest(pathname.Abs(dir, path))
			}
			if digest == "" && len(id.absent) < maxAbsent && likeFileName.MatchString(path) {
				id.absent[pathname.Abs(dir, path)] = true
			}
			id.add(digest)
		}
	}
}

func (id *identifier) mayExist(dir, path string) bool {
	first, _, _ := strings.Cut(path, "/")
	if first == "" || first == "." || first == ".." {
		return path != ""
	}
	if id.listings[dir] == nil {
		id.listings[dir] = map[string]bool{}
		entries, _ := os.ReadDir(dir) // a test that cannot enter it will say so
		for _, entry := range entries {
			id.listings[dir][entry.Name()] = true
		}
	}
	return id.listings[dir][first]
}

func (id *identifier) stdinDigest(t suite.Test) string {
	path := pathname.Abs(id.dir, t.StdinFile)
	digest := id.digest(path)
	if _, known := id.digests[path]; known {
		return digest
	}
	if pathname.IsDir(path) {
		id.digests[path] = ""
		id.log.Warn().Msgf("%s: %s is a folder, so tests that read it get no input", text.Printable(t.Source), text.Printable(path))
		return ""
	}
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return "not a plain file"
	}
	id.digests[path] = ""
	id.missing++
	if id.missing <= maxWarnings {
		id.log.Warn().Msgf("%s: the input file %s is missing, so tests that read it are unmeasured",
			text.Printable(t.Source), text.Printable(path))
	}
	return ""
}

// digest identifies a plain file's content, and is empty for anything else.
func (id *identifier) digest(path string) string {
	digest, known := id.digests[path]
	if known || !id.isData(path) {
		return digest
	}
	digest, _, err := pathname.Digest(path)
	if err != nil {
		return ""
	}
	id.digests[path] = digest
	return digest
}

// inputs leaves out the absent files that have come to be, which are the tests' output.
func (id *identifier) inputs() []string {
	inputs := slices.Collect(maps.Keys(id.digests))
	for path := range id.absent {
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			inputs = append(inputs, path)
		}
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}
