package build

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"covpipe/internal/cc/record"
	"covpipe/internal/pathname"
	"covpipe/internal/sandbox"
	"covpipe/internal/trace"
)

// A lastBuild is what the last run of the project's build tool left, and what it depended on.
type lastBuild struct {
	// Key identifies the commands and their environment, and Outputs the files that they made.
	Key, Outputs string
	Began        time.Time
	Read         trace.Trace
	Layer        sandbox.Layer
	Survey       survey
}

func (j Job) layerFolder() string   { return filepath.Join(j.Cache, "layer") }
func (j Job) lastBuildFile() string { return filepath.Join(j.Cache, "last-build-v1") }

// LastLayer gives the layer of the last build that had this cache.
func LastLayer(cache string) sandbox.Layer {
	if last := record.Load[lastBuild](Job{Cache: cache}.lastBuildFile()); last != nil {
		return last.Layer
	}
	return sandbox.Layer{}
}

func (j Job) newTracker() *trace.Tracker {
	return trace.NewTracker(trace.Project{Root: j.Root, Own: append([]string{j.Cache}, j.Ignore...)})
}

// update sets b.last. Unless nothing that the last build read has changed, it first has work run the build
// in a new sandbox. That starts from the user's files, so nothing of an earlier build's layer can be left over.
func (b *projectBuild) update(ctx context.Context, settings string, folders []string, work func() error) error {
	// A build tool may read any variable, but for those that the shell sets by itself.
	env := slices.DeleteFunc(slices.Sorted(slices.Values(os.Environ())), func(pair string) bool {
		return strings.HasPrefix(pair, "_=") || strings.HasPrefix(pair, "OLDPWD=")
	})
	key, tracker := record.Digest(append(env, settings, b.Cache, b.wrappers.Digest, sandbox.PolicyOf(ctx).String())...), b.newTracker()
	b.last = record.Load[lastBuild](b.lastBuildFile())
	if b.last != nil && b.last.Key == key && !b.Force && b.last.Outputs == b.outputs(b.last.Layer) {
		stale := tracker.Stale(b.last.Read)
		if stale == nil {
			return b.last.Layer.ClearSite()
		}
		zerolog.Ctx(ctx).Debug().Msgf("building, since %s changed", stale[0])
	}
	err := errors.Join(os.RemoveAll(b.lastBuildFile()), os.RemoveAll(b.layerFolder()))
	if b.Force {
		err = errors.Join(err, b.wrappers.PruneObjects(true))
	}
	if err != nil {
		return err
	}
	b.box, err = sandbox.New(ctx, sandbox.Spec{
		Root: b.Root, Folders: folders, Writable: []string{b.Cache}, KeepIn: b.layerFolder(), Outdated: isProduct,
	})
	if err != nil {
		return err
	}
	defer b.box.Close()
	err = work()
	log := b.box.Take(0)
	if refusal := log.Refusal(); refusal != "" && err != nil {
		return fmt.Errorf("%w\n%s", err, refusal)
	} else if refusal != "" {
		zerolog.Ctx(ctx).Warn().Msg(refusal)
	}
	if err != nil {
		return err
	}
	layer, err := b.box.Keep()
	if err != nil {
		return fmt.Errorf("keeping what the build made: %w", err)
	}
	b.last = &lastBuild{key, b.outputs(layer), b.wrappers.Installed, tracker.OfBuild(log), layer, b.takeSurvey(log, layer)}
	return errors.Join(record.Save(b.lastBuildFile(), b.last), b.wrappers.PruneObjects(false))
}

// outputs notices a build's files being removed or cut short, as by a cache that was restored in part.
func (b *projectBuild) outputs(layer sandbox.Layer) string {
	var files []string
	for _, top := range []string{layer.Dir, filepath.Join(b.Cache, string(b.system)), string(b.wrappers.Records)} {
		_ = filepath.Walk(top, func(path string, info fs.FileInfo, _ error) error { // What cannot be read counts as missing.
			if info != nil && info.Mode().IsRegular() {
				files = append(files, fmt.Sprint(path, info.Size(), info.Mode()))
			}
			return nil
		})
	}
	return record.Digest(files...)
}

// filesIn lists the project's files among the inputs of some traces.
func (j Job) filesIn(traces ...trace.Trace) (paths []string) {
	project := trace.Project{Root: j.Root}
	for _, t := range traces {
		for _, in := range t.Inputs {
			if path := project.Path(in.Name); pathname.Within(path, j.Root) && !pathname.IsDir(path) {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
