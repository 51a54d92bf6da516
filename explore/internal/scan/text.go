package scan

import (
	"context"

	"lakeglass/explore/internal/source"
)

// Examiners are the workers that survey text files.
type Examiners interface {
	// Examine runs Env.Examine on the next worker that is free.
	Examine(ctx context.Context, file *source.DataFile, question []byte) (answer []byte, worker int, _ source.Traffic, _ error)
	// Lanes is how many can run at once.
	Lanes() int
}

// Survey reads all of a text file whose head has been described.
func (o *Opener) Survey(ctx context.Context, file *source.DataFile, wanted func() []string) (source.TextFile, error) {
	bare := &source.DataFile{Object: file.Object, Format: file.Format, Size: file.Size}
	ask := func(ctx context.Context, question []byte) ([]byte, int, error) {
		answer, worker, traffic, err := o.Examiners.Examine(ctx, bare, question)
		o.count(traffic)
		return answer, worker, err
	}
	surveyed, err := file.Layout.File.Survey(ctx, source.Survey{Ask: ask, AtOnce: o.Examiners.Lanes(), Wanted: wanted})
	return surveyed, inFile(file.Object, err)
}

// Examine answers a question of a survey.
func (e *Env) Examine(ctx context.Context, file *source.DataFile, question []byte) (answer []byte, _ source.Traffic, err error) {
	format, err := named(e.Formats, file.Format)
	if err != nil {
		return nil, source.Traffic{}, err
	}
	r, err := e.reader(file.Object, file.Size, 0)
	if err != nil {
		return nil, source.Traffic{}, err
	}
	defer r.Memory.Close()
	answer, err = format.(source.TextFormat).Examine(ctx, r, question)
	return answer, r.Traffic(), err
}

// reopen keeps the file even without shortcuts, since it holds the place in a compressed stream.
func (e *Env) reopen(format source.TextFormat, r *source.Reader, layout *source.Layout) (source.File, error) {
	key, cache := r.Key("footer", 0, 0), e.Budget.Cache(e.footerPass.Add(-1))
	if cached, ok := cache.Get(key).(source.File); ok {
		return cached, nil
	}
	file, err := format.Reopen(layout.Data)
	if err == nil {
		cache.Put(key, file, file.Memory())
	}
	return file, err
}
