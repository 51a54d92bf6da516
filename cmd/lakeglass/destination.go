package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"lakeglass/explore"
	"lakeglass/explore/export"
	"lakeglass/internal/atomicfile"
	"lakeglass/internal/output"
	"lakeglass/internal/terminal"
)

const destinationFlagsUsage = `  --format FORMAT         table, csv, jsonl, arrow (an IPC stream), parquet, vortex or xlsx
                          (default: the one that FILE's extension names, or else table)
  --output FILE           write to FILE, whole or not at all
  --partition-by COLUMN   make FILE a Hive folder of parquet (default) or vortex; may be repeated
  --overwrite             with --partition-by, replace the folder if it exists
`

// destinationFlags say where rows go, and in what form.
type destinationFlags struct {
	format      output.Format
	output      string
	partitionBy list
	overwrite   bool
}

func (d *destinationFlags) define(flags *flag.FlagSet) {
	flags.Var(&d.format, "format", "")
	flags.Func("output", "", func(path string) error {
		if d.output = path; path == "" {
			return errors.New("expected a file's path")
		}
		return nil
	})
	flags.Var(&d.partitionBy, "partition-by", "")
	flags.BoolVar(&d.overwrite, "overwrite", false, "")
}

// unwrittenExtensions promise data, which a table drawn for reading is not.
var unwrittenExtensions = strings.Fields(".tsv .tab .psv .json .feather .ipc .pq .parq .vtx .xls .xlsm .ods .orc .avro .gz .zst .zip")

// settle chooses the default format, and checks that the flags go together.
func (d *destinationFlags) settle() error {
	partitioned := len(d.partitionBy) > 0
	if d.format == "" {
		if d.format = output.FormatOf(d.output); d.format == output.Table && partitioned {
			d.format = output.Format(export.Parquet)
		} else if extension := strings.ToLower(filepath.Ext(d.output)); slices.Contains(unwrittenExtensions, extension) {
			return wrongCallf("Lakeglass writes no %s files; name the output .csv, .jsonl, .parquet, .vortex, .arrows or .xlsx, or choose with --format", extension)
		}
	}
	switch format := export.Format(d.format); {
	case partitioned && d.output == "":
		return wrongCall("--partition-by needs --output, the folder to write")
	case partitioned && format != export.Parquet && format != export.Vortex:
		return wrongCallf("--partition-by writes parquet or vortex, not %s", format)
	case d.overwrite && !partitioned:
		return wrongCall("--overwrite goes with --partition-by; a single file is replaced without it")
	}
	return nil
}

// safeFor keeps a terminal from obeying the rows. Anything else gets them exactly.
func (d *destinationFlags) safeFor(w io.Writer) (io.Writer, error) {
	switch {
	case d.format == output.Table || !terminal.Is(w):
		return w, nil
	case d.format.IsText():
		return terminal.Escaping(w), nil
	}
	return nil, wrongCallf("%s output is binary; redirect it to a file or a program", d.format)
}

func (d *destinationFlags) deliver(ctx context.Context, stdout io.Writer, result *explore.Result) (notices []string, err error) {
	switch {
	case d.output == "":
		return d.format.Write(ctx, stdout, result)
	case len(d.partitionBy) > 0:
		notices, err = export.WriteFolder(ctx, d.output, result, export.Folder{Format: export.Format(d.format), PartitionBy: d.partitionBy, Overwrite: d.overwrite})
		if errors.Is(err, fs.ErrExist) && !d.overwrite {
			err = fmt.Errorf("%s exists already; --overwrite replaces it", d.output)
		}
		return notices, err
	}
	err = atomicfile.Write(d.output, func(file io.Writer) (err error) {
		if file, err = d.safeFor(file); err == nil {
			notices, err = d.format.Write(ctx, file, result)
		}
		return err
	})
	return notices, err
}
