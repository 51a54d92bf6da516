package views

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"lakeglass/internal/sqltext"
)

// Package net/http would double the browser module.
const (
	statusOK         = 200
	statusBadRequest = 400
	statusForbidden  = 403
	statusNotFound   = 404
	statusRefused    = 422
)

// A statusError is a fault in what was asked. Any other error is the engine's refusal.
type statusError struct {
	status int
	error
}

func badRequest(format string, args ...any) error {
	return statusError{statusBadRequest, fmt.Errorf(format, args...)}
}

func statusOf(err error) int {
	if known, ok := errors.AsType[statusError](err); ok {
		return known.status
	}
	return statusRefused
}

// A request is what every screen starts from: one table, and what is to be said of it.
type request struct {
	links
	ctx    context.Context
	query  Query
	params url.Values
	ancestry
	// newest is a position. It pins the log, so that a commit made meanwhile cannot split a view.
	// latest is the table's version, or the last before it whose log can be read.
	newest  int64
	latest  detail
	notices []string
	problem string
}

// open returns the view to show instead, if the table is not one with versions.
func (r *request) open() (instead View, ok bool) {
	tables, err := r.records("SHOW TABLES")
	if err != nil {
		return Unreadable(r.table, err), false
	}
	if !slices.ContainsFunc(tables, func(t record) bool { return t.text("tableName") == r.table }) {
		return message(statusNotFound, "No such table", fmt.Sprintf("No table named %q is open.", r.table)), false
	}
	r.latest, err = r.detailOf(sqltext.QuoteName(r.table))
	if r.newest = r.latest.version; err != nil {
		if !r.openEarlier() {
			return Unreadable(r.table, err), false
		}
		r.notify(err.Error())
	}
	if r.latest.branching {
		if err := r.loadAncestry(); err != nil {
			return Unreadable(r.table, err), false
		}
		if r.newest = int64(len(r.positions)) - 1; r.newest == unknown {
			return message(statusOK, r.table+" has no commits yet", "The table has been created, and nothing has been written to it."), false
		}
	} else if r.latest.version == unknown {
		return NoHistory(r.table), false
	}
	return View{}, true
}

// openEarlier is for a table whose newest version cannot be read. Its history is then most wanted.
func (r *request) openEarlier() (ok bool) {
	history := "(DESCRIBE HISTORY " + sqltext.QuoteName(r.table) + ")"
	found, err := r.record("SELECT version, (SELECT max(position) FROM " + history + ") AS newest FROM " + history +
		" WHERE unreadable IS NULL AND isCurrentAncestor ORDER BY position DESC LIMIT 1")
	if err != nil {
		return false
	}
	r.newest = found.number("newest")
	r.latest, err = r.detailOf(r.asOf(found.number("version")))
	return err == nil
}

// ask runs a statement and keeps its notices.
func (r *request) ask(statement string) (Result, error) {
	if err := r.ctx.Err(); err != nil {
		return Result{}, err
	}
	result, err := r.query(r.ctx, statement)
	if err != nil {
		return Result{}, errors.New(lessPosition(err.Error()))
	}
	for _, notice := range result.Notices {
		r.notify(notice)
	}
	return result, nil
}

func (r *request) notify(notice string) {
	if !slices.Contains(r.notices, notice) {
		r.notices = append(r.notices, notice)
	}
}

// lessPosition drops "line 1, column 8: ", since the reader has not seen the statement.
func lessPosition(message string) string {
	var line, column int
	if _, err := fmt.Sscanf(message, "line %d, column %d:", &line, &column); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	return message
}

func (r *request) param(name string) string { return strings.TrimSpace(r.params.Get(name)) }

// numberParam returns fallback if the parameter is absent or empty.
func (r *request) numberParam(name string, fallback int64) (int64, error) {
	text := r.param(name)
	if text == "" {
		return fallback, nil
	}
	n, ok := wholeNumber(text)
	if !ok {
		return 0, badRequest("%s must be a whole number, not %q", name, text)
	}
	return n, nil
}

// versionParam is numberParam, but also takes a branch or tag.
func (r *request) versionParam(name string, fallback int64) (int64, error) {
	text := r.param(name)
	if version, ok := r.versionOf(text); ok {
		return version, nil
	} else if text != "" {
		return 0, badRequest("%s must be a whole number%s, not %q", name, r.orNamed(), text)
	}
	return fallback, nil
}

func wholeNumber(text string) (int64, bool) {
	n, err := strconv.ParseUint(text, 10, 63)
	return int64(n), err == nil
}

// missingIfAbsent makes err a 404 if one of the versions is none of the table's.
func (r *request) missingIfAbsent(err error, versions ...int64) error {
	if err == nil {
		return nil
	}
	log, logErr := r.extent()
	if logErr == nil && slices.ContainsFunc(versions, func(version int64) bool { return !r.lists(log, version) }) {
		return statusError{statusNotFound, err}
	}
	return err
}
