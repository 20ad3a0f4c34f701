package stage

import (
	"cmp"
	"fmt"
	"slices"
)

// Kind is a type of artifact with its encoding. Its files are named NAME.*.
type Kind[T any] struct {
	Name  string
	Write func(dir string, value T) error
	Read  func(dir string) (T, error)
	// Bind, if set, does the work of Make, for a kind that takes other artifacts to write.
	Bind func(*Ports) func(*Context, T) error
}

// Ports are the artifacts that a step reads and makes.
type Ports struct {
	Needs []Input
	Makes []string
}

// Input is an artifact that a step reads.
type Input struct {
	Kind     string
	Optional bool
	// Load reads the artifact from its maker's folder, before the step runs.
	Load func(dir string) error
}

// Need declares an input. The function that it returns gives the artifact while the step runs.
func Need[T any](p *Ports, kind Kind[T]) func() T {
	return declare(p, kind, false)
}

// Want declares an input that is nil where no stage makes it.
func Want[T any](p *Ports, kind Kind[*T]) func() *T {
	return declare(p, kind, true)
}

func declare[T any](p *Ports, kind Kind[T], optional bool) func() T {
	var value T
	load := func(dir string) (err error) {
		value, err = kind.Read(dir)
		return err
	}
	if i := slices.IndexFunc(p.Needs, func(in Input) bool { return in.Kind == kind.Name }); i >= 0 {
		first := p.Needs[i]
		p.Needs[i] = Input{kind.Name, optional && first.Optional, func(dir string) error { return cmp.Or(first.Load(dir), load(dir)) }}
	} else {
		p.Needs = append(p.Needs, Input{kind.Name, optional, load})
	}
	return func() T { return value }
}

// Make declares an output, and returns the function that stores it.
func Make[T any](p *Ports, kind Kind[T]) func(*Context, T) error {
	if kind.Bind != nil {
		return kind.Bind(p)
	}
	p.Makes = append(p.Makes, kind.Name)
	return func(c *Context, value T) error {
		if kind.Write == nil {
			return fmt.Errorf("the %s can only be read", kind.Name)
		}
		return kind.Write(c.Dir, value)
	}
}
