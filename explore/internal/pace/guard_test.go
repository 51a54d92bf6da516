package pace

import (
	"testing"

	"lakeglass/explore/internal/vector"
)

func TestALimitIsNoInternalError(t *testing.T) {
	for cause, want := range map[any]string{vector.ErrTooLarge: vector.ErrTooLarge.Error(), "a fault": "internal error: a fault"} {
		if err := Guard(func() error { panic(cause) }); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
