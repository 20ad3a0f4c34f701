package engine

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"covpipe/internal/lists"
	"covpipe/internal/pipeline/spec"
	"covpipe/internal/text"
	"covpipe/internal/trace"
	"covpipe/internal/watch"
	"covpipe/stage"
)

// basis, or fingerprint, is everything that a result depends on. Its parts are kept apart so
// that a stale step can say what changed.
type basis struct {
	Version int               `cbor:"Version"`
	Options map[string]string `cbor:"Options"`
	Facts   map[string]string `cbor:"Facts"`
	// Inputs holds digests by kind of artifact, and Files by path from the root.
	Inputs map[string]string `cbor:"Inputs"`
	Files  map[string]string `cbor:"Files"`
	// Variables holds digests, since a value may be a secret.
	Variables map[string]string `cbor:"Variables,omitempty"`
	// Read is what the step's tests read, and Sandbox the policy that they ran under.
	Read    trace.Trace `cbor:"Read"`
	Sandbox string      `cbor:"Sandbox,omitempty"`
	// About holds the description of the pipeline, if the step asked for it.
	About map[string]string `cbor:"About,omitempty"`
	// Place is where a pinned result was made.
	Place string `cbor:"Place"`
}

// declaredBasis is the part of the basis that is known before the step runs.
func (p *plan) declaredBasis(ctx context.Context, s *step) (basis, error) {
	b := basis{Version: s.Stage.Version, Inputs: p.inputs(s), Sandbox: p.sandbox.String()}
	if s.work.Pinned {
		b.Place = p.env.Root + "\n" + p.env.Store
	}
	if s.result != nil && s.result.Basis.About != nil {
		b.About = p.aboutFacts(s)
	}
	var err error
	b.Options, err = optionValues(s.Options)
	if err != nil || s.work.Facts == nil {
		return b, err
	}
	b.Facts, err = s.work.Facts(ctx, p.env)
	return b, err
}

// optionValues spells each option that is set. Those that are not stay out, so
// that a later release can add options and leave old results fresh.
func optionValues(options stage.Options) (map[string]string, error) {
	values := map[string]string{}
	for _, field := range optionFields(options) {
		value := reflect.ValueOf(options).Elem().FieldByIndex(field.Index)
		if value.IsZero() || field.Tag.Get("fingerprint") == "-" {
			continue
		}
		var spelled bytes.Buffer
		encoder := json.NewEncoder(&spelled)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(value.Interface()); err != nil {
			return nil, err
		}
		values[spec.OptionName(field)] = strings.TrimSpace(spelled.String())
	}
	return values, nil
}

// optionFields lists the options of a stage, those of embedded structs too.
func optionFields(options stage.Options) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(reflect.TypeOf(options).Elem()), func(field reflect.StructField) bool {
		return field.Anonymous || !field.IsExported()
	})
}

// staleness says why the step must run, and is empty if it is fresh.
func (p *plan) staleness(s *step, now basis) []string {
	if s.result == nil && s.damage == nil {
		return []string{"not run yet"}
	}
	var reasons []string
	if s.result != nil {
		reasons = p.outsideChanges(s.result.Basis, now)
		if kinds := differing(s.result.Basis.Inputs, now.Inputs); len(kinds) > 0 {
			reasons = append(reasons, "the "+english.WordSeries(kinds, "and")+" changed")
		}
		if s.result.Provisional != "" {
			reasons = append(reasons, s.result.Provisional)
		}
	}
	if len(reasons) == 0 && p.verify(s) != nil {
		return []string{s.damage.Error()}
	}
	return reasons
}

// changesSince lists how the present differs from a basis of the step, other than in the input artifacts.
func (p *plan) changesSince(ctx context.Context, s *step, then basis) []string {
	now, err := p.declaredBasis(ctx, s)
	if err != nil {
		return []string{err.Error()}
	}
	return p.outsideChanges(then, now)
}

// outsideChanges lists what differs, other than the input artifacts.
func (p *plan) outsideChanges(then, now basis) []string {
	if then.Version != now.Version {
		return []string{"made by another version of covpipe"}
	}
	if then.Place != now.Place && then.Place != "" && now.Place != "" {
		return []string{"the project has moved"}
	}
	reasons := slices.Concat(
		describeChanges(then.Options, now.Options), describeChanges(then.Facts, now.Facts), describeChanges(then.About, now.About),
	)
	var changed []string
	for _, path := range slices.Sorted(maps.Keys(then.Files)) {
		if abs := p.env.Abs(path); watch.Digest(abs, p.env.Own()...) != then.Files[path] {
			changed = append(changed, text.Printable(p.env.Rel(abs)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(then.Variables)) {
		if digestVariable(name) != then.Variables[name] {
			changed = append(changed, text.Printable("$"+name))
		}
	}
	changed = lists.Distinct(append(changed, lists.Map(p.newTracker().Stale(then.Read), text.Printable)...))
	if len(then.Read.Inputs) > 0 && then.Sandbox != now.Sandbox {
		changed = append(changed, "`sandbox`")
	}
	if len(changed) > 0 {
		reasons = append(reasons, text.Some(changed, 3)+" changed")
	}
	return reasons
}

func digestVariable(name string) string {
	if value, set := os.LookupEnv(name); set {
		return digestLines([]string{value})
	}
	return watch.Absent
}

func describeChanges(then, now map[string]string) []string {
	const longest = 48
	var reasons []string
	for _, key := range differing(then, now) {
		reason := fmt.Sprintf("%s: %s → %s", key, plain(then[key]), plain(now[key]))
		if max(len(then[key]), len(now[key])) > longest {
			reason = key + " changed"
		}
		reasons = append(reasons, text.Printable(reason))
	}
	return reasons
}

// plain drops the quotes around an option that is one string.
func plain(value string) string {
	if unquoted, err := strconv.Unquote(value); err == nil {
		return unquoted
	}
	return cmp.Or(value, "unset")
}

func differing(a, b map[string]string) []string {
	both := maps.Collect(maps.All(a))
	maps.Copy(both, b)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(key string) bool { return a[key] == b[key] })
}
