package pace

import (
	"errors"
	"fmt"

	"lakeglass/explore/internal/vector"
)

// Guard turns a panic into an error, so that one fault costs a query and not the session.
func Guard(work func() error) error { return GuardUnless(new(false), work) }

// GuardUnless is Guard for work that calls a program's own code, and sets outside meanwhile. A panic there goes on.
func GuardUnless(outside *bool, work func() error) (err error) {
	defer func() {
		if *outside {
			return
		}
		fault := recover()
		if limit, _ := fault.(error); errors.Is(limit, vector.ErrTooLarge) {
			err = limit
		} else if fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	return work()
}

// Guarded is Guard for work that has a result.
func Guarded[T any](work func() (T, error)) (result T, err error) {
	err = Guard(func() (err error) {
		result, err = work()
		return err
	})
	return result, err
}

// Go runs guarded work on a goroutine of its own. Nobody has to wait for the outcome.
func Go(work func() error) <-chan error {
	outcome := make(chan error, 1)
	go func() { outcome <- Guard(work) }()
	return outcome
}
