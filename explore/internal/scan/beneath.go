package scan

import (
	"context"
	"errors"

	"lakeglass/explore/internal/memory"
	"lakeglass/explore/internal/scratch"
	"lakeglass/explore/internal/source"
)

var _ source.Beneath = (*Env)(nil)

func (e *Env) Lend(object source.Object, size int64, use func(*source.Reader) error) error {
	r, err := e.reader(object, size, 0)
	if err != nil {
		return err
	}
	defer r.Memory.Close()
	return use(r)
}

func (e *Env) Kept() memory.Cache { return e.Budget.Kept() }

func (e *Env) Temporary(ctx context.Context) (scratch.File, error) {
	if e.Scratch == nil {
		return nil, errors.New("there is no temporary storage")
	}
	return e.Scratch.Create(ctx)
}
