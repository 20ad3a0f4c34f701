package trace

import (
	"context"
	"sync"
)

// Collection gathers the inputs of all tests that run under a context, so that a whole stage can depend on them.
// It is safe for concurrent use.
type Collection struct {
	// parent is the collection that was in the context before, if any.
	parent *Collection
	mu     sync.Mutex
	// inputs have absolute paths, at which covpipe's own process finds them, and no states.
	inputs map[Input]bool
}

type collectionKey struct{}

// Collect returns a context whose inputs go to a new collection too.
func Collect(ctx context.Context) (context.Context, *Collection) {
	parent, _ := ctx.Value(collectionKey{}).(*Collection)
	c := &Collection{parent: parent, inputs: map[Input]bool{}}
	return context.WithValue(ctx, collectionKey{}, c), c
}

// Depend adds inputs to the collections of a context.
func (p Project) Depend(ctx context.Context, inputs []Input) {
	if len(inputs) == 0 {
		return
	}
	for c, _ := ctx.Value(collectionKey{}).(*Collection); c != nil; c = c.parent {
		c.mu.Lock()
		for _, in := range inputs {
			in.State = ""
			if in.Kind != Variable {
				in.Name = p.Path(in.Name)
			}
			c.inputs[in] = true
			if in.Kind != Variable && p.Layer.Dir != "" {
				c.inputs[Input{Kind: in.Kind, Name: p.Layer.Dir + in.Name}] = true
			}
		}
		c.mu.Unlock()
	}
}

// OfCollection gives the trace of all that has been collected.
func (t *Tracker) OfCollection(c *Collection) Trace {
	c.mu.Lock()
	defer c.mu.Unlock()
	inputs := map[Input]bool{}
	for in := range c.inputs {
		if in.Kind != Variable {
			in.Name = t.portable(in.Name)
		}
		inputs[in] = true
	}
	return t.complete(Trace{}, inputs)
}
