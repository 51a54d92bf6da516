package pace

import "fmt"

// Guard turns a panic into an error, so that one fault costs a query and not the session.
func Guard(work func() error) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v", fault)
		}
	}()
	return work()
}
