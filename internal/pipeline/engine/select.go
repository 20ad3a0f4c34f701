package engine

import (
	"slices"
	"strings"

	"covpipe/internal/lists"
	"covpipe/stage"
)

// Selection narrows a run to some of its steps. The zero value selects all.
type Selection struct {
	Only        []string
	From, Until string
}

func (p *plan) selected(sel Selection) ([]*step, error) {
	for _, name := range slices.Concat(sel.Only, []string{sel.From, sel.Until}) {
		if name != "" && p.index(name) < 0 {
			return nil, usagef("the pipeline has no stage `%s`; its stages are %s", name, strings.Join(names(p.steps), ", "))
		}
	}
	if slices.Contains(sel.Only, "") {
		return nil, usagef("--only has an empty name; the stages are %s", strings.Join(names(p.steps), ", "))
	}
	first, last := max(p.index(sel.From), 0), len(p.steps)-1
	if sel.Until != "" {
		last = p.index(sel.Until)
	}
	if first > last {
		return nil, usagef("--from %s comes after --until %s, which leaves nothing to run; swap them", sel.From, sel.Until)
	}
	return slices.DeleteFunc(slices.Clone(p.steps[first:last+1]), func(s *step) bool {
		return len(sel.Only) > 0 && !slices.Contains(sel.Only, s.name())
	}), nil
}

// forShard keeps the steps that lead to the sharded one, which comes last. Of
// several that can be sharded, it is the one that --until names, or else the first.
func forShard(steps []*step, shard stage.Shard, until string) ([]*step, error) {
	if i := slices.IndexFunc(steps, (*step).wipes); i >= 0 {
		return nil, usagef("`%s` removes all results on every run, so shards would be lost; turn off its `all` to use --shard",
			steps[i].name())
	}
	i := slices.IndexFunc(steps, func(s *step) bool { return s.work.RunShard != nil })
	if i < 0 {
		return nil, usagef("--shard %d/%d has no tests to run: none of %s runs them",
			shard.Index, shard.Of, strings.Join(names(steps), ", "))
	}
	if last := len(steps) - 1; steps[last].name() == until && steps[last].work.RunShard != nil {
		i = last
	}
	return slices.DeleteFunc(steps[:i+1], (*step).cleans), nil
}

func (p *plan) index(name string) int { return slices.Index(names(p.steps), name) }

func names(steps []*step) []string { return lists.Map(steps, (*step).name) }
