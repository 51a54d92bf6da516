package server

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/semaphore"

	"lakeglass/explore"
	"lakeglass/explore/store/disk"
	"lakeglass/explore/store/s3"
	"lakeglass/internal/connectors"
	"lakeglass/internal/livetable"
	"lakeglass/internal/localfiles"
	"lakeglass/internal/site"
	"lakeglass/internal/tablename"
	"lakeglass/web/views"
)

// viewsOf names a catalog's tables as the page's engine does, without reading them.
func viewsOf(c *catalog, page site.Site, options Options) (_ *viewRoutes, err error) {
	v := &viewRoutes{running: semaphore.NewWeighted(sharedViews)}
	v.session = explore.NewSession(explore.Options{ReadOnly: true}, connectors.With(disk.Confined(c.allowed.Folders()...), s3.New(options.confinedS3()))...)
	if file, ok := page.Find(site.Styles); ok {
		v.styles = appPrefix + file.Path()
	}
	if file, ok := page.Find(site.Icon); ok {
		v.icon = appPrefix + file.Path()
	}
	for i, location := range c.sources {
		if !localfiles.IsURL(location) {
			if location, err = filepath.Abs(location); err != nil {
				return v, err
			}
		}
		name := tablename.Free(c.tables[i].Name, v.tables, func(t *livetable.Table) string { return t.Name })
		table := livetable.New(v.session, name, location)
		table.HasHistory = func(ctx context.Context) (bool, error) { return c.hasHistory(ctx, location) }
		v.tables = append(v.tables, table)
	}
	return v, nil
}

func (c *catalog) hasHistory(ctx context.Context, location string) (bool, error) {
	if _, err := os.Stat(location); err != nil && !localfiles.IsURL(location) && !strings.ContainsAny(location, "*?[") {
		return false, localfiles.Cause(err)
	}
	folder, err := c.logged(ctx, location)
	return folder != nil, err
}

func (v *viewRoutes) localView(ctx context.Context, t *livetable.Table, route string) views.View {
	if versioned, err := t.HasHistory(ctx); err != nil {
		return views.Unreadable(t.Name, err)
	} else if !versioned {
		return views.NoHistory(t.Name)
	}
	if err := t.Refresh(ctx); err != nil {
		return views.Unreadable(t.Name, err)
	}
	return views.Load(ctx, route, views.OnServer, func(ctx context.Context, statement string) (views.Result, error) {
		result, err := queryAll(ctx, v.session, statement)
		if err != nil {
			return views.Result{}, errors.New(t.LessLocation(err.Error()))
		}
		for i, notice := range result.Notices {
			result.Notices[i] = t.LessLocation(notice)
		}
		return result, nil
	})
}
