package measure

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/lists"
	"covpipe/internal/run/chunk"
	"covpipe/internal/run/trace"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/warning"
	"covpipe/internal/watch"
)

// formatVersion changes with the meaning of a stored result or of its key.
const formatVersion = 2

// identifier names tests by all that decides what they do, but not by where
// the project is, nor by where in the suite they stand.
type identifier struct {
	commands
	form         suite.Form
	own, watched []string
	// named holds the files that commands name, and folders the digests of such folders.
	named   map[string]*trace.Named
	folders map[string]string
	// absent holds what commands seem to name, where there is no file.
	absent map[string]bool
	// listings holds the names in a folder, which spares most arguments a system call.
	listings map[string]map[string]bool
	// corpusFolders holds the folders that the suite's files lie in.
	corpusFolders map[string]bool
	missing       int
	content       []byte
}

func newIdentifier(c commands, job Job) *identifier {
	return &identifier{
		commands: c, form: job.Suite.Form, own: job.Own, watched: job.Watch, named: map[string]*trace.Named{}, folders: map[string]string{},
		absent: map[string]bool{}, listings: map[string]map[string]bool{}, corpusFolders: map[string]bool{},
	}
}

// scope identifies the build and the settings.
func (id *identifier) scope(buildID string, notes []*gcov.Notes) string {
	id.content = id.content[:0]
	id.add(fmt.Sprint(formatVersion, id.Isolate, id.Timeout, id.Memory, id.Repeat, id.MeasureAborts, id.Mode, id.KeepsState), buildID)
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
	for _, path := range id.watched {
		id.addPaths(path, watch.Digest(path, id.own...))
	}
	common := len(id.content)

	keys, seen := make([]chunk.Key, 0, s.Len), make(map[chunk.Key]uint32, s.Len)
	var t suite.Test // Declared in the loop, it would be allocated for each test.
	for next, err := range s.Tests {
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		t, id.content = next, id.content[:common]
		if err := id.addTest(ctx, &t); err != nil {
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
		warning.Addf(ctx, "%s missing in all", text.Count(id.missing, "input file"))
	}
	return keys, nil
}

func (id *identifier) key() chunk.Key {
	digest := sha256.Sum256(id.content)
	return chunk.Key(digest[:])
}

func (id *identifier) addTest(ctx context.Context, t *suite.Test) error {
	if _, err := id.binary(*t); err != nil {
		return err
	}
	id.addPaths(id.binaryName(t), t.StdinFile, strconv.Itoa(len(t.Setup)))
	id.add(t.Stdin, t.FileDigest)
	if t.File != "" {
		id.corpusFolders[filepath.Dir(t.File)] = true
		if id.hasMark {
			id.addPaths(id.corpusFile(*t))
		}
	}
	for _, step := range t.Steps() {
		id.addPaths(id.nameBinaries(step)...)
		id.addPaths(step.Env...)
		if id.form.HasVerdicts() {
			id.addPaths(step.Dir, step.Timeout.String(), fmt.Sprint(step.Expect))
		}
	}
	id.addFiles(ctx, t)
	return nil
}

// binaryName is empty for a test that names its program itself.
func (id *identifier) binaryName(t *suite.Test) string {
	if t.Program != "" {
		return ""
	}
	return id.lasting(id.program.Binaries[t.Binary])
}

func (id *identifier) nameBinaries(command suite.Command) []string {
	return lists.Map(command.Argv(), id.lasting)
}

// lasting leaves out the folder of a program that was built from a list of sources, which is another in each build.
func (id *identifier) lasting(word string) string {
	if id.program.Tree == "" && slices.Index(id.program.Binaries, word) == 0 {
		return "\x00binary"
	}
	return word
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
