package cluster

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"lakeglass/explore/internal/source"
	"lakeglass/explore/internal/text"
	"lakeglass/explore/internal/vector"
	"lakeglass/internal/sqltext"
)

// Twin checks that the cluster finds at a location the very table that the engine has open, and says how it reads this snapshot of it.
// The same path on another computer may hold anything, so a Delta table must have the same id, and Parquet files the same names and sizes.
func Twin(ctx context.Context, link source.Cluster, location string, local *source.Snapshot) (*source.Distant, error) {
	var failure error
	for _, spelled := range spellings(location) {
		from, err := sameFiles(ctx, link, spelled, local)
		if err != nil {
			failure = err
			continue
		}
		schema, err := schemaOf(ctx, link, from)
		if err != nil {
			return nil, err
		} else if !vector.EqualFields(schema, local.Schema) {
			return nil, errors.New("its columns have other names or types there")
		}
		return &source.Distant{From: from, InFileOrder: true}, nil
	}
	return nil, failure
}

// spellings lists the names that Hadoop may know a location by. A bare path could mean a file of the cluster's own file system.
func spellings(location string) []string {
	if rest, ok := strings.CutPrefix(location, "s3://"); ok {
		return []string{"s3a://" + rest, location}
	}
	return []string{"file:" + location}
}

func sameFiles(ctx context.Context, link source.Cluster, location string, local *source.Snapshot) (from string, err error) {
	if d := local.Detail; d != nil && d.Format == "delta" {
		from = sqltext.QuotePath("delta", location)
		stated, err := oneRecord(ctx, link, "DESCRIBE DETAIL "+from)
		if err == nil && stated.text("id") != d.ID {
			err = errors.New("another table lies at its path there")
		}
		return fmt.Sprintf("%s VERSION AS OF %d", from, d.Version), err
	}
	if local.Detail != nil || slices.ContainsFunc(local.Files, func(f *source.DataFile) bool { return f.Format != "parquet" }) {
		return "", errors.New("only Delta tables and Parquet files are read there by their path")
	}
	listed, _, err := records(ctx, link, "SELECT path, length FROM "+sqltext.QuotePath("binaryFile", location))
	if err != nil {
		return "", err
	}
	var here, there []string
	for _, file := range local.Files {
		here = append(here, fmt.Sprint(path.Base(file.Object.Name), " ", file.Size))
	}
	for _, file := range listed {
		there = append(there, fmt.Sprint(path.Base(text.DecodePercents(file.text("path"))), " ", file.number("length")))
	}
	slices.Sort(here)
	if slices.Sort(there); !slices.Equal(here, there) {
		return "", errors.New("other files lie at its path there")
	}
	return sqltext.QuotePath("parquet", location), nil
}
