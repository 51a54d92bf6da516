package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// A race times files against each other in one tab, which stays open so that its code stays compiled.
type race struct {
	lab
	page        tab
	aliasFolder string
	aliases     int
}

// timeOurs drops the file under a name that the engine has never seen, so nothing of it is cached.
func (r *race) timeOurs(path string, step step) (outcome run, err error) {
	r.aliases++
	table := fmt.Sprint("lineitem_", r.aliases)
	alias := filepath.Join(r.aliasFolder, table+filepath.Ext(path))
	if err := os.Link(path, alias); err != nil {
		return run{}, err
	}
	if err := r.page.hand(alias); err != nil {
		return run{}, err
	}
	if step.jump > 0 {
		err = r.page.call(&outcome, "timeJump", fmt.Sprintf(step.sql, table), step.jump)
	} else {
		err = r.page.call(&outcome, "time", fmt.Sprintf(step.sql, table), false)
	}
	return outcome, err
}
