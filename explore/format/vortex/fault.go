package vortex

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
)

// A fault carries an error up through the tree of encodings, to catch.
type fault struct{ error }

// contentError says that the bytes are wrong or unknown, rather than out of reach.
type contentError string

func (e contentError) Error() string { return string(e) }

func must(err error) {
	if err != nil {
		panic(fault{err})
	}
}

// need names the damage if something that the format requires does not hold.
func need(holds bool, damage string) {
	if !holds {
		panic(fault{contentError("damaged: " + damage)})
	}
}

// sound is must for a decoder whose errors are all about the bytes that it was given.
func sound(err error) {
	if err != nil {
		panic(fault{contentError(err.Error())})
	}
}

func refuse(what, id string) {
	panic(fault{contentError(fmt.Sprintf("the Vortex %s %q is not supported", what, id))})
}

// catch is deferred by each way into the package. Offsets that the file states
// are left to Go's bounds checks, except where unsafe code or an allocation follows.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case fault:
		*err = cause.error
	case runtime.Error:
		if !strings.Contains(cause.Error(), "out of range") {
			panic(cause)
		}
		*err = contentError("damaged: an offset or length in it is out of range")
	default:
		panic(cause)
	}
}

// optional runs work on something that only saves time, and reports whether its bytes were usable.
func optional(work func()) bool {
	err := func() (err error) {
		defer catch(&err)
		work()
		return nil
	}()
	if _, unusable := errors.AsType[contentError](err); !unusable {
		must(err)
	}
	return err == nil
}
