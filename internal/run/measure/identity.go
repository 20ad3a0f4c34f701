package measure

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"covpipe/internal/cc/gcov"
	"covpipe/internal/lists"
	"covpipe/internal/pathname"
	"covpipe/internal/run/chunk"
	"covpipe/internal/run/process"
	"covpipe/internal/sandbox"
	"covpipe/internal/suite"
	"covpipe/internal/text"
	"covpipe/internal/trace"
	"covpipe/internal/warning"
	"covpipe/internal/watch"
)

// formatVersion changes with the meaning of a stored result or of its key.
const formatVersion = 4

// identifier names tests by all that decides what they do, but not by where
// the project is, nor by where in the suite they stand.
type identifier struct {
	commands
	form         suite.Form
	own, watched []string
	policy       string
	content      []byte
	// missing holds the files after "<" that do not exist, and present those that do.
	missing, present map[string]bool
	// outside holds the folders of the suite's files that lie outside the project.
	outside map[string]bool
}

func newIdentifier(ctx context.Context, c commands, job Job) *identifier {
	return &identifier{
		commands: c, form: job.Suite.Form, own: sandbox.PolicyOf(ctx).Own, policy: sandbox.PolicyOf(ctx).String(), watched: job.Watch,
		missing: map[string]bool{}, present: map[string]bool{}, outside: map[string]bool{},
	}
}

// scope identifies the build and the settings.
func (id *identifier) scope(buildID string, notes []*gcov.Notes) string {
	id.content = id.content[:0]
	id.add(fmt.Sprint(formatVersion, id.Isolate, id.Timeout, id.Memory, id.Repeat, id.MeasureAborts, id.Mode), id.policy, buildID)
	id.addPaths(id.dir)
	id.addPaths(id.Args...)
	id.addPaths(id.Env...)
	for _, name := range trace.Ambient {
		if value, set := os.LookupEnv(name); set && process.Getenv(id.Env, name) == "" {
			id.addPaths(name, value)
		}
	}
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
	if len(id.missing) > maxWarnings {
		warning.Addf(ctx, "%s missing in all", text.Count(len(id.missing), "input file"))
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
	if t.File != "" && id.hasMark {
		id.addPaths(id.corpusFile(*t))
		if folder := pathname.Abs(id.program.Root, strings.TrimSuffix(t.File, t.Name)); !pathname.Within(folder, id.program.Root) {
			id.outside[folder] = true
		}
	}
	for _, step := range t.Steps() {
		id.addPaths(id.nameBinaries(step)...)
		id.addPaths(step.Env...)
		if id.form.HasVerdicts() {
			id.addPaths(step.Dir, step.Timeout.String(), fmt.Sprint(step.Expect))
		}
	}
	if t.StdinFile != "" {
		id.checkStdin(ctx, t)
	}
	return nil
}

// maxWarnings bounds the missing files that are warned of one by one.
const maxWarnings = 20

func (id *identifier) checkStdin(ctx context.Context, t *suite.Test) {
	path := id.stdinFile(*t)
	if id.missing[path] || id.present[path] {
		return
	}
	info, err := os.Stat(id.program.Layer.Find(path))
	source, shown := text.Printable(t.Source), text.Printable(path)
	if errors.Is(err, fs.ErrNotExist) {
		if id.missing[path] = true; len(id.missing) <= maxWarnings {
			warning.Addf(ctx, "%s: the input file %s is missing, so tests that read it are unmeasured", source, shown)
		}
		return
	}
	if id.present[path] = true; err == nil && info.IsDir() {
		warning.Addf(ctx, "%s: %s is a folder, so tests that read it get no input", source, shown)
	}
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
