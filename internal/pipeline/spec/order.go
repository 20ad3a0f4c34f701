package spec

import (
	"fmt"
	"slices"
	"strings"

	"covpipe/internal/lists"
	"covpipe/stage"
)

// OrderProblem says why a step cannot stand where it does.
type OrderProblem struct {
	Step    int
	Message string
}

// CheckOrder checks that every input has exactly one earlier producer, or at
// most one if it is optional.
func CheckOrder(steps []Step, known []*stage.Stage) []OrderProblem {
	var problems []OrderProblem
	for i := range steps {
		for _, message := range misplaced(steps, i, known) {
			problems = append(problems, OrderProblem{Step: i, Message: message})
		}
	}
	return problems
}

func misplaced(steps []Step, i int, known []*stage.Stage) []string {
	name := steps[i].Stage.Name
	if slices.ContainsFunc(steps[:i], func(s Step) bool { return s.Stage.Name == name }) {
		return []string{fmt.Sprintf("`%s` is listed twice; keep one", name)}
	}
	var messages []string
	ports, work := steps[i].Bind()
	if work.Removes == stage.Everything && i > 0 {
		messages = append(messages, fmt.Sprintf("`%s` would remove what the stages above it make; move it to the top", name))
	}
	for _, kind := range ports.Makes {
		if rivals := makers(steps[:i], kind); len(rivals) > 0 {
			messages = append(messages, fmt.Sprintf("`%s` and `%s` both make the %s; keep one", rivals[0], name, kind))
		}
	}
	var late []string
	for _, need := range ports.Needs {
		later := makers(steps[i+1:], need.Kind)
		switch {
		case len(makers(steps[:i], need.Kind)) > 0:
		case len(later) > 0 && !slices.Contains(late, later[0]):
			late = append(late, later[0])
			messages = append(messages, fmt.Sprintf("`%s` needs the %s, which `%s` makes only later; move `%[3]s` above it",
				name, need.Kind, later[0]))
		case len(later) == 0 && !need.Optional && !neededBy(steps[:i], need.Kind):
			candidates := strings.Join(makers(withDefaults(known), need.Kind), "` or `")
			messages = append(messages, fmt.Sprintf("`%s` needs the %s, which no stage makes; add `%s` above it",
				name, need.Kind, candidates))
		}
	}
	return messages
}

func makers(steps []Step, kind string) []string {
	var names []string
	for _, s := range steps {
		if ports, _ := s.Bind(); slices.Contains(ports.Makes, kind) {
			names = append(names, s.Stage.Name)
		}
	}
	return names
}

// neededBy keeps one missing stage from being reported by every step that needs it.
func neededBy(steps []Step, kind string) bool {
	return slices.ContainsFunc(steps, func(s Step) bool {
		ports, _ := s.Bind()
		return slices.ContainsFunc(ports.Needs, func(in stage.Input) bool { return in.Kind == kind && !in.Optional })
	})
}

func withDefaults(stages []*stage.Stage) []Step {
	return lists.Map(stages, func(s *stage.Stage) Step { return Step{Stage: s, Options: s.Defaults()} })
}
