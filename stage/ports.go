package stage

// Kind is a type of artifact with its encoding. Its files are named NAME.*.
type Kind[T any] struct {
	Name  string
	Write func(dir string, value T) error
	Read  func(dir string) (T, error)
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
	p.Needs = append(p.Needs, Input{Kind: kind.Name, Optional: optional, Load: load})
	return func() T { return value }
}

// Make declares an output, and returns the function that stores it.
func Make[T any](p *Ports, kind Kind[T]) func(*Context, T) error {
	p.Makes = append(p.Makes, kind.Name)
	return func(c *Context, value T) error { return kind.Write(c.Dir, value) }
}
