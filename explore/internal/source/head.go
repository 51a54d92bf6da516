package source

import "context"

// Head returns the file's first bytes, or all of them if it has fewer.
func (r *Reader) Head(ctx context.Context, size int64) ([]byte, error) {
	head := make([]byte, min(r.Size, size))
	return head, r.ReadAt(ctx, head, 0)
}
