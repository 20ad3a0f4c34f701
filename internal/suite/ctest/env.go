package ctest

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"covpipe/internal/suite"
)

// envChanges is how a test's environment differs from the inherited one. A nil
// value removes the variable.
type envChanges map[string]*string

// listSeparators holds what ENVIRONMENT_MODIFICATION joins values with.
var listSeparators = map[string]string{"string": "", "path_list": string(os.PathListSeparator), "cmake_list": ";"}

// newEnvChanges applies a test's ENVIRONMENT, then its ENVIRONMENT_MODIFICATION.
func newEnvChanges(assignments, modifications []string) (envChanges, error) {
	assigned := envChanges{}
	for _, entry := range assignments {
		if name, value, ok := strings.Cut(entry, "="); ok {
			assigned[name] = &value
		} else if name != "" {
			assigned[name] = nil
		}
	}
	env := maps.Clone(assigned)
	for _, entry := range modifications {
		name, change, _ := strings.Cut(entry, "=")
		op, value, _ := strings.Cut(change, ":")
		switch op {
		case "set":
			env[name] = &value
		case "unset":
			env[name] = nil
		case "reset":
			delete(env, name)
			if before, ok := assigned[name]; ok {
				env[name] = before
			}
		default:
			if !env.extend(name, op, value) {
				return nil, fmt.Errorf("ENVIRONMENT_MODIFICATION has the unknown operation %q in %q", op, entry)
			}
		}
	}
	return env, nil
}

// extend appends or prepends to a variable, and reports whether op is such an operation.
func (e envChanges) extend(name, op, value string) bool {
	old := os.Getenv(name)
	if changed, ok := e[name]; ok {
		old = ""
		if changed != nil {
			old = *changed
		}
	}
	for kind, separator := range listSeparators {
		if old == "" {
			separator = ""
		}
		switch op {
		case kind + "_append":
			e[name] = new(old + separator + value)
			return true
		case kind + "_prepend":
			e[name] = new(value + separator + old)
			return true
		}
	}
	return false
}

// apply gives a command these changes.
func (e envChanges) apply(command suite.Command) suite.Command {
	var unset []string
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if value := e[name]; value != nil {
			command.Env = append(command.Env, name+"="+*value)
		} else {
			unset = append(unset, name)
		}
	}
	return command.Unset(unset)
}
